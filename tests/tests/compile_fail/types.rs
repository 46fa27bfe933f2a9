use gpuimg_core::{Image, Stream, View, ViewMut};
use gpuimg_filters::Median;

fn another_sample_type(stream: &Stream, median: Median, src: View<'_, u16>, dst: ViewMut<'_, i16>) {
    let _ = median.apply_into(stream, src, dst);
}

fn another_channel_count(stream: &Stream, dst: ViewMut<'_, [u8; 3]>) {
    let _ = stream.fill(dst, [0u8; 4]);
}

fn writing_a_read_only_view(stream: &Stream, view: View<'_, u8>) {
    let _ = stream.fill(view, 0u8);
}

fn borrowed_memory_in_an_asynchronous_upload(stream: &Stream, pixels: &[u8], image: &mut Image<u8>) {
    let _ = stream.upload_async(pixels, image);
}

fn main() {}
