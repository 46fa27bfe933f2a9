// Takes every output's query down some levels, each of which settles one more bit of its answer.
//
// The window's rows are one range of the sequence, and so are those of its elements that have the bits settled
// so far, in each level's order. The matrix over the columns counts how many of them have the rare bit and lie
// between the window's sides. The rank says whether the answer is among those or among the others.
#include "median/wavelet/level.cuh"

// The ranks at both ends of a range, in the bit vector whose words are at `index_of`.
//
// In the later levels every lane loads from another place, which limits the speed, and most ranges are short or
// empty. A lane that does not need a word loads the very first one, which costs less than a branch. Only an empty
// range may be skipped: it gets wrong ranks, but equal ones.
template <class IndexOf> GPUIMG_FN Range ranks(const RankedWord* words, IndexOf index_of, Range range, bool is_skipped) {
    const bool in_one_word = (range.begin ^ range.end) < 32;
    const RankedWord first = words[is_skipped ? 0 : index_of(range.begin / 32)];
    const RankedWord last = words[in_one_word ? 0 : index_of(range.end / 32)];
    const RankedWord at_end = {in_one_word ? first.bits : last.bits, in_one_word ? first.before : last.before};
    return {first.rank(range.begin), at_end.rank(range.end)};
}

// The rare elements in `range` of the next order, which is not empty, whose column is in `columns`.
GPUIMG_FN u32 count_in_columns(u8* scratch, const Level& level, Range range, Range columns) {
    // One walk for each side counts the columns left of it. They run together, so that their loads overlap.
    const u32 sides[2] = {columns.begin, columns.end};
    Range ranges[2] = {range, range};
    u32 left_of[2] = {0, 0};
    const auto count_lesser = [&](Range range, u32 place, u32 digit) {
        const auto index_of = [&](u32 word) { return level.lesser_index(place, word, digit); };
        return ranks(level.lesser.in(scratch), index_of, range, place < PLACES - 1 && range.begin == range.end);
    };
    GPUIMG_UNROLL for (int place = PLACES - 1; place > 0; place--) GPUIMG_FOR(side, 2) {
        const u32 digit = digit_at(sides[side], place), start = level.digit_starts.in(scratch)[place * RADIX + digit];
        const Range less = count_lesser(ranges[side], place, digit), next = count_lesser(ranges[side], place, (digit + 1) % RADIX);
        const Range through = digit == RADIX - 1 ? ranges[side] : next;
        left_of[side] += less.length();
        ranges[side] = {start + through.begin - less.begin, start + through.end - less.end};
    }
    GPUIMG_FOR(side, 2) left_of[side] += count_lesser(ranges[side], 0, digit_at(sides[side], 0)).length();
    return left_of[1] - left_of[0];
}

GPUIMG_FN u32 count_in_span(u8* scratch, const Level& level, Range range, const Span& columns) {
    if (range.length() == 0) return 0;
    const u32 once = count_in_columns(scratch, level, range, columns.once);
    return FOLDED && columns.repeats ? once + columns.repeats * count_in_columns(scratch, level, range, columns.repeated) : once;
}

// The levels that exist now, from the highest bit.
struct Levels {
    Level levels[MOST_LEVELS];
    u32 count, rank, top_bit, padding;
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS) descend(u8* scratch, Batch batch, Queries queries, Levels levels, Border border) {
    if (thread_x() >= batch.x.outputs || thread_y() >= batch.y.outputs) return;
    // Constants in place of arguments let the compiler drop what this variant never does.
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

    // Unrolled: a run-time index would make each thread copy the argument to local memory.
    GPUIMG_FOR(i, MOST_LEVELS) {
        if (i == levels.count) break;
        Level level = levels.levels[i];
        level.places = PLACES;
        const Split split(scratch, level);
        const auto rare_part = [&](Range range) {
            const Range ones = ranks(level.bits.in(scratch), [](u32 word) { return word; }, range, false);
            return Range{split.among_rare(range.begin, ones.begin), split.among_rare(range.end, ones.end)};
        };
        const auto common_part = [&](Range range, Range rare) {
            return Range{split.among_common(range.begin, rare.begin), split.among_common(range.end, rare.end)};
        };
        const Range rare = rare_part(query.rows), rare_repeated = rows.repeats ? rare_part(repeated) : Range{0, 0};
        // Where the rows have no common element, every candidate is rare.
        u32 rare_candidates = query.candidates;
        if (rare.length() < query.rows.length() || (rows.repeats && rare_repeated.length() < repeated.length())) {
            rare_candidates = count_in_span(scratch, level, rare, columns) + rows.repeats * count_in_span(scratch, level, rare_repeated, columns);
        }

        const u32 zeros = split.rare_bit ? query.candidates - rare_candidates : rare_candidates;
        const bool bit = query.rank >= zeros, is_rare = bit == split.rare_bit;
        query.rank -= bit ? zeros : 0;
        query.candidates = bit ? query.candidates - zeros : zeros;
        query.rows = is_rare ? rare : common_part(query.rows, rare);
        repeated = is_rare ? rare_repeated : common_part(repeated, rare_repeated);
    }
    *state = query;
    if (rows.repeats) *repeated_state = repeated;
}
