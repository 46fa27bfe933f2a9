// Counts the samples of each tile of an image in one launch.
//
// A block counts one piece of a tile in shared memory, where each lane has its own copy of the bins as far as
// they fit, so that the time does not depend on the picture. Bins that do not fit at all are cut into windows,
// with blocks for each. The block then adds each count to a word of the stream's zeroed workspace, whose top
// bits count the blocks that have come. Whichever comes last to a word writes the result, and clears the word.
#include "stats/walk.cuh"
using namespace gpuimg;

// How a sample finds its bin: a byte is its own; or by a shift; or by an estimate that the bins' edges settle.
enum class Binning { BYTE, SHIFT, EDGES };
constexpr Binning RULE = Binning::BINNING;

struct Bins {
    u32 count, windows, per_window, copy_bits;
    u32 group_stride;  // the words of workspace from each four counts to the next four
    u32 shift;
    float low, inverse_span;

    // Not under `count`, as an unsigned number, for a sample outside the range.
    GPUIMG_FN u32 of(u32 bits, const float* edges) const {
        if (RULE == Binning::SHIFT) return (int(number_of(bits)) - int(low)) >> shift;
        const float value = float_of(bits);
        const u32 nearest_edge = __float_as_uint(fmaf(__saturatef((value - low) * inverse_span), count, ROUNDER)) - __float_as_uint(ROUNDER);
        return nearest_edge - !(value >= __ldg(edges + nearest_edge));
    }
};

constexpr int ARRIVAL_SHIFT = 54;

// Visits the pixels of `piece` that lie outside the image, which is reflected there.
template <class Visit> GPUIMG_FN void walk_outside(const Plane& src, Region piece, Visit visit) {
    const Region inside = piece.inside(src);
    if (__builtin_expect(piece.x + piece.width <= src.width && piece.y + piece.height <= src.height, true)) return;
    const Border border = {Border::REFLECT101};
    GPUIMG_NO_UNROLL for (int is_below = 0; is_below < 2; is_below++) {
        const Region part = is_below ? Region{piece.x, piece.y + inside.height, piece.width, piece.height - inside.height}
                                     : Region{piece.x + inside.width, piece.y, piece.width - inside.width, inside.height};
        for_each_place(part.width, part.height, [&](int x, int y) {
            visit(LonePixel::at(src, border.map(part.x + x, src.width), border.map(part.y + y, src.height)), 0, 0);
        });
    }
}

// `counts` is indexed by tile, channel and bin.
extern "C" __global__ void __launch_bounds__(MOST_THREADS, RESIDENT_BLOCKS)
histogram(Plane src, Pieces pieces, Bins bins, const float* edges, u64* workspace, u64* counts) {
    u32* const shared = dynamic_shared<u32>();
    const u32 windows = RULE == Binning::BYTE ? 1 : bins.windows, per_window = RULE == Binning::BYTE ? 256 : bins.per_window;
    const u32 tile = blockIdx.x / windows, first = blockIdx.x % windows * per_window, held = min(per_window, bins.count - first);
    const u32 copies = 1 << bins.copy_bits, bin_bytes = 4 * copies, mine = 4 * (threadIdx.x & (copies - 1));

    const auto clear = [&] {
        for (u32 i = threadIdx.x; 4 * i < CHANNEL_COUNT * per_window * copies; i += blockDim.x) ((uint4*)shared)[i] = make_uint4(0, 0, 0, 0);
        __syncthreads();
    };
    const auto count = [&](auto pixels, int, int) {
        using Pixels = decltype(pixels);
        GPUIMG_FOR(i, Pixels::PIXELS * CHANNEL_COUNT) {
            const u32 start = mine + i % CHANNEL_COUNT * per_window * bin_bytes;
            const auto count_at = [&](u32 offset) { atomicAdd((u32*)((u8*)shared + offset), 1u); };
            if constexpr (RULE == Binning::BYTE && !is_same<Pixels, LonePixel>) {
                count_at(dot_bytes(pixels.words[i / 4], bin_bytes << 8 * (i % 4), start));
            } else {
                const u32 bin = RULE == Binning::BYTE ? bits_of(pixels, i) : bins.of(bits_of(pixels, i), edges) - first;
                if (bin < held) count_at(start + bin * bin_bytes);
            }
        }
    };
    const Region piece = pieces.piece(pieces.tile(tile));
    walk<Run<Sample, CHANNEL_COUNT, RUN_PIXELS>, RUNS_AHEAD>(src, pieces, piece.inside(src), clear, count);
    let_next_kernel_start();
    walk_outside(src, piece, count);
    __syncthreads();

    GPUIMG_UNROLL_BY(2) for (u32 i = threadIdx.x; i < CHANNEL_COUNT * held; i += blockDim.x) {
        const u32 c = CHANNEL_COUNT == 1 ? 0 : i / held, bin = i - c * held;
        const u32* const first_copy = shared + (c * per_window + bin) * copies;
        u32 sum = 0;
        // Each lane starts at another copy, and so in another bank.
        if (copies == 32) GPUIMG_FOR(j, 8) {
            const uint4 four = ((const uint4*)first_copy)[(i + j) % 8];
            sum += four.x + four.y + four.z + four.w;
        } else for (u32 j = 0; j < copies; j++) sum += first_copy[(i + j) & (copies - 1)];

        const u64 index = (u64(tile) * CHANNEL_COUNT + c) * bins.count + first + bin;
        u64 total = sum;
        if (Pieces::in_tile() > 1) {
            u64* const word = workspace + index / 4 * bins.group_stride + index % 4;
            const u64 earlier = atomicAdd(word, total + (u64(1) << ARRIVAL_SHIFT));
            if (earlier >> ARRIVAL_SHIFT != Pieces::in_tile() - 1) continue;
            *word = 0;
            total += earlier & ((u64(1) << ARRIVAL_SHIFT) - 1);
        }
        counts[index] = total;
    }
}
