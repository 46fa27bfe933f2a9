// A separable filter with tens of taps, in one pass over a tile SPAN rows high.
//
// Each thread correlates down a group of columns, straight from the image, and leaves the sums in shared memory.
// Then each correlates across SPAN columns of as many rows. Only the columns of the halo are computed twice.
#include "linear/engine/staging.cuh"
using namespace gpuimg;

constexpr int TILE_COLUMNS = 32 * BLOCK_WARPS * GROUP_PIXELS;
// A column of the tile is BANDS vectors, each with the channels of GROUP_PIXELS rows that lie BANDS apart.
constexpr int BANDS = SPAN / GROUP_PIXELS;
using Band = Vector<LINES == 3 ? 4 : LINES>;

// A gap after each group spreads the threads of both steps over all the banks.
constexpr int GROUP_PITCH = SPAN + 1;

struct BandReader {
    using Item = Band;
    static constexpr int DEPTH = 2, STEP = 64 / SPAN;
    // The next GROUP_PIXELS columns.
    const Band* columns[GROUP_PIXELS];

    GPUIMG_FN BandReader(int band, u32 left) {
        GPUIMG_FOR(p, GROUP_PIXELS) columns[p] = dynamic_shared<Band>() + (left + p) * BANDS + (left + p) / GROUP_PIXELS + band;
    }

    GPUIMG_FN const Band* at(int offset) const { return columns[offset % GROUP_PIXELS] + offset / GROUP_PIXELS * GROUP_PITCH; }
    GPUIMG_FN Band read(int offset) const { return *at(offset); }
    GPUIMG_FN void unpack(const Band& band, float (&operands)[LINES]) const { GPUIMG_FOR(i, LINES) operands[i] = __uint_as_float(band.words[i]); }
    GPUIMG_FN void advance(int count) {
        const BandReader before = *this;
        GPUIMG_FOR(p, GROUP_PIXELS) columns[p] = before.at(count + p);
    }
};

struct Sizes {
    int down, across;  // the numbers of taps
    int outputs;       // the columns that a block makes
    int bottom_tiles;  // the rows of tiles whose windows pass the bottom of the image
};

extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
separable_tile(Plane src, Plane dst, Outside outside, Finish finish, Sizes sizes,
               const __grid_constant__ Taps<MOST_TAPS> down, const __grid_constant__ Taps<MOST_TAPS> across, FusedParameters stages) {
    const u32 thread = 32 * threadIdx.y + threadIdx.x;
    const int left = blockIdx.x * sizes.outputs, outputs = min(sizes.outputs, src.width - left);
    // The bottom tiles are slower, at an edge, so they go first and not last.
    const int turn = tile_row() - sizes.bottom_tiles, top = (turn < 0 ? turn + gridDim.y * gridDim.z : turn) * SPAN;
    // The tile starts on a whole group, `skipped` columns before the first window.
    const int reach = u32(sizes.across) / 2, skipped = -reach & (GROUP_PIXELS - 1);

    Sums sums;
    if (__all_sync(ALL_LANES, int(32 * threadIdx.y * GROUP_PIXELS) < skipped + outputs + sizes.across - 1)) {
        correlate_down<Before>(sums, src, outside, stages, left - reach - skipped + thread * GROUP_PIXELS, top - u32(sizes.down) / 2, down.values, sizes.down);
        GPUIMG_FOR(p, GROUP_PIXELS) GPUIMG_FOR(band, BANDS) {
            Band vector = {};
            GPUIMG_FOR(i, LINES) vector.words[i] = __float_as_uint(sums[band + i / CHANNELS * BANDS][p * CHANNELS + i % CHANNELS]);
            dynamic_shared<Band>()[thread * GROUP_PITCH + p * BANDS + band] = vector;
        }
    }
    // Memory has nothing else to do while the block sums across. Single bytes never keep it busy.
    using WholeRow = Before::Input::RunOf<TILE_COLUMNS / 32>;
    if (WholeRow::PIXEL_BYTES > 1) prefetch_ahead<WholeRow, SPAN / BLOCK_WARPS>(src, left, top + threadIdx.y * (SPAN / BLOCK_WARPS));
    __syncthreads();

    const int band = thread % BANDS, column = thread / BANDS * SPAN;
    using Out = Staging<SPAN, TILE_COLUMNS, true>;
    Out::Runs results;
    // Whole warps, or the taps could not be uniform.
    if (__any_sync(ALL_LANES, column < outputs)) {
        fill(sums, finish.delta);
        correlate<TAPS_ACROSS>(sums, BandReader(band, skipped + min(column, sizes.outputs - SPAN)), across.values, sizes.across);
        results = Out::pack(sums);
    }
    __syncthreads();
    if (column < outputs) Out::put(results, band, BANDS, column);
    __syncthreads();
    Out::write(src, dst, left, top, outputs, finish, stages);
}
