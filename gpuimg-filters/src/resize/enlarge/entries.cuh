// A source row in shared memory, as one entry for each pixel, and sums across it.
//
// An entry is normally the pixel's channels as floats. For u8 it has the bytes of the following pixels too, each
// channel's side by side, so that one instruction takes two taps with no conversion.
#pragma once
#include "resize/taps.cuh"

namespace gpuimg {

template <class P, int TAPS, int PIXELS> struct Entries {
    static constexpr bool IN_BYTES = is_same<typename P::Sample, u8>;
    static constexpr int CHANNELS = P::CHANNELS;
    static constexpr int ENTRY_TAPS = !IN_BYTES ? 1 : CHANNELS == 1 ? 4 : 2, ENTRIES = ceil_div(TAPS, ENTRY_TAPS);
    static constexpr int WORDS = IN_BYTES ? ceil_div(CHANNELS * ENTRY_TAPS, 4) : CHANNELS;
    static constexpr int WEIGHT_WORDS = IN_BYTES ? TAPS / 2 : TAPS;
    // Sums of bytes start from this, so that none is negative. Their bits, as floats, are then their values times
    // 2^-149, and need no conversion.
    static constexpr u32 BIAS = 128 * WHOLE;

    // The entries of this many rows lie together, so that one instruction moves them.
    static constexpr int ROWS = !IN_BYTES || WORDS > 1 ? 1 : TAPS == 4 ? 4 : 2;

    struct alignas(WORDS == 3 ? 4 : 4 * ROWS * WORDS) Stack {
        u32 words[ROWS][WORDS];
    };

    struct Column {
        u32 offsets[ENTRIES], weights[WEIGHT_WORDS];
    };

    // Where pixel x lies in a line. Lanes whose windows lie half a run apart then use different banks.
    static GPUIMG_FN u32 slot(u32 x) { return x ^ (x / (128 / alignof(Stack)) & (PIXELS / 2 - 1)); }

    // From the words of its table: the first tap, and then the weights.
    template <class WordOf> static GPUIMG_FN Column column(WordOf word) {
        Column column;
        GPUIMG_FOR(i, ENTRIES) column.offsets[i] = slot(word(0) + i * ENTRY_TAPS) * sizeof(Stack);
        GPUIMG_FOR(i, WEIGHT_WORDS) column.weights[i] = word(1 + i);
        return column;
    }

    // The warp fills the lines from its runs, through the chain Stages. Only needed lanes store.
    template <class Stages, class R, class All>
    static GPUIMG_FN void stage(Stack (&lines)[TAPS / ROWS][32 * PIXELS], const R (&runs)[TAPS], bool is_needed, const All& parameters) {
        Stack stacks[TAPS / ROWS][PIXELS];
        GPUIMG_FOR(row, TAPS) {
            P pixels[PIXELS];
            GPUIMG_FOR(x, PIXELS) pixels[x] = Stages::apply(pixel_of(runs[row], x), parameters);
            if constexpr (!IN_BYTES) {
                GPUIMG_FOR(x, PIXELS) GPUIMG_FOR(c, CHANNELS) stacks[row][x].words[0][c] = __float_as_uint(pixels[x][c]);
            } else if constexpr (Stages::IS_EMPTY) {
                stack_bytes(stacks[row / ROWS], row % ROWS, runs[row]);
            } else {
                stack_bytes(stacks[row / ROWS], row % ROWS, run_of_pixels(pixels));
            }
            if (row % ROWS == ROWS - 1 && is_needed) GPUIMG_FOR(x, PIXELS) lines[row / ROWS][slot(threadIdx.x * PIXELS + x)] = stacks[row / ROWS][x];
        }
    }

    // Sums pixel x of a run in each of the line's rows.
    template <int SAMPLES> static GPUIMG_FN void sum(float (&sums)[ROWS][SAMPLES], int x, const Stack* line, const Column& column) {
        Stack stacks[ENTRIES];
        GPUIMG_FOR(i, ENTRIES) stacks[i] = *(const Stack*)((const u8*)line + column.offsets[i]);
        GPUIMG_FOR(row, ROWS) GPUIMG_FOR(c, CHANNELS) {
            float& sum = sums[row][x * CHANNELS + c];
            if constexpr (IN_BYTES) {
                u32 bits = BIAS;
                GPUIMG_FOR(pair, TAPS / 2) {
                    const int byte = c * ENTRY_TAPS + 2 * pair % ENTRY_TAPS;
                    bits = add_byte_pair(bits, column.weights[pair], stacks[2 * pair / ENTRY_TAPS].words[row][byte / 4], byte % 4);
                }
                sum = __uint_as_float(bits);
            } else {
                sum = -0.0f;
                GPUIMG_FOR(tap, TAPS) sum = add_tap<typename P::Sample>(sum, __uint_as_float(column.weights[tap]), __uint_as_float(stacks[tap].words[row][c]));
            }
        }
    }

private:
    // The bytes of each word of an entry lie within two neighbouring words of the row.
    template <class R> static GPUIMG_FN void stack_bytes(Stack* stacks, int row, const R& run) {
        const u32 following = __shfl_down_sync(ALL_LANES, run.words[0], 1);
        const auto word = [&](int i) { return i < R::WORDS ? run.words[i] : following; };
        GPUIMG_FOR(x, R::PIXELS) GPUIMG_FOR(i, WORDS) {
            stacks[x].words[row][i] = gather_bytes(word, [&](int byte) { return (x + byte % ENTRY_TAPS) * CHANNELS + min((4 * i + byte) / ENTRY_TAPS, CHANNELS - 1); });
        }
    }
};

}  // namespace gpuimg
