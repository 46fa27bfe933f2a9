// Records a function's parameter types in the compiled kernel, so that arguments can be checked against
// them on a machine with no compiler. `kernel/signature/mod.rs` is the other side of each type here.
#pragma once
#include "gpuimg/texture.cuh"
#include "gpuimg/view.cuh"

namespace gpuimg {

struct Source;

namespace signature {

constexpr int MOST_PARAMETERS = 32;
enum Role : u32 { VALUE, POINTER, READ_VIEW, WRITE_VIEW, UNTYPED_VIEW, TEXTURE, SOURCE };
enum Scalar : u32 { STRUCT, BOOL, UNSIGNED, SIGNED, FLOAT };

// For a view, all but the role describe its pixel.
struct Parameter {
    u32 role, scalar, lanes, bytes, alignment;
};

struct Signature {
    u32 count;
    Parameter parameters[MOST_PARAMETERS];
};

template <Scalar KIND, int COUNT> struct Lanes {
    static constexpr u32 SCALAR = KIND, LANES = COUNT;
};
template <class T, bool IS_ENUM = __is_enum(T)> struct LanesOf : Lanes<STRUCT, 1> {};
template <class T> struct LanesOf<T, true> : LanesOf<__underlying_type(T)> {};
template <> struct LanesOf<bool> : Lanes<BOOL, 1> {};
template <> struct LanesOf<char> : Lanes<SIGNED, 1> {};
template <> struct LanesOf<f16> : Lanes<FLOAT, 1> {};

#define GPUIMG_LANES_OF(T, vector, KIND)                     \
    template <> struct LanesOf<T> : Lanes<KIND, 1> {};         \
    template <> struct LanesOf<vector##1> : Lanes<KIND, 1> {}; \
    template <> struct LanesOf<vector##2> : Lanes<KIND, 2> {}; \
    template <> struct LanesOf<vector##3> : Lanes<KIND, 3> {}; \
    template <> struct LanesOf<vector##4> : Lanes<KIND, 4> {};
GPUIMG_LANES_OF(signed char, char, SIGNED)
GPUIMG_LANES_OF(unsigned char, uchar, UNSIGNED)
GPUIMG_LANES_OF(short, short, SIGNED)
GPUIMG_LANES_OF(unsigned short, ushort, UNSIGNED)
GPUIMG_LANES_OF(int, int, SIGNED)
GPUIMG_LANES_OF(unsigned, uint, UNSIGNED)
GPUIMG_LANES_OF(long, long, SIGNED)
GPUIMG_LANES_OF(unsigned long, ulong, UNSIGNED)
GPUIMG_LANES_OF(long long, longlong, SIGNED)
GPUIMG_LANES_OF(unsigned long long, ulonglong, UNSIGNED)
GPUIMG_LANES_OF(float, float, FLOAT)
GPUIMG_LANES_OF(double, double, FLOAT)

template <Role ROLE, class T> struct Described {
    static constexpr Parameter get() { return {ROLE, LanesOf<T>::SCALAR, LanesOf<T>::LANES, sizeof(T), alignof(T)}; }
};
template <class T> struct Describe : Described<VALUE, T> {};
template <class T> struct Describe<const T&> : Describe<T> {};
template <class T> struct Describe<T&> : Described<POINTER, u64> {};
template <class T> struct Describe<T*> : Described<POINTER, u64> {};
template <class Pixel> struct Describe<View<const Pixel>> : Described<READ_VIEW, Pixel> {};
template <class Pixel> struct Describe<View<Pixel>> : Described<WRITE_VIEW, Pixel> {};
template <> struct Describe<Plane> : Described<UNTYPED_VIEW, u8> {};
template <> struct Describe<Texture> : Described<TEXTURE, u8> {};
template <> struct Describe<Source> : Described<SOURCE, u8> {};

template <class Result, class... Parameters> constexpr Signature of(Result (*)(Parameters...)) {
    static_assert(sizeof...(Parameters) <= MOST_PARAMETERS, "a kernel has at most 32 parameters: gather some in a struct");
    return {sizeof...(Parameters), {Describe<Parameters>::get()...}};
}

}  // namespace signature
}  // namespace gpuimg

#ifndef GPUIMG_HOST
#define GPUIMG_EXPORTED __device__
#endif

#define GPUIMG_SIGNATURE(...) \
    extern "C" { GPUIMG_EXPORTED gpuimg::signature::Signature gpuimg_signature = gpuimg::signature::of(decltype(&__VA_ARGS__)()); }
