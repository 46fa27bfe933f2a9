// Keeps the stream busy while the host queues what follows, so that no launch cost falls between two events.
extern "C" __global__ void spin(unsigned cycles) {
#ifndef GPUIMG_HOST
    for (const long long start = clock64(); clock64() - start < cycles;) {}
#endif
}
