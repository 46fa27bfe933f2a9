// gpuimg for OpenCV: cv::cuda::GpuMat, its regions, cv::Mat and cv::cuda::Stream, with no copy and no CUDA toolkit.
//
// Three and four channels are BGR and BGRA. A destination of the wrong size or type is created, as in OpenCV. Work on
// a GpuMat is queued on the stream, CUDA's default one unless given. A Mat is uploaded or downloaded before the call
// returns. Failures throw gpuimg::Error. It needs C++11 and OpenCV 4.5.
#ifndef GPUIMG_OPENCV_HPP
#define GPUIMG_OPENCV_HPP

#include <algorithm>
#include <array>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <opencv2/core/cuda.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "gpuimg.h"

namespace gpuimg {

class Error : public std::runtime_error {
public:
    Error(gpuimg_status code, const std::string& message) : std::runtime_error(message), status(code) {}

    gpuimg_status status;
};

namespace detail {

inline void check(gpuimg_status status) {
    if (status != GPUIMG_OK) throw Error(status, gpuimg_error_message());
}

// The handle that `create` makes of `arguments`, which `destroy` ends.
template <class Handle, class Destroy, class Create, class... Arguments>
std::shared_ptr<Handle> make(Destroy destroy, Create create, Arguments... arguments) {
    Handle* handle = nullptr;
    check(create(arguments..., &handle));
    return std::shared_ptr<Handle>(handle, destroy);
}

// OpenCV's depth for each gpuimg_sample.
constexpr int DEPTHS[] = {CV_8U, CV_16U, CV_16S, CV_16F, CV_32F};

// The first of `kept` that `suits`, or else what `create` gives. Either moves to the front.
template <class T, class Suits, class Create> T& recent(std::vector<T>& kept, size_t most, Suits suits, Create create) {
    auto found = std::find_if(kept.begin(), kept.end(), suits);
    if (found == kept.end()) {
        T created = create();
        if (kept.size() == most) kept.pop_back();
        found = kept.insert(kept.end(), std::move(created));
    }
    std::rotate(kept.begin(), found, found + 1);
    return kept.front();
}

}  // namespace detail

// A GPU. Copies are the same device.
class Device {
public:
    // "cuda:N", or any other name that gpuimg_device_open takes.
    explicit Device(const char* name) : handle(detail::make<gpuimg_device>(gpuimg_device_close, gpuimg_device_open, name)) {}

    // The one that GPUIMG_DEVICE names, or else the first GPU. It stays open, so that any destructor may use it.
    static const Device& best() {
        static const Device* const device = new Device(nullptr);
        return *device;
    }

    gpuimg_device* get() const { return handle.get(); }

private:
    std::shared_ptr<gpuimg_device> handle;
};

// Names a stream, and owns nothing.
class Stream {
public:
    // A cudaStream_t.
    Stream(void* handle = nullptr, const Device& device = Device::best()) : raw{device.get(), handle} {}
    Stream(const cv::cuda::Stream& stream, const Device& device = Device::best()) : Stream(stream.cudaPtr(), device) {}

    void waitForCompletion() const { detail::check(gpuimg_stream_synchronize(raw)); }

    gpuimg_stream raw;
};

// Names the pixels of a GpuMat or a Mat, and owns nothing.
class View {
public:
    View(const cv::cuda::GpuMat& image) : raw(describe(image, 0)) {}
    View(const cv::Mat& image) : raw(describe(image, GPUIMG_HOST_MEMORY)) {}

    gpuimg_view raw;

private:
    template <class Image> static gpuimg_view describe(const Image& image, uint32_t flags) {
        if (image.empty() || image.rows <= 0) {
            throw Error(GPUIMG_INVALID, "the image is empty or has over two dimensions: upload or create one first");
        }
        const int* const depth = std::find(std::begin(detail::DEPTHS), std::end(detail::DEPTHS), image.depth());
        if (depth == std::end(detail::DEPTHS)) {
            throw Error(GPUIMG_INVALID, "the image is " + cv::typeToString(image.type()) +
                                            ": convert it to CV_8U, CV_16U, CV_16S, CV_16F or CV_32F");
        }
        return {image.data,          size_t(image.step),         uint32_t(image.cols), uint32_t(image.rows),
                uint32_t(depth - detail::DEPTHS), uint32_t(image.channels()), flags | GPUIMG_BGR};
    }
};

// An image, or several in braces: the planes of a YUV frame, or an image and those that steps such as add take.
class Inputs {
public:
    Inputs(const cv::cuda::GpuMat& image) : Inputs({View(image)}) {}
    Inputs(const cv::Mat& image) : Inputs({View(image)}) {}
    Inputs(std::initializer_list<View> images) : count(0) {
        if (images.size() > GPUIMG_MAX_PLANES) throw Error(GPUIMG_INVALID, "a pipeline takes at most four images");
        for (const View& image : images) views[count++] = image.raw;
    }

