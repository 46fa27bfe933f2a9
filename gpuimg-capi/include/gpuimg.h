/* gpuimg: exact, fast image processing on the GPU. `cargo xtask header` writes this file.
 *
 * Errors   A call returns GPUIMG_OK or a code, and gpuimg_error_message() then names the cause.
 * Order    Calls queue work on a stream and return, as CUDA's do. Order the uses of one image on several streams
 *          yourself, and keep its memory until the work is complete. Calls on host memory finish with it first.
 * Threads  Any thread may use a device, a stream, a pipeline or a kernel, and several may at once. None may while
 *          it is destroyed. A gpuimg_gl and what is made from it belong to the thread that created them.
 * Context  Memory and streams are those of the GPU's primary context, which the CUDA runtime uses. The thread's
 *          current CUDA context and its OpenGL state are left as they were.
 */

#ifndef GPUIMG_H
#define GPUIMG_H

#include <stddef.h>
#include <stdint.h>

// On Windows, define GPUIMG_STATIC to link the static library instead of gpuimg.dll.
#if defined(_WIN32) && !defined(GPUIMG_STATIC)
#define GPUIMG_API __declspec(dllimport)
#else
#define GPUIMG_API
#endif

// A flag: the image's first row is the texture's last, which OpenGL draws at the top.
#define GPUIMG_GL_FLIP 16

// A flag: fail where pixels would have to pass through the host.
#define GPUIMG_GL_ZERO_COPY 32

// The most views of one frame.
#define GPUIMG_MAX_PLANES 4

// A flag: the memory is the host's. The call uploads or downloads it, and is done with it when it returns.
#define GPUIMG_HOST_MEMORY 1

// A flag: three or four channels are BGR or BGRA.
#define GPUIMG_BGR 2

// A CUDA GPU, or the CPU standing in for one.
typedef struct gpuimg_device gpuimg_device;

// An OpenGL context.
typedef struct gpuimg_gl gpuimg_gl;

// A texture, a renderbuffer or a buffer that is registered with a device.
typedef struct gpuimg_gl_shared gpuimg_gl_shared;

// A __global__ function of your own, compiled for one device.
typedef struct gpuimg_kernel gpuimg_kernel;

// Steps, and their plans for the frames that they have met.
typedef struct gpuimg_pipeline gpuimg_pipeline;

// GPUIMG_OK, or why a call failed.
typedef int32_t gpuimg_status;

// A queue of work. For a stream of your own, write {device, stream}.
typedef struct gpuimg_stream {
  // The device that runs it.
  const struct gpuimg_device *device;
  // A cudaStream_t or CUstream, or null for CUDA's default stream.
  void *handle;
} gpuimg_stream;

// The type of one channel of one pixel.
typedef uint32_t gpuimg_sample;

// Pixels in anybody's memory, at any offset and pitch. Nothing outside them is read into a result or written.
typedef struct gpuimg_view {
  // The first pixel, aligned to a sample.
  void *data;
  // The bytes from one row to the next.
  size_t pitch;
  // The number of columns.
  uint32_t width;
  // The number of rows.
  uint32_t height;
  // GPUIMG_U8 or another.
  gpuimg_sample sample;
  // From 1 to 4, interleaved.
  uint32_t channels;
  // Any of GPUIMG_HOST_MEMORY and GPUIMG_BGR.
  uint32_t flags;
} gpuimg_view;

// What an OpenGL name is of.
typedef uint32_t gpuimg_gl_kind;

// What to find of each channel.
typedef uint32_t gpuimg_gl_reduction;

// A part of a picture, and the grid of tiles that it is cut into.
typedef struct gpuimg_gl_tiles {
  // The tiles in a row.
  uint32_t columns;
  // The rows of tiles.
  uint32_t rows;
  // The part's x, y, width and height, or zeros for all of the picture.
  uint32_t region[4];
} gpuimg_gl_tiles;

