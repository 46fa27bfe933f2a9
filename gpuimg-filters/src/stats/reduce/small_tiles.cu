// The means of tiles that are too small for a block each. A few neighbouring lanes share a tile, a column each.
#include "stats/samples.cuh"
using namespace gpuimg;

// A tile has 2^lane_bits lanes. A block's threads lie along x, and its tiles in one row.
extern "C" __global__ void small_tiles(Plane src, int tile_width, int tile_height, int tile_columns, int lane_bits, double* means) {
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1), column = (blockIdx.x * blockDim.x + threadIdx.x) >> lane_bits;
    const int left = column * tile_width, top = tile_row() * tile_height;
    const int width = clamp_to(src.width - left, tile_width), height = clamp_to(src.height - top, tile_height);

    Subtotal sums[CHANNEL_COUNT] = {};
    for (int x = lane; x < width; x += lanes) GPUIMG_UNROLL_BY(8) for (int y = 0; y < height; y++) {
        const LonePixel pixel = LonePixel::at(src, left + x, top + y);
        GPUIMG_FOR(c, CHANNEL_COUNT) sums[c] += number_of(pixel.bits[c]);
    }
    GPUIMG_FOR(c, CHANNEL_COUNT) {
        const Subtotal sum = sum_over_lanes(sums[c], lanes);
        if (lane == 0 && width * height > 0) means[(u64(tile_row()) * tile_columns + column) * CHANNEL_COUNT + c] = double(sum) / (width * height);
    }
}
