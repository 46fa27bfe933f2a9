#define ROWS 0.25f

__device__ float4 point(float4 rgba) { return make_float4(rgba.x + ROWS, rgba.y + ROWS, rgba.z + ROWS, rgba.w); }
