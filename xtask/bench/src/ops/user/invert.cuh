#pragma once

__device__ float4 invert(float4 rgba) { return make_float4(1 - rgba.x, 1 - rgba.y, 1 - rgba.z, 1 - rgba.w); }
