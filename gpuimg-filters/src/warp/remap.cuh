// The reader for remap. Neighbouring lanes sample for neighbouring pixels, so that their taps share cache lines,
// and then exchange the results through shared memory for a run each.
#pragma once
#include "gpuimg/tile.cuh"
#include "warp/sampler.cuh"

namespace gpuimg {

// The positions are in one map of pairs, or in two MAPS.
template <class P, int TAPS, int MAPS> struct Remap {
    using Output = P;
    static constexpr int HALO_LANES = 0, HALO_ROWS = 0;

    Border border;

    template <int ROWS, int PIXELS> GPUIMG_FN void read(P (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        using R = typename P::template RunOf<PIXELS>;
        // The rows between two exchanges, and the pixels whose loads are in flight together.
        constexpr int LINES = R::BYTES <= 16 ? ROWS : 1, AT_ONCE = TAPS == 4 ? 1 : P::CHANNELS == 1 ? LINES * 4 : 4;
        __shared__ R exchange[TILE_WARPS][LINES][32];
        auto& lines = exchange[threadIdx.y];

        GPUIMG_FOR(round, ROWS / LINES) {
            GPUIMG_NO_UNROLL for (u32 first = 0; first < LINES * PIXELS; first += AT_ONCE) {
                const auto position_of = [&](int i) {
                    const int row = clamp_to(at.y + round * LINES + (first + i) / PIXELS, at.height - 1);
                    const u32 column = clamp_to(at.warp_x + (first + i) % PIXELS * 32 + threadIdx.x, at.width - 1);
                    const float* const x = (const float*)planes[1].row(row) + (column << (MAPS == 1));
                    return Position{coordinate(*x), coordinate(MAPS == 1 ? x[1] : ((const float*)planes[2].row(row))[column])};
                };
                const auto put = [&](int i, const Texel<P>& result) { result.store_pixel((u8*)lines + ((first + i) * 32 + threadIdx.x) * R::PIXEL_BYTES); };
                Sampler<P, TAPS>::template gather<AT_ONCE, P>(planes[0], border, position_of, [](Texel<P> same) { return same; }, put);
            }
            __syncwarp();
            GPUIMG_FOR(y, LINES) {
                const R run = R::load(&lines[y][threadIdx.x]);
                GPUIMG_FOR(x, PIXELS) tile[round * LINES + y][x] = pixel_of(run, x);
            }
            __syncwarp();
        }
        GPUIMG_FOR(map, MAPS) prefetch_ahead<Run<f32, 2 / MAPS, PIXELS>, ROWS>(planes[1 + map], at.warp_x, at.y);
    }

private:
    static GPUIMG_FN Coordinate coordinate(float given) {
        // Adding the shift in f32 would round.
        constexpr int SHIFT = Sampler<P, TAPS>::SHIFT * ONE_PIXEL;
        return Coordinate::of_fixed(__float2ll_rd(fminf(fmaxf(given, -FARTHEST), FARTHEST) * ONE_PIXEL) + SHIFT);
    }
};

}  // namespace gpuimg
