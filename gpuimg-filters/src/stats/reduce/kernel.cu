// Reduces each tile of an image in one launch, to the same bits on every run.
//
// A block reduces one piece of a tile, and posts the result in its own slot of the stream's zeroed workspace.
// It also draws a ticket as it starts. Whichever block draws the tile's last knows that all the others are
// running or done, so it can wait for their slots. It clears them and reduces them in the order of the slots.
// A posted word is never zero, so it announces itself, and no fence is needed.
//
// An ACCUMULATOR takes a thread's pixels through `add`, and gives PARTS values of its type Part. Those are
// merged by `over_warp`, with `Part::none()` for no pixels, and turned into a Result by `finish`, which
// a whole warp calls.
#include "stats/reduce/extremes.cuh"
#include "stats/reduce/sums.cuh"
#include "stats/walk.cuh"
using namespace gpuimg;

using Accumulator = ACCUMULATOR;
using Part = Accumulator::Part;
constexpr int PARTS = Accumulator::PARTS, PART_WORDS = sizeof(Part) / 8;
static_assert(PARTS * PART_WORDS == SLOT_WORDS, "the workspace is sized for these");

// One tile's share of the workspace: the ticket counter, and then each word of the slots for all its pieces.
struct Mailbox {
    u64* words;

    static GPUIMG_FN Mailbox of_tile(u64* workspace) { return {workspace + blockIdx.x * (1 + SLOT_WORDS * Pieces::in_tile())}; }
    GPUIMG_FN volatile u64& slot(int word, u32 piece) const { return words[1 + word * Pieces::in_tile() + piece]; }

    // The counter wraps to zero with the last ticket.
    GPUIMG_FN u32 draw_ticket() const { return atomicInc((u32*)words, Pieces::in_tile() - 1); }

    // Words are inverted. Only a NaN can have every bit set, and it is still one without the last.
    GPUIMG_FN void post(int index, const Part& part) const {
        u64 bits[PART_WORDS];
        memcpy(bits, &part, sizeof(Part));
        GPUIMG_FOR(i, PART_WORDS) slot(index * PART_WORDS + i, Pieces::index()) = max(~bits[i], u64(1));
    }

    GPUIMG_FN void collect(Part (&parts)[PARTS], u32 piece) const {
        u64 bits[SLOT_WORDS];
        for (bool is_whole = false; !is_whole;) {
            is_whole = true;
            GPUIMG_FOR(i, SLOT_WORDS) bits[i] = ~slot(i, piece);
            GPUIMG_FOR(i, SLOT_WORDS) is_whole &= ~bits[i] != 0;
        }
        GPUIMG_FOR(i, SLOT_WORDS) slot(i, piece) = 0;
        memcpy(parts, bits, sizeof(bits));
    }
};

// Merges the parts of the block. All lanes of one warp call `take(index, part)` for each.
template <class Take> GPUIMG_FN void merge_block(const Part (&parts)[PARTS], Take take) {
    __shared__ Part of_warp[PARTS][MOST_THREADS / 32];
    GPUIMG_FOR(i, PARTS) {
        const Part merged = parts[i].over_warp();
        if (lane_index() == 0) of_warp[i][warp_index()] = merged;
    }
    __syncthreads();
    GPUIMG_NO_UNROLL for (int i = warp_index(); __all_sync(ALL_LANES, i < PARTS); i += blockDim.x / 32) {
        take(i, (lane_index() < blockDim.x / 32 ? of_warp[i][lane_index()] : Part::none()).over_warp());
    }
}

// A tile has at most as many pieces as a block has threads.
extern "C" __global__ void __launch_bounds__(MOST_THREADS)
reduce(Plane src, Pieces pieces, u64* workspace, Accumulator::Result* results, bool averages) {
    __shared__ bool is_last;
    const Region tile = pieces.tile(blockIdx.x);
    const Mailbox mailbox = Mailbox::of_tile(workspace);

    u32 ticket = 0;
    Accumulator accumulator(src);
    walk<Run<Sample, CHANNEL_COUNT, RUN_PIXELS>, RUNS_AHEAD>(
        src, pieces, pieces.piece(tile).inside(src), [&] { if (threadIdx.x == 0 && Pieces::in_tile() > 1) ticket = mailbox.draw_ticket(); },
        [&](const auto& pixels, int x, int y) { accumulator.add(pixels, x, y); });
    if (threadIdx.x == 0) is_last = ticket == Pieces::in_tile() - 1;

    Part parts[PARTS];
    GPUIMG_FOR(i, PARTS) parts[i] = accumulator.part(i);
    // Once for the piece, and in the last block again for the tile. The second time finds its code in the cache.
    GPUIMG_NO_UNROLL for (bool is_first = true;; is_first = false) {
        const bool is_whole = !is_first || Pieces::in_tile() == 1;
        merge_block(parts, [&](int i, Part part) {
            if (is_first) settle(part, i, src);
            if (is_whole) {
                const auto result = part.finish(i, {src, tile.inside(src).area(), averages});
                if (lane_index() == 0) results[u64(blockIdx.x) * PARTS + i] = result;
            } else if (lane_index() == 0) {
                mailbox.post(i, part);
            }
        });
        if (is_whole || !__any_sync(ALL_LANES, is_last)) return;
        __syncthreads();
        GPUIMG_FOR(i, PARTS) parts[i] = Part::none();
        if (threadIdx.x < Pieces::in_tile()) mailbox.collect(parts, threadIdx.x);
    }
}
