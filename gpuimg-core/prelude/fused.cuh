// The loader and the sink of a filter, with a pipeline's neighbouring point stages run inside them.
//
// Source::fused generates the header that names them: the chains Before and After, and FusedParameters,
// which the kernel takes as an argument. With no stages these are just load_runs and store_runs.
#pragma once
#include "gpuimg/chain.cuh"
#include "gpuimg/load.cuh"
#include "gpuimg/store.cuh"
#include "gpuimg/generated.h"

namespace gpuimg {

// The runs of the source that a filter's runs R are made from.
template <class R> using SourceRun = typename Before::Input::template RunOf<R::PIXELS>;

// As load_runs. A constant border is in the filter's own format, and so is applied after the stages.
template <int WARPS, class R, int ROWS, class RowOf>
GPUIMG_FN void load_fused(R (&runs)[ROWS], const Plane& src, const Border& border, int warp_x, RowOf row_of, int reach, const FusedParameters& parameters) {
    if constexpr (Before::IS_EMPTY) {
        load_runs<WARPS>(runs, src, border, warp_x, row_of, reach);
    } else {
        SourceRun<R> sources[ROWS];
        load_runs<WARPS>(sources, src, border, warp_x, row_of, reach);
        GPUIMG_FOR(i, ROWS) {
            u32 bits[R::SAMPLES];
            GPUIMG_FOR(x, R::PIXELS) {
                const auto pixel = Before::apply(pixel_of(sources[i], x), parameters);
                const bool is_outside = u32(warp_x + threadIdx.x * R::PIXELS + x) >= u32(src.width) || u32(row_of(i)) >= u32(src.height);
                const bool is_constant = border.mode == Border::CONSTANT && is_outside;
                GPUIMG_FOR(c, R::CHANNELS) bits[x * R::CHANNELS + c] = is_constant ? border.constant[c] : Units<typename R::Sample>::to_bits(pixel[c]);
            }
            runs[i] = run_of_bits<R>([&](int sample) { return bits[sample]; });
        }
    }
}

// A run of the filter's results, as the destination takes it.
template <class R> GPUIMG_FN auto after_stages(const R& run, const FusedParameters& parameters) {
    if constexpr (After::IS_EMPTY) {
        return run;
    } else {
        typename After::Output pixels[R::PIXELS];
        GPUIMG_FOR(p, R::PIXELS) pixels[p] = After::apply(pixel_of(run, p), parameters);
        return run_of_pixels(pixels);
    }
}

// As store_runs.
template <int WARPS, int HALO, class R, int ROWS, class RowOf>
GPUIMG_FN void store_fused(const R (&runs)[ROWS], const Plane& dst, int x, RowOf row_of, const FusedParameters& parameters) {
    decltype(after_stages(runs[0], parameters)) results[ROWS];
    GPUIMG_FOR(i, ROWS) results[i] = after_stages(runs[i], parameters);
    store_runs<WARPS, HALO>(results, dst, x, row_of);
}

}  // namespace gpuimg
