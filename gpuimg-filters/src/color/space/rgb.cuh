// Three colour channels, in the image's own order.
#pragma once
#include "color/fast_math.cuh"

namespace gpuimg::color {

struct Rgb {
    float values[3];

    GPUIMG_FN float operator[](int channel) const { return values[channel]; }
    GPUIMG_FN float least() const { return fminf(fminf(values[0], values[1]), values[2]); }
    GPUIMG_FN float greatest() const { return fmaxf(fmaxf(values[0], values[1]), values[2]); }
    GPUIMG_FN float dot(Rgb other) const { return fmaf(values[0], other[0], fmaf(values[1], other[1], values[2] * other[2])); }
};

// Three quotients for one reciprocal. Equal channels give equal results.
GPUIMG_FN Rgb divide(Rgb top, Rgb bottom) {
    const Rgb others = {bottom[1] * bottom[2], bottom[0] * bottom[2], bottom[0] * bottom[1]};
    const float inverse = fast::reciprocal(others[0] * bottom[0]);
    return {top[0] * others[0] * inverse, top[1] * others[1] * inverse, top[2] * others[2] * inverse};
}

GPUIMG_FN float divide(float top, float bottom) { return top * fast::reciprocal(bottom); }

// Lets one formula serve a colour and a single value.
template <class F> GPUIMG_FN Rgb each(Rgb color, F f) { return {f(color[0]), f(color[1]), f(color[2])}; }
template <class F> GPUIMG_FN float each(float value, F f) { return f(value); }

}  // namespace gpuimg::color
