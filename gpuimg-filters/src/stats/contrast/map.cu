// Takes each sample through its channel's table, or, for CLAHE, through those of the four nearest tiles.
//
// The tables of a whole image of bytes are so small that each block builds its own from the histograms, while
// its pixels load. That saves a launch.
#include "gpuimg/fused.cuh"
#include "stats/contrast/curve.cuh"
using namespace gpuimg;

using Pixels = Run<Sample, CHANNEL_COUNT, RUN_PIXELS>;
constexpr bool BUILDS_TABLES = !BLENDS_TILES && TABLE_WARPS == 1;
static_assert(BLOCK_WARPS >= CHANNEL_COUNT, "a warp builds each table");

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

GPUIMG_FN void look_up(Pixels (&runs)[LANE_ROWS], const Sample* tables) {
    GPUIMG_FOR(y, LANE_ROWS) {
        const Pixels run = runs[y];
        runs[y] = run_of_bits<Pixels>([&](int i) { return u32(tables[i % CHANNEL_COUNT * LEVELS + bits_of(run, i)]); });
    }
}

GPUIMG_FN void blend_tiles(Pixels (&runs)[LANE_ROWS], const Sample* tables, int left, int top, Axis across, Axis down) {
    Between columns[RUN_PIXELS];
    GPUIMG_FOR(x, RUN_PIXELS) columns[x] = Between::at(left + x, across, CHANNEL_COUNT * LEVELS);
    GPUIMG_FOR(y, LANE_ROWS) {
        const Pixels run = runs[y];
        const Between rows = Between::at(top + y, down, across.tiles * CHANNEL_COUNT * LEVELS);
        runs[y] = run_of_values<Pixels>([&](int i) {
            const Between& column = columns[i / CHANNEL_COUNT];
            const u32 level = i % CHANNEL_COUNT * LEVELS + bits_of(run, i);
            const auto entry = [&](u32 tile) { return float(u32(__ldg(tables + (tile + level)))); };
            const auto along = [&](u32 row) { return column.blend(entry(row + column.before), entry(row + column.after)); };
            return rows.blend(along(rows.before), along(rows.after));
        });
    }
}

// `given` is the histograms if it BUILDS_TABLES, and else the tables.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS)
map_levels(Plane src, Plane dst, const void* given, Curve curve, Axis across, Axis down, FusedParameters parameters) {
    const int warp_x = blockIdx.x * 32 * RUN_PIXELS, top = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_ROWS;
    const auto row_of = [=](int i) { return top + i; };
    Pixels runs[LANE_ROWS];
    load_runs<BLOCK_WARPS>(runs, src, Border{Border::REPLICATE}, warp_x, row_of, 0);

    if constexpr (BUILDS_TABLES) {
        alignas(16) __shared__ Sample tables[CHANNEL_COUNT * 256];
        const TableBuilder builder = {(const u64*)given + threadIdx.y * LEVELS, tables + threadIdx.y % CHANNEL_COUNT * LEVELS};
        if (__all_sync(ALL_LANES, threadIdx.y < CHANNEL_COUNT)) builder.build_global(curve, threadIdx.y);
        __syncthreads();
        look_up(runs, tables);
    } else if constexpr (BLENDS_TILES) {
        blend_tiles(runs, (const Sample*)given, warp_x + threadIdx.x * RUN_PIXELS, top, across, down);
    } else {
        look_up(runs, (const Sample*)given);
    }
    store_fused<BLOCK_WARPS, 0>(runs, dst, warp_x, row_of, parameters);
}
