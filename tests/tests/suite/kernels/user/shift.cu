__device__ float4 pixel(Source src, int x, int y, int2 by) { return src(x + by.x, y + by.y); }
