// What a point kernel reads and writes through, for interleaved and planar images. yuv.cuh has the rest.
//
// A reader has an Output pixel type and the method `read(tile, planes, at)`; a writer has `write`. Each
// says how much more than its own pixels a warp must compute: HALO_LANES at each end, and for a writer
// HALO_ROWS, 0 or 1, which come first in its tile.
// Their fields are run-time parameters. All lanes make each call, in a block of 32 by TILE_WARPS threads.
#pragma once
#include "gpuimg/load.cuh"
#include "gpuimg/pixel.cuh"
#include "gpuimg/store.cuh"

namespace gpuimg {

constexpr int TILE_WARPS = 4;

// A frame's planes. Those that it does not have are empty.
using Planes = Plane[4];

// Where a warp's tiles lie, side by side. Both coordinates are even.
struct TilePlace {
    int warp_x, y;  // of lane 0's first pixel
    int width, height;  // of the frame

    template <int PIXELS> GPUIMG_FN int x() const { return warp_x + threadIdx.x * PIXELS; }
};

// Loads ROWS runs from (warp_x, y) down, with the edge repeated for `reach` columns, and prefetches.
template <class R, int ROWS, class P> GPUIMG_FN void load_rows(R (&runs)[ROWS], const P& src, int warp_x, int y, int reach = 0) {
    load_runs<TILE_WARPS>(runs, src, Border{Border::REPLICATE}, warp_x, [=](int i) { return y + i; }, reach);
    prefetch_ahead<R, ROWS>(src, warp_x, y);
}

template <int HALO, class R, int ROWS, class P> GPUIMG_FN void store_rows(const R (&runs)[ROWS], const P& dst, int warp_x, int y) {
    store_runs<TILE_WARPS, HALO>(runs, dst, warp_x + HALO * R::PIXELS, [=](int i) { return y + i; });
}

template <class P> struct Interleaved {
    using Output = P;
    static constexpr int HALO_LANES = 0, HALO_ROWS = 0;

    template <int ROWS, int PIXELS> GPUIMG_FN void read(P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        typename P::template RunOf<PIXELS> runs[ROWS];
        load_rows(runs, planes[0], at.warp_x, at.y);
        GPUIMG_FOR(y, ROWS) GPUIMG_FOR(x, PIXELS) tile[y][x] = pixel_of(runs[y], x);
    }

    template <int HALO, int ROWS, int PIXELS> GPUIMG_FN void write(const P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        typename P::template RunOf<PIXELS> runs[ROWS];
        GPUIMG_FOR(y, ROWS) runs[y] = run_of_pixels(tile[y]);
        store_rows<HALO>(runs, planes[0], at.warp_x, at.y);
    }
};

template <class P> struct Planar {
    using Output = P;
    static constexpr int HALO_LANES = 0, HALO_ROWS = 0;

    template <int ROWS, int PIXELS> GPUIMG_FN void read(P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        Run<typename P::Sample, 1, PIXELS> runs[P::CHANNELS][ROWS];
        GPUIMG_FOR(c, P::CHANNELS) load_rows(runs[c], planes[c], at.warp_x, at.y);
        GPUIMG_FOR(y, ROWS) GPUIMG_FOR(x, PIXELS) GPUIMG_FOR(c, P::CHANNELS) tile[y][x][c] = sample_of(runs[c][y], x);
    }

    template <int HALO, int ROWS, int PIXELS> GPUIMG_FN void write(const P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        using R = Run<typename P::Sample, 1, PIXELS>;
        GPUIMG_FOR(c, P::CHANNELS) {
            R runs[ROWS];
            GPUIMG_FOR(y, ROWS) runs[y] = run_of_values<R>([&](int x) { return tile[y][x][c]; });
            store_rows<HALO>(runs, planes[c], at.warp_x, at.y);
        }
    }
};

}  // namespace gpuimg
