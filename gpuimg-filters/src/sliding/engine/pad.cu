// Copies an image and its border into aligned rows of keys, so that a window can reach far without a test.
#include "gpuimg/fused.cuh"
#include "sliding/engine/cells.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;

// The first key is for the pixel at (left, top). Columns more than `reach` outside the image are unspecified.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS) pad(Plane src, Plane keys, Border border, int left, int top, int reach, FusedParameters stages) {
    const int warp_x = blockIdx.x * 32 * RUN_PIXELS, x = warp_x + threadIdx.x * RUN_PIXELS;
    const int y = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_ROWS;
    Row rows[LANE_ROWS];
    load_fused<BLOCK_WARPS>(rows, src, border, left + warp_x, [=](int i) { return top + y + i; }, reach, stages);
    GPUIMG_FOR(i, LANE_ROWS) if (x < keys.width && y + i < keys.height) encoded(rows[i]).store(keys.row(y + i) + x * Row::PIXEL_BYTES);
}
