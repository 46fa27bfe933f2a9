//! Shares memory and a stream with cudarc. It needs a GPU.

use std::error::Error;
use std::sync::Arc;

use cudarc::driver::{CudaContext, DevicePtr};
use gpuimg_core::{Device, Image, Layout, Pixel, Selector, Stream};
use gpuimg_filters::Median;

fn main() -> Result<(), Box<dyn Error>> {
    // Both libraries use the GPU's primary context.
    let device = Device::open(Selector::Cuda(0))?;
    let their_stream = CudaContext::new(0)?.new_stream()?;
    // SAFETY: `their_stream` outlives it.
    let stream = unsafe { Stream::from_raw(&device, their_stream.cu_stream().cast()) }?;

    let src = Arc::new(their_stream.clone_htod(&[1u8, 2, 3, 4, 5, 6, 7, 8, 9])?);
    let dst = Arc::new(their_stream.alloc_zeros::<u8>(9)?);
    let layout = Layout::tight(u8::FORMAT, 3, 3)?;
    // SAFETY: each slice holds the layout, each image keeps its slice alive, and all work is on one stream.
    let (src_image, mut dst_image) = unsafe {
        (
            Image::from_raw(&device, src.device_ptr(&their_stream).0, layout, src.clone())?,
            Image::from_raw(&device, dst.device_ptr(&their_stream).0, layout, dst.clone())?,
        )
    };
    Median::new(3)?.apply_into(&stream, &src_image, &mut dst_image)?;

    let filtered = their_stream.clone_dtoh(&*dst)?;
    their_stream.synchronize()?;
    assert_eq!(filtered, [2, 3, 3, 4, 5, 6, 7, 7, 8]);
    println!("cudarc reads {filtered:?}");
    Ok(())
}
