// Kernels that are wrong on purpose. Each runs as one block of 64 threads, on two views of 64x1 bytes
// that lie inside larger images.
#include "gpuimg/plane.cuh"
using namespace gpuimg;

#define KERNEL(name) extern "C" __global__ void name(Plane src, Plane dst)

KERNEL(read_past_the_row) { dst.data[threadIdx.x] = src.data[threadIdx.x + 1]; }
KERNEL(read_above_the_view) { dst.data[threadIdx.x] = (src.data - src.pitch)[threadIdx.x]; }
KERNEL(write_before_the_row) { dst.data[int(threadIdx.x) - 1] = 1; }
KERNEL(write_the_source) { src.data[threadIdx.x] = 1; }
KERNEL(write_past_dynamic_shared) { dynamic_shared<u8>()[threadIdx.x + 1] = 1; }
KERNEL(call_trap) { __trap(); }

KERNEL(misaligned_load) {
    if (threadIdx.x == 0) dst.data[0] = *(const u32*)(src.data + 1) >> 8;
}

KERNEL(index_past_a_shared_array) {
    __shared__ u8 tile[64];
    tile[threadIdx.x + 1] = 1;
    __syncthreads();
    dst.data[threadIdx.x] = tile[threadIdx.x];
}

KERNEL(barrier_that_some_skip) {
    if (threadIdx.x < 40) __syncthreads();
}

KERNEL(two_different_barriers) {
    if (threadIdx.x < 32) {
        __syncthreads();
    } else {
        __syncthreads();
    }
}

KERNEL(shuffle_that_some_skip) {
    if (threadIdx.x % 2) dst.data[threadIdx.x] = __shfl_sync(ALL_LANES, 1, 0);
    __syncthreads();
}

// Gives each thread the number of the one before, so long as threads run in order.
KERNEL(missing_barrier) {
    __shared__ u8 tile[64];
    tile[threadIdx.x] = threadIdx.x;
    dst.data[threadIdx.x] = tile[max(int(threadIdx.x) - 1, 0)];
}

KERNEL(read_unwritten_shared) {
    __shared__ volatile u8 tile[32];
    dst.data[threadIdx.x] = threadIdx.x < 32 ? tile[threadIdx.x] : dynamic_shared<u8>()[threadIdx.x];
}

// These two run only on a GPU, under compute-sanitizer, on whole images of one row.
KERNEL(write_past_the_image) { dst.data[64 * dst.pitch + threadIdx.x] = 1; }  // and past its neighbours

KERNEL(lanes_outside_their_mask) {
    __shared__ volatile u8 tile[64];
    tile[threadIdx.x] = threadIdx.x;
    // The mask is 0xFFFF. Were that known here, the compiler might drop the barrier.
    if (threadIdx.x <= 16) __syncwarp(dst.width * 128 - 1);
    dst.data[threadIdx.x] = tile[threadIdx.x ^ 1];
}