    gpuimg_view views[GPUIMG_MAX_PLANES];
    size_t count;
};

// Steps as on the command line, fused where they can be: Pipeline({"median:5", "resize:1280x720"}).
class Pipeline {
public:
    explicit Pipeline(std::initializer_list<const char*> steps, const gpuimg_frames& input = {}, const gpuimg_frames& output = {})
        : handle(detail::make<gpuimg_pipeline>(gpuimg_pipeline_destroy, gpuimg_pipeline_create, steps.begin(), steps.size(), &input, &output)) {}

    // `dst` is a GpuMat or a Mat.
    template <class Image> void operator()(const Inputs& src, Image&& dst, const Stream& stream = {}) const {
        run(src, &dst, 1, stream);
    }

    // To the planes of a planar or YUV output.
    template <class Image> void operator()(const Inputs& src, std::vector<Image>& dst, const Stream& stream = {}) const {
        gpuimg_view planes[GPUIMG_MAX_PLANES];
        dst.resize(output(src, planes, stream));
        run(src, dst.data(), dst.size(), stream);
    }

    gpuimg_pipeline* get() const { return handle.get(); }

private:
    size_t output(const Inputs& src, gpuimg_view* planes, const Stream& stream) const {
        size_t count = 0;
        detail::check(gpuimg_pipeline_output(get(), stream.raw.device, src.views, src.count, planes, &count));
        return count;
    }

    template <class Image> void run(const Inputs& src, Image* dst, size_t count, const Stream& stream) const {
        gpuimg_view planes[GPUIMG_MAX_PLANES];
        if (output(src, planes, stream) != count) throw Error(GPUIMG_INVALID, "the output has planes: pass a std::vector");
        // A destination that is created anew may be the source too, which must last until the work is queued.
        std::vector<Image> replaced;
        for (size_t i = 0; i < count; i++) {
            const cv::Size size(int(planes[i].width), int(planes[i].height));
            const int type = CV_MAKETYPE(detail::DEPTHS[planes[i].sample], int(planes[i].channels));
            if (dst[i].empty() || dst[i].cols != size.width || dst[i].rows != size.height || dst[i].type() != type) {
                replaced.push_back(dst[i]);
                dst[i].create(size, type);
            }
            planes[i] = View(dst[i]).raw;
        }
        detail::check(gpuimg_run(get(), stream.raw, src.views, src.count, planes, count));
    }

    std::shared_ptr<gpuimg_pipeline> handle;
};

// One step: apply("gaussian:2", src, dst). Each thread keeps its recent steps, so a repeated call parses nothing.
template <class Image> void apply(const char* step, const Inputs& src, Image&& dst, const Stream& stream = {}) {
    using Entry = std::pair<std::string, Pipeline>;
    static thread_local std::vector<Entry> kept;
    if (!step) throw Error(GPUIMG_INVALID, "the step is null");
    const auto suits = [&](const Entry& entry) { return entry.first == step; };
    detail::recent(kept, 64, suits, [&] { return Entry(step, Pipeline({step})); }).second(src, dst, stream);
}

// As cv::medianBlur, for any odd size and any type.
template <class Image> void medianBlur(const Inputs& src, Image&& dst, int size, const Stream& stream = {}) {
    char step[32];
    std::snprintf(step, sizeof step, "median:%d", size);
    gpuimg::apply(step, src, dst, stream);
}

// A __global__ function of your own, compiled when this is constructed.
class Kernel {
public:
    static Kernel fromSource(const char* source, const char* entry, const Device& device = Device::best()) {
        if (!source) throw Error(GPUIMG_INVALID, "the source is null");
        return Kernel("kernel.cu", source, entry, device);
    }

    static Kernel fromFile(const char* path, const char* entry, const Device& device = Device::best()) {
        return Kernel(path, nullptr, entry, device);
    }

    // Runs a thread for each pixel of `dst`, which must exist. The function's parameters are a gpuimg::View<const T>,
    // a gpuimg::View<T> and then those for `more`: values, and further images to read.
    template <class... More> void operator()(const Stream& stream, View src, View dst, const More&... more) const {
        launch(stream, nullptr, src, Written{dst}, more...);
    }

    // Marks an image that `launch` writes.
    struct Written {
        View view;
    };

    // Any shape and any arguments.
    template <class... Values> void launch(const Stream& stream, const gpuimg_launch_shape* shape, const Values&... values) const {
        // The temporaries last until the end of this statement.
        queue(stream, shape, {argument(hold(values))...});
    }

private:
    Kernel(const char* path, const char* source, const char* entry, const Device& device)
        : handle(detail::make<gpuimg_kernel>(gpuimg_kernel_destroy, gpuimg_kernel_create, device.get(), path, source, entry)) {}

