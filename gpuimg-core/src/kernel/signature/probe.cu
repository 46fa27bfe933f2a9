// Records the signature of GPUIMG_FUNCTION, which the generated header defines. It is never launched.
#include "gpuimg/generated.h"

GPUIMG_SIGNATURE(GPUIMG_FUNCTION)

extern "C" __global__ void gpuimg_probe() {}
