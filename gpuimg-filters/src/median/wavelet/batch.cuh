// The tiles that one wavelet matrix covers. Each is one channel of a rectangle of outputs with its halo.
// They are stacked and read row by row, which makes the sequence that the matrix is built over.
#pragma once
#include "gpuimg/plane.cuh"
using namespace gpuimg;

constexpr int THREADS = BLOCK_THREADS;

struct Range {
    u32 begin, end;
    GPUIMG_FN u32 length() const { return end - begin; }
};

// A window along one axis: the slots `once`, and the slots `repeated` as often as `repeats`.
struct Span {
    Range once, repeated;
    u32 repeats;
};

// How one axis is cut. A slot is a column or a row of a tile with its halo.
//
// A window of over twice the image mostly repeats the border's pattern. The axis is then folded: its one
// tile holds that pattern once, in its first slots, and queries count it as often as the window has it.
struct Axis {
    int size, window;
    u32 tiles, outputs, slots, folded;

    // Where in the image, or outside it, a slot lies.
    GPUIMG_FN int coordinate(const Border& border, u32 tile, int slot) const {
        if (!folded || border.period(size)) return tile * outputs + slot - window / 2;
        // The pattern is one pixel from beyond each end. Then comes a halo just long enough to reach both.
        return slot == 1 ? size : slot - 2 - (size - 1);
    }

    // The window of a tile's `output`.
    GPUIMG_FN Span span(const Border& border, u32 output) const {
        if (!folded) return {{output, output + window}, {0, 0}, 0};
        if (const u32 period = border.period(size)) return {{output, output + window % period}, {0, period}, window / period};
        return {{output + 2, output + 2 * size + 1}, {0, 2}, u32(window / 2 - (size - 1))};
    }
};

// Kernels that work on tiles give each a layer of the grid.
struct Batch {
    Axis x, y;
    u32 channels, first_tile;

    GPUIMG_FN u32 channel() const { return (first_tile + blockIdx.z) % channels; }
    GPUIMG_FN u32 tile_x() const { return (first_tile + blockIdx.z) / channels % x.tiles; }
    GPUIMG_FN u32 tile_y() const { return (first_tile + blockIdx.z) / channels / x.tiles; }

    // The position in the sequence where a row of this block's tile starts.
    GPUIMG_FN u32 row_start(u32 row) const { return (blockIdx.z * y.slots + row) * x.slots; }
};

GPUIMG_FN u32 thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
GPUIMG_FN u32 thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

// An array in the scratch, by its distance from the start.
template <class T> struct Array {
    u64 offset;
    GPUIMG_FN T* in(u8* scratch) const { return (T*)(scratch + offset); }
};

// The sequence in one level's order. It is filled up to whole chunks by elements that no query covers.
template <class Key> struct Sequence {
    Array<Key> keys;
    Array<u16> columns;
};

// The search for one output, between two levels.
struct alignas(16) Query {
    Range rows;      // the elements in the window's rows whose keys begin as the answer does
    u32 candidates;  // how many of those are in the window
    u32 rank;        // the answer's rank among them
};

struct Queries {
    Array<Query> states;
    Array<Range> repeated_rows;  // as Query::rows, where the vertical axis is folded

    // A block's queries lie together.
    static GPUIMG_FN u32 mine() {
        const u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        return block * THREADS + threadIdx.y * blockDim.x + threadIdx.x;
    }
};
