// Fills a view with one pixel of any format. A thread takes one aligned 16-byte chunk of a row, and
// reads what belongs there from the repeated pixel, at the chunk's phase.
#include "gpuimg/plane.cuh"
using namespace gpuimg;

struct Pattern {
    u32 words[9];
};

extern "C" __global__ void fill(Plane dst, Pattern pattern, u32 pixel_bytes) {
    const int y = tile_row() * blockDim.y + threadIdx.y;
    if (y >= dst.height) return;
    u8* const row = dst.row(y);
    const int row_bytes = dst.width * pixel_bytes;
    const int start = int(blockIdx.x * blockDim.x + threadIdx.x) * 16 - misalignment<16>(row);
    if (start >= row_bytes) return;

    // 48 is a multiple of every pixel size, and makes the first chunk's start positive.
    const u32 phase = u32(start + 48) % pixel_bytes;
    u32 words[4];
    GPUIMG_FOR(i, 4) words[i] = __funnelshift_r(pattern.words[phase / 4 + i], pattern.words[phase / 4 + i + 1], 8 * phase);
    if (start >= 0 && start + 16 <= row_bytes) {
        *(uint4*)(row + start) = make_uint4(words[0], words[1], words[2], words[3]);
    } else {
        GPUIMG_FOR(i, 16) if (start + i >= 0 && start + i < row_bytes) row[start + i] = u8(words[i / 4] >> 8 * (i % 4));
    }
}
