// A point kernel's reader and writer for a surface, and the stage that rescales samples on the way.
//
// A surface is pitched rows or, on a GPU, a CUDA array. An array's Plane has its surface object for `data`.
#pragma once
#include "gpuimg/tile.cuh"

namespace gpuimg {

struct Rescale {
    float scale;

    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        GPUIMG_FOR(c, Out::CHANNELS) out[c] = in[c] * scale;
    }
};

// Its fields are those of both readers and writers.
template <class P> struct SurfaceEnd {
    using Output = P;
    static constexpr int HALO_LANES = 0, HALO_ROWS = 0;

    u32 is_flipped;

    // Rows below the frame stay there.
    GPUIMG_FN int row(int y, int height) const { return is_flipped && y < height ? height - 1 - y : y; }
};

template <class P> struct PitchedSurface : SurfaceEnd<P> {
    template <int ROWS, int PIXELS> GPUIMG_FN void read(P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        typename P::template RunOf<PIXELS> runs[ROWS];
        load_runs<TILE_WARPS>(runs, planes[0], Border{Border::REPLICATE}, at.warp_x, [&](int i) { return this->row(clamp_to(at.y + i, at.height - 1), at.height); }, 0);
        GPUIMG_FOR(y, ROWS) GPUIMG_FOR(x, PIXELS) tile[y][x] = pixel_of(runs[y], x);
    }

    template <int HALO, int ROWS, int PIXELS> GPUIMG_FN void write(const P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        typename P::template RunOf<PIXELS> runs[ROWS];
        GPUIMG_FOR(y, ROWS) runs[y] = run_of_pixels(tile[y]);
        store_runs<TILE_WARPS, HALO>(runs, planes[0], at.warp_x + HALO * PIXELS, [&](int i) { return this->row(at.y + i, at.height); });
    }
};

