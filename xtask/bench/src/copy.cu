// The plain copy that speeds are compared with: 16 bytes a thread, and a block for each row.
#include "gpuimg/plane.cuh"
using namespace gpuimg;

extern "C" __global__ void copy(Plane src, Plane dst) {
    const int y = tile_row();
    if (y < dst.height) ((uint4*)dst.row(y))[threadIdx.x] = ((const uint4*)src.row(y))[threadIdx.x];
}
