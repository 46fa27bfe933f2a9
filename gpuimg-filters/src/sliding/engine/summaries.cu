// Fills the tables of summaries.cuh. A warp folds a group of rows, and a block has a fan.
#include "gpuimg/load.cuh"
#include "sliding/engine/cells.cuh"
#include "sliding/engine/summaries.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using Line = Cells<SAMPLE, COLUMN_LANE, Row::WORDS>;

// A lane's cells for each group of the fan.
struct Shelf {
    Line::One cells[FAN][Line::COUNT][32];

    GPUIMG_FN void put(const Line& line) { GPUIMG_FOR(i, Line::COUNT) cells[threadIdx.y][i][threadIdx.x] = line.cells[i]; }

    GPUIMG_FN Line plus_groups(Line line, int first, int end) const {
        GPUIMG_UNROLL_BY(4) for (int group = first; group < end; group++) GPUIMG_FOR(i, Line::COUNT) line.cells[i] = line.cells[i] + cells[group][i][threadIdx.x];
        return line;
    }
};

// The first row is `top`, and the spans to be looked up are of `length` rows.
extern "C" __global__ void __launch_bounds__(32 * FAN) summarise(Plane src, Border border, int top, u32 length, u8* data, u64 pitch, u32 groups) {
    const Summaries summaries = {data, pitch, groups};
    const u32 place = threadIdx.y, group = tile_row() * FAN + place, span = length / GROUP_ROWS;
    if (tile_row() * FAN >= groups) return;
    Row rows[GROUP_ROWS];
    load_runs<FAN>(rows, src, border, blockIdx.x * 32 * RUN_PIXELS, [=](int i) { return top + int(group) * GROUP_ROWS + i; }, 0);
    Line whole = Line::empty(), start = whole;
    GPUIMG_FOR(i, GROUP_ROWS) {
        if (i == length % GROUP_ROWS) start = whole;
        whole = whole + Line::of(encoded(rows[i]).words);
    }
    __shared__ Shelf shelf;
    shelf.put(whole);
    __syncthreads();

    const auto write = [](u8* row, const Line& line) { ((Summary<Line>*)row)[32 * blockIdx.x + threadIdx.x] = {line}; };
    if (place + span >= FAN) write(summaries.onward(group), shelf.plus_groups(whole, place + 1, FAN));
    if (place < span) write(summaries.up_to(group), shelf.plus_groups(start, 0, place));
    else write(summaries.window(group - span), shelf.plus_groups(start, place - span, place));
}
