// A view with a pixel type, for kernels whose arguments are checked.
#pragma once
#include "gpuimg/plane.cuh"

namespace gpuimg {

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
