// A view as a kernel sees it, and the rule for what lies outside one.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// Pitched rows, aligned only to their sample type. Passed by Arg::read and Arg::write.
struct Plane {
    u8* data;
    u32 pitch;
    int width, height;

    GPUIMG_FN u8* row(int y) const { return below(data, y); }

    // The address `rows` rows below `at`.
    GPUIMG_FN u8* below(u8* at, u32 rows) const {
#ifdef GPUIMG_HOST
        return at + u64(rows) * pitch;
#else
        // Left to itself, the compiler regroups the sum into three instructions.
        asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(at) : "r"(rows), "r"(pitch));
        __builtin_assume(__isGlobal(at));
        return at;
#endif
    }

    template <int ALIGNMENT> GPUIMG_FN bool rows_aligned() const { return (u32(u64(data)) | pitch) % ALIGNMENT == 0; }
};

// Passed as a BorderArg.
struct Border {
    enum Mode : u32 { REPLICATE, REFLECT, REFLECT101, WRAP, CONSTANT } mode;
    u32 constant[4];  // each channel's bits

    // The row or column that stands for `i` on an axis of `size`, at any distance; -1 for the constant.
    GPUIMG_FN int map(int i, int size) const {
        const int nearest = max(min(i, size - 1), 0);
        if (nearest == i || mode == REPLICATE) return nearest;
        if (mode == CONSTANT) return -1;
        const int skipped = mode == REFLECT101;
        const u32 period = mode == WRAP ? size : max(2 * (size - skipped), 1);
        const u32 remainder = u32(i < 0 ? ~i : i) % period;
        const int phase = i < 0 ? period - 1 - remainder : remainder;
        return phase < size ? phase : period - 1 + skipped - phase;
    }
};

}  // namespace gpuimg
