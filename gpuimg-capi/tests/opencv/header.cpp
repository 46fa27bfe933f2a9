// gpuimg_opencv.hpp against real OpenCV, on the device that GPUIMG_DEVICE names.
#include <GL/gl.h>

#include "device_image.hpp"

#define THROWS(phrase, statement) \
    try { \
        statement; \
        CHECK(!"it throws"); \
    } catch (const gpuimg::Error& error) { \
        CHECK(error.status == GPUIMG_INVALID && strstr(error.what(), phrase)); \
    }

static cv::Mat noise(int rows, int cols, int type) {
    cv::Mat image(rows, cols, type);
    cv::randu(image, 0, image.depth() == CV_16U ? 65536 : 256);
    return image;
}

static cv::Mat downloaded(const cv::cuda::GpuMat& image) {
    cv::Mat pixels(image.rows, image.cols, image.type());
    const gpuimg::View from(image), to(pixels);
    OK(gpuimg_copy(gpuimg::Stream().raw, &from.raw, &to.raw));
    return pixels;
}

static bool same(const cv::Mat& a, const cv::Mat& b) {
    return a.size() == b.size() && a.type() == b.type() && cv::norm(a, b, cv::NORM_INF) == 0;
}

static void a_large_median_goes_from_region_to_region() {
    const cv::Mat pixels = noise(40, 70, CV_16UC1);
    const cv::Rect from(3, 2, 60, 35), to(7, 1, 60, 35);
    const cv::cuda::GpuMat src = device_image(pixels);
    cv::cuda::GpuMat dst = device_image(pixels);
    gpuimg::medianBlur(src(from), dst(to), 51);

    cv::Mat padded, sorted, expected = pixels.clone();
    cv::copyMakeBorder(pixels(from), padded, 25, 25, 25, 25, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    for (int y = 0; y < to.height; y++) {
        for (int x = 0; x < to.width; x++) {
            cv::sort(padded(cv::Rect(x, y, 51, 51)).clone().reshape(1, 1), sorted, cv::SORT_ASCENDING);
            expected(to).at<uint16_t>(y, x) = sorted.at<uint16_t>(51 * 51 / 2);
        }
    }
    CHECK(same(downloaded(dst), expected));
}

static void mats_are_bgr_and_are_created() {
    cv::Mat image(2, 3, CV_8UC4, cv::Scalar(255, 0, 0, 9)), gray;
    gpuimg::apply("gray", device_image(image), gray);
    CHECK(same(gray, cv::Mat(2, 3, CV_8UC1, cv::Scalar(29))));
    gpuimg::apply("gray", image, image);
    CHECK(same(image, gray));

    const cv::Mat a = noise(5, 9, CV_8UC3), b = noise(5, 9, CV_8UC3);
    cv::Mat found, expected;
    gpuimg::apply("absdiff", {a, device_image(b)}, found);
    cv::absdiff(a, b, expected);
    CHECK(same(found, expected));

    gpuimg_frames planar = {};
    planar.layout = "planar";
    std::vector<cv::Mat> planes;
    gpuimg::Pipeline({}, {}, planar)(a, planes);
    cv::merge(planes, found);
    CHECK(same(found, a));

    cv::Scalar mean, deviation, expected_mean, expected_deviation;
    gpuimg::meanStdDev(a, mean, deviation);
    cv::meanStdDev(a, expected_mean, expected_deviation);
    CHECK(cv::norm(mean - expected_mean) < 1e-9 && cv::norm(deviation - expected_deviation) < 1e-9);
}

static void an_own_kernel_is_one_call() {
    const gpuimg::Kernel blue = gpuimg::Kernel::fromSource(R"(
        __global__ void blue(gpuimg::View<const uchar3> src, gpuimg::View<float> dst, float gain, double offset) {
            const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            if (dst.contains(x, y)) dst(x, y) = gain * src(x, y).x + offset;
        })", "blue");
    const cv::cuda::GpuMat src = device_image(cv::Mat(9, 40, CV_8UC3, cv::Scalar(6, 1, 2)));
    const cv::cuda::GpuMat dst = device_image(cv::Mat::zeros(9, 40, CV_32FC1));
    blue({}, src, dst, 0.5f, 1.0);
    CHECK(same(downloaded(dst), cv::Mat(9, 40, CV_32FC1, cv::Scalar(4))));
    THROWS("float", blue({}, src, dst, 1, 1.0));
}

static void a_texture_is_one_call() {
    gpuimg_gl* context;
    OK(gpuimg_gl_headless(gpuimg::Device::best().get(), &context));
    GLuint texture;
    glGenTextures(1, &texture);
    gpuimg::loadTexture(device_image(cv::Mat(4, 5, CV_8UC3, cv::Scalar(255, 0, 51))), texture);
    CHECK(cv::norm(gpuimg::textureMean(texture) - cv::Scalar(0.2, 0, 1, 1)) < 1e-6);
    gpuimg::unloadTexture(texture);
    OK(gpuimg_gl_destroy(context));
}

static void bad_input_throws() {
    cv::Mat dst;
    const int sides[] = {2, 2, 2};
    THROWS("empty", gpuimg::medianBlur(cv::cuda::GpuMat(), dst, 3));
    THROWS("dimensions", gpuimg::medianBlur(cv::Mat(3, sides, CV_8U), dst, 3));
    THROWS("CV_64FC1", gpuimg::medianBlur(cv::Mat(2, 2, CV_64F), dst, 3));
    THROWS("not 5", gpuimg::medianBlur(cv::Mat(2, 2, CV_8UC(5)), dst, 3));
    THROWS("no step", gpuimg::apply("nonsense", noise(2, 2, CV_8U), dst));
    CHECK(dst.empty());
}

// An OpenCV without CUDA has no streams, so this is only compiled.
void takes_a_stream(const cv::cuda::GpuMat& src, cv::cuda::GpuMat& dst, cv::cuda::Stream& stream) {
    gpuimg::medianBlur(src, dst, 51, stream);
    gpuimg::loadTexture(gpuimg::Pipeline({"gray", "convert:f32"}), dst, 1, stream);
}

int main() {
    bad_input_throws();
    a_large_median_goes_from_region_to_region();
    mats_are_bgr_and_are_created();
    an_own_kernel_is_one_call();
    a_texture_is_one_call();
    printf("gpuimg_opencv.hpp works with OpenCV %s on %s\n", CV_VERSION, gpuimg_device_name(gpuimg::Device::best().get()));
}
