#include "invert.cuh"

__device__ float4 pixel(Source src, int x, int y) { return invert(src(x, y)); }
