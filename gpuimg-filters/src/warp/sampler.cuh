// The sampler: an image's value between its pixels, from the TAPS by TAPS nearest. 1 is nearest, 2 linear and 4 cubic.
//
// An unsigned sample is never converted. Its bits, read as a float, are the subnormal number sample * 2^-149, and
// a GPU multiplies those at full speed. Weights that sum to 2^24 along a row bring the sums back into the normal range.
#pragma once
#include "gpuimg/plane.cuh"
#include "warp/texel.cuh"

namespace gpuimg {

constexpr int FRACTION_BITS = 24;
constexpr float ONE_PIXEL = 1 << FRACTION_BITS;
// Coordinates are held within this, and NaN counts as its negative.
constexpr float FARTHEST = 1 << 30;

// `value`, of which the compiler then knows nothing. It otherwise keeps several copies of a running sum, or works
// a value out again at each use.
GPUIMG_FN u32 opaque(u32 value) {
#ifndef GPUIMG_HOST
    asm("" : "+r"(value));
#endif
    return value;
}

// A position along one axis: the first tap, and in the low FRACTION_BITS how far the position lies past its pixel.
struct Coordinate {
    int first;
    u32 fraction;

    static GPUIMG_FN Coordinate of_fixed(long long fixed) { return {int(fixed >> FRACTION_BITS), u32(fixed)}; }
};

struct Position {
    Coordinate x, y;
};

template <class P, int TAPS> struct Sampler {
    using T = Texel<P>;
    using Sample = typename P::Sample;
    // Added to a coordinate, this makes its whole part the first tap.
    static constexpr float SHIFT = TAPS == 1 ? 0.5f : TAPS == 2 ? 0 : -1;

    // The result from the texels `tap(column, row)`. Only the low FRACTION_BITS of `x` and `y` count.
    template <class Tap> static GPUIMG_FN T interpolate(u32 x, u32 y, Tap tap) {
        if constexpr (TAPS == 1) {
            return tap(0, 0);
        } else if constexpr (TAPS == 2 && is_same<Sample, u8>) {
            return linear_bytes(x, y, tap);
        } else {
            float across[TAPS], down[TAPS], lines[P::CHANNELS][TAPS];
            weigh(across, x, ACROSS_SUM);
            GPUIMG_FOR(row, TAPS) GPUIMG_FOR(column, TAPS) {
                const T texel = tap(column, row);
                GPUIMG_FOR(c, P::CHANNELS) accumulate(lines[c][row], column, across[column], factor(texel, c));
            }
            weigh(down, y, 1);
            return T::of_bits([&](int c) {
                float sum;
                if constexpr (TAPS == 2) sum = mix(lines[c][0], lines[c][1], down[1]);
                else GPUIMG_FOR(row, TAPS) accumulate(sum, row, down[row], lines[c][row]);
                return rounded(sum);
            });
        }
    }

    // Calls `put(i, result)` for each of COUNT positions `position_of(i)`, reading `src` tap by tap. Its pixels
    // are of type Stored, and `convert` turns such a texel into one of P.
    template <int COUNT, class Stored, class PositionOf, class Convert, class Put>
    static GPUIMG_FN void gather(const Plane& src, const Border& border, PositionOf position_of, Convert convert, Put put) {
        using S = Texel<Stored>;
        Position positions[COUNT];
        bool is_plain = src.rows_aligned<S::ALIGNMENT>();
        GPUIMG_FOR(i, COUNT) {
            positions[i] = position_of(i);
            is_plain &= (u32(positions[i].x.first) < u32(max(src.width - TAPS + 1, 0))) & (u32(positions[i].y.first) < u32(max(src.height - TAPS + 1, 0)));
        }
        if (is_plain) {
            T results[COUNT];
            GPUIMG_FOR(i, COUNT) {
                const Position at = positions[i];
                u8* const corner = src.below(src.column(at.x.first * S::PIXEL_BYTES), at.y.first);
                results[i] = interpolate(at.x.fraction, at.y.fraction, [&](int x, int y) {
                    return convert(S::template load_pixel<true>(src.below(corner, y) + x * S::PIXEL_BYTES));
                });
            }
            GPUIMG_FOR(i, COUNT) put(i, results[i]);
            return;
        }
        GPUIMG_NO_UNROLL for (int i = 0; i < COUNT; i++) {
            const Position at = position_of(i);
            int columns[TAPS], rows[TAPS];
            GPUIMG_FOR(tap, TAPS) columns[tap] = border.map(at.x.first + tap, src.width), rows[tap] = border.map(at.y.first + tap, src.height);
            put(i, interpolate(at.x.fraction, at.y.fraction, [&](int x, int y) {
                const T inside = convert(S::template load_pixel<false>(src.row(max(rows[y], 0)) + max(columns[x], 0) * S::PIXEL_BYTES));
                return (columns[x] | rows[y]) < 0 ? T::of_bits([&](int c) { return border.constant[c]; }) : inside;
            }));
        }
    }

private:
    static constexpr bool IS_UNSIGNED = is_same<Sample, u8> || is_same<Sample, u16>;
    static constexpr float ACROSS_SUM = IS_UNSIGNED ? ONE_PIXEL : 1;
    // From an unsigned sample's sum to its value, and from a fraction's bits, read as a float, to the fraction.
    static constexpr float RESCALE = 0x1p125f;
    static constexpr u32 FRACTION_MASK = (1 << FRACTION_BITS) - 1;

    static GPUIMG_FN float fraction(u32 fixed) { return __uint_as_float(opaque(__float_as_uint(__uint_as_float(fixed & FRACTION_MASK) * RESCALE))); }
    static GPUIMG_FN float factor(const T& texel, int c) {
        return IS_UNSIGNED ? __uint_as_float(texel.bits(c)) : is_same<Sample, f16> ? half_to_float(texel.bits(c)) : texel.value(c);
    }
    static GPUIMG_FN float mix(float a, float b, float weight) { return fmaf(weight, b, fmaf(-weight, a, a)); }
    static GPUIMG_FN void accumulate(float& sum, int tap, float weight, float value) { sum = tap ? fmaf(weight, value, sum) : weight * value; }

    static GPUIMG_FN void weigh(float (&weights)[2], u32 fixed, float sum) {
        weights[1] = sum == 1 ? fraction(fixed) : float(int(fixed & FRACTION_MASK));
        weights[0] = sum - weights[1];
    }

    // Keys' cubic, with OpenCV's slope at the neighbouring pixel.
    static GPUIMG_FN void weigh(float (&weights)[4], u32 fixed, float sum) {
        constexpr float SLOPE = -0.75f;
        const float t = fraction(fixed), s = 1 - t, outer = SLOPE * sum * t * s;
        const auto inner = [=](float d) { return fmaf(d * d, fmaf((SLOPE + 2) * sum, d, -(SLOPE + 3) * sum), sum); };
        weights[0] = outer * s, weights[1] = inner(t), weights[2] = inner(s), weights[3] = outer * t;
    }

    // For bytes, 16-bit weights are enough, and one instruction applies two. A line is then a number with 16 bits
    // after the point, which is mixed as a subnormal float and leaves the result in its third byte.
    template <class Tap> static GPUIMG_FN T linear_bytes(u32 x, u32 y, Tap tap) {
        // The weights sum to one part in 2^16 too little, which costs a middling sample 128.
        constexpr u32 HALF = 0x8000 + 128;
        const u32 weights = __byte_perm(x, 0, 0x2121) ^ 0xffff;
        float lines[2][P::CHANNELS];
        GPUIMG_FOR(row, 2) {
            const u32 left = tap(0, row).words[0], right = tap(1, row).words[0];
            GPUIMG_FOR(c, P::CHANNELS) {
                const u32 pairs = __byte_perm(left, right, c < 2 ? 0x5140 : 0x7362);
                lines[row][c] = __uint_as_float(dot_halves(weights, pairs, c % 2, HALF));
            }
        }
        const auto sum = [&](int c) { return __float_as_uint(mix(lines[0][c % P::CHANNELS], lines[1][c % P::CHANNELS], fraction(y))); };
        const auto pair = [&](int c) { return __byte_perm(sum(c), sum(c + 1), 0x0062); };
        if constexpr (P::CHANNELS <= 2) return {P::CHANNELS == 1 ? sum(0) >> 16 : pair(0)};
        else return {P::CHANNELS == 3 ? __byte_perm(pair(0), sum(2), 0x0610) : __byte_perm(pair(0), pair(2), 0x5410)};
    }

    // A word whose low end is the sample nearest a sum.
    static GPUIMG_FN u32 rounded(float sum) {
        if constexpr (IS_UNSIGNED && TAPS == 2) return __float_as_uint(fmaf(sum, RESCALE, ROUNDER));
        else return Units<Sample>::rounded_bits(IS_UNSIGNED ? sum * RESCALE : sum);
    }
};

}  // namespace gpuimg
