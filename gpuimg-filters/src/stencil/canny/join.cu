// Canny's third kernel: unites the trees of weak pixels that touch across the side of a tile.
//
// A thread has one pixel of a tile's first row or first column, and looks at the three that face it.
#include "stencil/canny/marks.cuh"
using namespace gpuimg;

constexpr int TILE_WIDTH = 32 * TILE_COLUMNS;
constexpr u32 NO_NODE = 0;

extern "C" __global__ void __launch_bounds__(TILE_WIDTH + TILE_ROWS)
join_tiles(const Marks* __restrict__ marks, u32* labels, WordGrid grid) {
    const auto node_at = [&](int x, int y) {
        const u32 weak = grid.read(marks, x >> 5, y).weak;
        return weak >> (x & 31) & 1 ? grid.node(x >> 5, y, span_at(weak, x & 31)) : NO_NODE;
    };
    const bool is_in_row = threadIdx.x < TILE_WIDTH;
    const int x = blockIdx.x * TILE_WIDTH + (is_in_row ? threadIdx.x : 0), y = tile_row() * TILE_ROWS + (is_in_row ? 0 : threadIdx.x - TILE_WIDTH);
    const u32 mine = node_at(x, y);
    u32 facing[3];
    GPUIMG_FOR(i, 3) facing[i] = is_in_row ? node_at(x + i - 1, y - 1) : node_at(x - 1, y + i - 1);
    if (mine == NO_NODE) return;

    // The middle one connects the other two.
    const Forest<~0u> forest = {labels};
    const u32 first = facing[1] != NO_NODE ? facing[1] : facing[0] != NO_NODE ? facing[0] : facing[2];
    if (first != NO_NODE) forest.unite(mine, first);
    if (facing[1] == NO_NODE && facing[0] != NO_NODE && facing[2] != NO_NODE) forest.unite(mine, facing[2]);
}
