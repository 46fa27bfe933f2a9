// A copy and a rotation with linear sampling, each through a texture and through plain loads.
// A thread makes ROWS pixels of a column, so that several loads are in flight.
using gpuimg::View;

__device__ float4 widen(unsigned char value) { return {float(value)}; }
__device__ float4 widen(float value) { return {value}; }
__device__ float4 widen(uchar4 value) { return make_float4(value.x, value.y, value.z, value.w); }

// Adding 2^23 rounds, at several times the rate of a conversion.
__device__ unsigned char to_byte(float value, float scale) { return __float_as_uint(fmaf(value, scale, 8388608.0f)); }
__device__ void narrow(unsigned char& to, float4 value, float scale) { to = to_byte(value.x, scale); }
__device__ void narrow(float& to, float4 value, float) { to = value.x; }
__device__ void narrow(uchar4& to, float4 value, float scale) {
    to = make_uchar4(to_byte(value.x, scale), to_byte(value.y, scale), to_byte(value.z, scale), to_byte(value.w, scale));
}

__device__ float4 mix(float4 a, float4 b, float t) {
    return make_float4(fmaf(t, b.x - a.x, a.x), fmaf(t, b.y - a.y, a.y), fmaf(t, b.z - a.z, a.z), fmaf(t, b.w - a.w, a.w));
}

// The pixel at `at`, where whole numbers are the pixels' centres.
__device__ PIXEL sample(View<const PIXEL> src, float2 at) {
    const int x = __float2int_rd(at.x), y = __float2int_rd(at.y);
    const auto row = [&](int y) { return mix(widen(src.clamped(x, y)), widen(src.clamped(x + 1, y)), at.x - x); };
    PIXEL pixel;
    narrow(pixel, mix(row(y), row(y + 1), at.y - y), 1);
    return pixel;
}

__device__ PIXEL sample(cudaTextureObject_t src, float2 at) {
    PIXEL pixel;
    narrow(pixel, tex2D<float4>(src, at.x + 0.5f, at.y + 0.5f), 255);
    return pixel;
}

__device__ PIXEL read(View<const PIXEL> src, int x, int y) { return src.clamped(x, y); }
__device__ PIXEL read(cudaTextureObject_t src, int x, int y) { return tex2D<PIXEL>(src, x, y); }

// Copies, or turns about the centre by the angle whose cosine and sine are `turn`.
template <class Src, bool TURNS> __global__ void resample(Src src, View<PIXEL> dst, float2 turn) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    const float2 centre = make_float2(dst.width / 2, dst.height / 2);
    PIXEL pixels[ROWS];
    GPUIMG_FOR(i, ROWS) {
        const float dx = x - centre.x, dy = top + i - centre.y;
        const float2 at = make_float2(fmaf(turn.x, dx, fmaf(-turn.y, dy, centre.x)), fmaf(turn.y, dx, fmaf(turn.x, dy, centre.y)));
        pixels[i] = TURNS ? sample(src, at) : read(src, x, top + i);
    }
    GPUIMG_FOR(i, ROWS) if (dst.contains(x, top + i)) dst(x, top + i) = pixels[i];
}
