//! The caller's own kernels.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use gpuimg_core::kernel::{Arg, LaunchShape, UserCode, UserKernel};
use smallvec::SmallVec;

use crate::device::{gpuimg_device, gpuimg_stream};
use crate::status::{Result, array, call, create, destroy, given, gpuimg_status, invalid, text};
use crate::view::{Images, gpuimg_view};

/// A __global__ function of your own, compiled for one device.
pub struct gpuimg_kernel(UserKernel);

/// What an argument's value is, and so which parameters it suits.
pub type gpuimg_argument_kind = u32;
/// A gpuimg_view, for a gpuimg::View<const T>.
pub const GPUIMG_ARG_READ: gpuimg_argument_kind = 0;
/// A gpuimg_view, for a gpuimg::View<T>.
pub const GPUIMG_ARG_WRITE: gpuimg_argument_kind = 1;
/// A float.
pub const GPUIMG_ARG_FLOAT: gpuimg_argument_kind = 2;
/// An int.
pub const GPUIMG_ARG_INT: gpuimg_argument_kind = 3;
/// Any other scalar, vector or struct. Only its size is checked.
pub const GPUIMG_ARG_BYTES: gpuimg_argument_kind = 4;

/// One argument of a kernel.
#[repr(C)]
pub struct gpuimg_argument {
    /// GPUIMG_ARG_READ or another.
    pub kind: gpuimg_argument_kind,
    /// Points to the view or the value.
    pub value: *const c_void,
    /// For GPUIMG_ARG_BYTES, the value's size.
    pub size: usize,
}

/// How many threads a launch has, as in <<<grid, block, shared_bytes>>>.
#[repr(C)]
pub struct gpuimg_launch_shape {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block along x, y and z.
    pub block: [u32; 3],
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
}

/// Compiles the function `entry`, or finds it in the cache. Its CUDA C++ is `source`, which messages call `path`;
/// or, if `source` is null, the file at `path` with the files that it includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_kernel_create(
    device: Option<&gpuimg_device>,
    path: *const c_char,
    source: *const c_char,
    entry: *const c_char,
    kernel: Option<&mut MaybeUninit<*mut gpuimg_kernel>>,
) -> gpuimg_status {
    // SAFETY: each text is null or a C string, and the caller vouches for its own kernel.
    create(kernel, || unsafe {
        let (device, path) = (&given(device, "the device")?.device, text(path, "the path")?);
        let code = if source.is_null() {
            UserCode::read(path)?
        } else {
            UserCode::new(path, text(source, "the source")?)
        };
        Ok(gpuimg_kernel(UserKernel::new(device, &code, text(entry, "the entry")?)?))
    })
}

/// Destroys a kernel. Its queued work still completes.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_kernel_destroy(kernel: Option<Box<gpuimg_kernel>>) {
    destroy(kernel);
}

/// Checks the arguments against the function's parameters, and queues it. A null `shape` gives a thread to each
/// pixel of the first view that is written, and some to spare, in blocks of 32 by 8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_kernel_launch(
    kernel: Option<&gpuimg_kernel>,
    stream: gpuimg_stream<'_>,
    shape: Option<&gpuimg_launch_shape>,
    arguments: *const gpuimg_argument,
    argument_count: usize,
) -> gpuimg_status {
    // SAFETY: the stream is live, the array is that long, and each argument points to what its kind says.
    call(|| unsafe {
        let (kernel, stream) = (given(kernel, "the kernel")?, stream.get()?);
        let arguments = array(arguments, argument_count, "the array of arguments")?;
        let views = || {
            arguments.iter().filter(|argument| matches!(argument.kind, GPUIMG_ARG_READ | GPUIMG_ARG_WRITE))
        };
        // A kernel may read what it writes, or write only some of it.
        let source = |view: &gpuimg_argument| view.get::<gpuimg_view>()?.source(&stream);
        let mut images: Images = views().map(source).collect::<Result<_>>()?;

        let written = views().position(|view| view.kind == GPUIMG_ARG_WRITE).map(|index| &images[index]);
        let shape = match (shape, written) {
            (Some(&gpuimg_launch_shape { grid, block, shared_bytes }), _) => {
                LaunchShape { grid, block, shared_bytes }
            }
            (None, Some(image)) => LaunchShape::covering(image.width(), image.height(), [32, 8]),
            (None, None) => return invalid("no view is written, so the launch needs a shape".into()),
        };

        let mut each = images.iter_mut();
        let mut image = || each.next().expect("each view has an image");
        let args = arguments.iter().map(|argument| match argument.kind {
            GPUIMG_ARG_READ => Ok(Arg::read(&*image())),
            GPUIMG_ARG_WRITE => Ok(Arg::write(image())),
            GPUIMG_ARG_FLOAT => argument.get::<f32>().map(Arg::value),
            GPUIMG_ARG_INT => argument.get::<i32>().map(Arg::value),
            GPUIMG_ARG_BYTES => {
                array(argument.value.cast(), argument.size, "an argument's value").map(Arg::untyped)
            }
            other => {
                invalid(format!("an argument's kind cannot be {other}: use one of the header's constants"))
            }
        });
        kernel.0.launch(&stream, shape, &args.collect::<Result<SmallVec<[_; 16]>>>()?)?;

        let mut written = views().zip(&images).filter(|(view, _)| view.kind == GPUIMG_ARG_WRITE);
        written.try_for_each(|(view, image)| view.get::<gpuimg_view>()?.finish(&stream, image))
    })
}

impl gpuimg_argument {
    /// # Safety
    /// Its value is null or a `T`.
    unsafe fn get<T>(&self) -> Result<&T> {
        // SAFETY: the caller's contract.
        given(unsafe { self.value.cast::<T>().as_ref() }, "an argument's value")
    }
}
