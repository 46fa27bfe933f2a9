// One thread's correlation along an axis: SPAN neighbouring outputs of a few lines at once.
//
// Each input is read once, and added to every output whose window holds it. The first and last SPAN - 1 inputs
// reach only some of them, and those two triangles are unrolled. All the inputs between reach every output, and
// are a loop. So one kernel serves any number of taps, and no output meets a sample outside its window.
//
// A reader has `read(offset)`, which starts loading an Item, `unpack(item, operands)`, and `advance(count)`.
// It is read DEPTH inputs early, but never past the last, and the loop takes STEP inputs a turn.
#pragma once
#include "linear/engine/samples.cuh"

namespace gpuimg {

constexpr int SPAN = THREAD_SPAN, EDGE = SPAN - 1;
// Where SUMS_IN_PIECES, sums are set aside after this many inputs, or thousands of small terms would each be
// rounded to a large total.
constexpr int PIECE = 128;

// Hides that a counter runs along with the taps' index, or the two would share an ordinary register.
GPUIMG_FN int opaque(int counter) {
#ifndef GPUIMG_HOST
    asm("" : "+r"(counter));
#endif
    return counter;
}

template <int LINES> GPUIMG_FN void fill(float (&sums)[SPAN][LINES], float value) {
    GPUIMG_FOR(output, SPAN) GPUIMG_FOR(line, LINES) sums[output][line] = value;
}

template <int LINES, class Reader> struct Correlator {
    using Item = typename Reader::Item;
    static constexpr int DEPTH = Reader::DEPTH;

    float (&sums)[SPAN][LINES];
    Reader reader;
    const float* taps;
    // The inputs that have been added, and the next few.
    int done = 0;
    Item waiting[DEPTH];

    // Adds COUNT inputs, each with those of the taps from done + LOW up to done + HIGH that pair it with an output.
    template <int COUNT, int LOW, int HIGH, bool IS_LAST> GPUIMG_FN void add() {
        Item items[COUNT + DEPTH];
        GPUIMG_FOR(i, DEPTH) items[i] = waiting[i];
        GPUIMG_FOR(i, COUNT) {
            if (!IS_LAST || i + DEPTH < COUNT) items[i + DEPTH] = reader.read(i);
            float operands[LINES];
            reader.unpack(items[i], operands);
            GPUIMG_FOR(line, LINES) GPUIMG_FOR(output, SPAN) {
                const int tap = i - output;
                if (tap >= LOW && tap < HIGH) sums[output][line] = fmaf(operands[line], taps[done + tap], sums[output][line]);
            }
        }
        if (IS_LAST) return;
        GPUIMG_FOR(i, DEPTH) waiting[i] = items[COUNT + i];
        reader.advance(COUNT);
        done += COUNT;
    }

    // Adds the inputs before `end`, which are fewer than 2 * COUNT and reach every output.
    template <int COUNT> GPUIMG_FN void add_rest(int end) {
        if constexpr (COUNT > 1) {
            if (done + COUNT <= end) add<COUNT, -EDGE, COUNT, false>();
            add_rest<COUNT / 2>(end);
        } else {
            // As a mere condition it would be predicated, and take its time even when skipped.
            GPUIMG_NO_UNROLL while (done < end) add<1, -EDGE, 1, false>();
        }
    }
};

// Adds taps[i] times input i + j to output j, in the order of i. There are FIXED taps, or if that is 0, `count` of
// them and at least EDGE. The whole warp has the same taps, so from a kernel's arguments they go through uniform
// registers. From ordinary ones, half of the products would wait for a register bank.
template <int FIXED, int LINES, class Reader> GPUIMG_FN void correlate(float (&sums)[SPAN][LINES], const Reader& reader, const float* taps, int count) {
    Correlator<LINES, Reader> correlator = {sums, reader, taps};
    GPUIMG_FOR(i, Reader::DEPTH) correlator.waiting[i] = reader.read(i);
    correlator.reader.advance(Reader::DEPTH);
    if constexpr (FIXED > 0) {
        correlator.template add<FIXED + EDGE, 0, FIXED, true>();
    } else {
        correlator.template add<EDGE, 0, EDGE, false>();
        float aside[SPAN][LINES];
        fill(aside, EMPTY_SUM);
        int turns = opaque(0);
        GPUIMG_NO_UNROLL while (correlator.done + Reader::STEP <= count) {
            correlator.template add<Reader::STEP, -EDGE, Reader::STEP, false>();
            if (SUMS_IN_PIECES && ++turns % (PIECE / Reader::STEP) == 0) {
                GPUIMG_FOR(output, SPAN) GPUIMG_FOR(line, LINES) aside[output][line] += sums[output][line];
                fill(sums, EMPTY_SUM);
            }
        }
        correlator.template add_rest<Reader::STEP / 2>(count);
        correlator.template add<EDGE, -EDGE, 0, true>();
        if (SUMS_IN_PIECES) GPUIMG_FOR(output, SPAN) GPUIMG_FOR(line, LINES) sums[output][line] += aside[output][line];
    }
}

}  // namespace gpuimg
