// Limited-range BT.709 I420 to linear BT.2020 RGB. Each chroma sample covers its own 2x2 block.
__device__ float to_light(float signal) { return __powf(__saturatef(signal), 2.4f); }

__device__ float4 pixel(Source luma, Source cb, Source cr, int x, int y) {
    const float l = (255 * luma(x, y).x - 16) * (1 / 219.0f);
    const float u = (255 * cb(x / 2, y / 2).x - 128) * (1 / 224.0f), v = (255 * cr(x / 2, y / 2).x - 128) * (1 / 224.0f);
    const float r = to_light(l + 1.5748f * v), g = to_light(l - 0.187324f * u - 0.468124f * v), b = to_light(l + 1.8556f * u);
    return make_float4(0.627404f * r + 0.329283f * g + 0.043313f * b,
                       0.069097f * r + 0.919540f * g + 0.011362f * b,
                       0.016391f * r + 0.088013f * g + 0.895595f * b, 1);
}
