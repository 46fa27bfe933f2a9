// A user's per-pixel function as a point stage or as a reader. It sees RGBA with full scale 1.0.
//
// A thread's tile is loaded in vectors, and each call's Source holds its own pixel from that. Once the
// function is inlined, `src(x, y)` folds to that pixel, and so do the tests of the Source's format.
#pragma once
#include "gpuimg/chain.cuh"
#include "gpuimg/tile.cuh"
#include "gpuimg/user.cuh"

namespace gpuimg {

// One channel is gray, and two are gray and alpha.
GPUIMG_FN float4 spread_channels(const float (&values)[4], int channels) {
    const float alpha = channels == 2 ? values[1] : channels == 4 ? values[3] : 1;
    return channels < 3 ? make_float4(values[0], values[0], values[0], alpha) : make_float4(values[0], values[1], values[2], alpha);
}

template <class P> GPUIMG_FN float4 to_rgba(const P& pixel) {
    float values[4] = {};
    GPUIMG_FOR(c, P::CHANNELS) values[c] = pixel[c] * (1 / P::FULL_SCALE);
    return spread_channels(values, P::CHANNELS);
}

template <class P> GPUIMG_FN P from_rgba(float4 rgba) {
    const float values[4] = {rgba.x, P::CHANNELS == 2 ? rgba.w : rgba.y, rgba.z, rgba.w};
    P pixel;
    GPUIMG_FOR(c, P::CHANNELS) pixel[c] = values[c] * P::FULL_SCALE;
    return pixel;
}

// An image that can be read at any position.
struct Source {
    int width, height;

    GPUIMG_FN float4 operator()(int x, int y) const {
        if (holds_pixel && x == held_x && y == held_y) return held;
        switch (sample) {
            case SampleType::U8: return load<u8>(x, y);
            case SampleType::U16: return load<u16>(x, y);
            case SampleType::I16: return load<i16>(x, y);
            case SampleType::F16: return load<f16>(x, y);
            default: return load<f32>(x, y);
        }
    }

    // Where `loads_words`, each pixel is four bytes of one aligned word.
    template <class P> static GPUIMG_FN Source of(const Plane& plane, const Border& border, bool loads_words) {
        Source source;
        source.width = plane.width, source.height = plane.height, source.plane = plane, source.border = border;
        source.sample = SAMPLE_TYPE<typename P::Sample>, source.channels = P::CHANNELS, source.loads_words = loads_words;
        return source;
    }

    GPUIMG_FN void hold(int x, int y, float4 pixel) { holds_pixel = true, held_x = x, held_y = y, held = pixel; }

private:
    Plane plane;
    Border border;
    SampleType sample;
    int channels;
    bool loads_words, holds_pixel = false;
    int held_x = 0, held_y = 0;
    float4 held = {};

