// A view with a pixel type, for kernels whose arguments are checked.
#pragma once
#include "gpuimg/plane.cuh"

namespace gpuimg {

// A sample type as a value, in the order of Rust's `Sample`.
enum class SampleType : u32 { U8, U16, I16, F16, F32 };
template <class Sample> constexpr SampleType SAMPLE_TYPE = is_same<Sample, u8>    ? SampleType::U8
                                                           : is_same<Sample, u16> ? SampleType::U16
                                                           : is_same<Sample, i16> ? SampleType::I16
                                                           : is_same<Sample, f16> ? SampleType::F16
                                                                                  : SampleType::F32;

// Pitched rows of Pixel, such as `float` or `uchar3`: const for Arg::read, and not for Arg::write.
// It is a Plane too, with `width` and `height`, so the prelude's loader and sink take it.
template <class Pixel> struct View : Plane {
    GPUIMG_FN Pixel* row(int y) const { return (Pixel*)Plane::row(y); }
    GPUIMG_FN bool contains(int x, int y) const { return u32(x) < u32(width) && u32(y) < u32(height); }

    // A pixel that the view contains.
    GPUIMG_FN Pixel& operator()(int x, int y) const { return row(y)[x]; }
    // The pixel nearest to any position.
    GPUIMG_FN const Pixel& clamped(int x, int y) const { return row(clamp_to(y, height - 1))[clamp_to(x, width - 1)]; }
};

}  // namespace gpuimg
