use gpuimg_core::kernel::Arch;
use gpuimg_core::{Format, Pixel};

use super::*;

fn video(layout: YuvLayout) -> Spec {
    let format = YuvFormat { layout, matrix: Matrix::Bt601, range: Range::Full, siting: Siting::Center };
    Spec::yuv(format, 33, 17).unwrap()
}

fn chain(input: Spec, steps: &str, destination: Destination) -> Result<Chain> {
    Chain::new(input, &steps.split_whitespace().map(str::parse).collect::<Result<Vec<_>>>()?, destination)
}

fn to_video(input: Spec, steps: &str) -> Chain {
    chain(input, steps, Destination::Video(VideoOptions::default())).unwrap()
}

fn output(chain: &Chain) -> YuvFormat {
    chain.pipeline.spec().yuv_format().unwrap()
}

#[test]
fn steps_on_planes_keep_every_format() {
    for &layout in YuvLayout::ALL {
        let chain = to_video(video(layout), "median:3 percentile:10,size=3");
        assert_eq!((chain.pipeline.spec(), chain.passes_through_rgb), (video(layout), false));
    }
}

#[test]
fn a_median_is_on_planes_unless_it_lies_between_steps_in_rgb() {
    let on_planes = "median:3".parse::<Step>().unwrap().sources(Arch::HOPPER, u8::FORMAT).unwrap();
    for (steps, is_on_planes) in
        [("median:3 gray", true), ("gray median:3", true), ("convert:u8 median:3 gray", false)]
    {
        let sources = to_video(video(YuvLayout::I420), steps).pipeline.sources(Arch::HOPPER);
        assert_eq!(sources.contains(&on_planes[0]), is_on_planes, "{steps}");
    }
}

#[test]
fn hdr_gets_ten_bits_and_the_bt2020_matrix() {
    use YuvLayout::*;
    for (from, to) in [(I420, I420P10), (Nv12, P010), (Yuyv, I422P10), (I444P12, I444P12)] {
        let format = output(&to_video(video(from), "color:hlg"));
        assert_eq!((format.layout, format.matrix, format.range), (to, Matrix::Bt2020, Range::Full));
    }
    let eight_bits = Destination::Video(VideoOptions { layout: Some(Nv12), ..VideoOptions::default() });
    assert!(chain(video(I420), "color:pq", eight_bits).unwrap_err().to_string().contains("choose p010"));
}

#[test]
fn chroma_moves_only_where_it_is_resampled_for_another_layout() {
    for (steps, layout, siting) in [
        ("gray", YuvLayout::Nv12, Siting::Center),
        ("", YuvLayout::I420P10, Siting::Center),
        ("gray", YuvLayout::I420P10, Siting::Left),
        ("", YuvLayout::I422, Siting::Left),
    ] {
        let destination =
            Destination::Video(VideoOptions { layout: Some(layout), ..VideoOptions::default() });
        assert_eq!(
            output(&chain(video(YuvLayout::I420), steps, destination).unwrap()).siting,
            siting,
            "{layout}"
        );
    }
}

#[test]
fn an_image_of_video_has_the_samples_that_its_steps_give() {
    for (layout, steps, format) in [
        (YuvLayout::I420, "", "u8x3"),
        (YuvLayout::P010, "median:3", "u16x3"),
        (YuvLayout::I420, "color:srgb", "u8x3"),
        (YuvLayout::I420, "color:pq gray", "u16x1"),
        (YuvLayout::I420, "color:linear", "f32x3"),
    ] {
        let spec = chain(video(layout), steps, Destination::Image).unwrap().pipeline.spec();
        assert_eq!(spec.format(), format.parse::<Format>().unwrap(), "{steps}");
    }
}

#[test]
fn planes_must_be_single_channels_that_keep_their_format() {
    let median = ["median:3".parse::<Step>().unwrap()];
    assert!(Pipeline::builder(video(YuvLayout::Nv12)).each_plane(&median).is_err());
    assert!(Pipeline::builder(video(YuvLayout::I420)).each_plane(&[Convert(Sample::U16)]).is_err());
}

#[test]
fn moves_are_on_planes_where_the_subsampling_allows() {
    use YuvLayout::*;
    for (layout, steps, is_on_planes, swaps_axes) in [
        (Nv12, "crop:9x7,x=2,y=4", true, false),
        (I420, "crop:9x7,x=2,y=3", false, false),
        (I422, "crop:9x7,x=2,y=3 rotate:180 rotate:0", true, false),
        (I420, "rotate:-90", true, true),
        (I420P10, "transpose median:3 rotate:90", true, false),
        (I422, "transpose", false, true),
        (I444P12, "rotate:45", false, false),
    ] {
        let chain = to_video(video(layout), steps);
        assert_eq!((!chain.passes_through_rgb, chain.swaps_axes), (is_on_planes, swaps_axes), "{steps}");
    }
}

#[test]
fn steps_that_need_integers_take_video() {
    for layout in [YuvLayout::I420, YuvLayout::P010] {
        for steps in ["equalize", "clahe", "gray threshold:otsu", "color:bt709 lut:255/0"] {
            assert_eq!(output(&to_video(video(layout), steps)).layout, layout, "{steps}");
        }
    }
}

#[test]
fn the_matrix_follows_the_final_size() {
    let input = video(YuvLayout::I420).with_color(Color { primaries: Primaries::Bt2020, ..Color::BT709 });
    for steps in ["color:bt709 resize:1280x16", "resize:1280x16 color:bt709"] {
        assert_eq!(output(&to_video(input, steps)).matrix, Matrix::Bt709, "{steps}");
    }
}
