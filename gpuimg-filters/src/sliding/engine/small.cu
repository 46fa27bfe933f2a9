// A small rectangle, or a union of them as in staircase.cu, in registers.
//
// A lane loads the rows over its outputs and folds each column. It gets the nearest columns of its neighbours
// by shuffle, so the lane at each end of a warp gives no output.
#include "gpuimg/fused.cuh"
#include "sliding/engine/across.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using Line = Cells<SAMPLE, COLUMN_LANE, Row::WORDS>;
constexpr int HALO_LANES = WINDOW_WIDTH > 1, INPUT_ROWS = LANE_ROWS + WINDOW_HEIGHT - 1;

// Adds to `results` a rectangle of WIDTH by HEIGHT, and then those in REST. `columns` has the last one's rows, and
// `line(y)` gives the row y below the output's.
template <int LAST_HEIGHT, int WIDTH, int HEIGHT, int NEXT_WIDTH = 1, int... REST, class LineAt>
GPUIMG_FN Line fold_rectangles(int row, LineAt line, Line columns = {}, Line results = {}) {
    if constexpr (LAST_HEIGHT == 0) {
        results = columns = window<HEIGHT>(row, [&](int i) { return line(i - HEIGHT / 2); });
    } else {
        GPUIMG_FOR(i, HEIGHT - LAST_HEIGHT) columns = columns + line((LAST_HEIGHT / 2 + 1 + i / 2) * (i % 2 ? 1 : -1));
        results = results + columns;
    }
    results = across<WIDTH - NEXT_WIDTH + 1, Row>(results);
    if constexpr (sizeof...(REST) == 0) return results;
    else return fold_rectangles<HEIGHT, NEXT_WIDTH, REST...>(row, line, columns, results);
}

GPUIMG_FN Row finish(const Line& line, const Divisor& divisor) {
    return decoded(FOLD == SUM ? run_of_fields<Row>([&](int i) { return line.mean<SAMPLE>(i, divisor); }) : line.extremes<Row>());
}

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, 2)
small_rectangle(Plane src, Plane dst, Border border, Divisor divisor, FusedParameters stages) {
    const int x = blockIdx.x * (32 - 2 * HALO_LANES) * RUN_PIXELS, warp_x = x - HALO_LANES * RUN_PIXELS;
    const int y = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_ROWS;
    Row rows[INPUT_ROWS];
    load_fused<BLOCK_WARPS>(rows, src, border, warp_x, [=](int i) { return y - WINDOW_HEIGHT / 2 + i; }, WINDOW_WIDTH / 2, stages);
    prefetch_ahead<SourceRun<Row>, LANE_ROWS>(src, warp_x, y);

    Line lines[INPUT_ROWS];
    GPUIMG_FOR(i, INPUT_ROWS) lines[i] = Line::of(encoded(rows[i]).words);
    Row results[LANE_ROWS];
    GPUIMG_FOR(row, LANE_ROWS) {
        results[row] = finish(fold_rectangles<0, RECTANGLES>(row, [&](int y) { return lines[row + WINDOW_HEIGHT / 2 + y]; }), divisor);
    }
    store_fused<BLOCK_WARPS, HALO_LANES>(results, dst, x, [=](int i) { return y + i; }, stages);
}
