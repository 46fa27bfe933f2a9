// The tile loader: a warp reads rows of runs from a view of any size and alignment, with borders applied.
//
// Where a warp reaches past the view, each lane first loads the nearest run that lies wholly inside, with
// the widest loads that the view allows. The few lanes that wanted a run at the edge are then served one
// at a time by the whole warp, a pixel to a lane. Nothing outside the view is read.
#pragma once
#include "gpuimg/plane.cuh"
#include "gpuimg/run.cuh"

namespace gpuimg {

// Gathers the runs at column `x` into `scratch`. Lane i holds the mapped row of run i.
template <class R, int ROWS>
GPUIMG_FN void gather_edge_runs(R (&scratch)[ROWS], const Plane& src, const Border& border, int x, int mapped_row) {
    using Sample = Bits<typename R::Sample>;
    constexpr int ROWS_AT_ONCE = 32 / R::PIXELS, STEPS = ceil_div(ROWS, ROWS_AT_ONCE);
    const int pixel = threadIdx.x % R::PIXELS, first_run = threadIdx.x / R::PIXELS;
    const int column = border.map(x + pixel, src.width);
    Sample samples[STEPS][R::CHANNELS];
    GPUIMG_FOR(step, STEPS) {
        const int row = __shfl_sync(ALL_LANES, mapped_row, first_run + step * ROWS_AT_ONCE);
        const Sample* const from = (const Sample*)src.below(src.data + column * R::PIXEL_BYTES, row);
        GPUIMG_FOR(c, R::CHANNELS) samples[step][c] = (row | column) < 0 ? Sample(border.constant[c]) : from[c];
    }
    GPUIMG_FOR(step, STEPS) {
        const int run = first_run + step * ROWS_AT_ONCE;
        if (run < ROWS) GPUIMG_FOR(c, R::CHANNELS) ((Sample*)scratch[run].words)[pixel * R::CHANNELS + c] = samples[step][c];
    }
}

// As load_runs, for any warp. Lane i gives, as `row`, the row of run i.
template <int WARPS, class R, int ROWS>
GPUIMG_FN void load_runs_anywhere(R (&runs)[ROWS], const Plane& src, const Border& border, int x, int row, int reach) {
    static_assert(ROWS <= 32, "one lane maps each row");
    const int lane = threadIdx.x;
    const int mapped_row = border.map(row, src.height), safe_row = max(mapped_row, 0);

    const bool aligned = src.rows_aligned<R::ALIGNMENT>();
    const bool overreads = !aligned && sizeof(typename R::Sample) < 4;
    const int first = overreads ? R::PIXELS : 0;
    const int last = ((src.width - (overreads ? ceil_div(4, R::PIXEL_BYTES) : 0)) & -R::PIXELS) - R::PIXELS;
    const int inside = min(max(x, first), last);
    u8* const column = src.data + inside * R::PIXEL_BYTES;
    const auto address = [&](int run) { return src.below(column, __shfl_sync(ALL_LANES, safe_row, run)); };
    if (last < first) {
        GPUIMG_FOR(i, ROWS) runs[i] = {};
    } else if (aligned) {
        GPUIMG_FOR(i, ROWS) runs[i] = R::load(address(i));
    } else {
        GPUIMG_FOR(i, ROWS) runs[i] = R::load_unaligned(address(i));
    }

    if (border.mode == Border::CONSTANT) {
        const u32 outside = __ballot_sync(ALL_LANES, mapped_row < 0 && lane < ROWS);
        if (outside) GPUIMG_FOR(i, ROWS) if (outside >> i & 1) runs[i] = R::repeat(border.constant);
    }

    __shared__ R scratch[WARPS][ROWS];
    const bool at_edge = (x != inside || last < first) && x + R::PIXELS > -reach && x < src.width + reach;
    GPUIMG_NO_UNROLL for (u32 waiting = __ballot_sync(ALL_LANES, at_edge); waiting; waiting &= waiting - 1) {
        const int served = __ffs(waiting) - 1;
        gather_edge_runs(scratch[threadIdx.y], src, border, __shfl_sync(ALL_LANES, x, served), mapped_row);
        __syncwarp();
        if (lane == served) GPUIMG_FOR(i, ROWS) runs[i] = R::load(&scratch[threadIdx.y][i]);
        __syncwarp();
    }
}

// Gives each lane ROWS runs, side by side from column `x`, a multiple of the run's length. Run i is from
// row `row_of(i)`; the first is the highest and the last the lowest. Columns more than `reach` outside the
// view come back unspecified. All lanes call it, in a block of 32 by WARPS threads.
template <int WARPS, class R, int ROWS, class RowOf>
GPUIMG_FN void load_runs(R (&runs)[ROWS], const Plane& src, const Border& border, int x, RowOf row_of, int reach) {
    const int lane = threadIdx.x, my_x = x + lane * R::PIXELS;
    const bool is_inside = (x | row_of(0)) >= 0 && x + 32 * R::PIXELS <= src.width && row_of(ROWS - 1) < src.height;
    // The vote shows the compiler that the warp stays together. Without it, all later code is built twice.
    if (__all_sync(ALL_LANES, is_inside && src.rows_aligned<R::ALIGNMENT>())) {
        u8* const first = src.below(src.data + u32(my_x * R::PIXEL_BYTES), row_of(0));
        GPUIMG_FOR(i, ROWS) runs[i] = R::load(i ? src.below(first, row_of(i) - row_of(0)) : first);
    } else {
        load_runs_anywhere<WARPS>(runs, src, border, my_x, row_of(lane), reach);
    }
}

}  // namespace gpuimg
