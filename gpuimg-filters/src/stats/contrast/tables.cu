// A table for each histogram, by a block each.
#include "stats/contrast/curve.cuh"
using namespace gpuimg;

extern "C" __global__ void __launch_bounds__(32 * TABLE_WARPS) tables(const u64* histograms, Curve curve, u32 channels, Sample* tables) {
    const TableBuilder builder = {histograms + u64(blockIdx.x) * LEVELS, tables + u64(blockIdx.x) * LEVELS};
    const u32 channel = blockIdx.x % channels;
    if (curve.kind == Curve::CLIP && channel != curve.kept_channel) builder.clip(curve.pixels, curve.limit);
    else builder.build_global(curve, channel);
}
