// Reading the keys of a block's patch, for one channel.
#pragma once
#include "gpuimg/order.cuh"
#include "gpuimg/plane.cuh"
#include "median/tile_sort/entry.cuh"

namespace gpuimg {

using Keys = Order<SAMPLE>;

#if BRACKETS

// A patch that is read several times lies in planes of keys that pad.cu has made, with the border in them.
struct Patch {
    const Bits<SAMPLE>* origin;
    int pitch;

    GPUIMG_FN u32 key(int x, int y) const { return origin[y * pitch + x]; }
    // Calls `use` with a function like `key`.
    template <class Use> GPUIMG_FN void read(Use use) const {
        use([&](int x, int y) { return key(x, y); });
    }
};

#else

// A patch that is read once comes straight from the view. At its edges, tables apply the border.
struct Patch {
    static constexpr int PIXEL_BYTES = SAMPLES_PER_PIXEL * sizeof(SAMPLE);
    Plane src;
    u32 constant;
    bool is_inside;
    int* mapped;  // each column, then each row

    // All threads call it, with the patch's top left corner.
    GPUIMG_FN Patch(const Plane& view, const Border& border, int channel, int left, int top) : src(view) {
        __shared__ int tables[PATCH_WIDTH + PATCH_HEIGHT];
        mapped = tables;
        constant = 0;
        GPUIMG_FOR(c, SAMPLES_PER_PIXEL) if (c == channel) constant = border.constant[c];
        src.data += channel * sizeof(SAMPLE);
        is_inside = (left | top) >= 0 && left + PATCH_WIDTH <= src.width && top + PATCH_HEIGHT <= src.height;
        if (is_inside) {
            src.data = src.row(top) + u32(left * PIXEL_BYTES);
            return;
        }
        GPUIMG_NO_UNROLL for (int i = threadIdx.x; i < PATCH_WIDTH + PATCH_HEIGHT; i += THREADS) {
            const bool is_column = i < PATCH_WIDTH;
            mapped[i] = border.map(is_column ? left + i : top + i - PATCH_WIDTH, is_column ? src.width : src.height);
        }
        __syncthreads();
    }

    GPUIMG_FN u32 key(int x, int y) const { return is_inside ? key_inside(x, y) : key_at_edge(x, y); }
    // Calls `use` with a function like `key`, chosen once for all its calls.
    template <class Use> GPUIMG_FN void read(Use use) const {
        if (is_inside) use([&](int x, int y) { return key_inside(x, y); });
        else use([&](int x, int y) { return key_at_edge(x, y); });
    }

private:
    GPUIMG_FN u32 bits_at(int x, int y) const { return *(const Bits<SAMPLE>*)(src.row(y) + u32(x * PIXEL_BYTES)); }
    GPUIMG_FN u32 key_inside(int x, int y) const { return Keys::to_unsigned(bits_at(x, y)); }
    GPUIMG_FN u32 key_at_edge(int x, int y) const {
        const int column = mapped[x], row = mapped[PATCH_WIDTH + y];
        return Keys::to_unsigned((column | row) < 0 ? constant : bits_at(column, row));
    }
};

#endif

}  // namespace gpuimg
