// Writes the outputs. After the last level, every element in a query's range has the answer as its key.
#include "gpuimg/order.cuh"
#include "median/wavelet/batch.cuh"

using Key = Bits<SAMPLE>;

extern "C" __global__ void __launch_bounds__(THREADS) store(u8* scratch, Batch batch, Queries queries, Sequence<Key> sequence, Plane dst) {
    const int x = batch.tile_x() * batch.x.outputs + thread_x(), y = batch.tile_y() * batch.y.outputs + thread_y();
    if (thread_x() >= batch.x.outputs || thread_y() >= batch.y.outputs || x >= dst.width || y >= dst.height) return;
    Range range = queries.states.in(scratch)[Queries::mine()].rows;
    if (range.length() == 0) range = queries.repeated_rows.in(scratch)[Queries::mine()];
    ((Key*)dst.row(y))[x * batch.channels + batch.channel()] = Order<SAMPLE>::from_unsigned(sequence.keys.in(scratch)[range.begin]);
}
