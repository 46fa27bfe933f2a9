// The checking mode's side of a kernel. The compiler's address and undefined-behaviour instrumentation
// calls these in place of the sanitizers' own run times.
#pragma once
#include <link.h>

#include "context.h"

#define GPUIMG_UNCHECKED extern "C" __attribute__((no_sanitize("kernel-address", "alignment", "bounds")))

namespace gpuimg_host {

GPUIMG_UNCHECKED inline void check(Word address, Word bytes, bool writes) {
#ifdef GPUIMG_EXTERN_SHARED
    // Only as much of the array as the launch asked for is allowed.
    const Word offset = address - Word(gpuimg_extern_shared);
    if (offset < GPUIMG_EXTERN_SHARED) address = Word(context->dynamic_shared) + offset;
#endif
    const bool in_context = address - Word(context) < sizeof(Context) && !writes;
    if (!in_context) context->check_access(context, address, bytes, writes);
}

// The start of every report that the instrumentation makes.
struct Location {
    const char* file;
    unsigned line;
};

// Allows the kernel's segments, and poisons its thread-local one, which holds the shared arrays.
GPUIMG_UNCHECKED inline int prepare_module(dl_phdr_info* module, size_t, void* data) {
    const Context* const block = (const Context*)data;
    bool is_kernel = false;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const auto& segment = module->dlpi_phdr[i];
        is_kernel |= segment.p_type == PT_TLS && Word(&context) - Word(module->dlpi_tls_data) < segment.p_memsz;
    }
    for (int i = 0; is_kernel && i < module->dlpi_phnum; i++) {
        const auto& segment = module->dlpi_phdr[i];
        if (segment.p_type == PT_LOAD) block->allow(block, module->dlpi_addr + segment.p_vaddr, segment.p_memsz, segment.p_flags & PF_W);
        if (segment.p_type == PT_TLS) {
            __builtin_memset(module->dlpi_tls_data, GPUIMG_POISON, segment.p_memsz);
            block->allow(block, Word(module->dlpi_tls_data), segment.p_memsz, true);
        }
    }
    return is_kernel;
}

}  // namespace gpuimg_host

#define GPUIMG_ACCESS_HOOKS(bytes)                                                                                  \
    GPUIMG_UNCHECKED void __asan_load##bytes##_noabort(void* at) { gpuimg_host::check(gpuimg_host::Word(at), bytes, false); } \
    GPUIMG_UNCHECKED void __asan_store##bytes##_noabort(void* at) { gpuimg_host::check(gpuimg_host::Word(at), bytes, true); }
GPUIMG_ACCESS_HOOKS(1)
GPUIMG_ACCESS_HOOKS(2)
GPUIMG_ACCESS_HOOKS(4)
GPUIMG_ACCESS_HOOKS(8)
GPUIMG_ACCESS_HOOKS(16)
GPUIMG_UNCHECKED void __asan_loadN_noabort(void* at, long bytes) { gpuimg_host::check(gpuimg_host::Word(at), bytes, false); }
GPUIMG_UNCHECKED void __asan_storeN_noabort(void* at, long bytes) { gpuimg_host::check(gpuimg_host::Word(at), bytes, true); }
GPUIMG_UNCHECKED void __asan_handle_no_return() {}

#define GPUIMG_REPORT_HOOK(name, what)                                                                           \
    GPUIMG_UNCHECKED void name(void* report, void*) {                                                            \
        const gpuimg_host::Location* const at = (const gpuimg_host::Location*)report;                            \
        gpuimg_host::context->fault(gpuimg_host::context, what, at->file, at->line);                             \
    }
GPUIMG_REPORT_HOOK(__ubsan_handle_type_mismatch_v1, "misaligned access")
GPUIMG_REPORT_HOOK(__ubsan_handle_out_of_bounds, "out-of-bounds array index")

GPUIMG_UNCHECKED GPUIMG_EXPORTED void gpuimg_prepare_checks(const gpuimg_host::Context* block) {
    // Setting it first makes this thread's copy of the segment exist.
    gpuimg_host::context = block;
    dl_iterate_phdr(gpuimg_host::prepare_module, (void*)block);
    gpuimg_host::context = block;
}