// How many threads a launch has, as in <<<grid, block, shared_bytes>>>.
typedef struct gpuimg_launch_shape {
  // Blocks along x, y and z.
  uint32_t grid[3];
  // Threads of a block along x, y and z.
  uint32_t block[3];
  // Dynamic shared memory for each block.
  uint32_t shared_bytes;
} gpuimg_launch_shape;

// What an argument's value is, and so which parameters it suits.
typedef uint32_t gpuimg_argument_kind;

// One argument of a kernel.
typedef struct gpuimg_argument {
  // GPUIMG_ARG_READ or another.
  gpuimg_argument_kind kind;
  // Points to the view or the value.
  const void *value;
  // For GPUIMG_ARG_BYTES, the value's size.
  size_t size;
} gpuimg_argument;

// What a pipeline's input or output is. Names are those of the command's options, and null takes the default.
typedef struct gpuimg_frames {
  // Null for one image, "planar" for a view a channel, or YUV: "nv12", "i420", "p010", "yuyv"...
  const char *layout;
  // For YUV: "bt601", "bt709" or "bt2020". By default, what players assume at that size.
  const char *matrix;
  // For YUV: "limited", the default, or "full".
  const char *range;
  // For YUV input: "left", the default, "center" or "topleft".
  const char *siting;
  // For input: "srgb", "linear", "bt709", "pq" or "hlg". By default sRGB, or BT.709 for YUV.
  const char *transfer;
  // For input: "bt709", "p3" or "bt2020".
  const char *primaries;
  // For input, the last of two or four channels: "none", the default, "straight" or "premultiplied".
  const char *alpha;
} gpuimg_frames;

// What to measure, and so what the result is an array of. Channels are in the view's own order, and values in
// its own units.
typedef uint32_t gpuimg_statistic_kind;

// A statistic with its parameters. Those of other kinds are ignored.
typedef struct gpuimg_statistic {
  // GPUIMG_SUM or another.
  gpuimg_statistic_kind kind;
  // A tile's width in pixels.
  uint32_t tile_width;
  // A tile's height in pixels.
  uint32_t tile_height;
  // A histogram's bins.
  uint32_t bins;
  // Where the first bin starts.
  float low;
  // Where the last bin ends. This value itself is not counted, as in OpenCV.
  float high;
} gpuimg_statistic;

// The sum and the spread of a channel.
typedef struct gpuimg_moments {
  // Exact for integers.
  double sum;
  // The sum over the number of pixels.
  double mean;
  // The population's standard deviation.
  double std;
} gpuimg_moments;

// A value, and the first pixel in row order that has it.
typedef struct gpuimg_extreme {
  // NaN is passed over.
  double value;
  // The column.
  uint32_t x;
  // The row.
  uint32_t y;
} gpuimg_extreme;

// The ends of a channel's range.
typedef struct gpuimg_extremes {
  // The least.
  struct gpuimg_extreme min;
  // The greatest.
  struct gpuimg_extreme max;
} gpuimg_extremes;

// GL_TEXTURE_2D
#define GPUIMG_GL_TEXTURE 0

// GL_TEXTURE_RECTANGLE
#define GPUIMG_GL_RECTANGLE_TEXTURE 1

// GL_TEXTURE_2D_MULTISAMPLE
#define GPUIMG_GL_MULTISAMPLE_TEXTURE 2

// A renderbuffer.
#define GPUIMG_GL_RENDERBUFFER 3

// A framebuffer, which can be reduced but not shared. 0 is the window's.
#define GPUIMG_GL_FRAMEBUFFER 4

// A buffer, which can be shared but not reduced.
#define GPUIMG_GL_BUFFER 5

// The mean.
#define GPUIMG_GL_MEAN 0

// The sum.
#define GPUIMG_GL_SUM 1

// The least value.
#define GPUIMG_GL_MINIMUM 2

// The greatest value.
#define GPUIMG_GL_MAXIMUM 3

// A gpuimg_view, for a gpuimg::View<const T>.
#define GPUIMG_ARG_READ 0

// A gpuimg_view, for a gpuimg::View<T>.
#define GPUIMG_ARG_WRITE 1

