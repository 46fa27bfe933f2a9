// A separable filter with few taps, wholly in registers.
//
// A lane loads a run of each row that its windows cover, and correlates down its own columns. It gets its
// neighbours' sums by shuffle and correlates across, so the lanes at each end of a warp give no output.
#include "linear/engine/samples.cuh"
using namespace gpuimg;

using Row = Input::RunOf<RUN_PIXELS>;
using ResultRow = Result::RunOf<RUN_PIXELS>;
constexpr int LEFT = TAPS_ACROSS / 2, HALO_LANES = ceil_div(LEFT, RUN_PIXELS), PER_WORD = 4 / sizeof(Row::Sample);

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
separable_short(Plane src, Plane dst, Border border, Finish finish, Taps<MOST_TAPS> down, Taps<MOST_TAPS> across, FusedParameters stages) {
    const int x = blockIdx.x * (32 - 2 * HALO_LANES) * RUN_PIXELS, y = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_ROWS;
    Row rows[LANE_ROWS + TAPS_DOWN - 1];
    load_fused<BLOCK_WARPS>(rows, src, border, x - HALO_LANES * RUN_PIXELS, [=](int i) { return y - TAPS_DOWN / 2 + i; }, LEFT, stages);
    prefetch_ahead<SourceRun<Row>, LANE_ROWS>(src, x - HALO_LANES * RUN_PIXELS, y);

    u32 bits[LANE_ROWS][Row::SAMPLES];
    GPUIMG_FOR(channel, CHANNELS) {
        float columns[LANE_ROWS][RUN_PIXELS];
        GPUIMG_FOR(p, RUN_PIXELS) GPUIMG_FOR(row, LANE_ROWS) GPUIMG_FOR(i, TAPS_DOWN) {
            const int sample = p * CHANNELS + channel;
            const float operand = operand_in<Row::Sample>(rows[row + i].words[sample / PER_WORD], sample % PER_WORD);
            columns[row][p] = fmaf(operand, down.values[i], i ? columns[row][p] : EMPTY_SUM);
        }
        GPUIMG_FOR(row, LANE_ROWS) {
            float line[RUN_PIXELS + TAPS_ACROSS - 1];
            GPUIMG_FOR(i, RUN_PIXELS + TAPS_ACROSS - 1) {
                const int column = i - LEFT + HALO_LANES * RUN_PIXELS, lanes = column / RUN_PIXELS - HALO_LANES;
                const float mine = columns[row][column % RUN_PIXELS];
                line[i] = lanes < 0 ? __shfl_up_sync(ALL_LANES, mine, -lanes) : lanes > 0 ? __shfl_down_sync(ALL_LANES, mine, lanes) : mine;
            }
            GPUIMG_FOR(p, RUN_PIXELS) {
                const int sample = p * CHANNELS + channel;
                float sum = finish.delta;
                GPUIMG_FOR(i, TAPS_ACROSS) sum = fmaf(line[p + i], across.values[i], sum);
                bits[row][sample] = ALPHA_LEADS ? __float_as_uint(sum) : SHARPENS ? finish.sharpened(sample_of(rows[row + TAPS_DOWN / 2], sample), sum, channel) : result_bits(sum);
            }
        }
    }
    // Colours wait for the sum of their alpha, which is replaced after them.
    if constexpr (ALPHA_LEADS) GPUIMG_FOR(row, LANE_ROWS) GPUIMG_FOR(i, Row::SAMPLES) {
        bits[row][i] = finish.sharpened_in(rows[row + TAPS_DOWN / 2], [&](int j) { return __uint_as_float(bits[row][j]); }, i);
    }

    ResultRow results[LANE_ROWS];
    GPUIMG_FOR(row, LANE_ROWS) results[row] = run_of_bits<ResultRow>([&](int i) { return bits[row][i]; });
    store_fused<BLOCK_WARPS, HALO_LANES>(results, dst, x, [=](int i) { return y + i; }, stages);
}
