// Takes a block's sums to the sink. A thread holds SPAN pixels of a few rows, and the sink wants a warp's runs
// side by side, so they pass through shared memory.
#pragma once
#include "linear/engine/columns.cuh"

namespace gpuimg {

// Up to ROWS by COLUMNS pixels, at the start of dynamic shared memory. Unless FINISHES, sums are stored as they are.
template <int ROWS, int COLUMNS, bool FINISHES> struct Staging {
    // An unsharp mask finishes its sums only once the original pixels lie beside them.
    static constexpr bool HOLDS_SUMS = !FINISHES || SHARPENS;
    template <int PIXELS> using Held = Run<Either<HOLDS_SUMS, f32, Result::Sample>, CHANNELS, PIXELS>;
    static_assert(ROWS % (BLOCK_WARPS * SINK_ROWS) == 0, "every warp writes as many rows");
    static constexpr int PITCH = COLUMNS * Held<SPAN>::PIXEL_BYTES + 16;

    static GPUIMG_FN u8* at(int row, int column) { return dynamic_shared<u8>() + row * PITCH + column * Held<SPAN>::PIXEL_BYTES; }

    // A thread's sums as they are staged: a run for each pixel of its group.
    struct Runs {
        Held<SPAN> of_pixel[GROUP_PIXELS];
    };

    static GPUIMG_FN Runs pack(const Sums& sums) {
        Runs runs;
        GPUIMG_FOR(p, GROUP_PIXELS) runs.of_pixel[p] = run_of_bits<Held<SPAN>>([&](int i) {
            const float sum = sums[i / CHANNELS][p * CHANNELS + i % CHANNELS];
            return HOLDS_SUMS ? __float_as_uint(sum) : result_bits(sum);
        });
        return runs;
    }

    static GPUIMG_FN void put(const Runs& runs, int row, int row_step, int column) {
        GPUIMG_FOR(p, GROUP_PIXELS) runs.of_pixel[p].store(at(row + p * row_step, column));
    }

    // Writes the first `columns` of each row to `dst`, from (left, top). The whole block calls it.
    static GPUIMG_FN void write(const Plane& src, Plane dst, int left, int top, int columns, const Finish& finish, const FusedParameters& stages) {
        dst.width = left + columns;
        GPUIMG_NO_UNROLL for (int turn = 0; turn < ROWS / (BLOCK_WARPS * SINK_ROWS); turn++) {
            const int row = (turn * BLOCK_WARPS + threadIdx.y) * SINK_ROWS;
            const auto row_of = [=](int i) { return top + row + i; };
            GPUIMG_NO_UNROLL for (int x = 0; x < COLUMNS && x < columns; x += 32 * RUN_PIXELS) {
                Held<RUN_PIXELS> runs[SINK_ROWS];
                GPUIMG_FOR(i, SINK_ROWS) runs[i] = runs[i].load(at(row + i, min(x + int(threadIdx.x) * RUN_PIXELS, COLUMNS - RUN_PIXELS)));
                write_runs(runs, src, dst, left + x, row_of, finish, stages);
            }
        }
    }

private:
    template <class R, class RowOf>
    static GPUIMG_FN void write_runs(const R (&runs)[SINK_ROWS], const Plane& src, const Plane& dst, int x, RowOf row_of, const Finish& finish, const FusedParameters& stages) {
        if constexpr (!FINISHES) {
            store_runs<BLOCK_WARPS, 0>(runs, dst, x, row_of);
        } else if constexpr (SHARPENS) {
            Input::RunOf<R::PIXELS> originals[SINK_ROWS];
            load_fused<BLOCK_WARPS>(originals, src, Border{Border::REPLICATE}, x, row_of, 0, stages);
            using Out = Result::RunOf<R::PIXELS>;
            Out results[SINK_ROWS];
            GPUIMG_FOR(y, SINK_ROWS) {
                results[y] = run_of_bits<Out>([&](int i) { return finish.sharpened_in(originals[y], [&](int j) { return sample_of(runs[y], j); }, i); });
            }
            store_fused<BLOCK_WARPS, 0>(results, dst, x, row_of, stages);
        } else {
            store_fused<BLOCK_WARPS, 0>(runs, dst, x, row_of, stages);
        }
    }
};

}  // namespace gpuimg
