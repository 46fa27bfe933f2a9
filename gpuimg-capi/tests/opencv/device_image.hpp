#include <gpuimg_opencv.hpp>

#include "../checks.h"

// A GpuMat over gpuimg's memory, since an OpenCV without CUDA can wrap device memory but not allocate it.
inline cv::cuda::GpuMat device_image(const cv::Mat& pixels, const gpuimg::Stream& stream = {}) {
    const gpuimg_view host = gpuimg::View(pixels).raw;
    gpuimg_view view = host;
    OK(gpuimg_image_create(stream.raw, &view));
    OK(gpuimg_copy(stream.raw, &host, &view));
    return cv::cuda::GpuMat(pixels.rows, pixels.cols, pixels.type(), view.data, view.pitch);
}
