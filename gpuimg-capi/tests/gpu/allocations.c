/* Counts each thread's allocations. It is C, since nvcc takes malloc for a device function too. */
#include <stddef.h>

void *__libc_malloc(size_t bytes);

static __thread int allocations;

void *malloc(size_t bytes) {
    allocations++;
    return __libc_malloc(bytes);
}

/* How many there have been since the last call. */
int take_allocations(void) {
    const int count = allocations;
    allocations = 0;
    return count;
}
