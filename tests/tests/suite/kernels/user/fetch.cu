// Fetches a texel at each of a row of places.
template <class Texel> __global__ void fetch(cudaTextureObject_t texture, gpuimg::View<const float2> places, gpuimg::View<Texel> dst) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (dst.contains(i, 0) && places.contains(i, 0)) dst(i, 0) = tex2D<Texel>(texture, places(i, 0).x, places(i, 0).y);
}
