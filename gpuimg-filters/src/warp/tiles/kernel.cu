// An affine or perspective warp. A block makes one squarish tile of the destination.
//
// It first copies the tile's footprint in the source to shared memory, in wide loads and with the border applied.
// Sampling then needs no tests and no 64-bit addresses. Neighbouring lanes make neighbouring pixels, whose taps lie
// in different banks, and a strip in shared memory joins the results for wide stores. A tile whose footprint does not
// fit, because the warp shrinks much or nears the horizon, reads the source tap by tap instead.
#include "warp/tiles/stage.cuh"
#include "warp/tiles/strip.cuh"
using namespace gpuimg;

constexpr int TILE_WIDTH = 32 * LANE_COLUMNS;
using Mapping = Projection<IS_PERSPECTIVE>;
using Interpolator = Sampler<Sampled, TAP_COUNT>;
using Results = Strip<After::Output, TILE_WIDTH, STRIP_ROWS>;

GPUIMG_FN void put(Results& results, int column, int row, const Tap& sampled, const FusedParameters& stages) {
    const auto finish = [&](const auto& texel) {
        if constexpr (After::IS_EMPTY) return texel;
        else return Texel<After::Output>::of_pixel(After::apply(texel.pixel(), stages));
    };
    results.put(32 * column + threadIdx.x, row, finish(sampled));
}

// Fills `rows` rows, an even number, with the results from (x, y) on.
GPUIMG_FN void sample_source(Results& results, int rows, const Plane& src, const Border& border, const Mapping& mapping, int x, int y, const FusedParameters& stages) {
    constexpr int AT_ONCE = TAP_COUNT == 4 ? 1 : Tap::CHANNELS == 1 ? 2 * LANE_COLUMNS : 2;
    const auto convert = [&](const auto& stored) {
        if constexpr (Before::IS_EMPTY) return stored;
        else return Tap::of_pixel(Before::apply(stored.pixel(), stages));
    };
    GPUIMG_NO_UNROLL for (u32 first = 0; first < rows * LANE_COLUMNS; first += AT_ONCE) {
        const auto position_of = [&](int i) { return mapping.position(x + (first + i) % LANE_COLUMNS * 32 + threadIdx.x, y + (first + i) / LANE_COLUMNS); };
        const auto keep = [&](int i, const Tap& sampled) { put(results, (first + i) % LANE_COLUMNS, (first + i) / LANE_COLUMNS, sampled, stages); };
        Interpolator::gather<AT_ONCE, Stored>(src, border, position_of, convert, keep);
    }
}

// Each warp makes `warp_rows` rows of the tile: whole strips, unless the stage holds nothing.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
warp(Plane src, Plane dst, Border border, Mapping mapping, Stage stage, int warp_rows, FusedParameters stages) {
    __shared__ Results strips[BLOCK_WARPS];
    Results& results = strips[threadIdx.y];
    const int x = blockIdx.x * TILE_WIDTH, tile_y = tile_row() * BLOCK_WARPS * warp_rows;
    const int top = tile_y + threadIdx.y * warp_rows, end = min(top + warp_rows, dst.height);

    Footprint footprint = mapping.footprint<TAP_COUNT>(x, tile_y, TILE_WIDTH, BLOCK_WARPS * warp_rows);
    if (!stage.holds(footprint)) {
        const bool is_constant = border.mode == Border::CONSTANT && footprint.misses(src);
        if (is_constant) GPUIMG_FOR(row, STRIP_ROWS) GPUIMG_FOR(column, LANE_COLUMNS) put(results, column, row, Tap::of_bits([&](int c) { return border.constant[c]; }), stages);
        GPUIMG_NO_UNROLL for (int y = top; y < end; y += STRIP_ROWS) {
            if (!is_constant) sample_source(results, min(warp_rows, STRIP_ROWS), src, border, mapping, x, y, stages);
            results.write(dst, x, y, end);
        }
        return;
    }

    const u32 texels = first_texel();
    footprint.left = stage.start_of_run(footprint.left);
    stage.fill(texels, footprint, src, border, stages);
    Mapping::Track tracks[LANE_COLUMNS];
    mapping.find_tracks(tracks, x + threadIdx.x, top, warp_rows, footprint.left, footprint.top);
    wait_for_copies();
    __syncthreads();
    if (tile_y + stage.ahead_rows < dst.height) stage.prefetch_ahead(footprint, src);

    GPUIMG_NO_UNROLL for (int y = top; y < end; y += STRIP_ROWS) {
        // All are sampled first, since no load from the stage may pass a store to the strip.
        Tap sampled[STRIP_ROWS][LANE_COLUMNS];
        GPUIMG_FOR(row, STRIP_ROWS) GPUIMG_FOR(column, LANE_COLUMNS) {
            const Fixed at = tracks[column].next();
            const u8* const corner = stage.corner(texels, at);
            sampled[row][column] = Interpolator::interpolate(at.x, at.y, [&](int i, int j) { return Tap::load(corner + j * stage.pitch + i * Tap::BYTES); });
        }
        GPUIMG_FOR(row, STRIP_ROWS) GPUIMG_FOR(column, LANE_COLUMNS) put(results, column, row, sampled[row][column], stages);
        results.write(dst, x, y, end);
    }
}
