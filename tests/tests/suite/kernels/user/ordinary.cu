// Ordinary CUDA, as a user would write it. Each thread of `claims` writes 0 or the line of a false claim.
#include <cuda_runtime.h>
#include "device_launch_parameters.h"
#include <cuda_fp16.h>
#include <cstdint>
#include <float.h>
#include <math.h>
#include <stdio.h>

// Names that the prelude uses too.
#define WIDTH 4
#define THREADS 64
#define ROWS 2
#define CHANNELS 3
#define LANES 32
#include "gpuimg/load.cuh"
#include "gpuimg/scan.cuh"

__constant__ float WEIGHTS[3] = {0.25f, 0.5f, 0.25f};

inline __host__ __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ __forceinline__ float clamp(float x, float low, float high) { return fminf(fmaxf(x, low), high); }
__device__ __noinline__ float lerp(float a, float b, float t) { return a + t * (b - a); }
__device__ bool near(double a, double b) { return fabs(a - b) < 1e-4; }
__device__ float first(const float* __restrict__ values) { return __ldg(values); }

#define CLAIM(...) \
    if (!(__VA_ARGS__)) return __LINE__

__device__ int first_false_claim(float two, const float* stored_two) {
    const int n = two;
    CLAIM((make_float3(1, two, 3) + make_float3(1, 1, 1)).y == 3 && clamp(two, 0, 1) == 1 && lerp(0, two, WEIGHTS[n]) == 0.5f);
    CLAIM(sizeof(uchar3) == 3 && alignof(uchar4) == 4 && alignof(float2) == 8 && alignof(float3) == 4 && alignof(short4) == 8);
    CLAIM(dim3(n).y == 1 && dim3(blockDim).x == 1 && first(stored_two) == 2 && std::uint8_t(256 + n) == 2 && FLT_MAX > 1e38f);
    CLAIM(min(two, 1.5f) == 1.5f && max(n, 3u) == 3 && max(1ll << 40, (long long)n) == 1ll << 40 && abs(-two) == 2 && abs(-n) == 2);
    CLAIM(near(sqrtf(two), M_SQRT2) && near(rsqrtf(two), M_SQRT1_2) && near(pow(two, 3.0f), 8) && near(std::exp(double(two)), M_E * M_E));
    CLAIM(near(atan2f(two, two), M_PI_4) && near(cospif(two), 1) && near(sinpif(two / 4), 1) && near(exp10f(two), 100) && near(cbrtf(4 * two), 2));
    CLAIM(roundf(two + 0.5f) == 3 && rintf(two + 0.5f) == 2 && floor(-two / 4) == -1 && fmodf(5, two) == 1 && lrintf(two) == 2);
    CLAIM(isnan(sqrtf(-two)) && isinf(two * INFINITY) && fminf(NAN, two) == 2 && copysignf(1, -two) == -1);
    CLAIM(near(__fdividef(1, two), 0.5) && __saturatef(two) == 1 && __saturatef(two * NAN) == 0 && __fmaf_rn(two, two, 1) == 5);
    CLAIM(near(__expf(__logf(two)), 2) && near(__log2f(two), 1) && near(__powf(two, 3), 8) && near(__sinf(two), sin(2.0)));
    CLAIM(__float2int_rn(two + 0.5f) == 2 && __float2int_rd(-two / 4) == -1 && __float2int_ru(two / 4) == 1 && __float2uint_rz(-two) == 0);
    CLAIM(__float2int_rz(two * 1e20f) == INT32_MAX && __float2int_rn(two * NAN) == 0 && __int2float_rn(n) == 2);
    CLAIM(__float_as_uint(two) == 0x40000000 && __int_as_float(n << 29) == 2);
    CLAIM(__mulhi(-n << 20, 1 << 20) == -512 && __umulhi(~0u, n) == 1 && __brev(n) == 1u << 30 && __mul24(-n, 3) == -6 && __sad(-n, 3, 1) == 6);
    CLAIM(__popcll(~0ull << n) == 62 && __clzll(n) == 62 && __vabsdiffu4(0x01ff0000 + n, 0x0300) == 0x01ff0302);
#if __CUDACC_VER_MAJOR__ != 12 || __CUDACC_VER_MINOR__ > 0
    CLAIM(__dp4a(0x01020304u, unsigned(n), 1u) == 9);
#endif
    CLAIM(__half2float(__float2half(1024.25f * two)) == 2048 && float(__half(two) * __half(two)) == 4);
    float sine, cosine;
    sincosf(two, &sine, &cosine);
    CLAIM(near(sine * sine + cosine * cosine, 1));
    if (two < 0) printf("%f\n", two);
    return 0;
}

__global__ void claims(gpuimg::View<const float> two, gpuimg::View<int> line) { line(0, 0) = first_false_claim(two(0, 0), two.row(0)); }

__global__ void atomics(gpuimg::View<unsigned> words, gpuimg::View<float> total) {
    const unsigned i = blockIdx.x * THREADS + threadIdx.x;
    atomicAdd(&words(0, 0), 2);
    atomicSub(&words(0, 0), 1);
    atomicMax(&words(1, 0), i);
    atomicMin((int*)&words(2, 0), -int(i));
    atomicOr(&words(3, 0), 1 << i % 8);
    atomicInc(&words(4, 0), 99);
    for (unsigned seen = 0, old; (old = atomicCAS(&words(5, 0), seen, seen + 3)) != seen;) seen = old;
    atomicExch(&words(6, 0), 7);
    const unsigned of_warp = gpuimg::warp_sum(1);
    if (threadIdx.x % LANES == 0) atomicAdd(&words(7, 0), of_warp);
    __threadfence();
    atomicAdd(&total(0, 0), 0.5f);
}

extern __shared__ __align__(16) unsigned char everywhere[];

namespace rows {

// Mirrors each row through shared memory, which it writes and reads under two names.
template <class T> __global__ void __launch_bounds__(THREADS) mirror(gpuimg::View<const T> src, gpuimg::View<T> dst) {
    extern __shared__ T row[];
    for (int x = threadIdx.x; x < src.width; x += blockDim.x) row[x] = src(x, blockIdx.y);
    __syncthreads();
    for (int x = threadIdx.x; x < src.width; x += blockDim.x) dst(x, blockIdx.y) = reinterpret_cast<T*>(everywhere)[src.width - 1 - x];
}

}  // namespace rows
