// Short windows over registers, and along the runs that the lanes of a warp hold side by side.
#pragma once
#include "sliding/engine/cells.cuh"

namespace gpuimg {

// The LENGTH values from `in(0)` on. An even window and the odd one after it group their middles alike, so
// the compiler folds that once. The rest is one instruction for integers.
template <int LENGTH, class In> GPUIMG_FN auto window(int position, In in) {
    if constexpr (LENGTH <= 2) {
        return LENGTH == 1 ? in(0) : in(0) + in(1);
    } else {
        const int first = position % 2 == 0;
        auto middle = in(first);
        GPUIMG_FOR(i, LENGTH - 3) middle = middle + in(first + 1 + i);
        return first ? middle + in(0) + in(LENGTH - 1) : middle + in(LENGTH - 1) + in(LENGTH - 2);
    }
}

// Folds the WIDTH pixels about each pixel of a run R. A window reaches no further than the next lane, and what
// it finds beyond the warp's ends is unspecified. All lanes call it.
template <int WIDTH, class R, class Line> GPUIMG_FN Line across(const Line& line) {
    constexpr int LEFT = WIDTH / 2, RIGHT = WIDTH - 1 - LEFT, COUNT = Line::COUNT, PAIR_DISTANCE = Line::One::IS_PAIR ? Line::WORD_CELLS : 0;
    static_assert(LEFT <= R::PIXELS, "a window reaches only the next lane");
    // Those of the lane before, of this one, and of the one after.
    typename Line::One cells[3 * COUNT] = {};
    GPUIMG_FOR(i, COUNT) {
        const int sample = Line::sample_in(i);
        if (sample + PAIR_DISTANCE >= R::SAMPLES - LEFT * R::CHANNELS) cells[i].value = __shfl_up_sync(ALL_LANES, line.cells[i].value, 1);
        cells[COUNT + i] = line.cells[i];
        if (sample < RIGHT * R::CHANNELS) cells[2 * COUNT + i].value = __shfl_down_sync(ALL_LANES, line.cells[i].value, 1);
    }
    const auto starting_at = [&](int sample) {
        const int cell = sample / Line::WORD_SAMPLES * Line::WORD_CELLS + sample % Line::WORD_CELLS;
        auto found = cells[cell];
        if (sample % Line::WORD_SAMPLES >= Line::WORD_CELLS) found.value = __byte_perm(found.value, cells[cell + Line::WORD_CELLS].value, 0x5432);
        return found;
    };
    Line results;
    GPUIMG_FOR(i, COUNT) {
        const int sample = Line::sample_in(i);
        results.cells[i] = window<WIDTH>(sample / R::CHANNELS, [&](int x) { return starting_at(R::SAMPLES + sample + (x - LEFT) * R::CHANNELS); });
    }
    return results;
}

}  // namespace gpuimg
