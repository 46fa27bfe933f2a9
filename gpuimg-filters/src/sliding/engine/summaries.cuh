// Tables from which a few loads give the result for many rows of a column.
//
// Rows are folded in groups of GROUP_ROWS, of which group 0 starts where the first window does, and groups in
// fans of FAN. A window that starts with a group then has whole groups, and the start of one more.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// Each table has a row of `pitch` bytes for a group or a fan, with the cells for a row of the image.
struct Summaries {
    u8* data;
    u64 pitch;
    u32 groups;

    // A group, and those after it in its fan.
    GPUIMG_FN u8* onward(u32 group) const { return data + group * pitch; }
    // The start of a group, and the groups before it in its fan.
    GPUIMG_FN u8* up_to(u32 group) const { return onward(groups + group); }
    // For the windows that end in the fan where they start, each whole.
    GPUIMG_FN u8* window(u32 group) const { return onward(2 * groups + group); }

    // Calls `add` with table rows that together hold the groups from `first` on, up to the start of `end`.
    template <class Add> GPUIMG_FN void span(u32 first, u32 end, Add add) const {
        if (first / FAN == end / FAN) return add(window(first));
        add(onward(first));
        add(up_to(end));
        GPUIMG_UNROLL_BY(4) for (u32 fan = first / FAN + 1; fan < end / FAN; fan++) add(onward(fan * FAN));
    }
};

// A table's cells, which move in the widest units that they allow.
template <class Line> struct alignas(sizeof(Line) % 16 == 0 ? 16 : sizeof(Line) % 8 == 0 ? 8 : 4) Summary {
    Line line;
};

}  // namespace gpuimg
