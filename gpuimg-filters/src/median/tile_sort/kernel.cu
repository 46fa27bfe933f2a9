// Any rank of a large window, by sorting a tile once and selecting with bit masks.
//
// A block takes one channel of a tile of outputs, and sorts the pixels of its patch, each with its
// position. Over that order it builds a mask for each output column and row (masks.cuh). The result at
// (x, y) is then the pixel at set bit number `rank` of column x's mask & row y's. A bit matrix product
// counts those bits, 256 at a time, and only the chunk where the count passes the rank is searched.
#include "median/tile_sort/masks.cuh"
#include "median/tile_sort/patch.cuh"
#if BRACKETS
#include "median/tile_sort/bracket.cuh"
#endif
using namespace gpuimg;

// A warp's outputs are 16 rows of 8 * PATCHES columns.
constexpr int PATCHES = TILE_WIDTH * TILE_HEIGHT / 128 / BLOCK_WARPS, WARPS_ACROSS = TILE_WIDTH / 8 / PATCHES;
static_assert(WARPS_ACROSS * 8 * PATCHES == TILE_WIDTH && BLOCK_WARPS / WARPS_ACROSS * 16 == TILE_HEIGHT, "the warps cover the tile");
static_assert(RESIDENT_GROUPS * GROUP_CHUNKS <= 64, "a chunk's number fits in six bits");
#define FOR_EACH_OUTPUT(p, i) GPUIMG_FOR(p, PATCHES) GPUIMG_FOR(i, 4)

// A thread's outputs. Each counts the pixels of its window passed so far, from -(rank + 1): so it is
// negative until its result has been passed.
struct Outputs : BitProduct<PATCHES> {
    Plane dst;
    int left, top, channel;

    static GPUIMG_FN int warp_x() { return warp_index() % WARPS_ACROSS * 8 * PATCHES; }
    static GPUIMG_FN int warp_y() { return warp_index() / WARPS_ACROSS * 16; }
    static GPUIMG_FN int x(int p, int i) { return warp_x() + column_of(p, i); }
    static GPUIMG_FN int y(int i) { return warp_y() + row_of(i); }

    GPUIMG_FN bool any_open() const {
        int all = 0;
        FOR_EACH_OUTPUT(p, i) all |= counts[p][i];
        return all < 0;
    }

    GPUIMG_FN void store(int p, int i, u32 key) const {
        const int column = left + x(p, i), row = top + y(i);
        if (column < dst.width && row < dst.height) ((Bits<SAMPLE>*)dst.row(row))[column * SAMPLES_PER_PIXEL + channel] = Keys::from_unsigned(key);
    }
};

// The passes after the first, over as many digits as `range` has. Entries hold their keys, less `low`,
// from bit `held` up.
GPUIMG_FN void finish_sort(const Sort& sort, const Patch& patch, u32 low, u32 range, int held) {
    const int bits = min(32 - __clz(range), KEY_BITS);
    GPUIMG_NO_UNROLL for (int done = FIRST_DIGIT_BITS; FIRST_DIGIT_BITS < KEY_BITS && done < bits; done += LATER_DIGIT_BITS) {
        Sort::Share share = sort.take();
        if (!KEY_FITS && min(done + LATER_DIGIT_BITS, bits) > held + ENTRY_KEY_BITS) {
            held = done;
            patch.read([&](auto key) {
                GPUIMG_FOR(i, ENTRIES_EACH) if (i < share.count) {
                    u32& entry = share.words[i];
                    entry = (key(Columns::of(entry), Rows::of(entry)) - low) >> held << POSITION_BITS | entry % (1u << POSITION_BITS);
                }
            });
        }
        sort.stable_pass(share, POSITION_BITS + done - held);
    }
}

// Walks the first `length` entries of the sorted list, and stores each result that is among them.
GPUIMG_FN void select_results(Outputs& outputs, const Patch& patch, u32 low, int length) {
    constexpr int STRETCH = RESIDENT_GROUPS * GROUP_ENTRIES;
    for (int start = 0; start < length; start += STRETCH) {
        const u32* const entries = entry_list() + start;
        const int groups = build_groups(entries, length - start);

        // Each count on entering a chunk, above the chunk's number. As unsigned, the greatest is that of
        // the last chunk entered while the count was negative.
        u32 entered[PATCHES][4] = {};
        for (int group = 0; group < groups && __any_sync(ALL_LANES, outputs.any_open()); group++) {
            GPUIMG_FOR(part, GROUP_CHUNKS) {
                const u32 chunk = group * GROUP_CHUNKS + part;
                FOR_EACH_OUTPUT(p, i) entered[p][i] = max(entered[p][i], u32(outputs.counts[p][i]) * 64 + chunk);
                outputs.add([&](int y, int half) { return row_mask(Outputs::warp_y() + y, chunk, half); },
                            [&](int x, int half) { return column_mask(Outputs::warp_x() + x, chunk, half); });
            }
        }
        FOR_EACH_OUTPUT(p, i) if (int(entered[p][i]) < 0 && outputs.counts[p][i] >= 0) {
            const int chunk = entered[p][i] % 64, rank = ~entered[p][i] >> 6;
            const u32 entry = entries[CHUNK_ENTRIES * chunk + find_in_chunk(Outputs::x(p, i), Outputs::y(i), chunk, rank)];
            outputs.store(p, i, KEY_FITS ? low + (entry >> POSITION_BITS) : patch.key(Columns::of(entry), Rows::of(entry)));
        }
        if (start + STRETCH < length && !__syncthreads_or(outputs.any_open())) break;
    }
}

