// The reader for crop, pad and flip: the image shifted by whole pixels, and perhaps mirrored.
#pragma once
#include "gpuimg/tile.cuh"
#include "warp/anywhere.cuh"

namespace gpuimg {

template <class P, bool MIRRORS> struct Shift {
    using Output = P;
    static constexpr int HALO_LANES = 0, HALO_ROWS = 0;

    int first_x, first_y;  // the source of pixel (0, 0)
    int row_step;          // 1 or -1
    Border border;

    template <int ROWS, int PIXELS> GPUIMG_FN void read(P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        using R = typename P::template RunOf<PIXELS>;
        const Plane& src = planes[0];
        const auto left_of = [&](int x, int pixels) { return MIRRORS ? first_x - x - (pixels - 1) : first_x + x; };
        const int top = first_y + row_step * at.y;
        R runs[ROWS] = {};
        if (at.x<PIXELS>() < at.width) load_anywhere(runs, src, border, left_of(at.x<PIXELS>(), PIXELS), [&](int i) { return top + row_step * i; });
        const int ahead = row_step > 0 ? top : top - (ROWS - 1) - 2 * src.lookahead;
        if (ahead + src.lookahead >= 0 && at.y + src.lookahead < at.height) prefetch_ahead<R, ROWS>(src, left_of(at.warp_x, 32 * PIXELS), ahead);
        GPUIMG_FOR(y, ROWS) GPUIMG_FOR(x, PIXELS) tile[y][x] = pixel_of(runs[y], MIRRORS ? PIXELS - 1 - x : x);
    }
};

}  // namespace gpuimg
