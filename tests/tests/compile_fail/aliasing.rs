use gpuimg_core::kernel::Arg;
use gpuimg_core::{Image, Rect, Stream, ViewMut};
use gpuimg_filters::Median;

fn in_place(stream: &Stream, median: Median, mut image: Image<u8>) {
    let _ = median.apply_into(stream, &image, &mut image);
}

fn in_place_through_a_view(stream: &Stream, mut view: ViewMut<'_, u8>) {
    let _ = stream.copy(&view, &mut view);
}

fn in_place_in_a_launch(mut image: Image<u8>) {
    let _ = [Arg::read(&image), Arg::write(&mut image)];
}

fn two_writers(mut image: Image<u8>, rect: Rect) {
    let _ = (image.region_mut(rect), image.region_mut(rect));
}

fn a_writer_beside_its_parts(view: ViewMut<'_, u8>) {
    let _ = (view.split_rows(1), view);
}

fn two_writing_threads(stream: &Stream, mut image: Image<u8>) {
    std::thread::scope(|scope| {
        scope.spawn(|| stream.fill(&mut image, 1));
        scope.spawn(|| stream.fill(&mut image, 2));
    });
}

fn main() {}
