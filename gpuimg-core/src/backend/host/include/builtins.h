// Stands in for CUDA's built-ins, so that a C++ compiler can build device code. No algorithm lives here.
// No system header is included either: they would cost more time than most kernels.
#pragma once
#include "atomics.h"
#include "context.h"
#include "floats.h"
#include "integers.h"
#include "maths.h"
#include "threads.h"
#include "vectors.h"

#define GPUIMG_HOST
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) void(0)
#ifdef _WIN32
#define GPUIMG_EXPORTED __declspec(dllexport)
#else
#define GPUIMG_EXPORTED __attribute__((visibility("default")))
#endif
// A block runs wholly on one operating system thread.
#define __shared__ thread_local

#ifdef GPUIMG_EXTERN_SHARED
// What every `extern __shared__` array names: see `extern_shared.rs`.
alignas(128) __thread char gpuimg_extern_shared[GPUIMG_EXTERN_SHARED];
#endif

#define threadIdx (gpuimg_host::context->thread)
#define blockIdx (gpuimg_host::context->block)
#define blockDim (gpuimg_host::context->block_size)
#define gridDim (gpuimg_host::context->grid_size)
constexpr int warpSize = 32;

using size_t = __SIZE_TYPE__;
using ptrdiff_t = __PTRDIFF_TYPE__;

extern "C" int printf(const char* format, ...);
extern "C" void* memcpy(void* to, const void* from, size_t bytes);
extern "C" void* memset(void* to, int byte, size_t bytes);

#define assert(condition) \
    ((condition) ? void(0) : gpuimg_host::context->fault(gpuimg_host::context, "failed assert(" #condition ")", __FILE__, __LINE__))

// Loads and stores that differ only in how they use a GPU's caches.
#define GPUIMG_LOAD(name) \
    template <class T> inline T name(const T* from) { return *from; }
#define GPUIMG_STORE(name) \
    template <class T, class Value> inline void name(T* to, Value value) { *to = value; }
GPUIMG_LOAD(__ldg)
GPUIMG_LOAD(__ldca)
GPUIMG_LOAD(__ldcg)
GPUIMG_LOAD(__ldcs)
GPUIMG_STORE(__stcg)
GPUIMG_STORE(__stcs)
GPUIMG_STORE(__stwt)