// A float.
#define GPUIMG_ARG_FLOAT 2

// An int.
#define GPUIMG_ARG_INT 3

// Any other scalar, vector or struct. Only its size is checked.
#define GPUIMG_ARG_BYTES 4

// A double for each channel.
#define GPUIMG_SUM 0

// A double for each channel.
#define GPUIMG_MEAN 1

// A gpuimg_moments for each channel.
#define GPUIMG_MOMENTS 2

// A gpuimg_extremes for each channel.
#define GPUIMG_EXTREMES 3

// Doubles by row, column and channel. A tile at an edge has the mean of the pixels that it has.
#define GPUIMG_TILE_MEANS 4

// uint64_t counts by channel and bin.
#define GPUIMG_HISTOGRAM 5

// uint32_t sums by row, column and channel, with a first row and column of zeros. Refused if one could overflow.
#define GPUIMG_INTEGRAL_U32 6

// The same of int64_t.
#define GPUIMG_INTEGRAL_I64 7

// The same of double.
#define GPUIMG_INTEGRAL_F64 8

// The call worked.
#define GPUIMG_OK 0

// An argument is outside what the call accepts. Nothing was queued.
#define GPUIMG_INVALID 1

// The GPU, its driver, a compiler or OpenGL is missing, or cannot do this.
#define GPUIMG_UNSUPPORTED 2

// There is not enough memory.
#define GPUIMG_OUT_OF_MEMORY 3

// A kernel did not compile. The message has the compiler's.
#define GPUIMG_COMPILE_ERROR 4

// A call into CUDA, OpenGL or the system failed.
#define GPUIMG_SYSTEM_ERROR 5

// A kernel faulted, and the device is unusable.
#define GPUIMG_DEVICE_FAULT 6

// A fault in gpuimg itself.
#define GPUIMG_INTERNAL_ERROR 7

// uint8_t
#define GPUIMG_U8 0

// uint16_t
#define GPUIMG_U16 1

// int16_t
#define GPUIMG_I16 2

// IEEE 754 half precision
#define GPUIMG_F16 3

// float
#define GPUIMG_F32 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens "cuda", "cuda:N", "host" or "auto". Null means GPUIMG_DEVICE, or else the first GPU, or else the host.
GPUIMG_API gpuimg_status gpuimg_device_open(const char *name, struct gpuimg_device **device);

// Closes a device, with the streams and images created on it. Null is allowed, here and wherever a handle ends.
GPUIMG_API void gpuimg_device_close(struct gpuimg_device *device);

// Such as "cuda:0 (NVIDIA H100)". The text lasts as long as the device.
GPUIMG_API const char *gpuimg_device_name(const struct gpuimg_device *device);

// Creates a stream that does not synchronise with CUDA's default one. CUDA's own calls accept its handle.
GPUIMG_API gpuimg_status gpuimg_stream_create(const struct gpuimg_device *device, struct gpuimg_stream *stream);

// Destroys a stream from gpuimg_stream_create. Its queued work still completes.
GPUIMG_API gpuimg_status gpuimg_stream_destroy(struct gpuimg_stream stream);

// Waits for all of a stream's work.
GPUIMG_API gpuimg_status gpuimg_stream_synchronize(struct gpuimg_stream stream);

// Wraps the context that is current on this thread, which must be so for each later call too. `loader` is such as
// glfwGetProcAddress, or null to ask EGL or GLX.
GPUIMG_API gpuimg_status gpuimg_gl_wrap(void *(*loader)(const char *name), struct gpuimg_gl **gl);

// Creates a context with no window on a device's GPU, or on any if that is null, and makes it current.
GPUIMG_API gpuimg_status gpuimg_gl_headless(const struct gpuimg_device *device, struct gpuimg_gl **gl);

// Nonzero if the context is current on this thread.
GPUIMG_API int32_t gpuimg_gl_is_current(const struct gpuimg_gl *gl);

// Destroys the handle, on its own thread. A wrapped context must be current for its registrations to be freed.
GPUIMG_API gpuimg_status gpuimg_gl_destroy(struct gpuimg_gl *gl);

