// A pipeline's pass of point stages: each thread reads a small tile, runs the chain on it, and writes it.
// The generated header names the Reader, the Stages and the Writer, and the tile's size. It also lists the pixel
// types of the binary stages' Operands, whose planes follow the reader's, from FIRST_OPERAND.
#include "gpuimg/chain.cuh"
#include "gpuimg/surface.cuh"
#include "gpuimg/yuv.cuh"
#include "gpuimg/generated.h"

namespace gpuimg {

using Line = Stages::Output[TILE_PIXELS];

// Fills TILE_ROWS lines with the chain's results for the tile at `at`, given the runs of every operand.
template <class... Loaded>
GPUIMG_FN void compute(Line* lines, const Planes& src, TilePlace at, const FusedParameters& parameters, List<>, const Loaded&... operands) {
    Stages::Input read[TILE_ROWS][TILE_PIXELS];
    Reader::in(parameters).read(read, src, at);
    GPUIMG_FOR(row, TILE_ROWS) GPUIMG_FOR(x, TILE_PIXELS) lines[row][x] = Stages::apply(read[row][x], parameters, pixel_of(operands[row], x)...);
}

// Loads the listed operands first. They stay packed, so that nothing waits for them before the reader's loads.
template <class Next, class... Later, class... Loaded>
GPUIMG_FN void compute(Line* lines, const Planes& src, TilePlace at, const FusedParameters& parameters, List<Next, Later...>, const Loaded&... operands) {
    typename Next::template RunOf<TILE_PIXELS> runs[TILE_ROWS];
    load_rows(runs, src[FIRST_OPERAND + sizeof...(Loaded)], at.warp_x, at.y);
    compute(lines, src, at, parameters, List<Later...>(), operands..., runs);
}

// Gives each warp the line above its own. Only the block's first warp has to compute it.
GPUIMG_FN void find_line_above(Line& above, const Line& last, const Planes& src, TilePlace at, const FusedParameters& parameters) {
    constexpr int CHANNELS = Stages::Output::CHANNELS;
    __shared__ float lines[TILE_WARPS][TILE_PIXELS][CHANNELS][32];
    const auto hand_to = [&](int warp, const Line& line) {
        GPUIMG_FOR(x, TILE_PIXELS) GPUIMG_FOR(c, CHANNELS) lines[warp][x][c][threadIdx.x] = line[x][c];
    };
    if (threadIdx.y + 1 < TILE_WARPS) hand_to(threadIdx.y + 1, last);
    // The vote shows the compiler that the warp stays together.
    if (__all_sync(ALL_LANES, threadIdx.y == 0)) {
        Line earlier[TILE_ROWS];
        compute(earlier, src, {at.warp_x, at.y - TILE_ROWS, at.width, at.height}, parameters, Operands());
        hand_to(0, earlier[TILE_ROWS - 1]);
    }
    __syncthreads();
    GPUIMG_FOR(x, TILE_PIXELS) GPUIMG_FOR(c, CHANNELS) above[x][c] = lines[threadIdx.y][x][c][threadIdx.x];
}

GPUIMG_FN void run_tile(const Planes& src, const Planes& dst, int width, int height, const FusedParameters& parameters) {
    static_assert(Reader::Type::HALO_LANES + Writer::Type::HALO_LANES <= 2 * TILE_HALO, "the launch has the halo that both ends need");
    constexpr int ABOVE = Writer::Type::HALO_ROWS;
    const int y = (tile_row() * TILE_WARPS + threadIdx.y) * TILE_ROWS;
    const TilePlace at = {(int(blockIdx.x) * (32 - 2 * TILE_HALO) - TILE_HALO) * TILE_PIXELS, y, width, height};

    Line results[ABOVE + TILE_ROWS];
    compute(results + ABOVE, src, at, parameters, Operands());
    if constexpr (ABOVE) find_line_above(results[0], results[ABOVE + TILE_ROWS - 1], src, at, parameters);
    Writer::in(parameters).write<TILE_HALO>(results, dst, at);
}

}  // namespace gpuimg

extern "C" __global__ void __launch_bounds__(32 * gpuimg::TILE_WARPS)
gpuimg_point(gpuimg::Plane src0, gpuimg::Plane src1, gpuimg::Plane src2, gpuimg::Plane src3,
             gpuimg::Plane dst0, gpuimg::Plane dst1, gpuimg::Plane dst2, gpuimg::Plane dst3,
             int width, int height, gpuimg::FusedParameters parameters) {
    gpuimg::run_tile({src0, src1, src2, src3}, {dst0, dst1, dst2, dst3}, width, height, parameters);
}
