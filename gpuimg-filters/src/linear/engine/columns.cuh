// Readers for correlate.cuh that walk down a view, with a group of GROUP_PIXELS to each thread.
//
// The tile loader serves lanes at an edge one at a time, which a long window would repeat for many lanes and
// rows. Here a warp at an edge has each thread map its own few columns, once.
#pragma once
#include "linear/engine/correlate.cuh"

namespace gpuimg {

// A thread's line i is channel i % CHANNELS of pixel i / CHANNELS of its group.
constexpr int LINES = GROUP_PIXELS * CHANNELS;
using Sums = float[SPAN][LINES];

// A group as it was loaded for the chain Stages: whole words if IS_PACKED, and else a sample to a word.
template <class Stages, bool IS_PACKED> struct Group {
    using Stored = typename Stages::Input;
    using Sample = typename Stored::Sample;
    static constexpr int SAMPLES = GROUP_PIXELS * Stored::CHANNELS, PER_WORD = IS_PACKED ? 4 / sizeof(Sample) : 1;

    u32 words[SAMPLES / PER_WORD];

    GPUIMG_FN void unpack(float (&operands)[LINES], const FusedParameters& parameters) const {
        if constexpr (Stages::IS_EMPTY) {
            GPUIMG_FOR(i, LINES) operands[i] = !IS_PACKED && IS_UNSIGNED<Sample> ? __uint_as_float(words[i]) : operand_in<Sample>(words[i / PER_WORD], i % PER_WORD);
        } else {
            GPUIMG_FOR(p, GROUP_PIXELS) {
                Stored stored;
                GPUIMG_FOR(c, Stored::CHANNELS) {
                    const int i = p * Stored::CHANNELS + c;
                    stored[c] = Units<Sample>::from_word(words[i / PER_WORD], i % PER_WORD);
                }
                const Input pixel = Stages::apply(stored, parameters);
                GPUIMG_FOR(c, CHANNELS) operands[p * CHANNELS + c] = operand_in<Input::Sample>(Units<Input::Sample>::to_bits(pixel[c]), 0);
            }
        }
    }
};

// For groups that are inside the view and aligned.
template <class Stages> struct InnerReader {
    using Sample = typename Stages::Input::Sample;
    static constexpr int BYTES = GROUP_PIXELS * Stages::Input::CHANNELS * sizeof(Sample);
    static constexpr int DEPTH = 32 / SPAN, STEP = 64 / SPAN;
    static constexpr bool IS_PACKED = BYTES % 4 == 0;
    static constexpr int ALIGNMENT = BYTES % 16 == 0 ? 16 : BYTES % 8 == 0 ? 8 : IS_PACKED ? 4 : sizeof(Sample);
    using Item = Group<Stages, IS_PACKED>;

    const Plane& src;
    const FusedParameters& parameters;
    u8* at;

    GPUIMG_FN Item read(int offset) const {
        const u8* const from = src.below(at, offset);
        Item item;
        if constexpr (IS_PACKED) {
            const auto run = Stages::Input::template RunOf<GROUP_PIXELS>::load(from);
            GPUIMG_FOR(i, BYTES / 4) item.words[i] = run.words[i];
        } else {
            GPUIMG_FOR(i, Item::SAMPLES) item.words[i] = ((const Bits<Sample>*)from)[i];
        }
        return item;
    }
    GPUIMG_FN void unpack(const Item& item, float (&operands)[LINES]) const { item.unpack(operands, parameters); }
    GPUIMG_FN void advance(int rows) { at = src.below(at, rows); }
};

// For any groups. Lane i holds the mapped row at offset i. A constant column reads as the first.
template <class Stages> struct EdgeReader {
    using Stored = typename Stages::Input;
    static constexpr int DEPTH = 16 / SPAN, STEP = 4;
    struct Item : Group<Stages, false> {
        int row;
    };

    const Plane& src;
    const Border& border;
    const FusedParameters& parameters;
    int y, mapped_row;
    u8* starts[GROUP_PIXELS];

    GPUIMG_FN Item read(int offset) const {
        Item item;
        item.row = __shfl_sync(ALL_LANES, mapped_row, offset);
        GPUIMG_FOR(i, Item::SAMPLES) {
            item.words[i] = ((const Bits<typename Stored::Sample>*)src.below(starts[i / Stored::CHANNELS], max(item.row, 0)))[i % Stored::CHANNELS];
        }
        return item;
    }

    GPUIMG_FN void unpack(const Item& item, float (&operands)[LINES]) const {
        item.unpack(operands, parameters);
        GPUIMG_FOR(i, LINES) {
            const float constant = operand_in<typename Stages::Output::Sample>(border.constant[i % CHANNELS], 0);
            operands[i] = item.row < 0 ? constant : operands[i];
        }
    }

    GPUIMG_FN void advance(int rows) { mapped_row = border.map(y += rows, src.height); }
};

// What lies outside a view, and what a column that is all of a constant border sums to.
struct Outside {
    Border border;
    float constant_sums[4];
};

// Correlates down the group at column `x`, a multiple of GROUP_PIXELS, from row `top`. The whole warp calls it.
template <class Stages>
GPUIMG_FN void correlate_down(Sums& sums, const Plane& src, const Outside& outside, const FusedParameters& parameters, int x, int top, const float* taps, int count) {
    using Inner = InnerReader<Stages>;
    constexpr int PIXEL_BYTES = Inner::BYTES / GROUP_PIXELS;
    const bool is_inside = x >= 0 && x + GROUP_PIXELS <= src.width && top >= 0 && top + count + EDGE <= src.height;
    fill(sums, EMPTY_SUM);
    if (__all_sync(ALL_LANES, is_inside && src.rows_aligned<Inner::ALIGNMENT>())) {
        return correlate<TAPS_DOWN>(sums, Inner{src, parameters, src.below(src.column(x * PIXEL_BYTES), top)}, taps, count);
    }
    EdgeReader<Stages> reader = {src, outside.border, parameters, top + int(threadIdx.x)};
    GPUIMG_FOR(p, GROUP_PIXELS) reader.starts[p] = src.column(max(outside.border.map(x + p, src.width), 0) * PIXEL_BYTES);
    reader.advance(0);
    correlate<TAPS_DOWN>(sums, reader, taps, count);
    if (outside.border.mode != Border::CONSTANT) return;
    GPUIMG_FOR(line, LINES) if (u32(x + line / CHANNELS) >= u32(src.width)) GPUIMG_FOR(i, SPAN) sums[i][line] = outside.constant_sums[line % CHANNELS];
}

}  // namespace gpuimg
