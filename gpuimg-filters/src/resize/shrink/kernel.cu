// A resize at any ratio: direct.cuh has the idea for short windows, and lines.cuh for the rest.
//
// Very long windows take several launches. All but the last give partial sums as floats, so only the first reads
// through the stages before the filter, and only the last writes through those after it.
#include "gpuimg/fused.cuh"
#if IS_DIRECT
#include "resize/direct.cuh"
#else
#include "resize/lines.cuh"
#endif
using namespace gpuimg;

using Result = Before::Output;
using Sum = Pixel<f32, Result::CHANNELS>;

// Writes the pixel whose channels are the low ends of `bits(c)`. A warp's lanes write neighbouring pixels.
template <class P, class BitsOf> GPUIMG_FN void store_pixel(u8* to, const Plane& dst, BitsOf bits) {
    using Sample = Bits<typename P::Sample>;
    if constexpr (P::CHANNELS > 1 && P::CHANNELS * sizeof(Sample) % 4 == 0) {
        using R = typename P::template RunOf<1>;
        if (dst.rows_aligned<R::ALIGNMENT>()) return run_of_bits<R>(bits).store(to);
    }
    GPUIMG_FOR(c, P::CHANNELS) ((Sample*)to)[c] = bits(c);
}

#if IS_LAST_PASS
using Output = After::Output;
#else
using Output = Sum;
#endif

GPUIMG_FN void store_sum(const Sum& sum, u8* to, const Plane& dst, const FusedParameters& stages) {
    using Sample = Result::Sample;
    if constexpr (!IS_LAST_PASS) {
        store_pixel<Sum>(to, dst, [&](int c) { return __float_as_uint(sum[c]); });
    } else if constexpr (After::IS_EMPTY) {
        store_pixel<Result>(to, dst, [&](int c) { return Units<Sample>::rounded_bits(sum[c]); });
    } else {
        Result result;
        GPUIMG_FOR(c, Sum::CHANNELS) result[c] = Units<Sample>::round(sum[c]);
        const auto pixel = After::apply(result, stages);
        store_pixel<After::Output>(to, dst, [&](int c) { return Units<After::Output::Sample>::to_bits(pixel[c]); });
    }
}

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
shrink(Plane src, Plane dst, const u32* table, Layer layer, FusedParameters stages) {
#if IS_FIRST_PASS
    using Source = Before::Input;
    const auto read = [&](const Source& pixel) { return Before::apply(pixel, stages); };
#else
    using Source = Sum;
    const auto read = [](const Sum& pixel) { return pixel; };
#endif
    constexpr bool IS_RAW = IS_FIRST_PASS && Before::IS_EMPTY;
    const auto store = [&](const Sum (&sums)[THREAD_ROWS], int x, int top) {
        u8* const column = dst.column(x * Output::CHANNELS * sizeof(Output::Sample));
        GPUIMG_FOR(row, THREAD_ROWS) if (top + row < dst.height) store_sum(sums[row], dst.below(column, top + row), dst, stages);
    };
    Sum sums[THREAD_ROWS];

#if IS_DIRECT
    const Tile tile(dst);
    if (tile.x >= dst.width || tile.top >= dst.height) return;
    Direct<Result::Sample, Sum::CHANNELS, IS_RAW, is_same<Result::Sample, u8>>(table, layer, tile).sum<Source>(sums, src, 0, read);
    store(sums, tile.x, tile.top);
#else
    const Tile tile(dst, layer.width);
    const Lines<Result::Sample, Sum::CHANNELS, IS_RAW> lines = {table, layer, tile};
    lines.fill<Source::RunOf<RUN_PIXELS>>(src, 0, read);
    __syncthreads();
    GPUIMG_NO_UNROLL for (int x = tile.first_x; x < tile.end_x; x += Tile::COLUMN_STEP) {
        lines.sum(sums, x);
        store(sums, x, tile.top);
    }
#endif
}
