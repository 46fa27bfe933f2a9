use gpuimg_core::{Image, PinnedImage, Stream, View};

fn a_view_outlives_its_image(image: Image<u8>) -> View<'static, u8> {
    image.view()
}

fn an_image_is_dropped_under_its_view(stream: &Stream, image: Image<u8>) {
    let view = image.view();
    drop(image);
    let _ = view.to_vec(stream);
}

fn pinned_pixels_outlive_their_image(pinned: PinnedImage<u8>) -> &'static [u8] {
    pinned.pixels().unwrap()
}

fn main() {}
