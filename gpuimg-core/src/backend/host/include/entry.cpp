// What the host device compiles: the built-ins, a kernel's source, and one function that runs a thread of it.
#include "builtins.h"
#ifdef GPUIMG_POISON
#include "checks.h"
#endif

#include GPUIMG_SOURCE

namespace gpuimg_host {

// Reads the next parameter from each of `from` in turn, then calls the kernel with them all.
template <class... Unread> struct Caller {
    template <class Kernel, class... Read> static void call(Kernel kernel, const void* const*, const Read&... read) { kernel(read...); }
};

template <class Next, class... Unread> struct Caller<Next, Unread...> {
    template <class Kernel, class... Read> static void call(Kernel kernel, const void* const* from, const Read&... read) {
        Caller<Unread...>::call(kernel, from + 1, read..., *(const Next*)*from);
    }
};

template <class... Parameters> inline void call(void (*kernel)(Parameters...), const void* const* parameters) {
    Caller<Parameters...>::call(kernel, parameters);
}

}  // namespace gpuimg_host

extern "C" GPUIMG_EXPORTED void gpuimg_run_thread(const gpuimg_host::Context* block, const void* const* parameters) {
    gpuimg_host::context = block;
    gpuimg_host::call(GPUIMG_ENTRY, parameters);
}
