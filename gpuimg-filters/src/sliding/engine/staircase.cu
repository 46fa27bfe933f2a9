// The extreme under a union of centred rectangles, such as an ellipse, in a time that grows with its side.
//
// The rectangles come widest first, so each is taller than the last. A lane keeps the extremes of its columns,
// which grow a row up and down at a time, and its results, which grow a pixel left and right at a time. A
// rectangle's columns join the results when as much widening remains as that rectangle needs: Horner's rule.
// The lane at each end of a warp repeats one of the next warp, and is renewed before it runs out.
#include "gpuimg/fused.cuh"
#include "sliding/engine/across.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using Line = Cells<SAMPLE, COLUMN_LANE, Row::WORDS>;
using Lines = Line[LANE_ROWS];
constexpr int WARP_LANES = 30;

// The rows that columns gain before they join the results, and the columns that results gain after.
struct Stair {
    u16 rows, columns;
};

// A column's rows, from `top` to `bottom` for all the lane's windows together.
struct Columns {
    const u8 *top, *bottom;
    u32 pitch;
    Lines lines;

    static GPUIMG_FN Line load(const u8* from) { return Line::of(Row::load(from).words); }

    GPUIMG_FN Columns(const u8* from, u32 pitch) : top(from), bottom(from + u64(LANE_ROWS - 1) * pitch), pitch(pitch) {
        GPUIMG_FOR(i, LANE_ROWS) lines[i] = load(from + u64(i) * pitch);
    }

    // By one row above, and if BOTH by one below. A window takes them from the windows beside it.
    template <bool BOTH> GPUIMG_FN void grow() {
        Line above = load(top -= pitch);
        const Line last = BOTH ? load(bottom += pitch) : above;
        GPUIMG_FOR(i, LANE_ROWS) {
            const Line line = lines[i];
            lines[i] = BOTH ? above + line + (i + 1 < LANE_ROWS ? lines[i + 1] : last) : above + line;
            above = line;
        }
    }
};

// Gives the lane at each end of a warp the results of the lane that it repeats.
GPUIMG_FN void renew_ends(Lines& results) {
    __shared__ Lines ends[MOST_WARPS][2];
    const int lane = threadIdx.x, warp = threadIdx.y;
    if (lane == 1 || lane == WARP_LANES) GPUIMG_FOR(i, LANE_ROWS) ends[warp][lane > 1][i] = results[i];
    __syncthreads();
    const u32 other = lane == 0 ? warp - 1 : warp + 1;
    if ((lane == 0 || lane == WARP_LANES + 1) && other < blockDim.y) GPUIMG_FOR(i, LANE_ROWS) results[i] = ends[other][lane == 0][i];
    __syncthreads();
}

// `keys` has `top` rows above the image, and a run and `margin` columns before it. A block gives `columns` outputs.
extern "C" __global__ void __launch_bounds__(32 * MOST_WARPS)
staircase(Plane keys, Plane dst, const Stair* stairs, int stair_count, int top, int margin, int columns, FusedParameters stages) {
    const int block_x = blockIdx.x * columns, warp_x = block_x + threadIdx.y * WARP_LANES * RUN_PIXELS, y = tile_row() * LANE_ROWS;
    if (y >= dst.height) return;
    Columns column(keys.row(top + y) + min(warp_x + int(threadIdx.x) * RUN_PIXELS, keys.width - RUN_PIXELS) * Row::PIXEL_BYTES, keys.pitch);
    Lines results;
    GPUIMG_FOR(i, LANE_ROWS) results[i] = Line::empty();

    int spoilt_pixels = 0;
    GPUIMG_NO_UNROLL for (int index = 0; index < stair_count; index++) {
        const Stair stair = stairs[index];
        GPUIMG_NO_UNROLL for (int step = 0; step < stair.rows / 2; step++) column.grow<true>();
        if (stair.rows % 2) column.grow<false>();
        GPUIMG_FOR(i, LANE_ROWS) results[i] = results[i] + column.lines[i];
        GPUIMG_NO_UNROLL for (int left = stair.columns; __all_sync(ALL_LANES, left > 0); left -= 2) {
            if (spoilt_pixels++ == RUN_PIXELS) renew_ends(results), spoilt_pixels = 1;
            if (__all_sync(ALL_LANES, left > 1)) GPUIMG_FOR(i, LANE_ROWS) results[i] = across<3, Row>(results[i]);
            else GPUIMG_FOR(i, LANE_ROWS) results[i] = across<2, Row>(results[i]);
        }
    }

    // The block's margins give no output, so the first warp with some moves it to its first lane.
    const int x = max(warp_x - margin, block_x), skipped_lanes = (x - (warp_x - margin)) / RUN_PIXELS;
    dst.width = min(min(warp_x - margin + WARP_LANES * RUN_PIXELS, block_x + columns), dst.width);
    if (__all_sync(ALL_LANES, x >= dst.width)) return;
    GPUIMG_FOR(i, LANE_ROWS) {
        Row row[] = {decoded(results[i].extremes<Row>())};
        GPUIMG_FOR(word, Row::WORDS) row[0].words[word] = __shfl_down_sync(ALL_LANES, row[0].words[word], skipped_lanes);
        store_fused<MOST_WARPS, 1>(row, dst, x, [=](int) { return y + i; }, stages);
    }
}
