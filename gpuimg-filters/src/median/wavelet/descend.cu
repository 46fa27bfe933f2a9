// Takes every output's query down some levels, each of which settles one more bit of its answer.
//
// The window's rows are one range of the sequence, and so are those of its elements that have the bits settled
// so far, in each level's order. The matrix over the columns counts how many of them have the rare bit and lie
// between the window's sides. The rank says whether the answer is among those or among the others.
#include "median/wavelet/level.cuh"

// The rare elements in `range` of the next order whose column is in `columns`.
GPUIMG_FN u32 count_in_columns(u8* scratch, const Level& level, Range range, Range columns) {
    // One walk for each side counts the columns left of it. They run together, so that their loads overlap.
    const u32 sides[2] = {columns.begin, columns.end};
    Range ranges[2] = {range, range};
    u32 left_of[2] = {0, 0};
    const RankedWord* lesser = level.lesser.in(scratch);
    const auto count_lesser = [&](Range range, u32 digit) {
        const RankedWord first = lesser[(range.begin & -32) + digit], last = lesser[(range.end & -32) + digit];
        return Range{first.rank(range.begin), last.rank(range.end)};
    };
    GPUIMG_NO_UNROLL for (u32 place = 0; place + 1 < level.digits; place++, lesser += level.lesser_stride) {
        GPUIMG_FOR(side, 2) {
            const u32 digit = (sides[side] >> digit_shift(level, place)) % RADIX;
            const u32 start = level.digit_starts.in(scratch)[place * RADIX + digit];
            const Range less = count_lesser(ranges[side], digit), next = count_lesser(ranges[side], (digit + 1) % RADIX);
            const Range through = digit == RADIX - 1 ? ranges[side] : next;
            left_of[side] += less.length();
            ranges[side] = {start + through.begin - less.begin, start + through.end - less.end};
        }
    }
    GPUIMG_FOR(side, 2) left_of[side] += count_lesser(ranges[side], sides[side] % RADIX).length();
    return left_of[1] - left_of[0];
}

GPUIMG_FN u32 count_in_span(u8* scratch, const Level& level, Range range, const Span& columns) {
    if (range.length() == 0) return 0;
    const u32 once = count_in_columns(scratch, level, range, columns.once);
    return FOLDED && columns.repeats ? once + columns.repeats * count_in_columns(scratch, level, range, columns.repeated) : once;
}

struct Levels {
    Level levels[MOST_LEVELS];
    u32 count, rank, top_bit, padding;
};

extern "C" __global__ void __launch_bounds__(THREADS) descend(u8* scratch, Batch batch, Queries queries, Levels levels, Border border) {
    if (thread_x() >= batch.x.outputs || thread_y() >= batch.y.outputs) return;
    if (!FOLDED) batch.x.folded = batch.y.folded = false;
    const Span columns = batch.x.span(border, thread_x()), rows = batch.y.span(border, thread_y());
    Query* const state = queries.states.in(scratch) + Queries::mine();
    Range* const repeated_state = queries.repeated_rows.in(scratch) + Queries::mine();

    const auto elements = [&](Range rows) { return Range{batch.row_start(rows.begin), batch.row_start(rows.end)}; };
    Query query = {elements(rows.once), u32(batch.x.window * batch.y.window), levels.rank};
    Range repeated = elements(rows.repeated);
    if (levels.levels[0].key_bit != levels.top_bit) {
        query = *state;
        if (rows.repeats) repeated = *repeated_state;
    }

    GPUIMG_NO_UNROLL for (u32 i = 0; i < levels.count; i++) {
        const Level& level = levels.levels[i];
        const KeyBits bits(scratch, level);
        const auto rare_part = [&](Range range) { return Range{bits.among_rare(range.begin), bits.among_rare(range.end)}; };
        const auto common_part = [&](Range range, Range rare) {
            return Range{bits.among_common(range.begin, rare.begin), bits.among_common(range.end, rare.end)};
        };
        const Range rare = rare_part(query.rows), rare_repeated = rows.repeats ? rare_part(repeated) : Range{0, 0};
        const u32 rare_count = count_in_span(scratch, level, rare, columns) + rows.repeats * count_in_span(scratch, level, rare_repeated, columns);

        const u32 zeros = bits.rare_bit ? query.candidates - rare_count : rare_count;
        const bool bit = query.rank >= zeros, is_rare = bit == bits.rare_bit;
        query.rank -= bit ? zeros : 0;
        query.candidates = bit ? query.candidates - zeros : zeros;
        query.rows = is_rare ? rare : common_part(query.rows, rare);
        repeated = is_rare ? rare_repeated : common_part(repeated, rare_repeated);
    }
    *state = query;
    if (rows.repeats) *repeated_state = repeated;
}
