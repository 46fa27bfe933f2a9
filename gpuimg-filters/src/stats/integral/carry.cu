// Replaces each value of two matrices by the sum of those above it. A block takes 32 columns, and each of its
// warps a share of the rows.
#include "gpuimg/base.cuh"
using namespace gpuimg;

using Total = TOTAL;

struct Shape {
    u32 columns, rows;
};

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS) carry(Total* first, Shape first_shape, Total* second, Shape second_shape) {
    // Loads go in batches, since the stores between them would keep them from overlapping.
    constexpr int BATCH = 8;
    __shared__ Total of_warp[BLOCK_WARPS][32];
    const u32 first_blocks = ceil_div(first_shape.columns, 32);
    const bool is_first = blockIdx.x < first_blocks;
    const Shape shape = is_first ? first_shape : second_shape;
    const u32 x = 32 * (is_first ? blockIdx.x : blockIdx.x - first_blocks) + threadIdx.x;
    const u32 share = (shape.rows + blockDim.y - 1) / blockDim.y, top = threadIdx.y * share, bottom = x < shape.columns ? min(top + share, shape.rows) : 0;
    const auto at = [&](u32 y) { return (is_first ? first : second) + u64(y) * shape.columns + x; };

    wait_for_earlier_kernel();
    Total sum = 0, values[BATCH];
    const auto load = [&](u32 y) { GPUIMG_FOR(i, BATCH) values[i] = y + i < bottom ? *at(y + i) : 0; };
    for (u32 y = top; y < bottom; y += BATCH) {
        load(y);
        GPUIMG_FOR(i, BATCH) sum += values[i];
    }
    of_warp[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();

    sum = 0;
    GPUIMG_FOR(warp, BLOCK_WARPS) if (warp < threadIdx.y) sum += of_warp[warp][threadIdx.x];
    for (u32 y = top; y < bottom; y += BATCH) {
        if (share > BATCH) load(y);
        GPUIMG_FOR(i, BATCH) if (y + i < bottom) *at(y + i) = sum, sum += values[i];
    }
}
