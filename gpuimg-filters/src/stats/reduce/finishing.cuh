// What a reduction's parts get once they are merged.
#pragma once
#include "stats/samples.cuh"

namespace gpuimg {

struct Finishing {
    const Plane& src;
    double count;   // of the tile's pixels
    bool averages;  // whether sums become means
};

// A warp's chance to look at the pixels again for its piece's part, while they are still in the cache.
template <class Part> GPUIMG_FN void settle(Part&, int, const Plane&) {}

}  // namespace gpuimg
