// A small stencil, with its mask unrolled and its pixels in registers.
//
// A lane loads all the rows under its outputs, and gets the columns beside them from its neighbours by
// shuffle, so the lanes at each end of a warp give no output. Which taps exist is fixed when the kernel is
// compiled, and their values are arguments.
#include "stencil/engine/rule.cuh"
using namespace gpuimg;

constexpr int ANCHOR_X = MASK_WIDTH / 2, ANCHOR_Y = MASK_HEIGHT / 2;
constexpr int INPUT_ROWS = LANE_HEIGHT + MASK_HEIGHT - 1, INPUT_COLUMNS = LANE_WIDTH + MASK_WIDTH - 1;

struct Taps {
    float values[MOST_TAPS];
};

GPUIMG_FN constexpr bool has_tap(int x, int y) {
    const int index = y * MASK_WIDTH + x;
    return (index < 64 ? u64(PATTERN_LOW) : u64(PATTERN_HIGH)) >> index % 64 & 1;
}

// One channel of a row, from ANCHOR_X columns before this lane's first.
GPUIMG_FN void spread_row(Word (&words)[INPUT_COLUMNS], const Row& row, int channel) {
    GPUIMG_FOR(i, INPUT_COLUMNS) {
        const int x = i - ANCHOR_X + HALO_LANES * LANE_WIDTH, lanes = x / LANE_WIDTH - HALO_LANES;
        const Word word = Rule::word(row, x % LANE_WIDTH * Row::CHANNELS + channel);
        words[i] = lanes < 0 ? __shfl_up_sync(ALL_LANES, word, -lanes) : lanes > 0 ? __shfl_down_sync(ALL_LANES, word, lanes) : word;
    }
}

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
stencil(Plane src, Plane dst, Border border, FusedParameters stages, SettingsArg settings, Taps taps) {
    const int block_x = blockIdx.x * (32 - 2 * HALO_LANES) * LANE_WIDTH, left = block_x - HALO_LANES * LANE_WIDTH;
    const int warp_y = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_HEIGHT;
    Row rows[INPUT_ROWS];
    load_fused<BLOCK_WARPS>(rows, src, border, left, [=](int i) { return warp_y - ANCHOR_Y + i; }, ANCHOR_X, stages);
    prefetch_ahead<SourceRun<Row>, LANE_HEIGHT>(src, left, warp_y);

    Outputs outputs;
    GPUIMG_FOR(y, LANE_HEIGHT) start_row(outputs, y, rows[y + ANCHOR_Y], settings.values);
    GPUIMG_FOR(row, INPUT_ROWS) GPUIMG_FOR(pass, PASSES) {
        Word words[Rule::CHANNELS][INPUT_COLUMNS];
        GPUIMG_FOR(c, Rule::CHANNELS) spread_row(words[c], rows[row], pass * Rule::CHANNELS + c);
        GPUIMG_FOR(tap_y, MASK_HEIGHT) GPUIMG_FOR(tap_x, MASK_WIDTH) {
            const int y = row - tap_y;
            if (y < 0 || y >= LANE_HEIGHT || !has_tap(tap_x, tap_y)) continue;
            GPUIMG_FOR(x, LANE_WIDTH) {
                Word pixel[Rule::CHANNELS];
                GPUIMG_FOR(c, Rule::CHANNELS) pixel[c] = words[c][x + tap_x];
                outputs[pass][y][x].add(pixel, taps.values[tap_y * MASK_WIDTH + tap_x], settings.values);
            }
        }
    }
    store_outputs<HALO_LANES>(outputs, dst, block_x, warp_y, stages);
}
