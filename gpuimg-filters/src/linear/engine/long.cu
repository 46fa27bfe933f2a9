// One axis of a separable filter with any number of taps.
//
// Threads correlate down columns, where a long window costs no shared memory, and write the result transposed.
// The first pass leaves its sums in scratch, and the second turns them back. The warps of a block take
// neighbouring spans of the same columns, so they share their loads in the cache.
#include "linear/engine/staging.cuh"
using namespace gpuimg;

constexpr int COLUMNS = 32 * GROUP_PIXELS, ROWS = BLOCK_WARPS * SPAN;

#if MOST_TAPS
using AnyTaps = Taps<MOST_TAPS>;
#else
struct AnyTaps {
    const float* values;
};
#endif

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
separable_long(Plane src, Plane dst, u8* scratch, u32 scratch_pitch, int count, Outside outside, Finish finish, const __grid_constant__ AnyTaps taps, FusedParameters stages) {
    const Plane transposed = {scratch, scratch_pitch, src.height, src.width};
    const Plane from = IS_FIRST_PASS ? src : transposed, to = IS_FIRST_PASS ? transposed : dst;
    const int left = blockIdx.x * COLUMNS, top = tile_row() * ROWS, y = top + threadIdx.y * SPAN;
    using Stages = Either<IS_FIRST_PASS, Before, Chain<Pixel<f32, CHANNELS>>>;
    using Out = Staging<COLUMNS, ROWS, !IS_FIRST_PASS>;

    if (__all_sync(ALL_LANES, y < from.height)) {
        Sums sums;
        correlate_down<Stages>(sums, from, outside, stages, left + threadIdx.x * GROUP_PIXELS, y - count / 2, taps.values, count);
        if (!IS_FIRST_PASS) GPUIMG_FOR(i, SPAN) GPUIMG_FOR(line, LINES) sums[i][line] += finish.delta;
        Out::put(Out::pack(sums), threadIdx.x * GROUP_PIXELS, 1, threadIdx.y * SPAN);
    }
    __syncthreads();
    Out::write(src, to, top, left, min(ROWS, from.height - top), finish, stages);
}
