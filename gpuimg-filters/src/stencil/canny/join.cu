// Canny's third kernel: unites the ports whose weak pixels touch across the side of a tile.
//
// A thread has one pixel of a tile's first row or first column, and looks at the three that face it.
#include "stencil/canny/forest.cuh"
#include "stencil/canny/marks.cuh"
using namespace gpuimg;

constexpr u32 NO_NODE = 0;

extern "C" __global__ void __launch_bounds__(TILE_WIDTH + TILE_ROWS)
join_tiles(const Marks* marks, u32* ports, WordGrid grid) {
    let_next_kernel_start();
    wait_for_earlier_kernel();
    const bool is_in_row = threadIdx.x < TILE_WIDTH;
    const auto node_at = [&](int x, int y, int side) {
        const bool is_weak = grid.read(marks, x >> 5, y).weak >> (x & 31) & 1;
        const Tile tile = {int(u32(x) / TILE_WIDTH), int(u32(y) / TILE_ROWS)};
        return is_weak ? tile.node(side + (is_in_row ? u32(x) % TILE_WIDTH : u32(y) % TILE_ROWS) / 2) : NO_NODE;
    };
    const int x = blockIdx.x * TILE_WIDTH + (is_in_row ? threadIdx.x : 0), y = tile_row() * TILE_ROWS + (is_in_row ? 0 : threadIdx.x - TILE_WIDTH);
    const u32 mine = node_at(x, y, is_in_row ? TOP : LEFT);
    u32 facing[3];
    GPUIMG_FOR(i, 3) facing[i] = is_in_row ? node_at(x + i - 1, y - 1, BOTTOM) : node_at(x - 1, y + i - 1, RIGHT);
    if (mine == NO_NODE) return;

    // The middle one connects the other two.
    const PortForest forest = {{ports}};
    const u32 first = facing[1] != NO_NODE ? facing[1] : facing[0] != NO_NODE ? facing[0] : facing[2];
    if (first != NO_NODE) forest.unite(mine, first);
    if (facing[1] == NO_NODE && facing[0] != NO_NODE && facing[2] != NO_NODE) forest.unite(mine, facing[2]);
}
