use gpuimg_core::kernel::{Kernel, LaunchShape};
use gpuimg_core::{Image, Stream};

fn without_unsafe(stream: &Stream, image: &Image, kernel: &Kernel, shape: LaunchShape) {
    let _ = Image::from_raw(stream.device(), 256, *image.layout(), ());
    let _ = Image::unwritten_like(stream, image.view());
    let _ = Stream::from_raw(stream.device(), std::ptr::null_mut());
    let _ = stream.launch(kernel, shape, &[]);
}

fn main() {}
