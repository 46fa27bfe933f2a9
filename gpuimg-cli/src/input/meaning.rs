//! What the input's values mean: what the options say, else what the file states, else an assumption.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::Result;
use gpuimg_core::{Color, Range, Siting, Spec, YuvFormat};
use gpuimg_filters::{Chain, Step};

use super::Input;
use crate::files::Picture;
use crate::report::say;
use crate::video::Header;

/// Whether a step's result depends on the transfer and the primaries.
pub fn converts_color(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.name() == "color")
}

pub fn of_image(input: &Input, steps: &[Step], picture: &Picture) -> Result<Spec> {
    let stated = picture.metadata.color();
    let color = stated.unwrap_or(Color::SRGB).overridden(input.primaries, input.transfer);
    if stated.is_none() && converts_color(steps) {
        say_assumed(assumed_color(input, color));
    }
    Ok(Spec::new(picture.format, picture.width, picture.height)?
        .with_color(color)
        .with_alpha(picture.metadata.alpha()))
}

pub fn of_video(input: &Input, header: &Header) -> Result<Spec> {
    let size = header.shape.size;
    let color = Chain::usual_color(input.matrix, input.primaries, input.transfer);
    let format = YuvFormat {
        layout: header.shape.format.layout,
        matrix: input.matrix.unwrap_or(Chain::usual_matrix(size.width, size.height, color)),
        range: input.range.or(header.range).unwrap_or(Range::Limited),
        siting: input.siting.or(header.siting).unwrap_or(Siting::Left),
    };
    Ok(Spec::yuv(format, size.width, size.height)?.with_color(color))
}

/// Says those of [`of_video`]'s assumptions that `chain`'s result depends on.
pub fn say_assumed_of_video(input: &Input, header: &Header, chain: &Chain) {
    let Some(yuv) = chain.input.yuv_format() else { return };
    let (format, in_rgb) = (header.shape.format, chain.passes_through_rgb);
    let output = chain.pipeline.spec().yuv_format().unwrap_or(yuv).layout;
    let rescales = in_rgb || output.bits() != yuv.layout.bits();
    let resamples = format.is_subsampled() && (in_rgb || output.subsampling() != yuv.layout.subsampling());
    let coding = [
        (input.matrix.is_none() && in_rgb && !format.is_mono).then(|| format!("--matrix {}", yuv.matrix)),
        (input.range.or(header.range).is_none() && rescales).then(|| format!("--range {}", yuv.range)),
        (input.siting.or(header.siting).is_none() && resamples).then(|| format!("--siting {}", yuv.siting)),
    ];
    say_assumed(
        coding.into_iter().chain(assumed_color(input, chain.input.color()).into_iter().filter(|_| in_rgb)),
    );
}

fn assumed_color(input: &Input, color: Color) -> [Option<String>; 2] {
    [
        input.transfer.is_none().then(|| format!("--transfer {}", color.transfer)),
        input.primaries.is_none().then(|| format!("--primaries {}", color.primaries)),
    ]
}

fn say_assumed(options: impl IntoIterator<Item = Option<String>>) {
    let options: Vec<String> = options.into_iter().flatten().collect();
    // A folder's files would each repeat it.
    static SAID: Mutex<BTreeSet<Vec<String>>> = Mutex::new(BTreeSet::new());
    if !options.is_empty() && SAID.lock().is_ok_and(|mut said| said.insert(options.clone())) {
        say(format_args!("assuming {} for the input", options.join(" ")));
    }
}
