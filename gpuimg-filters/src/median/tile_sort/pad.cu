// Turns a rectangle of a view, which may reach outside it, into a plane of unsigned keys for each channel.
#include "gpuimg/load.cuh"
#include "gpuimg/order.cuh"
using namespace gpuimg;

using Pixels = Run<SAMPLE, SAMPLES_PER_PIXEL, RUN_PIXELS>;
using KeyRun = Run<SAMPLE, 1, RUN_PIXELS>;

// The planes hold `rows` rows of `pitch` keys, from (left, top). Both `left` and `pitch` are whole runs.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS)
pad(Plane src, Border border, int left, int top, int reach, Bits<SAMPLE>* keys, int pitch, int rows) {
    constexpr int PER_WORD = 4 / sizeof(SAMPLE), BITS = 8 * sizeof(SAMPLE);
    const int warp_x = blockIdx.x * 32 * RUN_PIXELS, x = warp_x + threadIdx.x * RUN_PIXELS;
    const int y = (tile_row() * BLOCK_WARPS + threadIdx.y) * WARP_ROWS;
    Pixels runs[WARP_ROWS];
    load_runs<BLOCK_WARPS>(runs, src, border, left + warp_x, [=](int i) { return top + y + i; }, reach);

    GPUIMG_FOR(row, WARP_ROWS) GPUIMG_FOR(channel, SAMPLES_PER_PIXEL) {
        KeyRun plane = {};
        GPUIMG_FOR(pixel, RUN_PIXELS) {
            const int sample = pixel * SAMPLES_PER_PIXEL + channel;
            const Bits<SAMPLE> bits = runs[row].words[sample / PER_WORD] >> BITS * (sample % PER_WORD);
            plane.words[pixel / PER_WORD] |= Order<SAMPLE>::to_unsigned(bits) << BITS * (pixel % PER_WORD);
        }
        if (x < pitch && y + row < rows) plane.store(keys + (channel * rows + y + row) * pitch + x);
    }
}
