// The operations that a generated network is written in, and the network itself as a function.
#pragma once
#include "gpuimg/order.cuh"

namespace gpuimg {

using Keys = Order<SAMPLE>;

GPUIMG_FN u32 min2(u32 a, u32 b) { return Keys::lesser<PAIRS_ROWS>(a, b); }
GPUIMG_FN u32 max2(u32 a, u32 b) { return Keys::greater<PAIRS_ROWS>(a, b); }
// One instruction each on Hopper.
GPUIMG_FN u32 min3(u32 a, u32 b, u32 c) { return min2(min2(a, b), c); }
GPUIMG_FN u32 max3(u32 a, u32 b, u32 c) { return max2(max2(a, b), c); }
// The middle of three, given the other two.
GPUIMG_FN u32 mid(u32 a, u32 b, u32 c, u32 lo, u32 hi) { return a ^ b ^ c ^ lo ^ hi; }

template <int OFFSET> GPUIMG_FN u32 from_lane(u32 key) {
    return OFFSET > 0 ? __shfl_down_sync(ALL_LANES, key, OFFSET) : __shfl_up_sync(ALL_LANES, key, -OFFSET);
}

// The other half of an exchange is a + b - known, exact even where it wraps or carries between halves.
// Written as multiplications, it runs on a pipe that min and max leave idle.
struct Sums {
    // The block is one thread deep. Literal factors would be folded back into additions.
    const u32 one = blockDim.z, minus_one = blockDim.z - 2;

    GPUIMG_FN u32 other(u32 a, u32 b, u32 known) const { return multiply_add(known, minus_one, multiply_add(a, one, b)); }
    GPUIMG_FN u32 mid(u32 a, u32 b, u32 c, u32 lo, u32 hi) const { return other(other(a, b, lo), c, hi); }
};

// `in(x, y)` gives the key in this lane's column x and the y-th row that its windows cover.
// `out(x, y, key)` takes a median. All lanes call it.
template <class In, class Out> GPUIMG_FN void select_medians(In in, Out out) {
    [[maybe_unused]] const Sums sums;
#include "median/network/generated.h"
}

}  // namespace gpuimg
