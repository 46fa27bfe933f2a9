// What the host device shares with a kernel. `abi.rs` is the other side of each type here.
#pragma once
#include "vectors.h"

namespace gpuimg_host {

using Word = unsigned long long;

// What the lanes of a warp brought to their latest meeting.
struct Exchange {
    Word values[32];
    unsigned live_lanes;
};

struct Context {
    uint3 thread, block, block_size, grid_size;
    unsigned lane;
    void* dynamic_shared;
    // Suspends until every live lane of `mask` has come.
    const Exchange* (*meet_warp)(const Context*, unsigned mask, Word value);
    // Suspends until every live thread has come, and counts those whose `vote` is set.
    unsigned (*meet_block)(const Context*, unsigned line, bool vote);
    void (*check_access)(const Context*, Word address, Word bytes, bool writes);
    // Lets the checker accept the kernel's own constants and shared arrays.
    void (*allow)(const Context*, Word address, Word bytes, bool writes);
    // Never returns.
    void (*fault)(const Context*, const char* what, const char* file, unsigned line);
};

static thread_local const Context* context;

}  // namespace gpuimg_host
