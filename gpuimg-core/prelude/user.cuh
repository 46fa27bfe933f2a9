// What comes before a user's code: the types of its parameters, and the names that nvcc would supply.
#pragma once
#include "gpuimg/signature.cuh"

// A type of its own, so that no plain number can be passed for one.
#define cudaTextureObject_t gpuimg::Texture

typedef unsigned short ushort;
typedef unsigned int uint;
