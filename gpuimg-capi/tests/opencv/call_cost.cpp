// What a warm call costs the host through C and through the OpenCV header, by the method of the benchmark's `launch`
// row: a 3x3 median of 64x64 pixels, in batches of 100 on an idle stream.
#include <chrono>

#include "device_image.hpp"

template <class Call> static void report(const char* name, int batches, const gpuimg::Stream& stream, Call call) {
    std::vector<double> times;
    for (int batch = 0; batch <= batches; batch++) {
        stream.waitForCompletion();
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < 100; i++) call();
        times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / 100);
    }
    std::sort(times.begin(), times.end());
    printf("%-24s%.2f us\n", name, times[times.size() / 2]);
}

int main(int count, char** arguments) {
    const int batches = count > 1 ? atoi(arguments[1]) : 100;
    gpuimg_stream own;
    OK(gpuimg_stream_create(gpuimg::Device::best().get(), &own));
    const gpuimg::Stream stream(own.handle);
    cv::cuda::GpuMat src = device_image(cv::Mat::ones(64, 64, CV_8U), stream), dst = device_image(cv::Mat::zeros(64, 64, CV_8U), stream);
    const gpuimg::View from(src), to(dst);
    const gpuimg::Pipeline median({"median:3"});

    report("C", batches, stream, [&] { OK(gpuimg_run(median.get(), own, &from.raw, 1, &to.raw, 1)); });
    report("Pipeline", batches, stream, [&] { median(src, dst, stream); });
    report("medianBlur", batches, stream, [&] { gpuimg::medianBlur(src, dst, 3, stream); });
    // To a second handle of the device, the stream is somebody else's.
    const gpuimg::Device second(nullptr);
    const gpuimg::Stream foreign(own.handle, second);
    report("medianBlur, foreign", batches, foreign, [&] { gpuimg::medianBlur(src, dst, 3, foreign); });
    CHECK(gpuimg::sum(dst, stream)[0] == 64 * 64);
}
