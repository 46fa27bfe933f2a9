// Atomics and fences. Blocks run on several operating system threads, so these are real ones.
#pragma once

namespace gpuimg_host {

// Replaces the value at `at` by `next` of it, and gives the old one.
template <class T, class Next> inline T update(T* at, Next next) {
    T old, changed;
    __atomic_load(at, &old, __ATOMIC_RELAXED);
    do changed = next(old);
    while (!__atomic_compare_exchange(at, &old, &changed, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return old;
}

}  // namespace gpuimg_host

// Templates only so that a kernel compiles no more of them than it calls.
#define GPUIMG_ATOMIC_AS(name, T, result, ...) \
    template <int = 0> inline T name(T* at, __VA_ARGS__) { return gpuimg_host::update(at, [=](T old) -> T { return result; }); }
#define GPUIMG_ATOMIC(name, T, result, ...)                \
    GPUIMG_ATOMIC_AS(name, T, result, __VA_ARGS__)         \
    GPUIMG_ATOMIC_AS(name##_block, T, result, __VA_ARGS__) \
    GPUIMG_ATOMIC_AS(name##_system, T, result, __VA_ARGS__)
#define GPUIMG_ORDER_ATOMICS(T)                                     \
    GPUIMG_ATOMIC(atomicMin, T, value < old ? value : old, T value) \
    GPUIMG_ATOMIC(atomicMax, T, value > old ? value : old, T value)
#define GPUIMG_INTEGER_ATOMICS(T)                     \
    GPUIMG_ORDER_ATOMICS(T)                           \
    GPUIMG_ATOMIC(atomicAdd, T, old + value, T value) \
    GPUIMG_ATOMIC(atomicAnd, T, old & value, T value) \
    GPUIMG_ATOMIC(atomicOr, T, old | value, T value)  \
    GPUIMG_ATOMIC(atomicXor, T, old ^ value, T value) \
    GPUIMG_ATOMIC(atomicExch, T, value, T value)      \
    GPUIMG_ATOMIC(atomicCAS, T, old == expected ? value : old, T expected, T value)
GPUIMG_INTEGER_ATOMICS(int)
GPUIMG_INTEGER_ATOMICS(unsigned)
GPUIMG_INTEGER_ATOMICS(unsigned long long)
GPUIMG_ORDER_ATOMICS(long long)
GPUIMG_ATOMIC(atomicSub, int, old - value, int value)
GPUIMG_ATOMIC(atomicSub, unsigned, old - value, unsigned value)
GPUIMG_ATOMIC(atomicInc, unsigned, old >= last ? 0 : old + 1, unsigned last)
GPUIMG_ATOMIC(atomicDec, unsigned, old == 0 || old > last ? last : old - 1, unsigned last)
GPUIMG_ATOMIC(atomicAdd, float, old + value, float value)
GPUIMG_ATOMIC(atomicAdd, double, old + value, double value)
GPUIMG_ATOMIC(atomicExch, float, value, float value)
GPUIMG_ATOMIC(atomicCAS, unsigned short, old == expected ? value : old, unsigned short expected, unsigned short value)

inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
