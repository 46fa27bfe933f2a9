// The median of a small window, by a selection network in registers.
//
// A lane makes a tile of outputs from the columns under it. It sorts only those, and gets its neighbours'
// by shuffle, so the lanes at each end of a warp give no output. The network compares 32-bit words: one
// key, or where PAIRS_ROWS the keys of two samples some rows apart. Channels go through it one by one.
#include "gpuimg/fused.cuh"
#include "median/network/select.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, TILE_WIDTH>;
constexpr int SAMPLE_BYTES = sizeof(SAMPLE), HALVES = PAIRS_ROWS ? 2 : 1;
constexpr int INPUT_ROWS = TILE_HEIGHT + WINDOW_HEIGHT - 1;
// How far the sample in a word's high half lies below the one in its low half.
constexpr int PAIR_DISTANCE = SHARED_ROWS ? BLOCK_WARPS * TILE_HEIGHT : TILE_HEIGHT;

using Medians = u32[Row::CHANNELS][TILE_HEIGHT][TILE_WIDTH];

// The key of one sample of two rows. Unpaired, they are the same row.
GPUIMG_FN u32 pack(const Row& upper, const Row& lower, int x, int channel) {
    const int sample = x * Row::CHANNELS + channel, word = sample * SAMPLE_BYTES / 4;
    if (SAMPLE_BYTES == 4) return Keys::to_key(upper.words[word]);
    const u32 selector = SAMPLE_BYTES == 2 ? 0x5410 + sample % 2 * 0x2222 : 0x4400 + sample % 4 * 0x1111;
    return Keys::to_key(__byte_perm(upper.words[word], lower.words[word], selector));
}

// Row y of the tile, from the low or the high half of each median.
GPUIMG_FN Row unpack(const Medians& medians, int y, int half) {
    const auto sample = [&](int i) { return Keys::from_key(medians[i % Row::CHANNELS][y][i / Row::CHANNELS]); };
    const auto byte_pair = [&](int i) { return __byte_perm(sample(2 * i), sample(2 * i + 1), 0x6240); };
    const u32 selector = half ? 0x7632 : 0x5410;
    Row row;
    GPUIMG_FOR(i, Row::WORDS) {
        row.words[i] = SAMPLE_BYTES == 4   ? sample(i)
                       : SAMPLE_BYTES == 2 ? __byte_perm(sample(2 * i), sample(2 * i + 1), selector)
                                           : __byte_perm(byte_pair(2 * i), byte_pair(2 * i + 1), selector);
    }
    return row;
}

#if SHARED_ROWS

// The block loads each pixel once, and leaves its key in shared memory with the channels apart.
// Returns the first row of this warp's outputs.
GPUIMG_FN int find_medians(Medians& medians, const Plane& src, const Border& border, int x, int block_y,
                           const FusedParameters& stages) {
    constexpr int SHARE = ceil_div(SHARED_ROWS, BLOCK_WARPS), QUADS = TILE_WIDTH / 4;
    auto* const tile = dynamic_shared<Vector<4>[SHARED_ROWS][QUADS][32]>();
    const int lane = threadIdx.x, warp = threadIdx.y;

    Row rows[HALVES * SHARE];
    const int top = block_y - WINDOW_HEIGHT / 2 + warp * SHARE;
    load_fused<BLOCK_WARPS>(rows, src, border, x, [=](int i) { return top + (i < SHARE ? i : i - SHARE + PAIR_DISTANCE); }, WINDOW_WIDTH / 2, stages);
    prefetch_ahead<SourceRun<Row>, HALVES * TILE_HEIGHT>(src, x, block_y + warp * HALVES * TILE_HEIGHT);
    GPUIMG_FOR(channel, Row::CHANNELS) GPUIMG_FOR(y, SHARE) GPUIMG_FOR(quad, QUADS) {
        Vector<4> keys;
        GPUIMG_FOR(i, 4) keys.words[i] = pack(rows[y], rows[y + (HALVES - 1) * SHARE], 4 * quad + i, channel);
        if (warp * SHARE + y < SHARED_ROWS) tile[channel][warp * SHARE + y][quad][lane] = keys;
    }
    __syncthreads();

    // Not unrolled: one copy of a large network nearly fills the instruction cache.
    GPUIMG_NO_UNROLL for (int channel = 0; channel < Row::CHANNELS; channel++) {
        Vector<4> keys[INPUT_ROWS][QUADS];
        GPUIMG_FOR(y, INPUT_ROWS) GPUIMG_FOR(quad, QUADS) keys[y][quad] = tile[channel][warp * TILE_HEIGHT + y][quad][lane];
        select_medians([&](int x, int y) { return keys[y][x / 4].words[x % 4]; }, [&](int x, int y, u32 key) { medians[channel][y][x] = key; });
    }
    return block_y + warp * TILE_HEIGHT;
}

#else

// Each lane loads all the rows that its windows cover. Returns the first row of this warp's outputs.
GPUIMG_FN int find_medians(Medians& medians, const Plane& src, const Border& border, int x, int block_y,
                           const FusedParameters& stages) {
    constexpr int LOWER = (HALVES - 1) * PAIR_DISTANCE;
    const int warp_y = block_y + threadIdx.y * HALVES * TILE_HEIGHT;
    Row rows[INPUT_ROWS + LOWER];
    load_fused<BLOCK_WARPS>(rows, src, border, x, [=](int i) { return warp_y - WINDOW_HEIGHT / 2 + i; }, WINDOW_WIDTH / 2, stages);
    prefetch_ahead<SourceRun<Row>, HALVES * TILE_HEIGHT>(src, x, warp_y);
    GPUIMG_FOR(channel, Row::CHANNELS) {
        select_medians([&](int x, int y) { return pack(rows[y], rows[y + LOWER], x, channel); }, [&](int x, int y, u32 key) { medians[channel][y][x] = key; });
    }
    return warp_y;
}

#endif

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
median(Plane src, Plane dst, Border border, FusedParameters stages) {
    const int block_x = blockIdx.x * (32 - 2 * HALO_LANES) * TILE_WIDTH, block_y = tile_row() * BLOCK_WARPS * HALVES * TILE_HEIGHT;
    Medians medians;
    const int y = find_medians(medians, src, border, block_x - HALO_LANES * TILE_WIDTH, block_y, stages);

    Row rows[HALVES * TILE_HEIGHT];
    GPUIMG_FOR(i, HALVES * TILE_HEIGHT) rows[i] = unpack(medians, i % TILE_HEIGHT, i / TILE_HEIGHT);
    store_fused<BLOCK_WARPS, HALO_LANES>(rows, dst, block_x, [=](int i) { return y + i % TILE_HEIGHT + i / TILE_HEIGHT * PAIR_DISTANCE; }, stages);
}
