// Six levels of a mean pyramid. A block takes 128 by 64 cells: pixels, or the sums that an earlier launch left.
//
// Levels are built from sums, with nothing outside the image, and each is divided by the pixels that it really
// covers. A thread makes two levels from its own 4 by 4 cells, and the block the rest in shared memory.
#include "gpuimg/load.cuh"
#include "gpuimg/store.cuh"
#include "stats/samples.cuh"
using namespace gpuimg;

constexpr int BLOCK_WARPS = 16, LEVELS = 6;
using Mean = Pixel<f32, CHANNEL_COUNT>;

struct Cell {
    double sums[CHANNEL_COUNT];

    // The sum of `value(x, y, channel)` over 2 by 2 places from (left, top).
    template <class Value> static GPUIMG_FN Cell of_four(int left, int top, Value value) {
        Cell cell;
        GPUIMG_FOR(c, CHANNEL_COUNT) cell.sums[c] = value(left, top, c) + value(left + 1, top, c) + (value(left, top + 1, c) + value(left + 1, top + 1, c));
        return cell;
    }
};

// The cells that cover `pixels` at `level`.
GPUIMG_FN int cells_along(int pixels, int level) { return ((pixels - 1) >> level) + 1; }

// `level` counts from the image `src`.
GPUIMG_FN Mean mean_of(const Cell& cell, int x, int y, const Plane& src, int level) {
    const int side = 1 << level, width = min(src.width - x * side, side), height = min(src.height - y * side, side);
    const double exact_inverse = __longlong_as_double((1023ll - 2 * level) << 52);
    Mean mean;
    if (width == side && height == side) GPUIMG_FOR(c, CHANNEL_COUNT) mean[c] = cell.sums[c] * exact_inverse;
    else GPUIMG_FOR(c, CHANNEL_COUNT) mean[c] = cell.sums[c] / (double(width) * height);
    return mean;
}

// Reads `src` if `base` is 0, and else that level's `earlier` sums. Leaves its last level's sums in `later`.
// Levels that are not wanted are empty planes.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS)
pyramid(Plane src, int base, const Cell* earlier, Cell* later, Plane dst1, Plane dst2, Plane dst3, Plane dst4, Plane dst5, Plane dst6) {
    const Plane dst[LEVELS] = {dst1, dst2, dst3, dst4, dst5, dst6};
    const int left = 128 * blockIdx.x + 4 * threadIdx.x, top = 4 * (BLOCK_WARPS * tile_row() + threadIdx.y);

    Cell quarters[2][2];
    if (base == 0) {
        Run<Sample, CHANNEL_COUNT, 4> runs[4];
        load_runs<BLOCK_WARPS>(runs, src, Border{Border::CONSTANT}, 128 * blockIdx.x, [=](int i) { return top + i; }, 0);
        const auto pixel = [&](int x, int y, int c) { return left < src.width ? number_of(bits_of(runs[y], x * CHANNEL_COUNT + c)) : 0; };
        GPUIMG_FOR(y, 2) GPUIMG_FOR(x, 2) quarters[y][x] = Cell::of_four(2 * x, 2 * y, pixel);
    } else {
        const int columns = cells_along(src.width, base), rows = cells_along(src.height, base);
        const auto cell = [&](int x, int y, int c) { return x < columns && y < rows ? earlier[u64(y) * columns + x].sums[c] : 0; };
        GPUIMG_FOR(y, 2) GPUIMG_FOR(x, 2) quarters[y][x] = Cell::of_four(left + 2 * x, top + 2 * y, cell);
    }
    GPUIMG_FOR(y, 2) {
        Mean means[2];
        GPUIMG_FOR(x, 2) means[x] = mean_of(quarters[y][x], left / 2 + x, top / 2 + y, src, base + 1);
        const Mean::RunOf<2> row[1] = {run_of_pixels(means)};
        store_runs<BLOCK_WARPS, 0>(row, dst1, 64 * blockIdx.x, [=](int) { return top / 2 + y; });
    }

    // Each cell of a further level belongs to the thread at its top left.
    __shared__ Cell cells[BLOCK_WARPS][32];
    Cell mine = Cell::of_four(0, 0, [&](int x, int y, int c) { return quarters[y][x].sums[c]; });
    GPUIMG_UNROLL for (int level = 2; level <= LEVELS; level++) {
        const int stride = 1 << (level - 2), x = left >> level, y = top >> level;
        if (level > 2) __syncthreads();
        if ((threadIdx.x | threadIdx.y) % stride != 0) continue;
        const auto finer = [&](int x, int y, int c) { return cells[threadIdx.y + y * stride / 2][threadIdx.x + x * stride / 2].sums[c]; };
        if (level > 2) mine = Cell::of_four(0, 0, finer);
        cells[threadIdx.y][threadIdx.x] = mine;
        if (x >= dst[level - 1].width || y >= dst[level - 1].height) continue;
        ((Mean*)dst[level - 1].row(y))[x] = mean_of(mine, x, y, src, base + level);
        if (level == LEVELS) later[u64(y) * dst6.width + x] = mine;
    }
}
