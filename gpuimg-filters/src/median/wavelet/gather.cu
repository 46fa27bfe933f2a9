// Makes the first level's sequence: each tile's keys, with borders applied, and the column of each.
#include "gpuimg/order.cuh"
#include "median/wavelet/level.cuh"

using Key = Bits<SAMPLE>;

extern "C" __global__ void __launch_bounds__(THREADS) gather(u8* scratch, Batch batch, Sequence<Key> sequence, Border border, Plane src) {
    // No result depends on the last chunk's filling, but it is read.
    if ((blockIdx.x | blockIdx.y | blockIdx.z) == 0) {
        const u32 length = gridDim.z * batch.y.slots * batch.x.slots, end = (length + CHUNK - 1) / CHUNK * CHUNK;
        for (u32 position = length + threadIdx.y * blockDim.x + threadIdx.x; position < end; position += blockDim.x * blockDim.y) {
            sequence.keys.in(scratch)[position] = sequence.columns.in(scratch)[position] = 0;
        }
    }
    const u32 column = thread_x(), first_row = thread_y() * GATHERED_ROWS;
    if (column >= batch.x.slots || first_row >= batch.y.slots) return;
    const u32 channel = batch.channel(), tile_y = batch.tile_y();
    const int x = border.map(batch.x.coordinate(border, batch.tile_x(), column), src.width);
    u32 constant = 0;
    GPUIMG_FOR(c, 4) if (c == channel) constant = border.constant[c];

    u32 samples[GATHERED_ROWS];
    GPUIMG_FOR(i, GATHERED_ROWS) {
        const int y = border.map(batch.y.coordinate(border, tile_y, first_row + i), src.height);
        samples[i] = (x | y) < 0 ? constant : ((const Key*)src.row(y))[x * batch.channels + channel];
    }
    GPUIMG_FOR(i, GATHERED_ROWS) if (first_row + i < batch.y.slots) {
        const u32 position = batch.row_start(first_row + i) + column;
        sequence.keys.in(scratch)[position] = Order<SAMPLE>::to_unsigned(samples[i]);
        sequence.columns.in(scratch)[position] = column;
    }
}
