// The operation that a window folds its samples with, written as `+`, and the registers that it works on.
//
// A cell is a register with one running result, or with two where they are 16 bits wide. Extremes compare
// the keys of order.cuh. Integer sums are unsigned, so an i16 is biased first.
#pragma once
#include "gpuimg/order.cuh"
#include "gpuimg/pixel.cuh"

namespace gpuimg {

enum Fold { SUM, LEAST, GREATEST };

// A word of samples as what is folded, and back.
template <class Sample> GPUIMG_FN u32 encode(u32 word) {
    return FOLD != SUM ? Order<Sample>::to_key(word) : is_same<Sample, i16> ? word ^ 0x80008000 : word;
}

template <class Sample> GPUIMG_FN u32 decode(u32 word) { return FOLD != SUM ? Order<Sample>::from_key(word) : encode<Sample>(word); }

template <class R> GPUIMG_FN R encoded(R run) {
    GPUIMG_FOR(i, R::WORDS) run.words[i] = encode<typename R::Sample>(run.words[i]);
    return run;
}

template <class R> GPUIMG_FN R decoded(R run) {
    GPUIMG_FOR(i, R::WORDS) run.words[i] = decode<typename R::Sample>(run.words[i]);
    return run;
}

// A sample that starts at `byte` of a word. The other bytes may hold anything.
struct Field {
    u32 word;
    int byte;
};

template <class R> GPUIMG_FN Field field_of(const R& run, int sample) {
    const int byte = sample * sizeof(typename R::Sample);
    return {run.words[byte / 4], byte % 4};
}

// The run whose sample i is `field(i)`.
template <class R, class FieldOf> GPUIMG_FN R run_of_fields(FieldOf field) {
    constexpr int BYTES = sizeof(typename R::Sample);
    const auto pair = [&](int i) {
        const Field a = field(2 * i), b = field(2 * i + 1);
        return __byte_perm(a.word, b.word, BYTES == 2 ? 0x5410 + a.byte * 0x11 + b.byte * 0x1100 : 0x40 + a.byte + b.byte * 0x10);
    };
    R run;
    GPUIMG_FOR(i, R::WORDS) run.words[i] = BYTES == 4 ? field(i).word : BYTES == 2 ? pair(i) : __byte_perm(pair(2 * i), pair(2 * i + 1), 0x5410);
    return run;
}

// Divides by the window's area, with multiplications. Integers are rounded exactly, and halves go up.
struct Divisor {
    u64 wide_factor;
    u32 factor, byte_factor, half, shift;
    float high, low;