    template <class T> static typename std::conditional<std::is_convertible<T, View>::value, View, T>::type hold(const T& value) {
        return value;
    }

    static gpuimg_argument argument(const View& view) { return {GPUIMG_ARG_READ, &view.raw, 0}; }
    static gpuimg_argument argument(const Written& written) { return {GPUIMG_ARG_WRITE, &written.view.raw, 0}; }
    static gpuimg_argument argument(const float& value) { return {GPUIMG_ARG_FLOAT, &value, 0}; }
    static gpuimg_argument argument(const int& value) { return {GPUIMG_ARG_INT, &value, 0}; }
    template <class T> static gpuimg_argument argument(const T& value) { return {GPUIMG_ARG_BYTES, &value, sizeof value}; }

    void queue(const Stream& stream, const gpuimg_launch_shape* shape, std::initializer_list<gpuimg_argument> arguments) const {
        detail::check(gpuimg_kernel_launch(handle.get(), stream.raw, shape, arguments.begin(), arguments.size()));
    }

    std::shared_ptr<gpuimg_kernel> handle;
};

namespace detail {

template <class Value> std::array<Value, 4> measure(gpuimg_statistic_kind kind, View src, const Stream& stream) {
    std::array<Value, 4> values = {};
    const gpuimg_statistic statistic = {kind, 0, 0, 0, 0, 0};
    check(gpuimg_measure(&statistic, stream.raw, &src.raw, values.data(), sizeof values, GPUIMG_HOST_MEMORY));
    return values;
}

inline cv::Scalar scalar(const std::array<double, 4>& values) { return {values[0], values[1], values[2], values[3]}; }

// The wrapper of the OpenGL context that is current.
inline gpuimg_gl* current_gl() {
    using Entry = std::shared_ptr<gpuimg_gl>;
    static thread_local std::vector<Entry> kept;
    const auto suits = [](const Entry& entry) { return gpuimg_gl_is_current(entry.get()) != 0; };
    return recent(kept, 16, suits, [] { return make<gpuimg_gl>(gpuimg_gl_destroy, gpuimg_gl_wrap, nullptr); }).get();
}

}  // namespace detail

// Statistics wait for their result.
inline cv::Scalar sum(View src, const Stream& stream = {}) { return detail::scalar(detail::measure<double>(GPUIMG_SUM, src, stream)); }

inline cv::Scalar mean(View src, const Stream& stream = {}) { return detail::scalar(detail::measure<double>(GPUIMG_MEAN, src, stream)); }

inline void meanStdDev(View src, cv::Scalar& mean, cv::Scalar& stddev, const Stream& stream = {}) {
    const auto moments = detail::measure<gpuimg_moments>(GPUIMG_MOMENTS, src, stream);
    for (int channel = 0; channel < 4; channel++) mean[channel] = moments[channel].mean, stddev[channel] = moments[channel].std;
}

// Of each channel.
inline std::array<gpuimg_extremes, 4> minMaxLoc(View src, const Stream& stream = {}) {
    return detail::measure<gpuimg_extremes>(GPUIMG_EXTREMES, src, stream);
}

// Loads `src` into a GL_TEXTURE_2D of the current context, as glTexImage2D would. `flags` may have GPUIMG_GL_FLIP and
// GPUIMG_GL_ZERO_COPY.
inline void loadTexture(View src, unsigned texture, const Stream& stream = {}, uint32_t flags = 0) {
    detail::check(gpuimg_gl_load_texture(detail::current_gl(), nullptr, stream.raw, &src.raw, 1, texture, flags));
}

// The same, for what `pipeline` makes of `src`.
inline void loadTexture(const Pipeline& pipeline, const Inputs& src, unsigned texture, const Stream& stream = {}, uint32_t flags = 0) {
    detail::check(gpuimg_gl_load_texture(detail::current_gl(), pipeline.get(), stream.raw, src.views, src.count, texture, flags));
}

// Call this before you give a loaded texture storage yourself, or delete it.
inline void unloadTexture(unsigned texture) { detail::check(gpuimg_gl_unload_texture(detail::current_gl(), texture)); }

// The mean red, green, blue and alpha of a GL_TEXTURE_2D of the current context, as a shader sees them.
inline cv::Scalar textureMean(unsigned texture) {
    cv::Scalar mean;
    detail::check(gpuimg_gl_reduce(detail::current_gl(), GPUIMG_GL_TEXTURE, texture, GPUIMG_GL_MEAN, nullptr, mean.val));
    return mean;
}

}  // namespace gpuimg

#endif
