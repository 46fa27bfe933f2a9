// Union-find without locks: no thread ever waits for another.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// The root of all that is connected to a strong pixel. Its own place in a forest is never read.
constexpr u32 EDGE = 0;

// Each node holds an ancestor, or itself if it is a root. Of two roots, the one whose number times the odd
// SCRAMBLER is less stays one. A large factor makes that order arbitrary, which keeps trees shallow.
template <class Node, u32 SCRAMBLER> struct Forest {
    Node* parents;

    GPUIMG_FN volatile Node& parent(u32 node) const { return parents[node]; }

    // The root of `node`, which has `ancestor`. Each node on the way is pointed past its parent.
    GPUIMG_FN u32 root_from(u32 node, u32 ancestor) const {
        while (ancestor != EDGE) {
            const u32 next = parent(ancestor);
            if (next == ancestor) break;
            parent(node) = next;
            node = ancestor, ancestor = next;
        }
        return ancestor;
    }

    GPUIMG_FN u32 root(u32 node) const { return root_from(node, parent(node)); }

    GPUIMG_FN void unite(u32 a, u32 b) const {
        for (u32 above_a = parent(a), above_b = parent(b); above_a != above_b;) {
            const u32 first = root_from(a, above_a), second = root_from(b, above_b);
            if (first == second) return;
            const bool first_stays = first * SCRAMBLER < second * SCRAMBLER;
            a = first_stays ? second : first, b = above_b = first_stays ? first : second;
            above_a = atomicCAS(parents + a, Node(a), Node(b));
            if (above_a == a) return;
        }
    }
};

using PortForest = Forest<u32, 0x9e3779b1>;

}  // namespace gpuimg
