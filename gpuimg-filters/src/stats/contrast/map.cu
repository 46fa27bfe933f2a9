// Takes each sample through its channel's table, or, for CLAHE, through those of the four nearest tiles.
//
// The pixels load while the kernel before still runs. One table of bytes for a whole image is so small that each
// block builds its own from the histogram, which saves a launch.
#include "gpuimg/fused.cuh"
#include "stats/contrast/curve.cuh"
using namespace gpuimg;

using Pixels = Run<Sample, CHANNEL_COUNT, RUN_PIXELS>;
static_assert(!BUILDS_TABLE || BLOCK_WARPS == TABLE_WARPS, "the block builds the table");

// The tiles along one axis.
struct Axis {
    int tiles;
    float tiles_per_pixel;
};

// The tiles whose centres lie on each side of a pixel, as offsets into the tables, and their weights.
struct Between {
    u32 before, after;
    float before_weight, after_weight;

    static GPUIMG_FN Between at(int pixel, Axis axis, u32 stride) {
        const float place = float(pixel) * axis.tiles_per_pixel - 0.5f, tile = floorf(place);
        const int last = axis.tiles - 1;
        return {clamp_to(int(tile), last) * stride, clamp_to(int(tile) + 1, last) * stride, 1 - (place - tile), place - tile};
    }

    GPUIMG_FN float blend(float first, float second) const { return first * before_weight + second * after_weight; }
};

GPUIMG_FN Pixels look_up(const Pixels& run, const Sample* tables) {
    return run_of_bits<Pixels>([&](int i) { return u32(tables[i % CHANNEL_COUNT * LEVELS + bits_of(run, i)]); });
}

GPUIMG_FN Pixels blend_tiles(const Pixels& run, const Sample* tables, const Between (&columns)[RUN_PIXELS], Between rows) {
    return run_of_values<Pixels>([&](int i) {
        const Between& column = columns[i / CHANNEL_COUNT];
        const u32 level = i % CHANNEL_COUNT * LEVELS + bits_of(run, i);
        const auto entry = [&](u32 tile) { return float(u32(tables[tile + level])); };
        const auto along = [&](u32 row) { return column.blend(entry(row + column.before), entry(row + column.after)); };
        return rows.blend(along(rows.before), along(rows.after));
    });
}

// `given` is the histogram if it BUILDS_TABLE, and else the tables.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
map_levels(Plane src, Plane dst, const void* given, Curve curve, Axis across, Axis down, FusedParameters parameters) {
    const int warp_x = blockIdx.x * 32 * RUN_PIXELS, top = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_ROWS;
    Pixels runs[LANE_ROWS];
    load_runs<BLOCK_WARPS>(runs, src, Border{Border::REPLICATE}, warp_x, [=](int i) { return top + i; }, 0);
    Between columns[RUN_PIXELS];
    GPUIMG_FOR(x, RUN_PIXELS) columns[x] = Between::at(warp_x + threadIdx.x * RUN_PIXELS + x, across, CHANNEL_COUNT * LEVELS);
    wait_for_earlier_kernel();

    const Sample* tables = (const Sample*)given;
    if constexpr (BUILDS_TABLE) {
        __shared__ Sample table[LEVELS];
        const TableBuilder builder = {(const u64*)given, table};
        if (curve.kind == Curve::EQUALIZE) builder.equalize(curve.pixels);
        else builder.split(curve.pixels);
        __syncthreads();
        tables = table;
    }

    // Each row is stored at once, so that memory is busy while the next is looked up.
    GPUIMG_FOR(y, LANE_ROWS) {
        const Between rows = Between::at(top + y, down, across.tiles * CHANNEL_COUNT * LEVELS);
        const Pixels result[1] = {BLENDS_TILES ? blend_tiles(runs[y], tables, columns, rows) : look_up(runs[y], tables)};
        store_fused<BLOCK_WARPS, 0>(result, dst, warp_x, [=](int) { return top + y; }, parameters);
    }
}
