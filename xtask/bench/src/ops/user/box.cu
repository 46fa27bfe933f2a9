// The mean of a SIDE by SIDE window, written as plainly as a user would.
__device__ float4 pixel(Source src, int x, int y) {
    float4 sum = {};
    for (int j = -SIDE / 2; j <= SIDE / 2; j++) {
        for (int i = -SIDE / 2; i <= SIDE / 2; i++) {
            const float4 rgba = src(x + i, y + j);
            sum = make_float4(sum.x + rgba.x, sum.y + rgba.y, sum.z + rgba.z, sum.w + rgba.w);
        }
    }
    const float weight = 1.0f / (SIDE * SIDE);
    return make_float4(sum.x * weight, sum.y * weight, sum.z * weight, sum.w * weight);
}