// Loads an image into a GL_TEXTURE_2D as glTexImage2D would, giving it storage if it lacks the size or the type.
// With a pipeline, it loads what that makes of `src`. `flags` may have GPUIMG_GL_FLIP and GPUIMG_GL_ZERO_COPY.
//
// The texture stays registered. Unload it before you call glTexImage2D on it yourself.
GPUIMG_API
gpuimg_status gpuimg_gl_load_texture(const struct gpuimg_gl *gl,
                                     const struct gpuimg_pipeline *pipeline,
                                     struct gpuimg_stream stream,
                                     const struct gpuimg_view *src,
                                     size_t src_count,
                                     uint32_t texture,
                                     uint32_t flags);

// Unregisters a texture that was loaded, and leaves its pixels.
GPUIMG_API gpuimg_status gpuimg_gl_unload_texture(const struct gpuimg_gl *gl, uint32_t texture);

// Registers an object that has storage. For a buffer, `layout` gives the pitch, size, format and order of the pixels at its
// start. `flags` may have GPUIMG_GL_ZERO_COPY.
GPUIMG_API
gpuimg_status gpuimg_gl_share(const struct gpuimg_gl *gl,
                              const struct gpuimg_device *device,
                              gpuimg_gl_kind kind,
                              uint32_t name,
                              const struct gpuimg_view *layout,
                              uint32_t flags,
                              struct gpuimg_gl_shared **shared);

// Nonzero if the pixels stay on the GPU.
GPUIMG_API int32_t gpuimg_gl_is_zero_copy(const struct gpuimg_gl_shared *shared);

// Unregisters the object, on its own thread.
GPUIMG_API gpuimg_status gpuimg_gl_unshare(struct gpuimg_gl_shared *shared);

// Writes an image of the object's size and any format, or what a pipeline makes of `src`. Later OpenGL commands
// see it. `flags` may have GPUIMG_GL_FLIP.
GPUIMG_API
gpuimg_status gpuimg_gl_write(const struct gpuimg_gl_shared *shared,
                              const struct gpuimg_pipeline *pipeline,
                              struct gpuimg_stream stream,
                              const struct gpuimg_view *src,
                              size_t src_count,
                              uint32_t flags);

// Reads what earlier OpenGL commands drew into an image of the object's size and any format. `flags` may have
// GPUIMG_GL_FLIP.
GPUIMG_API
gpuimg_status gpuimg_gl_read(const struct gpuimg_gl_shared *shared,
                             struct gpuimg_stream stream,
                             const struct gpuimg_view *dst,
                             uint32_t flags);

// Reduces a picture in OpenGL alone, and waits for the result: red, green, blue and alpha as a shader sees them,
// for each tile, row by row from the picture's row 0. `tiles` may be null for one tile, and so four values.
GPUIMG_API
gpuimg_status gpuimg_gl_reduce(const struct gpuimg_gl *gl,
                               gpuimg_gl_kind kind,
                               uint32_t name,
                               gpuimg_gl_reduction reduction,
                               const struct gpuimg_gl_tiles *tiles,
                               double *result);

// Allocates zeroed device memory for a view's width, height, sample and channels, and sets its data and pitch.
// It comes from a pool, in the stream's order, as with cudaMallocAsync.
GPUIMG_API gpuimg_status gpuimg_image_create(struct gpuimg_stream stream, struct gpuimg_view *view);

// Gives back the memory from gpuimg_image_create once the stream's work so far is complete, as with cudaFreeAsync.
GPUIMG_API gpuimg_status gpuimg_image_destroy(struct gpuimg_stream stream, void *data);

// Copies, uploads or downloads, as the views' flags say. They have one size and format, and no channel moves.
GPUIMG_API
gpuimg_status gpuimg_copy(struct gpuimg_stream stream,
                          const struct gpuimg_view *src,
                          const struct gpuimg_view *dst);

