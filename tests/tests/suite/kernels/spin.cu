// Keeps a GPU's stream busy. The host needs no delay: its checking mode defers all work.
extern "C" __global__ void spin(unsigned cycles) {
#ifndef GPUIMG_HOST
    const long long start = clock64();
    while (clock64() - start < cycles) {}
#endif
}
