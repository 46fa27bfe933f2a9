// A texture object as a kernel sees it. On the host, `tex2D` follows the appendix "Texture Fetching" of
// the CUDA programming guide.
#pragma once
#include "gpuimg/view.cuh"

namespace gpuimg {

// Passed by Arg::texture. It has the `width` and `height` of its image. A GPU needs only the handle.
struct Texture : Plane {
    u64 handle;
    SampleType sample;
    u32 channels;
    Border::Mode address_modes[2];
    u16 is_linear, has_normalized_coordinates;
    u32 has_normalized_reads;

    GPUIMG_FN operator u64() const { return handle; }
};

}  // namespace gpuimg

#ifdef GPUIMG_HOST
namespace gpuimg_host {

// The register that a fetch gives for one sample: a float's bits, or an integer.
inline unsigned fetch(const gpuimg::Texture& texture, int x, int y, unsigned channel) {
    using namespace gpuimg;
    x = Border{texture.address_modes[0]}.map(x, texture.width);
    y = Border{texture.address_modes[1]}.map(y, texture.height);
    if ((x | y) < 0 || channel >= texture.channels) return 0;
    const u8* const row = texture.row(y);
    const int index = x * texture.channels + channel;
    const auto integer = [&](int value, float full_scale) {
        return texture.has_normalized_reads ? __float_as_uint(fmaxf(value / full_scale, -1)) : value;
    };
    switch (texture.sample) {
        case SampleType::U8: return integer(row[index], 255);
        case SampleType::U16: return integer(((const u16*)row)[index], 65535);
        case SampleType::I16: return integer(((const i16*)row)[index], 32767);
        case SampleType::F16: return __float_as_uint(gpuimg_host::half_to_float(((const u16*)row)[index]));
        default: return ((const u32*)row)[index];
    }
}

// The texel before a coordinate, and the weight of the one after, which has 8 fractional bits.
struct Between {
    int before;
    float weight;

    Between(double coordinate) {
        const long long fixed = __double2ll_rd((coordinate - 0.5) * 256 + 0.5);
        before = saturate<int>(fixed >> 8), weight = (fixed & 255) / 256.0f;
    }
};

inline unsigned sample(const gpuimg::Texture& texture, double x, double y, unsigned channel) {
    if (texture.has_normalized_coordinates) x *= texture.width, y *= texture.height;
    if (!texture.is_linear) return fetch(texture, __double2int_rd(x), __double2int_rd(y), channel);
    const Between columns(x), rows(y);
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int right = corner & 1, below = corner >> 1;
        const double weight = (right ? columns.weight : 1 - columns.weight) * (below ? rows.weight : 1 - rows.weight);
        const int column = saturate<int>(double(columns.before) + right), row = saturate<int>(double(rows.before) + below);
        if (weight > 0) sum += weight * __uint_as_float(fetch(texture, column, row, channel));
    }
    return __float_as_uint(sum);
}

// Declared only, to name the type of a vector's lanes.
template <class T> auto lane_of(T vector, int) -> decltype(vector.x);
template <class T> T lane_of(T scalar, long);

}  // namespace gpuimg_host

template <class T> inline T tex2D(const gpuimg::Texture& texture, float x, float y) {
    using Lane = decltype(gpuimg_host::lane_of(T(), 0));
    static_assert(sizeof(Lane) <= 4 && sizeof(T) != 3 * sizeof(Lane), "tex2D gives 1, 2 or 4 floats or integers");
    T texel;
    for (unsigned channel = 0; channel < sizeof(T) / sizeof(Lane); channel++) {
        const unsigned bits = gpuimg_host::sample(texture, x, y, channel);
        __builtin_memcpy((Lane*)&texel + channel, &bits, sizeof(Lane));
    }
    return texel;
}

template <class T> inline void tex2D(T* texel, const gpuimg::Texture& texture, float x, float y) { *texel = tex2D<T>(texture, x, y); }
#endif
