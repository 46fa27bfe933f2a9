// Canny's first kernel: marks the pixels whose gradient is greater than that of both neighbours along it.
//
// A lane goes down the rows of its run in registers, and gets the columns beside it by shuffle, so the lane at
// each end of a warp gives no output. Floats hold the gradients of integer samples exactly.
#include "gpuimg/fused.cuh"
#include "stencil/canny/marks.cuh"
using namespace gpuimg;

using Row = Run<SAMPLE, SAMPLES_PER_PIXEL, LANE_WIDTH>;
constexpr bool IS_FLOAT = Units<SAMPLE>::IS_FLOAT;
static_assert(LANE_WIDTH == 4 || LANE_WIDTH == 8, "one or two lanes make a byte of marks");

// OpenCV's tangents of 22.5 and 67.5 degrees, which have 15 binary places.
constexpr float SHALLOW = 13573.0f / 32768, STEEP = SHALLOW + 2;

// A value for each of a lane's columns, and for the one on each side.
struct Line {
    float values[LANE_WIDTH + 2];

    GPUIMG_FN float& operator[](int x) { return values[x + 1]; }
    GPUIMG_FN float operator[](int x) const { return values[x + 1]; }

    GPUIMG_FN void take_sides_from_neighbours() {
        values[0] = __shfl_up_sync(ALL_LANES, values[LANE_WIDTH], 1);
        values[LANE_WIDTH + 1] = __shfl_down_sync(ALL_LANES, values[1], 1);
    }
};

// Sobel's two halves along one row of one channel.
struct RowSums {
    float difference[LANE_WIDTH], smoothed[LANE_WIDTH];
};

struct Gradients {
    float dx[LANE_WIDTH], dy[LANE_WIDTH];
    Line magnitude;
};

// All ones if `i` is from 0 to before `size`. A comparison would be kept as a predicate, and there are too few.
GPUIMG_FN u32 mask_inside(int i, int size) { return ((i - size) & ~i) >> 31; }

GPUIMG_FN RowSums sum_row(const Row& row, int channel) {
    Line line;
    GPUIMG_FOR(x, LANE_WIDTH) line[x] = sample_of(row, x * Row::CHANNELS + channel);
    line.take_sides_from_neighbours();
    RowSums sums;
    GPUIMG_FOR(x, LANE_WIDTH) sums.difference[x] = line[x + 1] - line[x - 1], sums.smoothed[x] = fmaf(line[x], 2, line[x - 1] + line[x + 1]);
    return sums;
}

// The first channel with the greatest magnitude gives the gradient, unless one has a NaN. The masks make it 0 outside the view.
GPUIMG_FN Gradients gradients(const RowSums (*sums)[Row::CHANNELS], const u32 (&column_masks)[LANE_WIDTH], u32 row_mask) {
    Gradients found;
    GPUIMG_FOR(x, LANE_WIDTH) {
        GPUIMG_FOR(c, Row::CHANNELS) {
            const float dx = fmaf(sums[1][c].difference[x], 2, sums[0][c].difference[x] + sums[2][c].difference[x]);
            const float dy = sums[2][c].smoothed[x] - sums[0][c].smoothed[x];
            const float magnitude = IS_EUCLIDEAN ? fmaf(dx, dx, dy * dy) : fabsf(dx) + fabsf(dy);
            if (c == 0 || magnitude > found.magnitude[x] || (IS_FLOAT && magnitude != magnitude)) found.dx[x] = dx, found.dy[x] = dy, found.magnitude[x] = magnitude;
        }
        found.magnitude[x] = __uint_as_float(__float_as_uint(found.magnitude[x]) & column_masks[x] & row_mask);
    }
    found.magnitude.take_sides_from_neighbours();
    return found;
}

// The float before a magnitude. That before 0 is a NaN, which fmaxf ignores.
GPUIMG_FN float just_below(float magnitude) { return __uint_as_float(__float_as_uint(magnitude) - 1); }

