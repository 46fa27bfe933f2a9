// Windows of any length down the columns, written transposed: twice over, that is a rectangle.
//
// A thread makes a group of results (slide.cuh). It loads only their head and their tail, and takes the core
// from summaries.cuh.
#include "gpuimg/load.cuh"
#include "sliding/engine/cells.cuh"
#include "sliding/engine/slide.cuh"
#include "sliding/engine/store_tile.cuh"
#include "sliding/engine/summaries.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using Line = Cells<SAMPLE, COLUMN_LANE, Row::WORDS>;
using Output = Run<RESULT, SAMPLES_PER_PIXEL, GROUP_ROWS>;
using Results = ResultTile<32 * RUN_PIXELS, BLOCK_WARPS * Output::BYTES>;

GPUIMG_FN void load_group(Row (&rows)[GROUP_ROWS], const Plane& src, const Border& border, int top) {
    load_runs<BLOCK_WARPS>(rows, src, border, blockIdx.x * 32 * RUN_PIXELS, [=](int i) { return top + i; }, 0);
}

GPUIMG_FN Line line_of(const Row& row) { return Line::of(encoded(row).words); }

GPUIMG_FN void slide_group(Line (&lines)[GROUP_ROWS], const Plane& src, const Border& border, int length, const Summaries& summaries, u32 group) {
    const int top = group * GROUP_ROWS - length / 2;
    Row head[GROUP_ROWS], tail[GROUP_ROWS];
    load_group(head, src, border, top);
    load_group(tail, src, border, top + max(length, GROUP_ROWS));
    if (length >= GROUP_ROWS) {
        // The summaries start a group down, after the first head.
        Line core = Line::empty();
        if (length > GROUP_ROWS) summaries.span(group, group + u32(length) / GROUP_ROWS - 1, [&](const u8* row) {
            core = core + Summary<Line>(((const Summary<Line>*)row)[32 * blockIdx.x + threadIdx.x]).line;
        });
        core = core + line_of(head[GROUP_ROWS - 1]);
        around_core<GROUP_ROWS>(lines, core, [&](int i) { return line_of(head[i]); }, [&](int i) { return line_of(tail[i]); });
        return;
    }
    // Windows this short have no core, and no summaries. The rows move up past them instead.
    GPUIMG_FOR(i, GROUP_ROWS) lines[i] = line_of(head[i]);
    GPUIMG_NO_UNROLL for (int taken = 1; taken < length; taken++) GPUIMG_FOR(i, GROUP_ROWS) {
        head[i] = i + 1 < GROUP_ROWS ? head[i + 1] : tail[0];
        lines[i] = lines[i] + line_of(head[i]);
        if (i + 1 == GROUP_ROWS) GPUIMG_FOR(j, i) tail[j] = tail[j + 1];
    }
}

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, 4)
slide_columns(Plane src, Plane dst, Border border, int length, Divisor divisor, u8* data, u64 pitch, u32 groups) {
    const int top = tile_row() * BLOCK_WARPS * GROUP_ROWS;
    const u32 group = tile_row() * BLOCK_WARPS + threadIdx.y;
    if (top >= src.height) return;
    Results& results = *dynamic_shared<Results>();
    if (__all_sync(ALL_LANES, int(group * GROUP_ROWS) < src.height)) {
        Line lines[GROUP_ROWS];
        slide_group(lines, src, border, length, {data, pitch, groups}, group);
        GPUIMG_FOR(x, RUN_PIXELS) {
            results.put(32 * x + threadIdx.x, threadIdx.y, decoded(run_of_fields<Output>([&](int i) {
                const int sample = x * Row::CHANNELS + i % Row::CHANNELS;
                return AVERAGES ? lines[i / Row::CHANNELS].mean<RESULT>(sample, divisor) : lines[i / Row::CHANNELS].field(sample);
            })));
        }
    }
    __syncthreads();
    const int bytes = min(BLOCK_WARPS * GROUP_ROWS, src.height - top) * Output::PIXEL_BYTES;
    results.store<BLOCK_WARPS>(dst, top * Output::PIXEL_BYTES, bytes, [](u32 row) { return int((32 * blockIdx.x + row % 32) * RUN_PIXELS + row / 32); });
}
