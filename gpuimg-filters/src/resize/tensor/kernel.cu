// A frame to a normalised planar tensor.
//
// Luma and chroma are each resampled from their own planes (see direct.cuh and lines.cuh), by weights that include
// the crop and the chroma's upsampling. The colour matrix is linear too, so it comes afterwards, once for each output.
#include "gpuimg/yuv.cuh"
#if IS_DIRECT
#include "resize/direct.cuh"
#else
#include "resize/lines.cuh"
#endif
using namespace gpuimg;

struct Conversion {
    float origins[3], matrix[3][3];  // to fractions of full scale
    float scales[3], offsets[3], pads[3];
    int left, top, width, height;  // of the picture in the tensor
};

// Of the first plane. Packed YUV is read as pairs of a luma and a chroma sample.
using MainSource = Pixel<SOURCE_SAMPLE, SOURCE_CHANNELS>;
using ChromaSource = Pixel<SOURCE_SAMPLE, SOURCE_PLANES == 1 ? 4 : 4 - SOURCE_PLANES>;
constexpr int COLORS = IS_YUV || SOURCE_CHANNELS >= 3 ? 3 : 1;
using Main = Pixel<f32, IS_YUV ? 1 : COLORS + WEIGHTS_BY_ALPHA>;
using Chromas = Pixel<f32, 2>;

struct ReadMain {
    GPUIMG_FN Main operator()(const MainSource& source) const {
        Main pixel;
        GPUIMG_FOR(c, Main::CHANNELS) pixel[c] = WEIGHTS_BY_ALPHA && c < COLORS ? source[c] * source[SOURCE_CHANNELS - 1] : source[FIRST_CHANNEL + c];
        return pixel;
    }
};

struct ReadChroma {
    template <class P> GPUIMG_FN auto operator()(const P& source) const {
        if constexpr (P::CHANNELS == 4) return Chromas{{source[1 - FIRST_CHANNEL], source[3 - FIRST_CHANNEL]}};
        else return source;
    }
};

// Calls `use(plane, channel)` for each plane that has chroma. Where `fold` is 1, two lie in the second view, two
// rows to a line.
template <class Use> GPUIMG_FN void for_each_chroma_plane(const Plane& first, const Plane& second, const Plane& third, u32 fold, Use use) {
    if constexpr (IS_YUV && SOURCE_PLANES < 3) {
        use(SOURCE_PLANES == 1 ? first : second, 0);
    } else if constexpr (IS_YUV) {
        GPUIMG_FOR(c, 2) {
            ChromaPlane plane = {c && !fold ? third : second, fold};
            // Folded lines are as wide as luma, and as many as the rows of one plane.
            if (fold) plane.width = first.width / 2, plane.first_row = c * plane.height, plane.row_bytes = plane.width * sizeof(SOURCE_SAMPLE);
            use(plane, c);
        }
    }
}

// Converts and writes the thread's rows of column x.
GPUIMG_FN void store(const Main (&sums)[THREAD_ROWS], const Chromas (&chromas)[THREAD_ROWS], const Plane (&planes)[3], int x, int top,
                     const Conversion& conversion) {
    u8* columns[COLORS];
    GPUIMG_FOR(c, COLORS) columns[c] = planes[c].column(x * sizeof(TENSOR_SAMPLE));
    GPUIMG_FOR(row, THREAD_ROWS) {
        const int y = top + row;
        if (y >= planes[0].height) return;
        const bool is_pad = u32(x - conversion.left) >= u32(conversion.width) || u32(y - conversion.top) >= u32(conversion.height);
        const float alpha = sums[row][Main::CHANNELS - 1];
        const float gain = !WEIGHTS_BY_ALPHA ? 1 : alpha >= 0x1p-126f ? 1 / alpha : 0;
        GPUIMG_FOR(c, COLORS) {
            float value = (IS_YUV ? sums[row][0] - conversion.origins[0] : sums[row][c] * gain) * conversion.matrix[0][0];
            if (IS_YUV) GPUIMG_FOR(i, 2) value = fmaf(chromas[row][i] - conversion.origins[1 + i], conversion.matrix[c][1 + i], value);
            if (IS_UNSIGNED<SOURCE_SAMPLE>) value = __saturatef(value);
            value = is_pad ? conversion.pads[c] : fmaf(value, conversion.scales[c], conversion.offsets[c]);
            *(Bits<TENSOR_SAMPLE>*)planes[c].below(columns[c], y) = is_same<TENSOR_SAMPLE, f16> ? float_to_half(value) : __float_as_uint(value);
        }
    }
}

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
tensor(Plane src0, Plane src1, Plane src2, u32 fold, Plane dst0, Plane dst1, Plane dst2, const u32* table, Layer main_layer,
       Layer chroma_layer, Conversion conversion) {
    Plane pixels = src0;
    if (IS_YUV && SOURCE_PLANES == 1) pixels.width *= 2;
    Main sums[THREAD_ROWS];
    Chromas chromas[THREAD_ROWS];

#if IS_DIRECT
    const Tile tile(dst0);
    if (tile.x >= tile.width || tile.top >= tile.height) return;
    const Direct<SOURCE_SAMPLE, Main::CHANNELS, !WEIGHTS_BY_ALPHA> main(table, main_layer, tile);
    const Direct<SOURCE_SAMPLE, 2, true> chroma(table, IS_YUV ? chroma_layer : main_layer, tile);
    for_each_chroma_plane(src0, src1, src2, fold, [&](const auto& plane, int) { chroma.prefetch_for<ChromaSource>(plane); });
    main.sum<MainSource>(sums, pixels, 0, ReadMain());
    for_each_chroma_plane(src0, src1, src2, fold, [&](const auto& plane, int channel) { chroma.sum<ChromaSource>(chromas, plane, channel, ReadChroma()); });
    store(sums, chromas, {dst0, dst1, dst2}, tile.x, tile.top, conversion);
#else
    const Tile tile(dst0, main_layer.width);
    const Lines<SOURCE_SAMPLE, Main::CHANNELS, !WEIGHTS_BY_ALPHA> main = {table, main_layer, tile};
    const Lines<SOURCE_SAMPLE, 2, true> chroma = {table, chroma_layer, tile};
    main.fill<MainSource::RunOf<RUN_PIXELS>>(pixels, 0, ReadMain());
#if IS_YUV
    for_each_chroma_plane(src0, src1, src2, fold, [&](const auto& plane, int channel) { chroma.fill<ChromaSource::RunOf<RUN_PIXELS / 2>>(plane, channel, ReadChroma()); });
#endif
    __syncthreads();
    GPUIMG_NO_UNROLL for (int x = tile.first_x; x < tile.end_x; x += Tile::COLUMN_STEP) {
        main.sum(sums, x);
        if (IS_YUV) chroma.sum(chromas, x);
        store(sums, chromas, {dst0, dst1, dst2}, x, tile.top, conversion);
    }
#endif
}
