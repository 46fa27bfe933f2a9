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

// A table of bytes in shared memory, with a copy in each lane's own bank so that look-ups never collide.
struct BankedTable {
    uint4 copies[256 / 4][32 / 4];

    // The whole block calls it.
    GPUIMG_FN void fill(const Sample* table) {
        __syncthreads();
        GPUIMG_FOR(step, 64 * 8 / (32 * BLOCK_WARPS)) {
            const int at = (step * BLOCK_WARPS + threadIdx.y) * 32 + threadIdx.x;
            const u32 word = ((const u32*)table)[at / 8];
            copies[at / 8][at % 8] = make_uint4(word, word, word, word);
        }
        __syncthreads();
    }

    GPUIMG_FN Pixels look_up(const Pixels& run) const {
        return run_of_bits<Pixels>([&](int i) {
            const u32 word = run.words[i / 4], within_rows = (word & 0x03030303) + threadIdx.x * 0x04040404;
            return u32(((const u8*)copies)[dot_bytes(word & 0xfcfcfcfc, 32u << 8 * (i % 4), __byte_perm(within_rows, 0, 0x4440 + i % 4))]);
        });
    }
};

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
    wait_for_earlier_kernel();

    // Each row is stored at once, so that memory is busy while the next is looked up.
    const auto store_each = [&](auto result_of) {
        GPUIMG_FOR(y, LANE_ROWS) {
            const Pixels result[1] = {result_of(y)};
            store_fused<BLOCK_WARPS, 0>(result, dst, warp_x, [=](int) { return top + y; }, parameters);
        }
    };
    if constexpr (BUILDS_TABLE) {
        alignas(4) __shared__ Sample table[256];
        __shared__ BankedTable banked;
        const u64* const histogram = (const u64*)given;
        if (curve.kind == Curve::OTSU) TableBuilder<u64>{histogram, table}.split(curve.pixels);
        else if (curve.pixels >> 32) TableBuilder<u64>{histogram, table}.equalize(curve.pixels);
        else TableBuilder<u32>{histogram, table}.equalize(curve.pixels);
        banked.fill(table);
        store_each([&](int y) { return banked.look_up(runs[y]); });
    } else if constexpr (BLENDS_TILES) {
        Between columns[RUN_PIXELS];
        GPUIMG_FOR(x, RUN_PIXELS) columns[x] = Between::at(warp_x + threadIdx.x * RUN_PIXELS + x, across, CHANNEL_COUNT * LEVELS);
        const u32 row_stride = across.tiles * CHANNEL_COUNT * LEVELS;
        store_each([&](int y) { return blend_tiles(runs[y], (const Sample*)given, columns, Between::at(top + y, down, row_stride)); });
    } else {
        store_each([&](int y) { return look_up(runs[y], (const Sample*)given); });
    }
}
