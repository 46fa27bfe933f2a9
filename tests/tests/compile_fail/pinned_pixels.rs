use gpuimg_core::{Image, PinnedImage, Stream};

fn read_across_a_download(stream: &Stream, image: &Image<u8>, mut pinned: PinnedImage<u8>) -> u8 {
    let pixels = pinned.pixels().unwrap();
    let _ = stream.download_async(image, &mut pinned);
    pixels[0]
}

fn written_across_an_upload(stream: &Stream, image: &mut Image<u8>, mut pinned: PinnedImage<u8>) {
    let pixels = pinned.pixels_mut().unwrap();
    let _ = stream.upload_async(&pinned, image);
    pixels[0] = 2;
}

fn main() {}
