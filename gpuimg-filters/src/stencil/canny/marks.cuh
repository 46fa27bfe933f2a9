// What Canny's kernels pass on: a bit for each pixel, and a forest whose trees are connected weak pixels.
//
// A node of the forest is a span: neighbouring weak pixels of one word. A word has at most 16.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// Of 32 pixels, the ridges of the gradient that pass the high threshold, and those that pass only the low one.
struct alignas(8) Marks {
    u32 strong, weak;
};

// Of 32 pixels, those known to be edges, and the weak ones that only other tiles can decide.
struct alignas(8) Verdicts {
    u32 edges, open;
};

// The shape of an array with an element for each 32 pixels of each row.
struct WordGrid {
    int columns, rows;

    GPUIMG_FN bool contains(int column, int row) const { return u32(column) < u32(columns) && u32(row) < u32(rows); }
    GPUIMG_FN u32 index(int column, int row) const { return u32(row) * columns + column; }
    // Zeros outside.
    template <class T> GPUIMG_FN T read(const T* array, int column, int row) const { return contains(column, row) ? array[index(column, row)] : T{}; }
    // The node of a word's span in the whole image's forest.
    GPUIMG_FN u32 node(int column, int row, int span) const { return 1 + span * index(0, rows) + index(column, row); }
};

constexpr int MOST_SPANS = 16;

GPUIMG_FN u32 span_starts(u32 bits) { return bits & ~(bits << 1); }
GPUIMG_FN u32 first_span(u32 bits) { return bits & ~(bits + (bits & -bits)); }
// The number of the last span that starts at or before bit `x`.
GPUIMG_FN int span_at(u32 bits, int x) { return __popc(span_starts(bits) << (31 - x)) - 1; }

// The label of all that is connected to a strong pixel.
constexpr u32 EDGE = 0;

// Union-find without locks. A label is a node's number, with any bits above NODE_MASK. Each node holds a lesser
// label of its tree, or its own if it is the root. No thread ever waits for another.
template <u32 NODE_MASK> struct Forest {
    u32* labels;

    GPUIMG_FN volatile u32& label_of(u32 node) const { return labels[node & NODE_MASK]; }

    // The least label of the tree of `node`, which holds `label`. Each node on the way is pointed past its parent.
    GPUIMG_FN u32 root_from(u32 node, u32 label) const {
        while (label != EDGE) {
            const u32 next = label_of(label);
            if (next == label) break;
            label_of(node) = next;
            node = label, label = next;
        }
        return label;
    }

    GPUIMG_FN u32 root(u32 node) const { return root_from(node, label_of(node)); }

    GPUIMG_FN void unite(u32 a, u32 b) const {
        for (u32 first = label_of(a), second = label_of(b); first != second;) {
            first = root_from(a, first), second = root_from(b, second);
            if (first == second) return;
            a = max(first, second), b = second = min(first, second);
            first = atomicCAS(labels + (a & NODE_MASK), a, b);
            if (first == a) return;
        }
    }
};

}  // namespace gpuimg
