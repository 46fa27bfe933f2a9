// Turns a picture anticlockwise about its centre. The texture filters, and supplies what lies outside.
#include <cuda_runtime.h>

__device__ unsigned char to_byte(float value) { return __float2int_rn(255 * value); }

__global__ void rotate(cudaTextureObject_t src, gpuimg::View<uchar4> dst, float radians) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!dst.contains(x, y)) return;
    const float dx = x + 0.5f - dst.width / 2.0f, dy = y + 0.5f - dst.height / 2.0f;
    const float cosine = cosf(radians), sine = sinf(radians);
    const float4 rgba = tex2D<float4>(src, src.width / 2.0f + cosine * dx - sine * dy, src.height / 2.0f + sine * dx + cosine * dy);
    dst(x, y) = make_uchar4(to_byte(rgba.x), to_byte(rgba.y), to_byte(rgba.z), to_byte(rgba.w));
}
