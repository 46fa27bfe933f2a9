// What Canny's kernels pass on to each other: bits for each pixel, and the links between tiles.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// Of 32 pixels, the ridges of the gradient that pass the high threshold, and those that pass only the low one.
struct alignas(8) Marks {
    u32 strong, weak;
};

// The shape of an array with an element for each 32 pixels of each row.
struct WordGrid {
    int columns, rows;

    GPUIMG_FN bool contains(int column, int row) const { return u32(column) < u32(columns) && u32(row) < u32(rows); }
    GPUIMG_FN u32 index(int column, int row) const { return u32(row) * columns + column; }
    // Zeros outside.
    template <class T> GPUIMG_FN T read(const T* array, int column, int row) const { return contains(column, row) ? array[index(column, row)] : T{}; }
};

constexpr int TILE_COLUMNS = 4, TILE_ROWS = 64, TILE_WIDTH = 32 * TILE_COLUMNS, TILE_WORDS = TILE_COLUMNS * TILE_ROWS;

// A span is neighbouring weak pixels of one word.
constexpr int SPANS_PER_WORD = 16;

// Each two pixels along a tile's side are a port: if both are weak, they are connected. These are the first
// port of each side. The ports of all tiles are the nodes of one forest.
constexpr int TOP = 0, BOTTOM = TILE_WIDTH / 2, LEFT = TILE_WIDTH, RIGHT = LEFT + TILE_ROWS / 2, PORTS = RIGHT + TILE_ROWS / 2;
static_assert(PORTS <= TILE_WORDS && PORTS < 256 && TILE_WORDS <= 256, "a thread serves a word and a port, and a byte names either");

// A span that is an edge only if other tiles make its port one.
struct alignas(4) OpenSpan {
    u8 word, first_bit, last_bit, port;

    GPUIMG_FN u32 bits() const { return (2u << last_bit) - (1u << first_bit); }
};

// A tile, in a launch with a block for each.
struct Tile {
    int column, row;

    static GPUIMG_FN Tile of_block() { return {int(blockIdx.x), tile_row()}; }
    GPUIMG_FN u32 index() const { return row * gridDim.x + column; }
    GPUIMG_FN u32 node(int port) const { return 1 + index() * PORTS + port; }
    // Its share of an array that has room for all the spans of each word.
    template <class T> GPUIMG_FN T* spans(T* all, WordGrid grid) const {
        const int top = row * TILE_ROWS;
        return all + u64(grid.index(0, top) + column * TILE_COLUMNS * min(TILE_ROWS, grid.rows - top)) * SPANS_PER_WORD;
    }
};

}  // namespace gpuimg
