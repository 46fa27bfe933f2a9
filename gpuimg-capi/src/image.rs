//! Images that the library allocates, and transfers.

use std::ffi::c_void;

use gpuimg_core::Image;

use crate::device::gpuimg_stream;
use crate::status::{call, given, gpuimg_status, invalid};
use crate::view::{GPUIMG_HOST_MEMORY, gpuimg_view};

/// Allocates zeroed device memory for a view's width, height, sample and channels, and sets its data and pitch.
/// It comes from a pool, in the stream's order, as with cudaMallocAsync.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_image_create(
    stream: gpuimg_stream<'_>,
    view: Option<&mut gpuimg_view>,
) -> gpuimg_status {
    call(|| {
        let (view, owner) = (given(view, "the view")?, given(stream.device, "the stream's device")?);
        // SAFETY: the stream is live.
        let (shape, stream) = (view.shape()?, unsafe { stream.get() }?);
        let image = Image::with_format(&stream, shape.format(), shape.width(), shape.height())?;
        let address = image.view().address();
        *view = gpuimg_view::new(address as *mut c_void, *image.layout(), view.flags & !GPUIMG_HOST_MEMORY);
        owner.images.lock().insert(address, image);
        Ok(())
    })
}

/// Gives back the memory from gpuimg_image_create once the stream's work so far is complete, as with cudaFreeAsync.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_image_destroy(stream: gpuimg_stream<'_>, data: *mut c_void) -> gpuimg_status {
    call(|| {
        // SAFETY: the stream is live.
        let (owner, stream) = (given(stream.device, "the stream's device")?, unsafe { stream.get() }?);
        let image = owner.images.lock().remove(&(data as u64));
        match image {
            Some(mut image) => Ok(stream.claim(&mut image)?),
            None if data.is_null() => Ok(()),
            None => {
                invalid(format!("{data:?} did not come from gpuimg_image_create, or was destroyed before"))
            }
        }
    })
}

/// Copies, uploads or downloads, as the views' flags say. They have one size and format, and no channel moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_copy(
    stream: gpuimg_stream<'_>,
    src: Option<&gpuimg_view>,
    dst: Option<&gpuimg_view>,
) -> gpuimg_status {
    // SAFETY: the stream is live, and the views tell the truth.
    call(|| unsafe {
        let (src, dst, stream) = (given(src, "the source")?, given(dst, "the destination")?, stream.get()?);
        let from = src.source(&stream)?;
        match dst.is_on_host() {
            true => dst.finish(&stream, &from),
            false => Ok(stream.copy(&from, &mut dst.destination(&stream)?)?),
        }
    })
}
