// One channel from each of two images, and the size of the second.
__device__ float4 pixel(Source first, const Source& second, int x, int y) {
    return make_float4(first(x, y).x, second(x / 2, y / 2).w, second.width, second.height);
}
