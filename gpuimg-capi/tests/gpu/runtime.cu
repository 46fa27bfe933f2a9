// A program of CUDA's runtime API shares its pitched memory and its streams.
#include <cuda.h>
#include <cuda_runtime.h>

#include <vector>

#include "../checks.h"

#define CUDA(call) CHECK(int(call) == 0)

constexpr int WIDTH = 1001, HEIGHT = 203;

extern "C" int take_allocations();

// Slow, so that work which did not wait for it would see the image before.
__global__ void fill_late(char* rows, size_t pitch, unsigned short value) {
    for (const long long start = clock64(); clock64() - start < 2000000;) {}
    for (int x = threadIdx.x; x < WIDTH; x += blockDim.x) ((unsigned short*)(rows + blockIdx.x * pitch))[x] = x % 50 ? value : 0;
}

static gpuimg_view pitched() {
    gpuimg_view view = {nullptr, 0, WIDTH, HEIGHT, GPUIMG_U16, 1, 0};
    CUDA(cudaMallocPitch(&view.data, &view.pitch, 2 * WIDTH, HEIGHT));
    return view;
}

static CUcontext current_context() {
    CUcontext context;
    CUDA(cuCtxGetCurrent(&context));
    return context;
}

int main() {
    gpuimg_device* device;
    gpuimg_pipeline* median;
    const char* step = "median:51,border=reflect";
    OK(gpuimg_device_open("cuda", &device));
    OK(gpuimg_pipeline_create(&step, 1, nullptr, nullptr, &median));
    CHECK(!current_context());

    const gpuimg_view src = pitched(), dst = pitched();
    std::vector<unsigned short> found(WIDTH * HEIGHT);
    for (unsigned short round = 1; round <= 9; round++) {
        // The default stream, and short-lived ones whose handles CUDA uses again.
        cudaStream_t stream = nullptr;
        if (round % 3) CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        fill_late<<<HEIGHT, 128, 0, stream>>>((char*)src.data, src.pitch, round);
        OK(gpuimg_run(median, {device, stream}, &src, 1, &dst, 1));
        CUDA(cudaMemcpy2DAsync(found.data(), 2 * WIDTH, dst.data, dst.pitch, 2 * WIDTH, HEIGHT, cudaMemcpyDeviceToHost, stream));
        CUDA(cudaStreamSynchronize(stream));
        for (const unsigned short value : found) CHECK(value == round);
        if (stream) CUDA(cudaStreamDestroy(stream));
    }

    const gpuimg_stream stream = {device, nullptr};
    const auto frames = [&] {
        take_allocations();
        for (int frame = 0; frame < 100; frame++) {
            OK(gpuimg_run(median, stream, &src, 1, &dst, 1));
            OK(gpuimg_stream_synchronize(stream));
        }
        return take_allocations();
    };
    frames();
    const int warm = frames();
    printf("%d allocations in 100 warm calls\n", warm);
    CHECK(warm == 0);

    gpuimg_view host = src, too_tall = src;
    host.data = found.data(), host.pitch = 2 * WIDTH, too_tall.height = 1 << 20;
    REFUSED("not device memory", gpuimg_run(median, stream, &host, 1, &dst, 1));
    REFUSED("not device memory", gpuimg_copy(stream, &too_tall, &too_tall));
    REFUSED("cudaStreamPerThread", gpuimg_run(median, {device, cudaStreamPerThread}, &src, 1, &dst, 1));

    CUcontext other;
    CUDA(cuCtxCreate(&other, nullptr, 0, 0));
    OK(gpuimg_run(median, stream, &src, 1, &dst, 1));
    OK(gpuimg_stream_synchronize(stream));
    CHECK(current_context() == other);
    gpuimg_pipeline_destroy(median);
    gpuimg_device_close(device);
    CHECK(current_context() == other);
    puts("the runtime API shares memory and streams");
}
