// What the two stencil kernels share. They walk a mask, and a rule says what each tap does.
//
// A rule is the state of one output, for the CHANNELS channels that it takes together:
//     Word, word(run, sample)   a sample in the 32 bits that the rule computes on
//     start(centre, settings)   `centre` is the output's own pixel, and is unspecified unless NEEDS_CENTRE
//     add(words, tap, settings)
//     settle()                  called every so many taps of a large mask
//     bits(channel)             the result, in the low end of a word
// MERGES_TAPS says that several taps with no branch between them take fewer instructions.
#pragma once
#include "gpuimg/fused.cuh"

namespace gpuimg {

// Two numbers whose meaning is the rule's.
using Settings = float[2];
struct SettingsArg {
    Settings values;
};

// A running sum. If COMPENSATED, its error does not grow with the number of times that it settles.
template <bool COMPENSATED> struct Sum {
    float recent, settled;

    GPUIMG_FN float total() const { return COMPENSATED ? settled + recent : recent; }

    // What the addition rounds off stays in `recent`.
    GPUIMG_FN void settle() {
        if (!COMPENSATED) return;
        const float sum = total(), lost = recent - (sum - settled);
        settled = sum, recent = lost == lost && fabsf(sum) < 0x1p127f ? lost : 0;
    }
};

}  // namespace gpuimg

// One rule's header, and the name Rule for it.
#include "stencil/chosen_rule.cuh"

namespace gpuimg {

using Word = Rule::Word;
using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, LANE_WIDTH>;
// The rules that one pixel needs.
constexpr int PASSES = Row::CHANNELS / Rule::CHANNELS;
using Outputs = Rule[PASSES][LANE_HEIGHT][LANE_WIDTH];

GPUIMG_FN void start_row(Outputs& outputs, int y, const Row& centres, const Settings& settings) {
    GPUIMG_FOR(pass, PASSES) GPUIMG_FOR(x, LANE_WIDTH) {
        Word centre[Rule::CHANNELS];
        GPUIMG_FOR(c, Rule::CHANNELS) centre[c] = Rule::word(centres, x * Row::CHANNELS + pass * Rule::CHANNELS + c);
        outputs[pass][y][x].start(centre, settings);
    }
}

// Writes STORED_ROWS rows at a time, which bounds the sink's shared memory.
template <int HALO> GPUIMG_FN void store_outputs(const Outputs& outputs, const Plane& dst, int x, int y, const FusedParameters& stages) {
    using Result = Run<RESULT_SAMPLE, SAMPLES_PER_PIXEL, LANE_WIDTH>;
    GPUIMG_FOR(batch, LANE_HEIGHT / STORED_ROWS) {
        Result rows[STORED_ROWS];
        GPUIMG_FOR(i, STORED_ROWS) {
            rows[i] = run_of_bits<Result>([&](int sample) {
                const int channel = sample % Row::CHANNELS;
                return outputs[channel / Rule::CHANNELS][batch * STORED_ROWS + i][sample / Row::CHANNELS].bits(channel % Rule::CHANNELS);
            });
        }
        store_fused<BLOCK_WARPS, HALO>(rows, dst, x, [=](int i) { return y + batch * STORED_ROWS + i; }, stages);
    }
}

}  // namespace gpuimg
