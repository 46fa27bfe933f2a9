// Canny's second kernel: connects the weak pixels within each tile, by union-find in shared memory.
//
// A thread has one word. A span that touches a strong pixel is an edge from the start. The labels of spans on
// the tile's rim are less than the others, so a tree's root says whether it is an edge, may yet become one
// through another tile, or never will. Only the second kind, and the rim, enter the image's forest.
#include "stencil/canny/marks.cuh"
using namespace gpuimg;

constexpr u32 THREADS = TILE_COLUMNS * TILE_ROWS, NODES = MOST_SPANS * THREADS;
constexpr u32 ON_RIM = NODES, INSIDE = 2 * NODES;

GPUIMG_FN u32 tile_node(int thread, int span) { return span * THREADS + thread; }

extern "C" __global__ void __launch_bounds__(THREADS)
label_tiles(const Marks* __restrict__ marks, Verdicts* verdicts, u32* labels, WordGrid grid) {
    __shared__ u32 tile_labels[NODES];
    const Forest<NODES - 1> forest = {tile_labels};
    const int thread = threadIdx.x, x = thread % TILE_COLUMNS, y = thread / TILE_COLUMNS;
    const int left = blockIdx.x * TILE_COLUMNS, top = tile_row() * TILE_ROWS, column = left + x, row = top + y;

    Marks around[3][3];
    u32 strong[3] = {};
    GPUIMG_FOR(j, 3) GPUIMG_FOR(i, 3) {
        around[j][i] = grid.read(marks, column + i - 1, row + j - 1);
        strong[i] |= around[j][i].strong;
    }
    const u32 weak = around[1][1].weak;
    const u32 near_strong = strong[1] | __funnelshift_l(strong[0], strong[1], 1) | __funnelshift_r(strong[1], strong[2], 1);
    const u32 rim = y == 0 || y == TILE_ROWS - 1 ? ~0u : (x == 0 ? 1 : 0) | (x == TILE_COLUMNS - 1 ? 1u << 31 : 0);

    for (u32 rest = weak, node = thread; rest; node += THREADS) {
        const u32 span = first_span(rest);
        tile_labels[node] = span & near_strong ? EDGE : node + (span & rim ? ON_RIM : INSIDE);
        rest ^= span;
    }
    __syncthreads();

    // A bit of this word for each span of the tile that it touches in the row above, or to the left. Those above
    // start no later than the one here, or else just after the bit.
    const int above_thread = thread - TILE_COLUMNS;
    const u32 above = y > 0 ? around[0][1].weak : 0;
    const u32 before = x > 0 ? around[1][0].weak : 0, above_before = x > 0 && y > 0 ? around[0][0].weak : 0;
    const u32 above_after = x < TILE_COLUMNS - 1 && y > 0 ? around[0][2].weak : 0;
    u32 earlier = span_starts(weak) & (above | above << 1), later = weak & span_starts(above) >> 1;
    u32 sides = (weak & (before | above_before) >> 31) | (weak & above_after << 31);
    while (earlier | later | sides) {
        int bit;
        u32 other;
        if (earlier | later) {
            const bool is_earlier = earlier;
            bit = 31 - __clz(is_earlier ? earlier : later);
            if (is_earlier) earlier ^= 1u << bit;
            else later ^= 1u << bit;
            other = tile_node(above_thread, span_at(above, bit + !is_earlier));
        } else if (sides & 1) {
            // If both pixels to the left are weak, they are connected to each other.
            bit = 0, sides ^= 1;
            other = before >> 31 ? tile_node(thread - 1, span_at(before, 31)) : tile_node(above_thread - 1, span_at(above_before, 31));
        } else {
            bit = 31, sides = 0;
            other = tile_node(above_thread + 1, 0);
        }
        forest.unite(tile_node(thread, span_at(weak, bit)), other);
    }
    __syncthreads();

    Verdicts found = {around[1][1].strong, 0};
    for (u32 rest = weak, number = 0; rest; number++) {
        const u32 span = first_span(rest), root = forest.root(tile_node(thread, number));
        if (root == EDGE) {
            found.edges |= span;
            if (span & rim) labels[grid.node(column, row, number)] = EDGE;
        } else if (root < INSIDE) {
            found.open |= span;
            labels[grid.node(column, row, number)] = grid.node(left + root % TILE_COLUMNS, top + root % THREADS / TILE_COLUMNS, root % NODES / THREADS);
        }
        rest ^= span;
    }
    if (grid.contains(column, row)) verdicts[grid.index(column, row)] = found;
}
