// Resampling a tile down and then across, by tables of weights.
//
// For each of the tile's rows, warps sum the source's rows straight from memory, and leave a line of floats in
// shared memory. Each thread then takes columns of the tile, and sums its taps along all the lines at once.
// A tap of zero weight is skipped, so it costs little and carries no NaN.
#pragma once
#include "gpuimg/load.cuh"
#include "resize/taps.cuh"

namespace gpuimg {

// Where the tables lie, in words.
struct Layer {
    u32 rows, row_words;  // for each output row: its first source row and its end, two spare words, its weights
    u32 tiles, width;     // for each tile of `width` columns: the first source column under it, and how many there are
    u32 firsts;           // for each output column: its first tap, counted from its tile's
    u32 weights, taps;    // for each four of the even number of taps that columns have: those of every column
    u32 lines;            // in shared memory
};

// The block's tile of the output, and the thread's first column in it.
struct Tile {
    static constexpr int COLUMN_STEP = 32 * BLOCK_WARPS;
    int width, height;  // of the output
    int top, end_x, first_x;

    GPUIMG_FN Tile(const Plane& dst, int tile_width) : width(dst.width), height(dst.height) {
        const int left = blockIdx.x * tile_width;
        top = tile_row() * THREAD_ROWS, end_x = min(left + tile_width, width), first_x = left + 32 * threadIdx.y + threadIdx.x;
    }
};

// Lines of CHANNELS, summed from values that a Sample can hold. Where IS_RAW, those are the source's own samples.
template <class Sample, int CHANNELS, bool IS_RAW> struct Lines {
    const u32* table;
    Layer layer;
    Tile tile;

    // Sums runs R of `src` down into the channels from `channel` on. `read` makes those from a source pixel.
    template <class R, class P, class Read> GPUIMG_FN void fill(const P& src, int channel, Read read) const {
        constexpr int CHUNK = 32 * R::PIXELS, COUNT = decltype(read(pixel_of(R(), 0)))::CHANNELS;
        const u32* const record = row_record();
        const int2 rows = *(const int2*)record, span = columns();

        GPUIMG_NO_UNROLL for (int start = threadIdx.y / THREAD_ROWS * CHUNK; start < span.y; start += BLOCK_WARPS / THREAD_ROWS * CHUNK) {
            float sums[COUNT][R::PIXELS];
            GPUIMG_FOR(c, COUNT) GPUIMG_FOR(x, R::PIXELS) sums[c][x] = -0.0f;
            const u32* weights = record + 4;
            int y = rows.x;
            if constexpr (R::WORDS <= 6) {
                GPUIMG_NO_UNROLL for (; y + 2 < rows.y; y += 4, weights += 4) add_rows<4, R>(sums, src, span.x + start, y, rows.y, weights, read);
            }
            GPUIMG_NO_UNROLL for (; y < rows.y; y += 2, weights += 2) add_rows<2, R>(sums, src, span.x + start, y, rows.y, weights, read);

            float* const line = at(start + threadIdx.x * R::PIXELS, threadIdx.y % THREAD_ROWS) + 32 * channel;
            GPUIMG_FOR(c, COUNT) GPUIMG_FOR(quad, R::PIXELS / 4) {
                const float* const four = sums[c] + 4 * quad;
                ((float4*)(line + 32 * c))[quad] = make_float4(four[0], four[1], four[2], four[3]);
            }
        }
    }

    // Column x of the thread's rows, once the block has filled the lines.
    GPUIMG_FN void sum(Pixel<f32, CHANNELS> (&sums)[THREAD_ROWS], int x) const {
        const u32 first = table[layer.firsts + x];
        Vector<4> next = weights_of(x, 0);
        GPUIMG_FOR(row, THREAD_ROWS) GPUIMG_FOR(c, CHANNELS) sums[row][c] = -0.0f;
        const auto add_pair = [&](u32 tap, const u32* weights) {
            GPUIMG_FOR(i, 2) {
                const float weight = __uint_as_float(weights[i]) * Tap::SECOND_GAIN;
                const float* const pixel = at(tap + i, 0);
                GPUIMG_FOR(row, THREAD_ROWS) GPUIMG_FOR(c, CHANNELS) sums[row][c] = add_tap<Sample>(sums[row][c], weight, pixel[32 * (row * CHANNELS + c)]);
            }
        };
        GPUIMG_NO_UNROLL for (u32 done = 0;; done += 4) {
            const Vector<4> weights = next;
            if (done + 4 < layer.taps) next = weights_of(x, done / 4 + 1);
            add_pair(first + done, weights.words);
            if (done + 2 >= layer.taps) break;
            add_pair(first + done + 2, weights.words + 2);
            if (done + 4 >= layer.taps) break;
        }
    }

private:
    using Tap = Taps<Sample, IS_RAW>;

    GPUIMG_FN const u32* row_record() const { return table + (layer.rows + min(tile.top + int(threadIdx.y % THREAD_ROWS), tile.height - 1) * layer.row_words); }
    GPUIMG_FN int2 columns() const { return ((const int2*)(table + layer.tiles))[blockIdx.x]; }
    GPUIMG_FN Vector<4> weights_of(int x, u32 quad) const { return ((const Vector<4>*)(table + layer.weights))[quad * tile.width + x]; }

    // Each 32 columns have their rows and channels together, and then a gap that spreads runs over the banks.
    GPUIMG_FN float* at(u32 x, int row) const {
        return dynamic_shared<float>() + (layer.lines + 32 * CHANNELS * row + x + x / 32 * (32 * (THREAD_ROWS * CHANNELS - 1) + 4));
    }

    template <int ROWS, class R, class P, class Read, int COUNT>
    static GPUIMG_FN void add_rows(float (&sums)[COUNT][R::PIXELS], const P& src, int warp_x, int y, int end_y, const u32* row_weights, Read read) {
        const Vector<ROWS> weights = *(const Vector<ROWS>*)row_weights;
        R runs[ROWS];
        load_runs<BLOCK_WARPS>(runs, src, Border{Border::REPLICATE}, warp_x, [=](int i) { return min(y + i, end_y - 1); }, 0);
        GPUIMG_FOR(i, ROWS) {
            const float weight = __uint_as_float(weights.words[i]) * Tap::FIRST_GAIN;
            if (weight != 0) GPUIMG_FOR(x, R::PIXELS) {
                const auto pixel = read(Tap::pixel(runs[i], x));
                GPUIMG_FOR(c, COUNT) sums[c][x] = fmaf(weight, pixel[c], sums[c][x]);
            }
        }
    }
};

}  // namespace gpuimg