// What a pixel's magnitude must exceed for it to be a ridge. Of two equal neighbours in a row or a column, the
// first is the ridge. On a diagonal, neither is.
GPUIMG_FN float rival(const Line& above, const Gradients& here, const Line& below, int x) {
    const float dx = here.dx[x], dy = here.dy[x];
    const bool is_horizontal = fmaf(fabsf(dx), SHALLOW, -fabsf(dy)) > 0, is_vertical = fmaf(fabsf(dx), STEEP, -fabsf(dy)) < 0;
    const bool rises = IS_FLOAT ? (dx < 0) != (dy < 0) : dx * dy < 0;
    const auto along = [=](float horizontal, float vertical, float rising, float falling) {
        const float diagonal = rises ? rising : falling, upright = is_vertical ? vertical : diagonal;
        return is_horizontal ? horizontal : upright;
    };
    const float before = along(here.magnitude[x - 1], above[x], above[x + 1], above[x - 1]);
    const float after = along(just_below(here.magnitude[x + 1]), just_below(below[x]), below[x - 1], below[x + 1]);
    return fmaxf(before, after);
}

// `bits`, moved up to make room for whether a > b. Unless one may be NaN, a difference's sign says that for less.
GPUIMG_FN u32 push_greater(u32 bits, float a, float b) { return IS_FLOAT ? 2 * bits + (a > b) : __funnelshift_l(__float_as_uint(b - a), bits, 1); }

// With IS_EUCLIDEAN, magnitudes and thresholds are squares.
extern "C" __global__ void __launch_bounds__(32 * BLOCK_WARPS, RESIDENT_BLOCKS)
mark_ridges(Plane src, Marks* marks, WordGrid grid, Border border, FusedParameters stages, float low, float high) {
    const int lane = threadIdx.x, left = (blockIdx.x * 30 - 1) * LANE_WIDTH, lane_x = left + lane * LANE_WIDTH;
    const int warp_y = (tile_row() * BLOCK_WARPS + threadIdx.y) * LANE_HEIGHT;
    Row rows[LANE_HEIGHT + 4];
    load_fused<BLOCK_WARPS>(rows, src, border, left, [=](int i) { return warp_y - 2 + i; }, 1, stages);
    prefetch_ahead<SourceRun<Row>, LANE_HEIGHT>(src, left, warp_y);

    u32 column_masks[LANE_WIDTH];
    GPUIMG_FOR(x, LANE_WIDTH) column_masks[x] = mask_inside(lane_x + x, src.width);
    const bool writes = lane >= 1 && lane <= 30 && lane_x % 8 == 0 && lane_x >> 5 < grid.columns;
    u8* const first_byte = (u8*)(marks + grid.index(lane_x >> 5, warp_y)) + (lane_x >> 3 & 3);
    RowSums sums[LANE_HEIGHT + 4][Row::CHANNELS];
    Gradients lines[LANE_HEIGHT + 2];
    GPUIMG_FOR(i, LANE_HEIGHT + 4) {
        GPUIMG_FOR(c, Row::CHANNELS) sums[i][c] = sum_row(rows[i], c);
        if (i >= 2) lines[i - 2] = gradients(sums + i - 2, column_masks, mask_inside(warp_y + i - 3, src.height));
        if (i < 4) continue;

        const int y = i - 4;
        u32 ridges = 0, strong = 0;
        GPUIMG_FOR(from_last, LANE_WIDTH) {
            const int x = LANE_WIDTH - 1 - from_last;
            const float magnitude = lines[y + 1].magnitude[x];
            ridges = push_greater(ridges, magnitude, fmaxf(rival(lines[y].magnitude, lines[y + 1], lines[y + 2].magnitude, x), low));
            strong = push_greater(strong, magnitude, high);
        }
        u32 both = (ridges & strong) | (ridges & ~strong) << 8;
        if (LANE_WIDTH == 4) both += __shfl_down_sync(ALL_LANES, both, 1) << 4;
        if (writes && warp_y + y < src.height) {
            u8* const byte = first_byte + u32(y * grid.columns * sizeof(Marks));
            byte[0] = both, byte[sizeof(u32)] = both >> 8;
        }
    }
}
