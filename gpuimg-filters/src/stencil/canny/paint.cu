// Canny's last kernel: decides each open span by the root of its tree, and writes the edges as bytes.
//
// A lane has half a word in each of LANE_HEIGHT rows.
#include "gpuimg/fused.cuh"
#include "stencil/canny/marks.cuh"
using namespace gpuimg;

using Row = Run<u8, 1, 16>;

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS)
paint_edges(const Marks* __restrict__ marks, const Verdicts* __restrict__ verdicts, u32* labels, WordGrid grid, Plane dst, FusedParameters stages) {
    const int warp_y = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_HEIGHT;
    const int column = blockIdx.x * 16 + threadIdx.x / 2, shift = threadIdx.x % 2 * 16;
    Verdicts found[LANE_HEIGHT];
    u32 weak[LANE_HEIGHT];
    GPUIMG_FOR(y, LANE_HEIGHT) found[y] = grid.read(verdicts, column, warp_y + y), weak[y] = grid.read(marks, column, warp_y + y).weak;

    const Forest<~0u> forest = {labels};
    Row rows[LANE_HEIGHT];
    GPUIMG_FOR(y, LANE_HEIGHT) {
        u32 edges = found[y].edges;
        for (u32 rest = found[y].open & 0xffffu << shift; rest;) {
            const u32 span = first_span(rest);
            if (forest.root(grid.node(column, warp_y + y, span_at(weak[y], 31 - __clz(span)))) == EDGE) edges |= span;
            rest ^= span;
        }
        // The first product moves bit i of four to the low end of byte i.
        GPUIMG_FOR(i, Row::WORDS) rows[y].words[i] = ((edges >> (shift + 4 * i) & 15) * 0x204081 & 0x1010101) * 0xff;
    }
    store_fused<BLOCK_WARPS, 0>(rows, dst, blockIdx.x * 32 * Row::PIXELS, [=](int i) { return warp_y + i; }, stages);
}
