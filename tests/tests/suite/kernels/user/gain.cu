// A point function, with an overload of a built-in and a macro that `offset.cu` defines too.
#define ROWS 1
// The median, which it fuses with, has a macro of this name.
constexpr int HALO_LANES = 0;

__device__ float4 fminf(float4 a, float b) { return make_float4(fminf(a.x, b), fminf(a.y, b), fminf(a.z, b), fminf(a.w, b)); }

__device__ float4 point(float4 rgba, float gain, const float2& range) {
    return fminf(make_float4(rgba.x * gain * ROWS + range.x, rgba.y * gain, rgba.z * gain, rgba.w), range.y);
}
