// Does nothing with the parameters of a filter, so that it costs the driver as much to launch as one.
#include "gpuimg/plane.cuh"

extern "C" __global__ void empty(gpuimg::Plane, gpuimg::Plane, gpuimg::Border) {}
