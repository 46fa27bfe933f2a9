// Sums and standard deviations, for the reduction kernel.
//
// Integers and their squares are summed exactly. Floats are summed as doubles, and their squares are taken
// about a centre that follows the mean as groups merge, so that an offset costs no precision.
#pragma once
#include "stats/reduce/finishing.cuh"

namespace gpuimg {

struct Moments {
    double sum, mean, deviation;

    // `offsets` and `squares` are the sums of the distances from some centre near the mean, and of their squares.
    static GPUIMG_FN Moments about_centre(double count, double sum, double offsets, double squares) {
        const double spread = squares - offsets * offsets / count;
        return {sum, sum / count, spread < 0 ? 0 : sqrt(spread / count)};
    }
};

template <class T> struct Total {
    T sum;

    static GPUIMG_FN Total none() { return {}; }

    GPUIMG_FN Total over_warp() const {
        if constexpr (is_same<T, double>) return {sum_over_lanes(sum)};
        else return {warp_tally(sum)};
    }

    GPUIMG_FN double finish(int, const Finishing& with) const {
        const double total = SAMPLE_BIAS ? double(sum) - SAMPLE_BIAS * with.count : double(sum);
        return with.averages ? total / with.count : total;
    }
};

struct IntegerMoments {
    u64 sum, squares_low, squares_high;  // the high part counts in units of 2^32

    static GPUIMG_FN IntegerMoments none() { return {}; }
    GPUIMG_FN IntegerMoments over_warp() const { return {warp_tally(sum), warp_tally(squares_low), warp_tally(squares_high)}; }

    // The squares about the whole number m nearest the mean add up to squares - m * (sum + offsets), exactly.
    GPUIMG_FN Moments finish(int, const Finishing& with) const {
        using i64 = long long;
        const double count = with.count;
        const i64 m = i64(double(sum) / count + 0.5), offsets = i64(sum) - m * i64(count), both = i64(sum) + offsets;
        const i64 low = i64(squares_low) - m * u32(both), high = i64(squares_high) - m * (both >> 32) + (low >> 32);
        return Moments::about_centre(count, double(sum) - SAMPLE_BIAS * count, double(offsets), double(high) * 0x1p32 + u32(low));
    }
};

struct FloatMoments {
    double count, sum, centre, offsets, squares;

    static GPUIMG_FN FloatMoments none() { return {}; }

    GPUIMG_FN FloatMoments over_warp() const {
        const double all = sum_over_lanes(count), total = sum_over_lanes(sum);
        // As a float, it lies an exact distance from samples near it.
        const double middle = all > 0 ? float(total / all) : 0, shift = centre - middle, moved = fma(count, shift, offsets);
        return {all, total, middle, sum_over_lanes(moved), sum_over_lanes(fma(shift, offsets + moved, squares))};
    }

    GPUIMG_FN Moments finish(int, const Finishing&) const { return Moments::about_centre(count, sum, offsets, squares); }
};

template <bool HAS_SQUARES> struct IntegerSums {
    using Part = Either<HAS_SQUARES, IntegerMoments, Total<u64>>;
    using Result = Either<HAS_SQUARES, Moments, double>;
    static constexpr int PARTS = CHANNEL_COUNT;

    u64 sums[CHANNEL_COUNT] = {}, squares[CHANNEL_COUNT] = {};

    GPUIMG_FN explicit IntegerSums(const Plane&) {}

    template <class Pixels> GPUIMG_FN void add(const Pixels& pixels, int, int) {
        GPUIMG_FOR(c, CHANNEL_COUNT) {
            u32 sum = 0;
            if constexpr (sizeof(Sample) == 1 && !is_same<Pixels, LonePixel>) {
                u32 square = 0;
                GPUIMG_FOR(i, Pixels::WORDS) {
                    u32 ones = 0;
                    GPUIMG_FOR(byte, 4) ones |= u32((4 * i + byte) % CHANNEL_COUNT == c) << 8 * byte;
                    sum = dot_bytes(pixels.words[i], ones, sum);
                    square = dot_bytes(pixels.words[i], pixels.words[i] & ones * 0xff, square);
                }
                squares[c] += square;
            } else {
                GPUIMG_FOR(x, Pixels::PIXELS) {
                    const u32 value = bits_of(pixels, x * CHANNEL_COUNT + c) ^ SAMPLE_BIAS;
                    sum += value, squares[c] += u64(value) * value;
                }
            }
            sums[c] += sum;
        }
    }

    GPUIMG_FN Part part(int c) const {
        if constexpr (HAS_SQUARES) return {sums[c], u32(squares[c]), squares[c] >> 32};
        else return {sums[c]};
    }
};

template <bool HAS_SQUARES> struct FloatSums {
    using Part = Either<HAS_SQUARES, FloatMoments, Total<double>>;
    using Result = Either<HAS_SQUARES, Moments, double>;
    static constexpr int PARTS = CHANNEL_COUNT;

    u32 count = 0;
    double sums[CHANNEL_COUNT] = {}, centres[CHANNEL_COUNT] = {}, offsets[CHANNEL_COUNT] = {}, squares[CHANNEL_COUNT] = {};

    GPUIMG_FN explicit FloatSums(const Plane&) {}

    template <class Pixels> GPUIMG_FN void add(const Pixels& pixels, int, int) {
        GPUIMG_FOR(x, Pixels::PIXELS) GPUIMG_FOR(c, CHANNEL_COUNT) {
            const double value = float_of(bits_of(pixels, x * CHANNEL_COUNT + c));
            if (x == 0 && count == 0) centres[c] = value;
            const double offset = value - centres[c];
            sums[c] += value, offsets[c] += offset, squares[c] = fma(offset, offset, squares[c]);
        }
        count += Pixels::PIXELS;
    }

    GPUIMG_FN Part part(int c) const {
        if constexpr (HAS_SQUARES) return {double(count), sums[c], centres[c], offsets[c], squares[c]};
        else return {sums[c]};
    }
};

using Sums = Either<HAS_FLOATS, FloatSums<false>, IntegerSums<false>>;
using SumsAndSquares = Either<HAS_FLOATS, FloatSums<true>, IntegerSums<true>>;

}  // namespace gpuimg
