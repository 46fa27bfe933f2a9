// Windows that slide along one axis, after van Herk, and Gil and Werman.
//
// The windows of a group of neighbours share a core. Each adds to it what remains of the head before it, and
// the start of the tail after it. Nothing is subtracted, so a result depends only on its own window.
#pragma once
#include "gpuimg/base.cuh"

namespace gpuimg {

// Result i is `head` from i on, the core, and `tail` before i. Head and tail have GROUP - 1 values each.
template <int GROUP, class T, class Head, class Tail> GPUIMG_FN void around_core(T* results, const T& core, Head head, Tail tail) {
    results[GROUP - 1] = core;
    GPUIMG_FOR(i, GROUP - 1) results[GROUP - 2 - i] = results[GROUP - 1 - i] + head(GROUP - 2 - i);
    T after = tail(0);
    GPUIMG_FOR(i, GROUP - 1) {
        if (i > 0) after = after + tail(i);
        results[i + 1] = results[i + 1] + after;
    }
}

// Result i is the `length` values from `in(i)` on. The length is at least GROUP - 1, and unless there is only
// one group, less than 2 * GROUP - 1.
template <int GROUP, class T, int COUNT, class In> GPUIMG_FN void slide(T (&results)[COUNT], int length, In in) {
    constexpr int GROUPS = COUNT / GROUP;
    T cores[GROUPS];
    GPUIMG_FOR(group, GROUPS) cores[group] = T::empty();
    int next = GROUP - 1;
    const auto take = [&](int count) {
        GPUIMG_FOR(group, GROUPS) GPUIMG_FOR(i, count) cores[group] = cores[group] + in(next + group * GROUP + i);
        next += count;
    };
    if (GROUPS == 1) GPUIMG_NO_UNROLL while (next + 8 <= length) take(8);
    if (GROUP > 4 && next + 4 <= length) take(4);
    if (GROUP > 2 && next + 2 <= length) take(2);
    if (next < length) take(1);
    GPUIMG_FOR(group, GROUPS) {
        const int first = group * GROUP;
        around_core<GROUP>(results + first, cores[group], [&](int i) { return in(first + i); }, [&](int i) { return in(length + first + i); });
    }
}

}  // namespace gpuimg
