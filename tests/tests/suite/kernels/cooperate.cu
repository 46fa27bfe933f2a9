// Each row of the output is one way for threads to exchange values. Blocks are two-dimensional, so a
// warp spans rows of threads.
#include "gpuimg/plane.cuh"
using namespace gpuimg;

extern "C" __global__ void cooperate(Plane src, Plane dst) {
    const int threads = blockDim.x * blockDim.y, thread = threadIdx.y * blockDim.x + threadIdx.x;
    const int lane = thread % 32, x = blockIdx.x * threads + thread;
    const u32 value = ((const u16*)src.data)[x];
    int row = 0;
    const auto put = [&](u32 result) { ((u32*)dst.row(row++))[x] = result; };

    put(__shfl_sync(ALL_LANES, value, 5));
    put(__shfl_sync(ALL_LANES, value, 3, 8));
    put(__shfl_up_sync(ALL_LANES, value, 3));
    put(__shfl_down_sync(ALL_LANES, value, 3, 16));
    put(__shfl_xor_sync(ALL_LANES, value, 9));
    put(lane < 16 ? __shfl_sync(0xffff, value, 0) : __shfl_sync(0xffff0000, value, 31));

    put(__ballot_sync(ALL_LANES, value & 1));
    put(__any_sync(ALL_LANES, thread == 40));
    put(__all_sync(ALL_LANES, thread != 40));
    put(__syncthreads_count(value & 1));
    put(__syncthreads_or(x == 100) != 0);
    put(__syncthreads_and(x != 100) != 0);

    __shared__ u32 reversed[1024];
    reversed[threads - 1 - thread] = value;
    __syncthreads();
    put(reversed[thread]);

    u32* const sums = dynamic_shared<u32>();
    sums[thread] = value;
    for (int distance = 1; distance < threads; distance *= 2) {
        __syncthreads();
        const u32 earlier = thread >= distance ? sums[thread - distance] : 0;
        __syncthreads();
        sums[thread] += earlier;
    }
    put(sums[thread]);
}
