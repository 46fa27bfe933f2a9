// gpuimg run in.png out.png kernel:emboss.cu
__device__ float4 pixel(Source src, int x, int y) {
    const float4 before = src(x - 1, y - 1), after = src(x + 1, y + 1);
    return make_float4(0.5f + after.x - before.x, 0.5f + after.y - before.y, 0.5f + after.z - before.z, src(x, y).w);
}
