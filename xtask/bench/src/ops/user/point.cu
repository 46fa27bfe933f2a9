#include "invert.cuh"

__device__ float4 point(float4 rgba) { return invert(rgba); }
