// The integral image, in tiles of a warp each: STRIP columns by a band of 16 or 32 rows.
//
// The first pass keeps only the last row and the last column of each tile's own integral. `carry.cu` adds those
// up across the tiles, into the sums above and left of each tile. The second pass integrates the tile again and
// adds them. Nothing is subtracted, so a NaN reaches only the sums that hold it, and the order is always the same.
#include "gpuimg/load.cuh"
#include "stats/samples.cuh"
using namespace gpuimg;

using Total = TOTAL;
constexpr int LANE_PIXELS = 4, STRIP = 32 * LANE_PIXELS;
using Pixels = Run<Sample, CHANNEL_COUNT, LANE_PIXELS>;
constexpr int ROWS_AT_ONCE = Pixels::WORDS == 1 ? 16 : Pixels::WORDS == 2 ? 8 : Pixels::WORDS <= 4 ? 4 : 2;

// This warp's tile. `above` has a row of the image for each band, and `beside` a column for each strip.
struct Tile {
    const Plane& src;
    int strip, band, rows;
    Total *above, *beside;

    GPUIMG_FN int x() const { return strip * STRIP + threadIdx.x * LANE_PIXELS; }
    GPUIMG_FN Total* above_at(int x) const { return above + (u64(band) * src.width + x) * CHANNEL_COUNT; }
    GPUIMG_FN Total* beside_at(int y) const { return beside + (u64(strip) * src.height + y) * CHANNEL_COUNT; }
    GPUIMG_FN bool has_row(int row) const { return row < rows && band * rows + row < src.height; }

    // Adds each row to `columns` and calls `visit(row)`. Pixels right of the image are unspecified.
    template <class Visit> GPUIMG_FN void go_down(Subtotal (&columns)[CHANNEL_COUNT][LANE_PIXELS], Visit visit) const {
        GPUIMG_NO_UNROLL for (int first = 0; __all_sync(ALL_LANES, has_row(first)); first += ROWS_AT_ONCE) {
            Pixels runs[ROWS_AT_ONCE];
            load_runs<BLOCK_WARPS>(runs, src, Border{Border::REPLICATE}, strip * STRIP, [&](int i) { return band * rows + first + i; }, 0);
            GPUIMG_FOR(i, ROWS_AT_ONCE) {
                GPUIMG_FOR(s, Pixels::SAMPLES) columns[s % CHANNEL_COUNT][s / CHANNEL_COUNT] += number_of(bits_of(runs[i], s));
                visit(first + i);
            }
        }
    }
};

// The sums along the warp's row of `values`.
GPUIMG_FN void sum_along(Subtotal (&sums)[LANE_PIXELS], const Subtotal (&values)[LANE_PIXELS]) {
    GPUIMG_FOR(x, LANE_PIXELS) sums[x] = x ? sums[x - 1] + values[x] : values[x];
    const Subtotal through = warp_inclusive_sum(sums[LANE_PIXELS - 1]);
    Subtotal before = through - sums[LANE_PIXELS - 1];
    if (HAS_FLOATS) before = __shfl_up_sync(ALL_LANES, through, 1);
    if (threadIdx.x > 0) GPUIMG_FOR(x, LANE_PIXELS) sums[x] += before;
}

// The last band's row and the last strip's column may hold pixels from outside, and are never used.
GPUIMG_FN void keep_edges(const Tile& tile) {
    Subtotal columns[CHANNEL_COUNT][LANE_PIXELS] = {}, down_to_my_row[CHANNEL_COUNT] = {};
    tile.go_down(columns, [&](int row) {
        GPUIMG_FOR(c, CHANNEL_COUNT) {
            const Subtotal sum = sum_over_lanes(columns[c][0] + columns[c][1] + (columns[c][2] + columns[c][3]));
            if (threadIdx.x == row) down_to_my_row[c] = sum;
        }
    });
    GPUIMG_FOR(c, CHANNEL_COUNT) {
        Subtotal sums[LANE_PIXELS];
        sum_along(sums, columns[c]);
        GPUIMG_FOR(x, LANE_PIXELS) if (tile.x() + x < tile.src.width) tile.above_at(tile.x() + x)[c] = sums[x];
        if (tile.has_row(threadIdx.x)) tile.beside_at(tile.band * tile.rows + threadIdx.x)[c] = down_to_my_row[c];
    }
}

