// Three colour channels, in the image's own order.
#pragma once
#include "color/fast_math.cuh"

namespace gpuimg::color {

struct Rgb {
    float values[3];

    GPUIMG_FN float operator[](int channel) const { return values[channel]; }
    GPUIMG_FN float dot(Rgb other) const { return fmaf(values[0], other[0], fmaf(values[1], other[1], values[2] * other[2])); }

    // The greatest channel, or some negative one if all are negative.
    GPUIMG_FN float greatest() const { return greatest_as<int>(); }
    // How far the least channel lies below zero, if it does.
    GPUIMG_FN float deficit() const { return fmaxf(-greatest_as<u32>(), 0); }

private:
    // Hopper finds the greatest of three integers in one instruction, and of three floats in two.
    template <class Integer> GPUIMG_FN float greatest_as() const {
        const auto bits = [&](int channel) { return Integer(__float_as_uint(values[channel])); };
        return __uint_as_float(max(max(bits(0), bits(1)), bits(2)));
    }
};

template <class F> GPUIMG_FN Rgb each(Rgb color, F f) { return {f(color[0]), f(color[1]), f(color[2])}; }
template <class F> GPUIMG_FN Rgb each(Rgb a, Rgb b, F f) { return {f(a[0], b[0]), f(a[1], b[1]), f(a[2], b[2])}; }

// Three reciprocals for one special function: each is its `others` times `shared`. Equal channels stay equal.
struct Reciprocals {
    Rgb others;
    float shared;

    GPUIMG_FN explicit Reciprocals(Rgb x) : others{x[1] * x[2], x[0] * x[2], x[0] * x[1]}, shared(fast::reciprocal(others[0] * x[0])) {}
};

}  // namespace gpuimg::color
