/* The whole C interface, on the device that GPUIMG_DEVICE names. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <math.h>
#include <pthread.h>

#include "checks.h"

static gpuimg_device *device;
static gpuimg_stream stream;

static gpuimg_view on_host(void *data, uint32_t width, uint32_t height, gpuimg_sample sample, uint32_t channels, uint32_t flags) {
    const size_t bytes[] = {1, 2, 2, 2, 4};
    const gpuimg_view view = {data, width * channels * bytes[sample], width, height, sample, channels, flags | GPUIMG_HOST_MEMORY};
    return view;
}

static gpuimg_view uploaded(gpuimg_view host) {
    gpuimg_view view = host;
    OK(gpuimg_image_create(stream, &view));
    OK(gpuimg_copy(stream, &host, &view));
    return view;
}

static gpuimg_pipeline *pipeline_of(const char *step, const gpuimg_frames *input, const gpuimg_frames *output) {
    gpuimg_pipeline *pipeline;
    OK(gpuimg_pipeline_create(&step, step != NULL, input, output, &pipeline));
    return pipeline;
}

static void run_once(gpuimg_pipeline *pipeline, const gpuimg_view *src, size_t src_count, const gpuimg_view *dst, size_t dst_count) {
    OK(gpuimg_run(pipeline, stream, src, src_count, dst, dst_count));
    gpuimg_pipeline_destroy(pipeline);
}

static void *filter_often(void *pipeline) {
    uint8_t pixels[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, found[9];
    const uint8_t expected[9] = {2, 3, 3, 4, 5, 6, 7, 7, 8};
    const gpuimg_view src = on_host(pixels, 3, 3, GPUIMG_U8, 1, 0), dst = on_host(found, 3, 3, GPUIMG_U8, 1, 0);
    gpuimg_stream own;
    OK(gpuimg_stream_create(device, &own));
    for (int round = 0; round < 50; round++) {
        memset(found, 0, sizeof found);
        OK(gpuimg_run(pipeline, round % 2 ? own : stream, &src, 1, &dst, 1));
        CHECK(!memcmp(found, expected, sizeof found));
    }
    OK(gpuimg_stream_destroy(own));
    return NULL;
}

static void threads_share_a_pipeline(void) {
    gpuimg_pipeline *median = pipeline_of("median:3", NULL, NULL);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) CHECK(!pthread_create(&threads[i], NULL, filter_often, median));
    for (int i = 0; i < 4; i++) CHECK(!pthread_join(threads[i], NULL));
    gpuimg_pipeline_destroy(median);
}

static void regions_of_device_memory_are_filtered_in_place(void) {
    uint8_t pixels[2][6] = {{9, 1, 2, 9, 9, 9}, {9, 3, 4, 9, 9, 9}};
    const uint8_t expected[2][6] = {{9, 1, 2, 2, 2, 9}, {9, 3, 4, 3, 3, 9}};
    const gpuimg_view host = on_host(pixels, 6, 2, GPUIMG_U8, 1, 0), whole = uploaded(host);
    const gpuimg_stream default_stream = {device, NULL};
    gpuimg_view src = whole, dst = whole;
    src.width = dst.width = 2;
    src.data = (uint8_t *)whole.data + 1;
    dst.data = (uint8_t *)whole.data + 3;
    gpuimg_pipeline *median = pipeline_of("median:3", NULL, NULL);
    OK(gpuimg_stream_synchronize(stream));
    OK(gpuimg_run(median, default_stream, &src, 1, &dst, 1));
    REFUSED("overlaps", gpuimg_run(median, default_stream, &src, 1, &src, 1));
    gpuimg_pipeline_destroy(median);
    OK(gpuimg_copy(default_stream, &whole, &host));
    CHECK(!memcmp(pixels, expected, sizeof pixels));
    OK(gpuimg_image_destroy(default_stream, whole.data));
    REFUSED("destroyed before", gpuimg_image_destroy(stream, whole.data));
}

static void channel_order_and_planes_are_respected(void) {
    uint8_t blue[3] = {255, 0, 0}, gray, rgb[3], other[3] = {1, 2, 3};
    const gpuimg_view bgr = on_host(blue, 1, 1, GPUIMG_U8, 3, GPUIMG_BGR), as_rgb = on_host(rgb, 1, 1, GPUIMG_U8, 3, 0);
    gpuimg_view shapes[GPUIMG_MAX_PLANES];
    size_t count;
    gpuimg_pipeline *to_gray = pipeline_of("gray", NULL, NULL);
    OK(gpuimg_pipeline_output(to_gray, device, &bgr, 1, shapes, &count));
    CHECK(count == 1 && shapes[0].channels == 1 && shapes[0].pitch == 1 && !shapes[0].data);
    shapes[0] = on_host(&gray, 1, 1, GPUIMG_U8, 1, 0);
    run_once(to_gray, &bgr, 1, shapes, 1);
    CHECK(gray == 29);

    const gpuimg_view both[2] = {bgr, on_host(other, 1, 1, GPUIMG_U8, 3, GPUIMG_BGR)};
    run_once(pipeline_of("absdiff", NULL, NULL), both, 2, &as_rgb, 1);
    const gpuimg_view mixed[2] = {bgr, as_rgb};
    gpuimg_pipeline *add = pipeline_of("add", NULL, NULL);
    REFUSED("one order", gpuimg_run(add, stream, mixed, 2, &both[1], 1));
    gpuimg_pipeline_destroy(add);
    CHECK(rgb[0] == 3 && rgb[1] == 2 && rgb[2] == 254);

    uint8_t luma[4] = {120, 120, 120, 120}, chroma[2] = {90, 170}, colors[4][3];
    const gpuimg_view nv12[2] = {on_host(luma, 2, 2, GPUIMG_U8, 1, 0), on_host(chroma, 1, 1, GPUIMG_U8, 2, 0)};
    const gpuimg_view picture = on_host(colors, 2, 2, GPUIMG_U8, 3, GPUIMG_BGR);
    const gpuimg_frames video = {.layout = "NV12", .matrix = "bt709"}, planar = {.layout = "planar"};
    run_once(pipeline_of(NULL, &video, NULL), nv12, 2, &picture, 1);
    CHECK(colors[3][0] == 41 && colors[3][1] == 107 && colors[3][2] == 196);
    luma[0] = chroma[0] = 0;
    run_once(pipeline_of(NULL, NULL, &video), &picture, 1, nv12, 2);
    CHECK(luma[0] == 120 && chroma[0] == 90 && chroma[1] == 170);

    float tensor[3];
    for (int i = 0; i < 3; i++) shapes[i] = on_host(&tensor[i], 1, 1, GPUIMG_F32, 1, GPUIMG_BGR);
    run_once(pipeline_of("tensor:1x1", NULL, &planar), &bgr, 1, shapes, 3);
    CHECK(tensor[0] == 0 && tensor[1] == 0 && fabsf(tensor[2] - 1) < 1e-6f);
}

static void own_kernels_run_and_are_checked(void) {
    const char *source =
        "__global__ void scale(gpuimg::View<const uchar1> src, gpuimg::View<float> dst, float gain, int2 shift) {\n"
        "    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
        "    if (dst.contains(x, y)) dst(x, y) = gain * src.clamped(x + shift.x, y + shift.y).x;\n"
        "}";
    uint8_t pixels[2] = {2, 6};
    float found[2] = {0, 0}, gain = 0.5f;
    const int shift[2] = {1, 0};
    const gpuimg_view src = on_host(pixels, 2, 1, GPUIMG_U8, 1, 0), dst = on_host(found, 2, 1, GPUIMG_F32, 1, 0);
    gpuimg_argument arguments[4] = {
        {GPUIMG_ARG_READ, &src, 0}, {GPUIMG_ARG_WRITE, &dst, 0}, {GPUIMG_ARG_FLOAT, &gain, 0}, {GPUIMG_ARG_BYTES, shift, sizeof shift}};
    gpuimg_kernel *kernel;
    OK(gpuimg_kernel_create(device, "scale.cu", source, "scale", &kernel));
    OK(gpuimg_kernel_launch(kernel, stream, NULL, arguments, 4));
    CHECK(found[0] == 3 && found[1] == 3);
    arguments[3].size = 4;
    REFUSED("int2", gpuimg_kernel_launch(kernel, stream, NULL, arguments, 4));
    arguments[2].kind = GPUIMG_ARG_INT;
    REFUSED("float", gpuimg_kernel_launch(kernel, stream, NULL, arguments, 4));
    gpuimg_kernel_destroy(kernel);
    FAILS(GPUIMG_COMPILE_ERROR, "nonsense", gpuimg_kernel_create(device, "bad.cu", "__global__ void f() { nonsense; }", "f", &kernel));
    CHECK(!kernel);
}

static void statistics_reach_the_host_and_the_device(void) {
    uint8_t pixels[4] = {4, 1, 7, 4};
    const gpuimg_view src = on_host(pixels, 2, 2, GPUIMG_U8, 1, 0);
    gpuimg_statistic statistic = {.kind = GPUIMG_EXTREMES};
    gpuimg_extremes extremes;
    OK(gpuimg_measure(&statistic, stream, &src, &extremes, sizeof extremes, GPUIMG_HOST_MEMORY));
    CHECK(extremes.min.value == 1 && extremes.min.x == 1 && extremes.max.value == 7 && extremes.max.y == 1);
    REFUSED("room for 8", gpuimg_measure(&statistic, stream, &src, &extremes, 8, GPUIMG_HOST_MEMORY));

    uint32_t integral[9] = {0};
    size_t size;
    const gpuimg_view host = on_host(integral, sizeof integral, 1, GPUIMG_U8, 1, 0), result = uploaded(host);
    statistic.kind = GPUIMG_INTEGRAL_U32;
    OK(gpuimg_statistic_size(&statistic, &src, &size));
    OK(gpuimg_measure(&statistic, stream, &src, result.data, size, 0));
    OK(gpuimg_copy(stream, &result, &host));
    CHECK(size == sizeof integral && integral[5] == 5 && integral[8] == 16);
    REFUSED("256", gpuimg_measure(&statistic, stream, &src, (char *)result.data + 4, size, 0));

    float mean;
    const gpuimg_view level = on_host(&mean, 1, 1, GPUIMG_F32, 1, 0);
    OK(gpuimg_mean_pyramid(stream, &src, &level, 1));
    CHECK(mean == 4);
}

static void *use_from_another_thread(void *gl) {
    REFUSED("another thread", gpuimg_gl_unload_texture(gl, 1));
    return NULL;
}

static void textures_are_loaded_read_and_averaged(void) {
    uint8_t pixels[2][3] = {{255, 0, 0}, {0, 0, 51}}, back[2][3];
    const gpuimg_view src = uploaded(on_host(pixels, 1, 2, GPUIMG_U8, 3, GPUIMG_BGR)), dst = on_host(back, 1, 2, GPUIMG_U8, 3, GPUIMG_BGR);
    const int is_gpu = !strncmp(gpuimg_device_name(device), "cuda", 4);
    gpuimg_gl *own, *gl;
    REFUSED("no OpenGL context", gpuimg_gl_wrap(NULL, &gl));
    OK(gpuimg_gl_headless(device, &own));
    OK(gpuimg_gl_wrap(NULL, &gl));
    GLuint texture;
    glGenTextures(1, &texture);
    OK(gpuimg_gl_load_texture(gl, NULL, stream, &src, 1, texture, GPUIMG_GL_FLIP));
    CHECK(gpuimg_gl_load_texture(gl, NULL, stream, &src, 1, texture, GPUIMG_GL_FLIP | GPUIMG_GL_ZERO_COPY) == (is_gpu ? GPUIMG_OK : GPUIMG_UNSUPPORTED));

    double means[2][4];
    const gpuimg_gl_tiles rows = {.columns = 1, .rows = 2};
    OK(gpuimg_gl_reduce(gl, GPUIMG_GL_TEXTURE, texture, GPUIMG_GL_MEAN, &rows, means[0]));
    CHECK(fabs(means[0][0] - 0.2) < 1e-6 && means[0][2] == 0 && means[1][2] == 1);
    OK(gpuimg_gl_unload_texture(gl, texture));

    gpuimg_gl_shared *shared;
    gpuimg_pipeline *flip = pipeline_of("flip:y", NULL, NULL);
    OK(gpuimg_gl_share(gl, device, GPUIMG_GL_TEXTURE, texture, NULL, 0, &shared));
    CHECK(gpuimg_gl_is_zero_copy(shared) == is_gpu);
    OK(gpuimg_gl_write(shared, flip, stream, &src, 1, GPUIMG_GL_FLIP));
    OK(gpuimg_gl_read(shared, stream, &dst, 0));
    CHECK(!memcmp(back, pixels, sizeof back));
    REFUSED("flags", gpuimg_gl_read(shared, stream, &dst, GPUIMG_BGR));
    OK(gpuimg_gl_unshare(shared));

    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof back, NULL, GL_DYNAMIC_DRAW);
    OK(gpuimg_gl_share(gl, device, GPUIMG_GL_BUFFER, buffer, &dst, 0, &shared));
    OK(gpuimg_gl_write(shared, NULL, stream, &src, 1, GPUIMG_GL_FLIP));
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof back, back);
    CHECK(!memcmp(back[0], pixels[1], 3) && !memcmp(back[1], pixels[0], 3));
    OK(gpuimg_gl_unshare(shared));
    gpuimg_pipeline_destroy(flip);

    pthread_t other;
    CHECK(!pthread_create(&other, NULL, use_from_another_thread, gl) && !pthread_join(other, NULL));
    glDeleteTextures(1, &texture);
    REFUSED("does not exist", gpuimg_gl_load_texture(gl, NULL, stream, &src, 1, texture, 0));
    OK(gpuimg_gl_destroy(gl));
    OK(gpuimg_gl_destroy(own));
}

static void bad_input_is_refused(void) {
    uint8_t pixels[16] = {0}, results[16];
    const gpuimg_view good = on_host(pixels, 4, 4, GPUIMG_U8, 1, 0), dst = on_host(results, 4, 4, GPUIMG_U8, 1, 0);
    const gpuimg_stream no_stream = {NULL, NULL};
    const char *steps[] = {"median:4", NULL};
    gpuimg_pipeline *median = pipeline_of("median:3", NULL, NULL), *none;
    gpuimg_device *no_device;
    gpuimg_view bad;
#define REFUSED_WITH(field, value, phrase) \
    bad = good, bad.field = (value); \
    REFUSED(phrase, gpuimg_run(median, stream, &bad, 1, &dst, 1)); \
    REFUSED(phrase, gpuimg_run(median, stream, &good, 1, &bad, 1)); \
    REFUSED(phrase, gpuimg_copy(stream, &bad, &dst))
    REFUSED_WITH(data, NULL, "data is null");
    REFUSED_WITH(pitch, 3, "pitch of 3");
    REFUSED_WITH(width, 0, "0x4");
    REFUSED_WITH(sample, 5, "sample cannot be 5");
    REFUSED_WITH(channels, 5, "not 5");
    REFUSED_WITH(flags, 8, "flags");
    REFUSED("pipeline is null", gpuimg_run(NULL, stream, &good, 1, &dst, 1));
    REFUSED("source is null", gpuimg_run(median, stream, NULL, 1, &dst, 1));
    REFUSED("source is null", gpuimg_run(median, stream, &good, 0, &dst, 1));
    REFUSED("planes", gpuimg_run(median, stream, &good, 1, &dst, 0));
    REFUSED("device is null", gpuimg_run(median, no_stream, &good, 1, &dst, 1));
    REFUSED("4", gpuimg_pipeline_create(steps, 1, NULL, NULL, &none));
    REFUSED("step is null", gpuimg_pipeline_create(steps + 1, 1, NULL, NULL, &none));
    REFUSED("handle is null", gpuimg_pipeline_create(NULL, 0, NULL, NULL, NULL));
    REFUSED("not a device", gpuimg_device_open("gpu", &no_device));
    REFUSED("null", gpuimg_measure(NULL, stream, &good, results, 16, GPUIMG_HOST_MEMORY));
    REFUSED("null", gpuimg_kernel_launch(NULL, stream, NULL, NULL, 0));
    REFUSED("null", gpuimg_gl_read(NULL, stream, &dst, 0));
    CHECK(!none && !no_device);
    gpuimg_pipeline_destroy(none);
    gpuimg_device_close(no_device);
    gpuimg_pipeline_destroy(median);
}

int main(void) {
    OK(gpuimg_device_open(NULL, &device));
    OK(gpuimg_stream_create(device, &stream));
    bad_input_is_refused();
    threads_share_a_pipeline();
    regions_of_device_memory_are_filtered_in_place();
    channel_order_and_planes_are_respected();
    own_kernels_run_and_are_checked();
    statistics_reach_the_host_and_the_device();
    textures_are_loaded_read_and_averaged();
    printf("the C interface of gpuimg %s works on %s\n", gpuimg_version(), gpuimg_device_name(device));
    gpuimg_device_close(device);
    return 0;
}
