// The stage: a tile's footprint in the source, as texels in shared memory, with the border and earlier stages applied.
#pragma once
#include "gpuimg/fused.cuh"
#include "warp/anywhere.cuh"
#include "warp/tiles/projection.cuh"

namespace gpuimg {

// Enough for the footprint of a warp that does not shrink.
constexpr int COPIES_AT_ONCE = Texel<Before::Output>::BYTES == 1 ? 3 : 5;

using Stored = Before::Input;
using Sampled = Before::Output;
using Tap = Texel<Sampled>;
using StoredRun = Stored::RunOf<RUN_PIXELS>;
using TapRun = Run<Sampled::Sample, Tap::SLOTS, RUN_PIXELS>;

// Texels are found by their 32-bit addresses, to which nothing has to be added.
#ifdef GPUIMG_HOST
GPUIMG_FN u32 first_texel() { return 0; }
GPUIMG_FN u8* texel_at(u32 address) { return dynamic_shared<u8>() + address; }
#else
GPUIMG_FN u32 first_texel() { return opaque(__cvta_generic_to_shared(dynamic_shared<u8>())); }
GPUIMG_FN u8* texel_at(u32 address) { return (u8*)__cvta_shared_to_generic(address); }
#endif

// The texels of the run at (x, y). A constant border is in the warp's own format, and so is applied after the stages.
GPUIMG_FN TapRun to_texels(const StoredRun& run, const Plane& src, const Border& border, int x, int y, const FusedParameters& stages) {
    if constexpr (Before::IS_EMPTY) {
        TapRun texels;
        GPUIMG_FOR(i, TapRun::WORDS) {
            const int byte = 4 * i / Tap::BYTES * Tap::PIXEL_BYTES + 4 * i % Tap::BYTES, word = min(byte / 4, StoredRun::WORDS - 1);
            texels.words[i] = __funnelshift_r(run.words[word], run.words[min(word + 1, StoredRun::WORDS - 1)], 8 * (byte % 4));
        }
        return texels;
    } else {
        u32 bits[RUN_PIXELS][Tap::SLOTS] = {};
        GPUIMG_FOR(i, RUN_PIXELS) {
            const Sampled pixel = Before::apply(pixel_of(run, i), stages);
            const bool is_constant = border.mode == Border::CONSTANT && (u32(x + i) >= u32(src.width) || u32(y) >= u32(src.height));
            GPUIMG_FOR(c, Tap::CHANNELS) bits[i][c] = is_constant ? border.constant[c] : Units<Sampled::Sample>::to_bits(pixel[c]);
        }
        return run_of_bits<TapRun>([&](int i) { return bits[i / Tap::SLOTS][i % Tap::SLOTS]; });
    }
}

// `Stage` in Rust.
struct Stage {
    u32 columns, rows;  // of the largest footprint that fits
    u32 pitch;          // whole words and whole texels
    // How the block's threads cover a footprint: runs across, 2^16 over that, and the rows of one round.
    u32 runs, inverse_runs, round_rows;
    // Runs start this far before a multiple of their length, which aligns them where the source's pitch lets it.
    int lead;
    u32 moves_vectors;  // whether the runs, here and in the source, are then aligned to 16 bytes
    // A tile prefetches for the one this many rows below it, whose footprint lies about this far from its own.
    int ahead_rows, ahead_x, ahead_y;

    GPUIMG_FN bool holds(const Footprint& footprint) const {
        return footprint.is_bounded & (u32(footprint.right) - footprint.left < columns) & (u32(footprint.bottom) - footprint.top < rows);
    }

    GPUIMG_FN int start_of_run(int x) const { return ((x + lead) & -RUN_PIXELS) - lead; }

    // The block copies a footprint that starts on a run. Each thread then calls wait_for_copies.
    GPUIMG_FN void fill(u32 texels, const Footprint& footprint, const Plane& src, const Border& border, const FusedParameters& stages) const {
        const u32 row = thread() * inverse_runs >> 16, run = thread() - row * runs;
        const int x = footprint.left + run * RUN_PIXELS, top = footprint.top + row, bottom = footprint.bottom, step = round_rows;
        if (x > footprint.right || row >= round_rows) return;
        u32 to = texels + row * pitch + run * TapRun::BYTES;

        constexpr bool IS_COPY = Before::IS_EMPTY && Tap::CHANNELS != 3;
        const bool is_copy = IS_COPY && moves_vectors && x >= 0 && x + RUN_PIXELS <= src.width;
        u8* const column = src.column(u32(x) * StoredRun::PIXEL_BYTES);
        if (is_copy && top >= 0 && bottom < src.height) {
            GPUIMG_NO_UNROLL for (int y = top; y <= bottom;) GPUIMG_FOR(i, COPIES_AT_ONCE) {
                if (y <= bottom) copy_async(texel_at(to), src.below(column, y));
                y += step, to += step * pitch;
            }
            return;
        }
        // The last tiles to start often cross the bottom edge, and the kernel ends only when they do.
        if (is_copy) {
            GPUIMG_NO_UNROLL for (int y = top; y <= bottom; y += step, to += step * pitch) {
                const int from = border.map(y, src.height);
                if (from < 0) TapRun::repeat(border.constant).store(texel_at(to));
                else copy_async(texel_at(to), src.below(column, from));
            }
            return;
        }
        GPUIMG_NO_UNROLL for (int y = top; y <= bottom; y += LOADS_AT_ONCE * step) {
            StoredRun loaded[LOADS_AT_ONCE];
            load_anywhere(loaded, src, border, x, [&](int i) { return min(y + i * step, bottom); });
            GPUIMG_FOR(i, LOADS_AT_ONCE) {
                if (y + i * step <= bottom) store(to_texels(loaded[i], src, border, x, y + i * step, stages), to);
                to += step * pitch;
            }
        }
    }

    // Each thread asks for one cache line. The neighbouring tiles ask for most of what that leaves out.
    GPUIMG_FN void prefetch_ahead(const Footprint& footprint, const Plane& src) const {
        constexpr u32 LINE_BYTES = 128, LINES = ceil_div(32 * LANE_COLUMNS * StoredRun::PIXEL_BYTES, LINE_BYTES);
        const int y = footprint.top + thread() / LINES;
        const u32 row = y + ahead_y, offset = u32(footprint.left + ahead_x) * StoredRun::PIXEL_BYTES + thread() % LINES * LINE_BYTES;
        if ((y <= footprint.bottom) & (row < src.height) & (offset < src.width * StoredRun::PIXEL_BYTES)) prefetch(src.row(row) + offset);
    }

    // The first of the taps at `at`. Each product takes the whole part from the top byte.
    GPUIMG_FN const u8* corner(u32 texels, Fixed at) const { return texel_at(dot_halves(pitch << 16, at.y, true, dot_halves(u32(Tap::BYTES) << 16, at.x, true, texels))); }

private:
    static GPUIMG_FN u32 thread() { return 32 * threadIdx.y + threadIdx.x; }

    GPUIMG_FN void store(const TapRun& texels, u32 to) const {
        if (pitch % 16 == 0) return texels.store(texel_at(to));
        GPUIMG_FOR(i, TapRun::WORDS) ((u32*)texel_at(to))[i] = texels.words[i];
    }
};

}  // namespace gpuimg