// The sum of all that is both above and left of the tile: along its band or down its strip, whichever is shorter.
GPUIMG_FN Total corner_sum(const Tile& tile, int c) {
    Total sum = 0;
    for (int i = threadIdx.x; i < min(tile.strip, tile.band); i += 32) {
        sum += (tile.strip < tile.band ? tile.above_at(i * STRIP + STRIP - 1) : tile.beside_at((i + 1) * tile.rows - 1))[c];
    }
    return sum_over_lanes(sum);
}

GPUIMG_FN void write_integral(const Tile& tile, Total* integral) {
    const int width = tile.src.width, top = tile.band * tile.rows, line = (width + 1) * CHANNEL_COUNT;

    Total above[CHANNEL_COUNT][LANE_PIXELS], beside_my_row[CHANNEL_COUNT];
    GPUIMG_FOR(c, CHANNEL_COUNT) {
        GPUIMG_FOR(x, LANE_PIXELS) above[c][x] = tile.x() + x < width ? tile.above_at(tile.x() + x)[c] : 0;
        beside_my_row[c] = tile.has_row(threadIdx.x) ? tile.beside_at(top + threadIdx.x)[c] : 0;
    }
    GPUIMG_FOR(c, CHANNEL_COUNT) {
        beside_my_row[c] += corner_sum(tile, c);
        if (tile.band == 0) GPUIMG_FOR(x, LANE_PIXELS + 1) if (tile.x() + x <= width && (x > 0 || tile.x() == 0)) integral[(tile.x() + x) * CHANNEL_COUNT + c] = 0;
        if (tile.strip == 0 && tile.has_row(threadIdx.x)) integral[u64(top + threadIdx.x + 1) * line + c] = 0;
    }

    // The integral's rows are aligned only to a value, so the lanes trade theirs for neighbouring ones to write.
    // Rows use two stages in turn, which saves a meeting.
    struct alignas(16) Totals {
        Total values[LANE_PIXELS][CHANNEL_COUNT];
    };
    __shared__ Totals stages[BLOCK_WARPS][2][32];
    Total* to = integral + u64(top + 1) * line + (tile.strip * STRIP + 1) * CHANNEL_COUNT + threadIdx.x;
    const int remaining = (width - tile.strip * STRIP) * CHANNEL_COUNT - threadIdx.x;

    Subtotal columns[CHANNEL_COUNT][LANE_PIXELS] = {};
    tile.go_down(columns, [&](int row) {
        Totals totals;
        GPUIMG_FOR(c, CHANNEL_COUNT) {
            Subtotal sums[LANE_PIXELS];
            sum_along(sums, columns[c]);
            const Total beside = __shfl_sync(ALL_LANES, beside_my_row[c], row);
            GPUIMG_FOR(x, LANE_PIXELS) totals.values[x][c] = above[c][x] + beside + Total(sums[x]);
        }
        Totals* const stage = stages[threadIdx.y][row & 1];
        stage[threadIdx.x] = totals;
        __syncwarp();
        GPUIMG_FOR(i, Pixels::SAMPLES) {
            const Total total = ((const Total*)stage)[32 * i + threadIdx.x];
            if (32 * i < remaining && top + row < tile.src.height) to[32 * i] = total;
        }
        to += line;
    });
}

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS) integrate(Plane src, int band_rows, Total* above, Total* beside, Total* integral) {
    const Tile tile = {src, int(blockIdx.x * BLOCK_WARPS + threadIdx.y), tile_row(), band_rows, above, beside};
    if (IS_SECOND_PASS) wait_for_earlier_kernel();
    if (__any_sync(ALL_LANES, tile.strip * STRIP >= src.width || !tile.has_row(0))) return;
    if (IS_SECOND_PASS) write_integral(tile, integral);
    else keep_edges(tile);
}
