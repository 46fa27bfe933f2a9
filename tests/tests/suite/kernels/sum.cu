// Writes a number that depends on each kind of input to a compile: a macro, a header and this text.
#include "gpuimg/plane.cuh"
#include "term.h"

extern "C" __global__ void sum(gpuimg::Plane dst) { dst.data[0] = FROM_MACRO + from_header + 100; }
