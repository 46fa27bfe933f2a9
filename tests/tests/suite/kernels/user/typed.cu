// A parameter of each kind.
struct Levels {
    float low, high;
};

extern "C" __global__ void adjust(gpuimg::View<const uchar3> src, gpuimg::View<float4> dst, float gain, int2 shift,
                                  Levels levels, bool is_opaque) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!dst.contains(x, y)) return;
    const uchar3 pixel = src.clamped(x + shift.x, y + shift.y);
    dst(x, y) = make_float4(pixel.x * gain, pixel.y + levels.low, pixel.z + levels.high, is_opaque);
}

__global__ void raw(float* pixels) {}
