// A stage that rearranges channels, bit for bit.
#pragma once
#include "gpuimg/pixel.cuh"

namespace gpuimg {

// Each output channel is the input channel of that number; 4 stands for zero and 5 for full scale.
template <int... SOURCES> struct Swizzle {
    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        out = Out{{(SOURCES < 4 ? in[SOURCES % In::CHANNELS] : SOURCES == 4 ? 0 : Out::FULL_SCALE)...}};
    }
};

}  // namespace gpuimg
