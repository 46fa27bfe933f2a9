// The mean of a long rectangle of integers, whose sums are exact and so can be subtracted.
//
// A block walks down a group of rows. Its threads keep the sum of each column's window, which starts from
// summaries.cuh and then gains and loses a row at a time. The block scans those sums along the row, and a
// window's sum is the difference of two of the scan's, even where they wrap around.
#include "gpuimg/scan.cuh"
#include "gpuimg/store.cuh"
#include "sliding/engine/cells.cuh"
#include "sliding/engine/summaries.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using Sums = Run<u32, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using Line = Cells<SAMPLE, u32, Row::WORDS>;
constexpr int CHANNELS = Row::CHANNELS;

// A thread's columns, which may lie outside the image.
struct Columns {
    int first, width;
    u32 samples[RUN_PIXELS];  // where in a row each one's pixel starts
    u32 constants = 0;  // a bit for each that has no pixel

    GPUIMG_FN Columns(int first, int width, const Border& border) : first(first), width(width) {
        GPUIMG_FOR(x, RUN_PIXELS) {
            const int column = border.map(first + x, width);
            samples[x] = max(column, 0) * CHANNELS, constants |= u32(column < 0) << x;
        }
    }

    // Run i is from the row that starts at `row(i)`. Constant columns come back unspecified.
    template <class R, int ROWS, class RowAt> GPUIMG_FN void load(R (&runs)[ROWS], RowAt row, bool is_aligned) const {
        using Sample = Bits<typename R::Sample>;
        if (is_aligned && first >= 0 && first + RUN_PIXELS <= width) {
            GPUIMG_FOR(i, ROWS) runs[i] = R::load(row(i) + samples[0] * sizeof(Sample));
        } else if (!is_aligned && first > 0 && first + RUN_PIXELS + 4 <= width) {
            GPUIMG_FOR(i, ROWS) runs[i] = R::load_unaligned(row(i) + samples[0] * sizeof(Sample));
        } else {
            GPUIMG_FOR(i, ROWS) runs[i] = run_of_bits<R>([&](int j) -> u32 { return ((const Sample*)row(i) + samples[j / CHANNELS])[j % CHANNELS]; });
        }
    }

    // Gives the constant columns their sum, which never changes.
    GPUIMG_FN void mend(Sums& sums, const Border& border, u32 height) const {
        if (!constants) return;
        const Line constant = Line::of(encoded(Row::repeat(border.constant)).words);
        GPUIMG_FOR(i, Sums::WORDS) if (constants >> i / CHANNELS & 1) sums.words[i] = constant.cells[i % CHANNELS].value * height;
    }
};

GPUIMG_FN Sums first_sums(const Columns& columns, const Summaries& summaries, u32 height) {
    Sums sums = {};
    summaries.span(tile_row(), tile_row() + height / GROUP_ROWS, [&](const u8* row) {
        Sums part[1];
        columns.load(part, [=](int) { return row; }, true);
        GPUIMG_FOR(i, Sums::WORDS) sums.words[i] += part[0].words[i];
    });
    return sums;
}

// The sum of the block's columns before each one. Neighbouring threads have neighbouring places.
struct Scan {
    ROW_LANE before[RUN_PIXELS][CHANNELS][32 * MOST_WARPS];
    ROW_LANE of_warp[CHANNELS][32];

    GPUIMG_FN void fill(const Sums& sums) {
        const int lane = threadIdx.x, warp = threadIdx.y;
        ROW_LANE running[CHANNELS];
        GPUIMG_FOR(c, CHANNELS) {
            ROW_LANE total = 0;
            GPUIMG_FOR(x, RUN_PIXELS) total += sums.words[x * CHANNELS + c];
            const ROW_LANE through = warp_inclusive_sum(total);
            if (lane == 31) of_warp[c][warp] = through;
            running[c] = through - total;
        }
        __syncthreads();
        GPUIMG_FOR(c, CHANNELS) {
            const ROW_LANE earlier = lane < warp ? of_warp[c][lane] : 0;
            running[c] += sizeof(earlier) == 4 ? warp_sum(earlier) : __shfl_sync(ALL_LANES, warp_inclusive_sum(earlier), 31);
            GPUIMG_FOR(x, RUN_PIXELS) before[x][c][32 * warp + lane] = running[c], running[c] += sums.words[x * CHANNELS + c];
        }
        __syncthreads();
    }

    // The sum before the column `x` past the first of `thread`.
    GPUIMG_FN ROW_LANE at(int thread, u32 x, int channel) const { return before[x % RUN_PIXELS][channel][thread + x / RUN_PIXELS]; }
};

struct Shape {
    int window_width, window_height;
    int margin;  // the block's columns before its first output
    int columns;  // of outputs, in whole runs
};

extern "C" __global__ void __launch_bounds__(32 * MOST_WARPS)
running_mean(Plane src, Plane dst, Border border, Shape shape, Divisor divisor, u8* data, u64 pitch, u32 groups) {
    const int thread = 32 * threadIdx.y + threadIdx.x, block_x = blockIdx.x * shape.columns, warp_x = block_x + 32 * threadIdx.y * RUN_PIXELS;
    const int first_y = tile_row() * GROUP_ROWS, end_y = min(first_y + GROUP_ROWS, src.height);
    if (first_y >= end_y) return;
    const Columns columns(block_x - shape.margin + thread * RUN_PIXELS, src.width, border);
    Sums sums = first_sums(columns, {data, pitch, groups}, shape.window_height);
    Scan& scan = *dynamic_shared<Scan>();
    dst.width = min(dst.width, block_x + shape.columns);
    const int reader = min(thread, shape.columns / RUN_PIXELS - 1), skew = shape.margin - shape.window_width / 2;

    // Lanes map the rows that leave the window and those that enter it, by turns.
    static_assert(GROUP_ROWS == 16, "a lane maps each row");
    const int mapped = border.map(first_y - shape.window_height / 2 + threadIdx.x / 2 + threadIdx.x % 2 * shape.window_height, src.height);

    GPUIMG_NO_UNROLL for (int y = first_y; y < end_y; y++) {
        columns.mend(sums, border, shape.window_height);
        scan.fill(sums);
        int rows[2];
        GPUIMG_FOR(i, 2) rows[i] = __shfl_sync(ALL_LANES, mapped, 2 * (y - first_y) + i);
        Row changes[2];
        columns.load(changes, [&](int i) { return src.row(max(rows[i], 0)); }, src.rows_aligned<Row::ALIGNMENT>());

        if (__all_sync(ALL_LANES, warp_x < dst.width)) {
            const Row means[] = {decoded(run_of_fields<Row>([&](int i) {
                const int x = skew + i / CHANNELS, c = i % CHANNELS;
                return divisor.mean<SAMPLE, ROW_LANE>(scan.at(reader, x + shape.window_width, c) - scan.at(reader, x, c));
            }))};
            store_runs<MOST_WARPS, 0>(means, dst, warp_x, [=](int) { return y; });
        }

        if (border.mode == Border::CONSTANT) GPUIMG_FOR(i, 2) if (rows[i] < 0) changes[i] = Row::repeat(border.constant);
        const Line lost = Line::of(encoded(changes[0]).words), gained = Line::of(encoded(changes[1]).words);
        GPUIMG_FOR(i, Sums::WORDS) sums.words[i] += gained.cells[i].value - lost.cells[i].value;
    }
}