    // The mean of a sum in a `Lane`, as an encoded `Sample`.
    template <class Sample, class Lane, class Sum> GPUIMG_FN Field mean(Sum sum) const {
        if constexpr (is_same<Lane, f32>) {
            const float value = fmaf(sum, high, sum * low);
            return {is_same<Sample, f16> ? float_to_half(value) : __float_as_uint(value), 0};
        } else if constexpr (is_same<Lane, u16>) {
            return {multiply_add(sum, byte_factor, half * byte_factor), 3};
        } else if constexpr (is_same<Lane, u32>) {
            return {__umulhi(sum + half, factor) >> shift, 0};
        } else {
            return {u32(__umul64hi(sum + half, wide_factor) >> shift), 0};
        }
    }
};

template <class Lane> struct RegisterOf { using Type = Lane; };
template <> struct RegisterOf<u16> { using Type = u32; };

// Running results of type Lane, over samples of type Sample.
template <class Sample, class Lane> struct Cell {
    static constexpr bool IS_PAIR = is_same<Lane, u16>;
    using Register = typename RegisterOf<Lane>::Type;
    Register value;

    // The result for no samples.
    static GPUIMG_FN Cell empty() {
        constexpr u32 SIGNS = !Order<Sample>::SIGNED ? 0 : IS_PAIR ? 0x80008000 : 0x80000000;
        if constexpr (FOLD == SUM) return {-Register(0)};
        else return {FOLD == LEAST ? ~SIGNS : SIGNS};
    }

    GPUIMG_FN Cell operator+(Cell other) const {
        if constexpr (FOLD == SUM) return {value + other.value};
        else if constexpr (FOLD == LEAST) return {Order<Sample>::template lesser<IS_PAIR>(value, other.value)};
        else return {Order<Sample>::template greater<IS_PAIR>(value, other.value)};
    }
};

// The running results for each sample of WORDS words. A pair is of samples half a word apart.
template <class Sample, class Lane, int WORDS> struct Cells {
    using One = Cell<Sample, Lane>;
    static constexpr int WORD_SAMPLES = 4 / sizeof(Sample), WORD_CELLS = WORD_SAMPLES / (One::IS_PAIR ? 2 : 1), COUNT = WORDS * WORD_CELLS;
    // The low byte of a half only breaks ties, so an extreme of bytes lies in the high one and needs no mask.
    static constexpr bool IS_RAISED = FOLD != SUM && sizeof(Sample) == 1;
    One cells[COUNT];

    static GPUIMG_FN Cells empty() {
        Cells result;
        GPUIMG_FOR(i, COUNT) result.cells[i] = One::empty();
        return result;
    }

    // The results for one encoded sample each.
    static GPUIMG_FN Cells of(const u32* words) {
        Cells result;
        GPUIMG_FOR(i, COUNT) result.cells[i] = {take(words[i / WORD_CELLS], i % WORD_CELLS)};
        return result;
    }

    GPUIMG_FN Cells operator+(const Cells& other) const {
        Cells result;
        GPUIMG_FOR(i, COUNT) result.cells[i] = cells[i] + other.cells[i];
        return result;
    }

    // The first sample that a cell is for.
    static GPUIMG_FN int sample_in(int cell) { return cell / WORD_CELLS * WORD_SAMPLES + cell % WORD_CELLS; }

    // One sample's result as it is.
    GPUIMG_FN Field field(int sample) const {
        if constexpr (is_same<Lane, f32>) return {__float_as_uint(cell_for(sample)), 0};
        else return {u32(cell_for(sample)), 2 * half_for(sample) + IS_RAISED};
    }

    // One sample's result divided, as an encoded `Out`.
    template <class Out> GPUIMG_FN Field mean(int sample, const Divisor& divisor) const {
        if constexpr (One::IS_PAIR) return divisor.mean<Out, Lane>(half_for(sample) ? cell_for(sample) >> 16 : cell_for(sample) & 0xffff);
        else return divisor.mean<Out, Lane>(cell_for(sample));
    }

    // The extremes, as an encoded run.
    template <class R> GPUIMG_FN R extremes() const {
        R run;
        GPUIMG_FOR(i, WORDS) run.words[i] = IS_RAISED ? __byte_perm(cells[2 * i].value, cells[2 * i + 1].value, 0x7351) : u32(cells[i].value);
        return run;
    }

private:
    GPUIMG_FN auto cell_for(int sample) const { return cells[sample / WORD_SAMPLES * WORD_CELLS + sample % WORD_CELLS].value; }
    static GPUIMG_FN int half_for(int sample) { return sample % WORD_SAMPLES / WORD_CELLS; }

    static GPUIMG_FN typename One::Register take(u32 word, int cell) {
        if constexpr (FOLD != SUM) return IS_RAISED && cell == 0 ? word << 8 : word;
        else if constexpr (is_same<Lane, f32>) return is_same<Sample, f16> ? half_to_float(word >> 16 * cell) : __uint_as_float(word);
        else if constexpr (sizeof(Sample) == 1) return __byte_perm(word, 0, One::IS_PAIR ? 0x4240 + 0x101 * cell : 0x4440 + cell);
        else return sizeof(Sample) == 4 ? word : cell ? word >> 16 : word & 0xffff;
    }
};

}  // namespace gpuimg
