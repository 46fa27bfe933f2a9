// A table for each histogram, by a block each.
#include "stats/contrast/curve.cuh"
using namespace gpuimg;

extern "C" __global__ void __launch_bounds__(32 * TABLE_WARPS) tables(const u64* histograms, Curve curve, u32 channels, Sample* tables) {
    const TableBuilder<u64> builder = {histograms + u64(blockIdx.x) * LEVELS, tables + u64(blockIdx.x) * LEVELS};
    wait_for_earlier_kernel();
    if (blockIdx.x % channels == curve.kept_channel) builder.keep();
    else if (curve.kind == Curve::EQUALIZE) builder.equalize(curve.pixels);
    else if (curve.kind == Curve::OTSU) builder.split(curve.pixels);
    else builder.clip(curve.pixels, curve.limit);
}
