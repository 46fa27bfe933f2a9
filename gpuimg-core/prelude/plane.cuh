// A view as a kernel sees it, and the rule for what lies outside one.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// Pitched rows, aligned only to their sample type. Passed by Arg::read and Arg::write.
struct Plane {
    u8* data;
    u32 pitch;
    int width, height;
    int lookahead;  // the rows that pass while one load waits for memory, with a margin

    GPUIMG_FN u8* row(int y) const { return below(data, y); }
    // The address `rows` rows below `at`.
    GPUIMG_FN u8* below(u8* at, u32 rows) const { return at + u64(rows) * pitch; }

    // The address `bytes` into the first row, as a base for `below`.
    GPUIMG_FN u8* column(u32 bytes) const {
        u8* at = data + bytes;
#ifndef GPUIMG_HOST
        // Hides the sum, or the compiler adds its terms again for each row.
        asm("" : "+l"(at));
        __builtin_assume(__isGlobal(at));
#endif
        return at;
    }

    template <int ALIGNMENT> GPUIMG_FN bool rows_aligned() const { return (u32(u64(data)) | pitch) % ALIGNMENT == 0; }
};

// Passed as a BorderArg.
struct Border {
    enum Mode : u32 { REPLICATE, REFLECT, REFLECT101, WRAP, CONSTANT } mode;
    u32 constant[4];  // each channel's bits

    // How far apart the copies of a pixel lie on an axis of `size`; 0 where each side is one pixel repeated.
    GPUIMG_FN u32 period(int size) const { return mode == REPLICATE || mode == CONSTANT ? 0 : repeating_period(size); }

    // The row or column that stands for `i` on an axis of `size`, at any distance; -1 for the constant.
    GPUIMG_FN int map(int i, int size) const {
        // Not `clamp_to(i, size - 1) == i`: for sm_90, NVRTC 13.0 can make that true of a negative i.
        if (u32(i) < u32(size) || mode == REPLICATE) return clamp_to(i, size - 1);
        if (mode == CONSTANT) return -1;
        const int skipped = mode == REFLECT101;
        const u32 period = repeating_period(size);
        const u32 remainder = u32(i < 0 ? ~i : i) % period;
        const int phase = i < 0 ? period - 1 - remainder : remainder;
        return phase < size ? phase : period - 1 + skipped - phase;
    }

    GPUIMG_FN u32 repeating_period(int size) const { return mode == WRAP ? size : max(2 * (size - (mode == REFLECT101)), 1); }
};

}  // namespace gpuimg