    template <class Sample> GPUIMG_FN float4 load(int x, int y) const {
        const int column = border.map(x, width), row = border.map(y, height);
        const bool is_constant = border.mode == Border::CONSTANT && (column | row) < 0;
        const Bits<Sample>* const samples = (const Bits<Sample>*)(plane.row(row) + u32(column * channels * sizeof(Sample)));
        const auto value = [&](int c) {
            if (is_constant) return Units<Sample>::from_word(border.constant[c], 0);
            return loads_words ? Units<Sample>::from_word(*(const u32*)samples, c) : Units<Sample>::from_word(samples[c], 0);
        };
        float values[4] = {};
        GPUIMG_FOR(c, 4) if (c < channels) values[c] = value(c) * (1 / Units<Sample>::FULL_SCALE);
        return spread_channels(values, channels);
    }
};

// Calls FUNCTION with the arguments given, and reads the rest of its parameters from `bytes`, each from
// a multiple of 16.
template <auto FUNCTION, int GIVEN, int OFFSET, class... Unread> struct Call {
    template <class... Read> static GPUIMG_FN float4 with(const u8*, const Read&... read) { return FUNCTION(read...); }
};

template <auto FUNCTION, int GIVEN, int OFFSET, class Next, class... Unread> struct Call<FUNCTION, GIVEN, OFFSET, Next, Unread...> {
    template <class... Read> static GPUIMG_FN float4 with(const u8* bytes, const Read&... read) {
        if constexpr (GIVEN > 0) return Call<FUNCTION, GIVEN - 1, 0, Unread...>::with(bytes, read...);
        else return Call<FUNCTION, 0, OFFSET + 16 * ceil_div(sizeof(Next), 16), Unread...>::with(bytes, read..., *(const Next*)(bytes + OFFSET));
    }
};

template <class T> struct Plain { using Type = T; };
template <class T> struct Plain<const T&> : Plain<T> {};
// Declared only, to name the Call for a function's parameters.
template <auto FUNCTION, int GIVEN, class... All> Call<FUNCTION, GIVEN, 0, typename Plain<All>::Type...> call_of(float4 (*)(All...));

template <auto FUNCTION, class... Given> GPUIMG_FN float4 call(const u8* bytes, const Given&... given) {
    return decltype(call_of<FUNCTION, sizeof...(Given)>(FUNCTION))::with(bytes, given...);
}

// The stage for `float4 point(float4 rgba, ...)`.
template <auto FUNCTION, int BYTES> struct PointFunction {
    Parameters<BYTES> arguments;

    template <class In, class Out> GPUIMG_FN void operator()(const In& in, Out& out) const {
        out = from_rgba<Out>(call<FUNCTION>(arguments.bytes, to_rgba(in)));
    }
};

// The reader for `float4 pixel(Source src, ..., int x, int y, ...)`, whose sources have pixels First and
// Further. Where HOLDS_PIXEL, the first has the size of the output.
template <auto FUNCTION, int BYTES, bool HOLDS_PIXEL, bool REPLICATES, class Out, class First, class... Further> struct PixelFunction {
    using Output = Out;
    static constexpr int HALO_LANES = 0, HALO_ROWS = 0;

    Border borders[4];
    Parameters<BYTES> arguments;

    template <int ROWS, int PIXELS> GPUIMG_FN void read(Out (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        First own[ROWS][PIXELS];
        if constexpr (HOLDS_PIXEL) Interleaved<First>().read(own, planes, at);
        // Decided once for the tile, so that neighbouring pixels still share their loads.
        if (is_same<First, Pixel<u8, 4>> && planes[0].rows_aligned<4>()) fill<is_same<First, Pixel<u8, 4>>>(tile, own, planes, at);
        else fill<false>(tile, own, planes, at);
    }

    template <bool LOADS_WORDS, int ROWS, int PIXELS>
    GPUIMG_FN void fill(Out (&tile)[ROWS][PIXELS], const First (&own)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        GPUIMG_FOR(row, ROWS) GPUIMG_FOR(column, PIXELS) {
            const int x = at.x<PIXELS>() + column, y = at.y + row;
            Source first = source<First>(planes, 0, LOADS_WORDS);
            if constexpr (HOLDS_PIXEL) first.hold(x, y, to_rgba(own[row][column]));
            tile[row][column] = from_rgba<Out>(call_with(List<Further...>(), planes, x, y, first));
            GPUIMG_FOR(c, Out::CHANNELS) tile[row][column][c] = Units<typename Out::Sample>::round(tile[row][column][c]);
        }
    }

    template <class P> GPUIMG_FN Source source(const Planes& planes, int index, bool loads_words = false) const {
        return Source::of<P>(planes[index], REPLICATES ? Border{Border::REPLICATE} : borders[index], loads_words);
    }

    // Makes the source for each pixel type of the list in turn, and then calls the function.
    template <class Next, class... Later, class... Made>
    GPUIMG_FN float4 call_with(List<Next, Later...>, const Planes& planes, int x, int y, const Made&... made) const {
        return call_with(List<Later...>(), planes, x, y, made..., source<Next>(planes, sizeof...(Made)));
    }

    template <class... Made> GPUIMG_FN float4 call_with(List<>, const Planes&, int x, int y, const Made&... made) const {
        return call<FUNCTION>(arguments.bytes, made..., x, y);
    }
};

}  // namespace gpuimg

// Each function has a namespace of its own, so that several can share a kernel. These lines keep its own
// overloads, such as `min` of two float3, from hiding the built-in ones.
#define GPUIMG_FUNCTION_NAMES                                                                                       \
    using gpuimg::Source;                                                                                           \
    using ::abs, ::fabs, ::fabsf, ::min, ::fmin, ::fminf, ::max, ::fmax, ::fmaxf, ::fma, ::fmaf, ::fmod, ::fmodf;   \
    using ::floor, ::floorf, ::ceil, ::ceilf, ::round, ::roundf, ::rint, ::rintf, ::trunc, ::truncf;                \
    using ::sqrt, ::sqrtf, ::rsqrt, ::rsqrtf, ::cbrt, ::cbrtf, ::pow, ::powf, ::__powf, ::__saturatef;              \
    using ::exp, ::expf, ::exp2, ::exp2f, ::log, ::logf, ::log2, ::log2f, ::log10, ::log10f, ::__expf, ::__logf;    \
    using ::sin, ::sinf, ::cos, ::cosf, ::tan, ::tanf, ::tanh, ::tanhf, ::isnan, ::isinf, ::isfinite;               \
    using ::make_float2, ::make_float3, ::make_float4, ::make_int2, ::make_int3, ::make_int4;                       \
    using ::make_uint2, ::make_uint3, ::make_uint4, ::make_uchar2, ::make_uchar3, ::make_uchar4;
