// Union-find without locks: no thread ever waits for another.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// The root of all that is connected to a strong pixel. `Forest` never reads its own place.
constexpr u32 EDGE = 0;

// Nodes in global memory, where a volatile access is a relaxed atomic one.
struct GlobalNodes {
    u32* parents;

    GPUIMG_FN u32 parent(u32 node) const { return static_cast<volatile u32*>(parents)[node]; }
    // Points `node` from its parent to an ancestor.
    GPUIMG_FN void lift(u32 node, u32, u32 to) const { static_cast<volatile u32*>(parents)[node] = to; }
    // Sets the parent if it is `from`, and gives what it was.
    GPUIMG_FN u32 replace(u32 node, u32 from, u32 to) const { return atomicCAS(parents + node, from, to); }
};

// The same in shared memory, two to a word. Even loads are atomic instructions, as racecheck requires.
struct SharedNodes {
    u32* pairs;

    GPUIMG_FN u32 parent(u32 node) const { return u16(atomicOr(pairs + node / 2, 0) >> node % 2 * 16); }
    GPUIMG_FN void lift(u32 node, u32 from, u32 to) const { replace(node, from, to); }
    GPUIMG_FN u32 replace(u32 node, u32 from, u32 to) const {
        const u32 shift = node % 2 * 16;
        for (u32 pair = atomicOr(pairs + node / 2, 0), seen;; pair = seen) {
            if (u16(pair >> shift) != from) return u16(pair >> shift);
            seen = atomicCAS(pairs + node / 2, pair, pair ^ (from ^ to) << shift);
            if (seen == pair) return from;
        }
    }
};

// Each node holds an ancestor, or itself if it is a root. Of two roots, the one whose number times the odd
// SCRAMBLER is less stays one. That order is arbitrary, which keeps trees shallow.
template <class Nodes> struct Forest {
    static constexpr u32 SCRAMBLER = 0x9e3779b1;
    Nodes nodes;

    GPUIMG_FN u32 parent(u32 node) const { return nodes.parent(node); }

    // The root of `node`, which has `ancestor`. Each node on the way is pointed past its parent.
    GPUIMG_FN u32 root_from(u32 node, u32 ancestor) const {
        while (ancestor != EDGE) {
            const u32 next = parent(ancestor);
            if (next == ancestor) break;
            nodes.lift(node, ancestor, next);
            node = ancestor, ancestor = next;
        }
        return ancestor;
    }

    GPUIMG_FN void unite(u32 a, u32 b) const {
        for (u32 above_a = parent(a), above_b = parent(b); above_a != above_b;) {
            const u32 first = root_from(a, above_a), second = root_from(b, above_b);
            if (first == second) return;
            const bool first_stays = first * SCRAMBLER < second * SCRAMBLER;
            a = first_stays ? second : first, b = above_b = first_stays ? first : second;
            above_a = nodes.replace(a, a, b);
            if (above_a == a) return;
        }
    }
};

using PortForest = Forest<GlobalNodes>;

}  // namespace gpuimg