// The block's outputs, with nothing counted yet.
GPUIMG_FN Outputs outputs_of_block(const Plane& dst, int rank) {
    Outputs outputs;
    outputs.dst = dst;
    outputs.channel = blockIdx.x % SAMPLES_PER_PIXEL;
    outputs.left = blockIdx.x / SAMPLES_PER_PIXEL * TILE_WIDTH;
    outputs.top = tile_row() * TILE_HEIGHT;
    FOR_EACH_OUTPUT(p, i) outputs.counts[p][i] = -(rank + 1);
    return outputs;
}

#define SELECT_KERNEL extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS) select_by_sorting

#if BRACKETS

// `keys` has a plane for each channel, `plane_rows` rows of `pitch` keys apart. The first patch starts at
// its column `first_column`.
SELECT_KERNEL(const Bits<SAMPLE>* keys, int pitch, int plane_rows, int first_column, Plane dst, int rank) {
    Outputs outputs = outputs_of_block(dst, rank);
    if (outputs.top >= dst.height) return;
    const Patch patch = {keys + (outputs.channel * plane_rows + outputs.top) * pitch + first_column + outputs.left, pitch};

    const Bracket bracket = find_bracket(patch, rank);
    const Sort sort = {entry_list(), work_area(), collect(patch, bracket)};
    FOR_EACH_OUTPUT(p, i) {
        outputs.counts[p][i] += work_area()[Outputs::y(i) * TILE_WIDTH + Outputs::x(p, i)];
        if (outputs.counts[p][i] >= 0) outputs.store(p, i, bracket.low);
    }
    if (sort.length) {
        u32 entries[ENTRIES_EACH];
        GPUIMG_FOR(i, ENTRIES_EACH) entries[i] = sort.list[threadIdx.x + i * THREADS];
        __syncthreads();
        sort.first_pass([&](int i) { return entries[i] >> POSITION_BITS; }, [&](int i) { return entries[i]; });
        finish_sort(sort, patch, bracket.low, bracket.high - bracket.low, 0);
        select_results(outputs, patch, bracket.low, sort.length);
    }
    FOR_EACH_OUTPUT(p, i) if (outputs.counts[p][i] < 0) outputs.store(p, i, bracket.high);
}

#else

SELECT_KERNEL(Plane src, Border border, Plane dst, int rank) {
    Outputs outputs = outputs_of_block(dst, rank);
    const Patch patch(src, border, outputs.channel, outputs.left - WINDOW_WIDTH / 2, outputs.top - WINDOW_HEIGHT / 2);

    // Past the patch's end, a thread takes the last pixel again, which the sort ignores.
    const auto pixel = [](int i) { return (i + 1) * THREADS <= PATCH_AREA ? threadIdx.x + i * THREADS : min(threadIdx.x + i * THREADS, u32(PATCH_AREA - 1)); };
    u32 keys[ENTRIES_EACH], low = ~0u, high = 0;
    patch.read([&](auto key) { GPUIMG_FOR(i, ENTRIES_EACH) keys[i] = key(pixel(i) % PATCH_WIDTH, pixel(i) / PATCH_WIDTH); });
    GPUIMG_FOR(i, ENTRIES_EACH) low = min(low, keys[i]), high = max(high, keys[i]);
    block_min_max<THREADS>(low, high);
    if (low == high) {
        FOR_EACH_OUTPUT(p, i) outputs.store(p, i, low);
        return;
    }

    // Where a key does not fit, entries leave out the digit that the first pass has used.
    constexpr int HELD = KEY_FITS ? 0 : FIRST_DIGIT_BITS;
    const auto position = [&](int i) { return pixel(i) + pixel(i) / PATCH_WIDTH * ((1 << Rows::SHIFT) - PATCH_WIDTH); };
    const Sort sort = {entry_list(), work_area(), PATCH_AREA};
    sort.first_pass([&](int i) { return keys[i] - low; }, [&](int i) { return (keys[i] - low) >> HELD << POSITION_BITS | position(i); });
    finish_sort(sort, patch, low, high - low, HELD);
    // No window's result lies further along than this.
    select_results(outputs, patch, low, PATCH_AREA - WINDOW_AREA + rank + 1);
}

#endif
