//! What the input's values mean: what the options say, else what the file states, else an assumption.

use anyhow::Result;
use gpuimg_core::{Color, Matrix, Primaries, Range, Siting, Spec, YuvFormat};
use gpuimg_filters::Chain;

use super::Args;
use crate::files::Picture;
use crate::report::say;
use crate::video::Header;

pub fn of_image(args: &Args, picture: &Picture) -> Result<Spec> {
    let stated = picture.metadata.color();
    let color = stated.unwrap_or(Color::SRGB).overridden(args.primaries, args.transfer);
    if stated.is_none() && args.converts_color() {
        say_assumed(assumed_color(args, color));
    }
    Ok(Spec::new(picture.format, picture.width, picture.height)?
        .with_color(color)
        .with_alpha(picture.metadata.alpha()))
}

pub fn of_video(args: &Args, header: &Header) -> Result<Spec> {
    let size = header.shape.size;
    let implied_primaries = (args.matrix == Some(Matrix::Bt2020)).then_some(Primaries::Bt2020);
    let color = Color::BT709.overridden(args.primaries.or(implied_primaries), args.transfer);
    let format = YuvFormat {
        layout: header.shape.format.layout,
        matrix: args.matrix.unwrap_or(Chain::usual_matrix(size.width, size.height, color)),
        range: args.range.or(header.range).unwrap_or(Range::Limited),
        siting: args.siting.or(header.siting).unwrap_or(Siting::Left),
    };
    Ok(Spec::yuv(format, size.width, size.height)?.with_color(color))
}

/// Says those of [`of_video`]'s assumptions that `chain`'s result depends on.
pub fn say_assumed_of_video(args: &Args, header: &Header, chain: &Chain) {
    let Some(yuv) = chain.input.yuv_format() else { return };
    let (format, in_rgb) = (header.shape.format, chain.passes_through_rgb);
    let output = chain.pipeline.spec().yuv_format().unwrap_or(yuv).layout;
    let rescales = in_rgb || output.bits() != yuv.layout.bits();
    let resamples = format.is_subsampled() && (in_rgb || output.subsampling() != yuv.layout.subsampling());
    let coding = [
        (args.matrix.is_none() && in_rgb && !format.is_mono).then(|| format!("--matrix {}", yuv.matrix)),
        (args.range.or(header.range).is_none() && rescales).then(|| format!("--range {}", yuv.range)),
        (args.siting.or(header.siting).is_none() && resamples).then(|| format!("--siting {}", yuv.siting)),
    ];
    say_assumed(
        coding.into_iter().chain(assumed_color(args, chain.input.color()).into_iter().filter(|_| in_rgb)),
    );
}

fn assumed_color(args: &Args, color: Color) -> [Option<String>; 2] {
    [
        args.transfer.is_none().then(|| format!("--transfer {}", color.transfer)),
        args.primaries.is_none().then(|| format!("--primaries {}", color.primaries)),
    ]
}

fn say_assumed(options: impl IntoIterator<Item = Option<String>>) {
    let options: Vec<String> = options.into_iter().flatten().collect();
    if !options.is_empty() {
        say(format_args!("assuming {} for the input", options.join(" ")));
    }
}
