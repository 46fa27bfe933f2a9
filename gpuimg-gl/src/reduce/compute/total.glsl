// What compute shaders accumulate in: integers where 2^15 values fit, and otherwise doubles, which hold sums of
// 32-bit integers exactly and cannot overflow on floats.

#define THREADS 256

#ifdef INT_TOTAL
#define Total ivec4
#else
#define Total dvec4
#endif

#if defined(SUM)
#define NOTHING Total(0)
#elif !defined(INT_TOTAL)
#define NOTHING Total(WORST)
#elif defined(MINIMUM)
#define NOTHING Total(0x7FFFFFFF)
#else
#define NOTHING Total(-0x7FFFFFFF)
#endif

Total combine(Total a, Total b) {
#if defined(INT_TOTAL) && defined(MINIMUM)
    return min(a, b);
#elif defined(INT_TOTAL) && defined(MAXIMUM)
    return max(a, b);
#else
    return COMBINE(a, b);
#endif
}

// Adds all of a pixel's samples, if it counts.
Total with_pixel(Total total, ivec2 at, bool counts) {
    for (int index = 0; index < samples; ++index) {
        // The fetch is not under the condition, so that several can be in flight.
        Value value = value_at(at, index);
#ifdef SUM
        value = counts ? value : Value(0);
#endif
        total = combine(total, Total(value));
    }
    return total;
}

// Every thread calls this first, with its index.
#ifdef SRGB
#define PREPARE(thread) shared_srgb_table[thread] = linear_light_from_uniform(thread); barrier()
#else
#define PREPARE(thread)
#endif

// A channel at a time, so that neighbouring threads use different banks.
#ifdef INT_TOTAL
shared int shared_totals[4][THREADS];
#else
shared double shared_totals[4][THREADS];
#endif

void share(int thread, Total total) {
    for (int channel = 0; channel < 4; ++channel) shared_totals[channel][thread] = total[channel];
}

Total shared_by(int thread) {
    return Total(shared_totals[0][thread], shared_totals[1][thread], shared_totals[2][thread], shared_totals[3][thread]);
}
