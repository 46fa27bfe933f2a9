// What a reduction's last step knows besides the merged part.
#pragma once
#include "stats/samples.cuh"

namespace gpuimg {

struct Finishing {
    const Plane& src;
    double count;   // of the tile's pixels
    bool averages;  // whether sums become means
};

}  // namespace gpuimg
