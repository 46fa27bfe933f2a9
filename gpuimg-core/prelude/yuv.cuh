// Reading and writing YUV frames in a point kernel, as full-resolution pixels of Y', Cb and Cr codes.
//
// Along a halved axis, a chroma sample lies either on the first of its two luma samples (COSITED) or
// midway between them. Reading interpolates linearly from there, and writing filters to there.
#pragma once
#include "gpuimg/tile.cuh"

namespace gpuimg {

enum class Arrangement { PLANAR, SEMI_PLANAR, LUMA_FIRST, CHROMA_FIRST };
enum class Chroma { FULL, NEAREST, CENTRED, COSITED };

// A chroma plane. Where `fold` is 1, two of its rows share each line of a luma-wide buffer.
struct ChromaPlane : Plane {
    u32 fold, first_row, row_bytes;

    GPUIMG_FN u8* row(int y) const { return below(data, y); }
    GPUIMG_FN u8* below(u8* at, u32 rows) const { return Plane::below(at, (first_row + rows) >> fold) + ((first_row + rows) & fold) * row_bytes; }
    template <int ALIGNMENT> GPUIMG_FN bool rows_aligned() const { return Plane::rows_aligned<ALIGNMENT>() && fold * row_bytes % ALIGNMENT == 0; }
};

// Codes have BITS bits, and are stored SHIFT bits up. Where CR_FIRST, Cr comes before Cb in memory.
template <class Sample, Arrangement ARRANGEMENT, bool CR_FIRST, int BITS, int SHIFT, Chroma ACROSS, Chroma DOWN, bool WRITES> struct Yuv {
    using Output = Pixel<f32, 3>;
    static constexpr int STEP_X = ACROSS == Chroma::FULL ? 1 : 2, STEP_Y = DOWN == Chroma::FULL ? 1 : 2;
    static constexpr int HALO_LANES = ACROSS == Chroma::COSITED || (ACROSS == Chroma::CENTRED && !WRITES);
    static constexpr int HALO_ROWS = WRITES && DOWN == Chroma::COSITED;

    // Whether both chroma planes are folded into planes[1].
    u32 fold;

    template <int ROWS, int PIXELS> GPUIMG_FN void read(Output (&tile)[ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        constexpr int ABOVE = DOWN == Chroma::CENTRED, BELOW = DOWN == Chroma::CENTRED || DOWN == Chroma::COSITED;
        constexpr int COLUMNS = PIXELS / STEP_X;
        float chroma[2][ABOVE + ROWS / STEP_Y + BELOW][COLUMNS];
        load(tile, chroma, planes, at, (at.y >> (STEP_Y - 1)) - ABOVE);

        GPUIMG_FOR(c, 2) GPUIMG_FOR(y, ROWS) {
            // With the neighbouring lanes' nearest samples at each end.
            float line[COLUMNS + 2] = {};
            GPUIMG_FOR(x, COLUMNS) line[x + 1] = interpolate<DOWN>(y, [&](int row) { return chroma[c][ABOVE + row][x]; });
            if (ACROSS == Chroma::CENTRED) line[0] = __shfl_up_sync(ALL_LANES, line[COLUMNS], 1);
            if (HALO_LANES) line[COLUMNS + 1] = __shfl_down_sync(ALL_LANES, line[1], 1);
            GPUIMG_FOR(x, PIXELS) tile[y][x][1 + (c ^ CR_FIRST)] = interpolate<ACROSS>(x, [&](int column) { return line[column + 1]; });
        }
    }

    template <int HALO, int ALL_ROWS, int PIXELS>
    GPUIMG_FN void write(const Output (&tile)[ALL_ROWS][PIXELS], const Planes& planes, TilePlace at) const {
        constexpr int ROWS = ALL_ROWS - HALO_ROWS, COLUMNS = PIXELS / STEP_X;
        const int left = at.x<PIXELS>();
        float chroma[2][ROWS / STEP_Y][COLUMNS];
        GPUIMG_FOR(c, 2) GPUIMG_FOR(y, ROWS / STEP_Y) {
            float line[PIXELS + 1] = {};
            GPUIMG_FOR(x, PIXELS) line[x + 1] = reduce<DOWN>(y, at.y, at.height, [&](int row) { return tile[HALO_ROWS + row][x][1 + (c ^ CR_FIRST)]; });
            if (HALO_LANES) line[0] = __shfl_up_sync(ALL_LANES, line[PIXELS], 1);
            GPUIMG_FOR(x, COLUMNS) chroma[c][y][x] = reduce<ACROSS>(x, left, at.width, [&](int column) { return line[column + 1]; });
        }
        // An odd last pixel fills both halves of its pair.
        const auto luma = [&](int x, int y) { return IS_PACKED && x % 2 && left + x == at.width ? tile[HALO_ROWS + y][x - 1][0] : tile[HALO_ROWS + y][x][0]; };
        store<HALO, ROWS, PIXELS>(luma, chroma, planes, at);
    }

private:
    static constexpr bool IS_PACKED = ARRANGEMENT == Arrangement::LUMA_FIRST || ARRANGEMENT == Arrangement::CHROMA_FIRST;
    // In a packed pair of pixels, luma samples and chroma samples alternate.
    static constexpr int LUMA_AT = ARRANGEMENT == Arrangement::CHROMA_FIRST;

    template <class R> static GPUIMG_FN float code(const R& run, int sample) { return sample_of(run, sample) * (1.0f / (1 << SHIFT)); }
    static GPUIMG_FN float stored(float code) { return round_within(code, (1 << BITS) - 1) * (1 << SHIFT); }

    // The value at luma position i, from `chroma(j)`.
    template <Chroma KIND, class At> static GPUIMG_FN float interpolate(int i, At chroma) {
        if constexpr (KIND == Chroma::FULL) return chroma(i);
        else if constexpr (KIND == Chroma::NEAREST) return chroma(i / 2);
        else if constexpr (KIND == Chroma::COSITED) return i % 2 ? 0.5f * (chroma(i / 2) + chroma(i / 2 + 1)) : chroma(i / 2);
        else return fmaf(0.75f, chroma(i / 2), 0.25f * chroma(i / 2 + (i % 2 ? 1 : -1)));
    }

    // The value at chroma position j, from `full(i)`, which is position `start` + i of `size`. The edge repeats.
    template <Chroma KIND, class At> static GPUIMG_FN float reduce(int j, int start, int size, At full) {
        if constexpr (KIND == Chroma::FULL || KIND == Chroma::NEAREST) {
            return full(KIND == Chroma::FULL ? j : 2 * j);
        } else {
            const float first = full(2 * j), second = start + 2 * j + 1 < size ? full(2 * j + 1) : first;
            if constexpr (KIND == Chroma::CENTRED) return 0.5f * (first + second);
            else return fmaf(0.25f, (j > 0 || start > 0 ? full(2 * j - 1) : first) + second, 0.5f * first);
        }
    }

    GPUIMG_FN ChromaPlane chroma_plane(const Planes& planes, int c, TilePlace at) const {
        const int width = ceil_div(at.width, STEP_X), height = ceil_div(at.height, STEP_Y);
        const Plane lines = fold ? planes[1] : planes[1 + c];
        return {{lines.data, lines.pitch, width, height, planes[0].lookahead / STEP_Y}, fold, fold * c * height, u32(width * sizeof(Sample))};
    }

    // Fills in the tile's luma, and `chroma` from its row `chroma_y` down, in memory's order.
    template <int ROWS, int PIXELS, int CHROMA_ROWS, int COLUMNS>
    GPUIMG_FN void load(Output (&tile)[ROWS][PIXELS], float (&chroma)[2][CHROMA_ROWS][COLUMNS], const Planes& planes, TilePlace at, int chroma_y) const {
        const int chroma_x = at.warp_x / STEP_X;
        if constexpr (IS_PACKED) {
            Run<Sample, 4, COLUMNS> runs[ROWS];
            load_rows(runs, planes[0], chroma_x, at.y, HALO_LANES);
            GPUIMG_FOR(y, ROWS) GPUIMG_FOR(x, PIXELS) {
                tile[y][x][0] = code(runs[y], 2 * x + LUMA_AT);
                chroma[x % 2][y][x / 2] = code(runs[y], 2 * x + 1 - LUMA_AT);
            }
        } else {
            constexpr int PLANES = ARRANGEMENT == Arrangement::PLANAR ? 2 : 1;
            Run<Sample, 1, PIXELS> luma[ROWS];
            Run<Sample, 2 / PLANES, COLUMNS> runs[PLANES][CHROMA_ROWS];
            load_rows(luma, planes[0], at.warp_x, at.y);
            GPUIMG_FOR(p, PLANES) load_rows(runs[p], chroma_plane(planes, p, at), chroma_x, chroma_y, HALO_LANES);
            GPUIMG_FOR(y, ROWS) GPUIMG_FOR(x, PIXELS) tile[y][x][0] = code(luma[y], x);
            GPUIMG_FOR(c, 2) GPUIMG_FOR(y, CHROMA_ROWS) GPUIMG_FOR(x, COLUMNS) chroma[c][y][x] = code(runs[c % PLANES][y], PLANES == 2 ? x : 2 * x + c);
        }
    }

    template <int HALO, int ROWS, int PIXELS, class Luma, int CHROMA_ROWS, int COLUMNS>
    GPUIMG_FN void store(Luma luma, const float (&chroma)[2][CHROMA_ROWS][COLUMNS], const Planes& planes, TilePlace at) const {
        const int top = at.y, chroma_x = at.warp_x / STEP_X;
        if constexpr (IS_PACKED) {
            using R = Run<Sample, 4, COLUMNS>;
            R runs[ROWS];
            GPUIMG_FOR(y, ROWS) runs[y] = run_of_values<R>([&](int i) { return stored(i % 2 == LUMA_AT ? luma(i / 2, y) : chroma[i / 2 % 2][y][i / 4]); });
            store_rows<HALO>(runs, planes[0], chroma_x, top);
        } else {
            constexpr int PLANES = ARRANGEMENT == Arrangement::PLANAR ? 2 : 1;
            using LumaRun = Run<Sample, 1, PIXELS>;
            using ChromaRun = Run<Sample, 2 / PLANES, COLUMNS>;
            LumaRun lumas[ROWS];
            GPUIMG_FOR(y, ROWS) lumas[y] = run_of_values<LumaRun>([&](int x) { return stored(luma(x, y)); });
            store_rows<HALO>(lumas, planes[0], at.warp_x, top);
            GPUIMG_FOR(p, PLANES) {
                ChromaRun runs[CHROMA_ROWS];
                GPUIMG_FOR(y, CHROMA_ROWS) runs[y] = run_of_values<ChromaRun>([&](int i) { return stored(PLANES == 2 ? chroma[p][y][i] : chroma[i % 2][y][i / 2]); });
                store_rows<HALO>(runs, chroma_plane(planes, p, at), chroma_x, top / STEP_Y);
            }
        }
    }
};

}  // namespace gpuimg
