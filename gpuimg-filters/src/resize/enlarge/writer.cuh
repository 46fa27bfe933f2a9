// Writing a warp's rows one after another. Where they are whole aligned vectors and no stage follows, that takes
// few instructions. Otherwise they go through the sink.
#pragma once
#include "gpuimg/fused.cuh"

namespace gpuimg {

template <class Row> struct RowWriter {
    static constexpr bool IS_VECTOR = Row::BYTES == Row::ALIGNMENT;
    using Unit = Vector<IS_VECTOR ? Row::WORDS : 4>;
    static constexpr int STEPS = ceil_div(Row::BYTES, sizeof(Unit));

    Plane dst;
    int left, y;
    int units;  // in a row, or 0 if it is not whole ones
    u8* mine;

    // From (left, y) down, as far right as `tile` goes.
    GPUIMG_FN RowWriter(const Plane& tile, int left, int y) : dst(tile), left(left), y(y) {
        const u32 start = left * Row::PIXEL_BYTES, bytes = (dst.width - left) * Row::PIXEL_BYTES;
        const bool in_units = After::IS_EMPTY && dst.rows_aligned<sizeof(Unit)>() && (start | bytes) % sizeof(Unit) == 0;
        units = in_units ? bytes / sizeof(Unit) : 0;
        mine = dst.below(dst.column(start + threadIdx.x * sizeof(Unit)), y);
    }

    // IN_UNITS only if there are any.
    template <bool IN_UNITS> GPUIMG_FN void write(const Row& row, const FusedParameters& stages) {
        const int lane = threadIdx.x;
        if constexpr (!IN_UNITS) {
            const Row rows[] = {row};
            store_fused<BLOCK_WARPS, 0>(rows, dst, left, [=](int) { return y; }, stages);
            y++;
            return;
        } else if constexpr (IS_VECTOR) {
            if (lane < units) row.store(mine);
        } else {
            __shared__ Unit staged[BLOCK_WARPS][32 * Row::BYTES / sizeof(Unit)];
            row.store((Row*)staged[threadIdx.y] + lane);
            __syncwarp();
            GPUIMG_FOR(step, STEPS) if (32 * step + lane < units) ((Unit*)mine)[32 * step] = staged[threadIdx.y][32 * step + lane];
            __syncwarp();
        }
        mine += dst.pitch;
    }
};

}  // namespace gpuimg
