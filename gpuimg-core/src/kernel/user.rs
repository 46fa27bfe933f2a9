//! Whole kernels of a user's, whose launches are checked and safe.

use super::signature::Signature;
use super::text::is_word_letter;
use super::{Arg, Kernel, LaunchShape, UserCode};
use crate::{Device, Result, Stream};

/// A `__global__` function of your own, compiled for one device.
///
/// | Parameter | Argument |
/// |---|---|
/// | `gpuimg::View<const uchar3>`, `gpuimg::View<const float>`, ... | [`Arg::read`] of that format |
/// | `gpuimg::View<uchar3>`, ... | [`Arg::write`] of that format |
/// | `gpuimg::View<unsigned>`, `gpuimg::View<int>` | a u8x4 image, each pixel one word |
/// | `cudaTextureObject_t` | [`Arg::texture`] |
/// | `float`, `int`, `float3`, ... | [`Arg::value`] of `f32`, `i32`, `[f32; 3]`, ... |
/// | `bool` | [`Arg::flag`] |
/// | a struct | [`Arg::value`] of a struct or array of its size |
#[derive(Clone, Debug)]
pub struct UserKernel {
    kernel: Kernel,
    signature: Signature,
}

impl UserKernel {
    /// Compiles the function `entry`, or finds it in a cache or bundle. It needs no `extern "C"`, and may be
    /// in a namespace or a template, as `filters::blur<3>`.
    ///
    /// # Errors
    /// As [`Device::kernel`].
    ///
    /// # Safety
    /// In every launch that is made of it, whatever the shape, the images' sizes and the values, the kernel
    /// is free of races, touches no global memory outside its views, and writes no view of const pixels.
    pub unsafe fn new(device: &Device, code: &UserCode, entry: &str) -> Result<Self> {
        let kernel = device.kernel(&code.source(entry))?;
        let name =
            entry.split('<').next().and_then(|path| path.rsplit(|letter| !is_word_letter(letter)).next());
        let signature =
            Signature::read(&kernel, entry, &code.parameter_lists("void", name.unwrap_or(entry)))?;
        Ok(Self { kernel, signature })
    }

    /// Checks `args` against the function's parameters, and queues it in order with all other work on them.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the argument that does not suit, or as
    /// [`Stream::launch`].
    pub fn launch(&self, stream: &Stream, shape: LaunchShape, args: &[Arg<'_>]) -> Result<()> {
        self.signature.check(args.iter().map(Arg::given))?;
        // SAFETY: the arguments match, and whoever made `self` vouched for the rest.
        unsafe { stream.launch(&self.kernel, shape, args) }
    }
}