// Compiles the function `entry`, or finds it in the cache. Its CUDA C++ is `source`, which messages call `path`;
// or, if `source` is null, the file at `path` with the files that it includes.
GPUIMG_API
gpuimg_status gpuimg_kernel_create(const struct gpuimg_device *device,
                                   const char *path,
                                   const char *source,
                                   const char *entry,
                                   struct gpuimg_kernel **kernel);

// Destroys a kernel. Its queued work still completes.
GPUIMG_API void gpuimg_kernel_destroy(struct gpuimg_kernel *kernel);

// Checks the arguments against the function's parameters, and queues it. A null `shape` gives a thread to each
// pixel of the first view that is written, and some to spare, in blocks of 32 by 8.
GPUIMG_API
gpuimg_status gpuimg_kernel_launch(const struct gpuimg_kernel *kernel,
                                   struct gpuimg_stream stream,
                                   const struct gpuimg_launch_shape *shape,
                                   const struct gpuimg_argument *arguments,
                                   size_t argument_count);

// Parses steps, each written as on the command line: "median:15,border=reflect". With none it converts between
// `input` and `output`, which may be null for one sRGB image. A kernel:FILE.cu step reads its file now.
GPUIMG_API
gpuimg_status gpuimg_pipeline_create(const char *const *steps,
                                     size_t step_count,
                                     const struct gpuimg_frames *input,
                                     const struct gpuimg_frames *output,
                                     struct gpuimg_pipeline **pipeline);

// Destroys a pipeline. Its queued work still completes.
GPUIMG_API void gpuimg_pipeline_destroy(struct gpuimg_pipeline *pipeline);

// Describes the output for `src`, whose pixels are not touched: `dst_count` views in tight rows, with null data
// and the source's GPUIMG_BGR. `dst` has room for GPUIMG_MAX_PLANES.
GPUIMG_API
gpuimg_status gpuimg_pipeline_output(const struct gpuimg_pipeline *pipeline,
                                     const struct gpuimg_device *device,
                                     const struct gpuimg_view *src,
                                     size_t src_count,
                                     struct gpuimg_view *dst,
                                     size_t *dst_count);

// Queues the steps. `src` is the input's planes, or an image and then the further images that steps such as add
// take. `dst` is as gpuimg_pipeline_output describes, at any pitch, and overlaps none of them.
//
// The first frames of each size and format are planned, and their kernels compiled or found in the cache.
GPUIMG_API
gpuimg_status gpuimg_run(const struct gpuimg_pipeline *pipeline,
                         struct gpuimg_stream stream,
                         const struct gpuimg_view *src,
                         size_t src_count,
                         const struct gpuimg_view *dst,
                         size_t dst_count);

// The size in bytes of the result for `src`, whose pixels are not touched.
GPUIMG_API
gpuimg_status gpuimg_statistic_size(const struct gpuimg_statistic *statistic,
                                    const struct gpuimg_view *src,
                                    size_t *size);

// Measures `src` into `result`, which has `size` bytes. With `flags` of GPUIMG_HOST_MEMORY it waits for the result.
// With 0 it only queues the work, and `result` is device memory aligned to 256 bytes, as cudaMalloc gives.
GPUIMG_API
gpuimg_status gpuimg_measure(const struct gpuimg_statistic *statistic,
                             struct gpuimg_stream stream,
                             const struct gpuimg_view *src,
                             void *result,
                             size_t size,
                             uint32_t flags);

// Queues the means over squares of 2, 4, 8 and so on. Level i has float samples, and each side of the source
// divided by 2 << i, rounded up. The last possible level is one pixel.
GPUIMG_API
gpuimg_status gpuimg_mean_pyramid(struct gpuimg_stream stream,
                                  const struct gpuimg_view *src,
                                  const struct gpuimg_view *levels,
                                  size_t level_count);

// The cause of this thread's latest failure. The text lasts until its next one.
GPUIMG_API const char *gpuimg_error_message(void);

// The library's version, such as "1.2.3".
GPUIMG_API const char *gpuimg_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GPUIMG_H */
