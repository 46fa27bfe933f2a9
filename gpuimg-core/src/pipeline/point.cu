// A pipeline's pass of point stages: each thread reads a small tile, runs the chain on it, and writes it.
// The generated header names the Reader, the Stages and the Writer, and the tile's size.
#include "gpuimg/chain.cuh"
#include "gpuimg/yuv.cuh"
#include "gpuimg/generated.h"

namespace gpuimg {

GPUIMG_FN void run_tile(const Planes& src, const Planes& dst, int width, int height, const FusedParameters& parameters) {
    static_assert(Reader::Type::HALO_LANES + Writer::Type::HALO_LANES <= 2 * TILE_HALO, "the launch has the halo that both ends need");
    constexpr int ABOVE = Writer::Type::HALO_ROWS, ROWS = ABOVE + TILE_ROWS;
    const int y = (tile_row() * TILE_WARPS + threadIdx.y) * TILE_ROWS;
    const TilePlace at = {(int(blockIdx.x) * (32 - 2 * TILE_HALO) - TILE_HALO) * TILE_PIXELS, y - ABOVE, width, height};

    Stages::Input read[ROWS][TILE_PIXELS];
    Reader::in(parameters).read(read, src, at);
    Stages::Output results[ROWS][TILE_PIXELS];
    GPUIMG_FOR(row, ROWS) GPUIMG_FOR(x, TILE_PIXELS) results[row][x] = Stages::apply(read[row][x], parameters);
    Writer::in(parameters).write<TILE_HALO>(results, dst, at);
}

}  // namespace gpuimg

extern "C" __global__ void __launch_bounds__(32 * gpuimg::TILE_WARPS)
gpuimg_point(gpuimg::Plane src0, gpuimg::Plane src1, gpuimg::Plane src2, gpuimg::Plane src3,
             gpuimg::Plane dst0, gpuimg::Plane dst1, gpuimg::Plane dst2, gpuimg::Plane dst3,
             int width, int height, gpuimg::FusedParameters parameters) {
    gpuimg::run_tile({src0, src1, src2, src3}, {dst0, dst1, dst2, dst3}, width, height, parameters);
}