#ifndef GPUIMG_HOST
// Unformatted accesses of BYTES at byte `x`, a multiple of that, of row `y`. Under four bytes, they use the
// low end of one word.
template <int BYTES> GPUIMG_FN void store_to_array(const Plane& array, int x, int y, const u32* words) {
#define GPUIMG_STORE(form, operands, ...) asm volatile("sust.b.2d." form ".trap [%0, {%1, %2}], " operands : : "l"(array.data), "r"(x), "r"(y), __VA_ARGS__)
    if constexpr (BYTES == 1) GPUIMG_STORE("b8", "{%3};", "h"(u16(words[0])));
    if constexpr (BYTES == 2) GPUIMG_STORE("b16", "{%3};", "h"(u16(words[0])));
    if constexpr (BYTES == 4) GPUIMG_STORE("b32", "{%3};", "r"(words[0]));
    if constexpr (BYTES == 8) GPUIMG_STORE("v2.b32", "{%3, %4};", "r"(words[0]), "r"(words[1]));
    if constexpr (BYTES == 16) GPUIMG_STORE("v4.b32", "{%3, %4, %5, %6};", "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]));
#undef GPUIMG_STORE
}

template <int BYTES> GPUIMG_FN void load_from_array(const Plane& array, int x, int y, u32* words) {
#define GPUIMG_LOAD(text, ...) asm volatile("suld.b.2d." text : __VA_ARGS__ : "l"(array.data), "r"(x), "r"(y))
    u16 low;
    if constexpr (BYTES == 1) GPUIMG_LOAD("b8.trap {%0}, [%1, {%2, %3}];", "=h"(low));
    if constexpr (BYTES == 2) GPUIMG_LOAD("b16.trap {%0}, [%1, {%2, %3}];", "=h"(low));
    if constexpr (BYTES < 4) words[0] = BYTES == 1 ? u8(low) : low;
    if constexpr (BYTES == 4) GPUIMG_LOAD("b32.trap {%0}, [%1, {%2, %3}];", "=r"(words[0]));
    if constexpr (BYTES == 8) GPUIMG_LOAD("v2.b32.trap {%0, %1}, [%2, {%3, %4}];", "=r"(words[0]), "=r"(words[1]));
    if constexpr (BYTES == 16) GPUIMG_LOAD("v4.b32.trap {%0, %1, %2, %3}, [%4, {%5, %6}];", "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]));
#undef GPUIMG_LOAD
}

// Whole runs move in the widest accesses, which are a quarter faster than one for each texel.
template <class P> struct ArraySurface : SurfaceEnd<P> {
    template <int ROWS, int PIXELS> GPUIMG_FN void read(P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        using R = typename P::template RunOf<PIXELS>;
        const int x = at.x<PIXELS>();
        R runs[ROWS] = {};
        const auto row = [&](int i) { return this->row(clamp_to(at.y + i, at.height - 1), at.height); };
        if (x >= 0 && x + PIXELS <= at.width) {
            GPUIMG_FOR(i, ROWS) GPUIMG_FOR(unit, R::BYTES / R::ALIGNMENT) {
                load_from_array<R::ALIGNMENT>(planes[0], x * R::PIXEL_BYTES + unit * R::ALIGNMENT, row(i), runs[i].words + unit * R::ALIGNMENT / 4);
            }
        } else {
            GPUIMG_FOR(i, ROWS) GPUIMG_FOR(p, PIXELS) {
                const int byte = p * R::PIXEL_BYTES;
                u32 texel[ceil_div(R::PIXEL_BYTES, 4)];
                load_from_array<R::PIXEL_BYTES>(planes[0], clamp_to(x + p, at.width - 1) * R::PIXEL_BYTES, row(i), texel);
                GPUIMG_FOR(word, ceil_div(R::PIXEL_BYTES, 4)) runs[i].words[byte / 4 + word] |= texel[word] << 8 * (byte % 4);
            }
        }
        GPUIMG_FOR(y, ROWS) GPUIMG_FOR(p, PIXELS) tile[y][p] = pixel_of(runs[y], p);
    }

    // An array's sectors are two rows high, and filling them by halves is a quarter slower. So neighbouring
    // lanes trade runs, until one has both of theirs from the upper row and the other from the lower.
    template <int HALO, int PIXELS> GPUIMG_FN void write(const P (&tile)[2][PIXELS], const Planes& planes, TilePlace at) const {
        using R = typename P::template RunOf<PIXELS>;
        const R upper = run_of_pixels(tile[0]), lower = run_of_pixels(tile[1]);
        const int is_odd = threadIdx.x & 1;
        R runs[2];
        GPUIMG_FOR(i, R::WORDS) {
            const u32 traded = __shfl_xor_sync(ALL_LANES, is_odd ? upper.words[i] : lower.words[i], 1);
            runs[0].words[i] = is_odd ? traded : upper.words[i];
            runs[1].words[i] = is_odd ? lower.words[i] : traded;
        }
        if (at.y + is_odd >= at.height) return;
        GPUIMG_FOR(i, 2) {
            const u32 lane = threadIdx.x - is_odd + i;
            if (HALO == 0 || lane - HALO < 32 - 2 * HALO) store(runs[i], planes[0], at.warp_x + lane * PIXELS, this->row(at.y + is_odd, at.height));
        }
    }

    template <class R> static GPUIMG_FN void store(const R& run, const Plane& array, int x, int y) {
        if (x + R::PIXELS <= array.width) {
            GPUIMG_FOR(unit, R::BYTES / R::ALIGNMENT) store_to_array<R::ALIGNMENT>(array, x * R::PIXEL_BYTES + unit * R::ALIGNMENT, y, run.words + unit * R::ALIGNMENT / 4);
            return;
        }
        GPUIMG_FOR(p, R::PIXELS - 1) {
            if (x + p >= array.width) return;
            const int byte = p * R::PIXEL_BYTES;
            const u32 part = run.words[byte / 4] >> 8 * (byte % 4);
            store_to_array<R::PIXEL_BYTES>(array, x * R::PIXEL_BYTES + byte, y, R::PIXEL_BYTES < 4 ? &part : run.words + byte / 4);
        }
    }
};
#endif

}  // namespace gpuimg
