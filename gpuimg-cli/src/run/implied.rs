//! The steps that an output's format implies, so that colour and alpha are converted and not reinterpreted.

use anyhow::{Result, ensure};
use gpuimg_core::pipeline::PipelineBuilder;
use gpuimg_core::{Alpha, Color, Pipeline, Sample, Spec, Transfer};
use gpuimg_filters::{Chain, Destination, Step};

use super::Args;
use crate::files::{Colors, Conventions, Metadata, Transparency};
use crate::input::meaning;

/// Steps whose results are signed numbers, and no longer colours.
const GIVE_NUMBERS: [&str; 4] = ["laplacian", "scharr", "sobel", "tensor"];

/// The user's steps, with those that are implied.
pub struct Route {
    input: Spec,
    pub steps: Vec<Step>,
    added: Vec<String>,
    /// What to tell the user about the output.
    pub notices: Vec<String>,
}

impl Route {
    /// `metadata` is that of an image, and `None` for video.
    pub fn new(args: &Args, input: Spec, metadata: Option<&Metadata>, output: Conventions) -> Result<Self> {
        let mut route = Self { input, steps: Vec::new(), added: Vec::new(), notices: Vec::new() };
        // Whoever writes one of these has chosen the kind of alpha.
        let is_alpha_chosen = has_any(&args.steps, &["premultiply", "unpremultiply"]);
        let alpha = if is_alpha_chosen { Transparency::Any } else { output.alpha };
        let is_straightened =
            input.alpha() == Alpha::Premultiplied && !is_alpha_chosen && alpha != Transparency::None;
        for step in &args.steps {
            // A curve applies to straight colours. Where alpha is dropped, premultiplied ones are the picture over black.
            if step.name() == "color" && is_straightened && route.bends_premultiplied(step)? {
                route.add("unpremultiply")?;
            }
            route.steps.push(step.clone());
        }

        let result = route.result()?;
        let target = implied_color(args, input, result, metadata, output);
        let unpremultiplies = alpha == Transparency::Straight && result.alpha() == Alpha::Premultiplied;
        let premultiplies = alpha == Transparency::Premultiplied && result.alpha() == Alpha::Straight;
        let grays = output.is_gray && result.format().channels() >= 3;
        // The type that is asked for is the file's, so rounding to it comes last. But linear light is stored as floats.
        let mut last = Vec::new();
        if output.colors != Colors::Linear || is_float(result) {
            let kept = route.steps.iter().rposition(|step| step.name() != "convert").map_or(0, |at| at + 1);
            last = route.steps.split_off(kept);
        }
        let sample = route.result()?.format().sample();
        let is_implied = unpremultiplies || target.is_some() || premultiplies || grays;
        let would_round_early = (is_implied && sample != result.format().sample())
            || (sample == Sample::F16 && target.is_some_and(|target| target != Transfer::Linear));
        if would_round_early && sample != Sample::F32 {
            route.add("convert:f32")?;
        }
        if unpremultiplies {
            route.add("unpremultiply")?;
        }
        if let Some(target) = target {
            route.add(&format!("color:{target}"))?;
        }
        if premultiplies {
            if !is_float(route.result()?) {
                route.add("convert:f32")?;
            }
            route.add("premultiply")?;
        }
        if grays {
            route.add("gray")?;
        }
        route.steps.extend(last);

        let is_gray = input.format().channels() < 3;
        ensure!(
            !(meaning::converts_color(&route.steps) && metadata.is_some_and(Metadata::has_unknown_primaries))
                || is_gray
                || args.input.primaries.is_some(),
            "the input's primaries are not those of bt709, p3 or bt2020, so its colours cannot be converted: \
             write an .exr file, or give --primaries to take them for one of those"
        );
        route.explain(result.color(), target);
        Ok(route)
    }

    /// Whether it divides by alpha where the user did not ask for that.
    pub fn straightens(&self) -> bool {
        self.added.iter().any(|step| step == "unpremultiply")
    }

    fn add(&mut self, step: &str) -> Result<()> {
        self.steps.push(step.parse()?);
        self.added.push(step.into());
        Ok(())
    }

    fn result(&self) -> Result<Spec> {
        Ok(Chain::new(self.input, &self.steps, Destination::Image)?.pipeline.spec())
    }

    fn bends_premultiplied(&self, step: &Step) -> Result<bool> {
        let before = self.steps.iter().try_fold(Pipeline::builder(self.input), PipelineBuilder::then)?;
        let (from, to) = (before.spec(), before.then(step)?.spec());
        Ok(from.alpha() == Alpha::Premultiplied && from.color().transfer != to.color().transfer)
    }

    fn explain(&mut self, Color { transfer, primaries }: Color, target: Option<Transfer>) {
        if self.added.is_empty() {
            return;
        }
        let mut notice = format!("added `{}` to suit this format", self.added.join(" "));
        if let Some(target) = target {
            notice += &format!(", from --transfer {transfer} --primaries {primaries}");
            match transfer {
                Transfer::Linear => notice += "; light above 1.0 is clipped",
                _ if transfer.is_hdr() && target != Transfer::Linear => notice += "; HDR is tone mapped",
                _ => {}
            }
        }
        self.notices.push(notice);
    }
}

/// Whether the steps end in a colour space, and so ask for it. An earlier one is only a space to work in.
fn ends_in_color(steps: &[Step]) -> bool {
    steps.iter().rfind(|step| step.name() != "convert").is_some_and(|step| step.name() == "color")
}

/// The argument of the `color` step that `result` needs, if it needs one.
fn implied_color(
    args: &Args,
    input: Spec,
    result: Spec,
    metadata: Option<&Metadata>,
    output: Conventions,
) -> Option<Transfer> {
    let is_converted = meaning::converts_color(&args.steps);
    let is_overridden = args.input.transfer.is_some() || args.input.primaries.is_some();
    let is_stated = is_converted
        || args.input.transfer.is_some()
        || metadata.is_none_or(|metadata| metadata.color().is_some());
    // To take unlabelled floats for sRGB would clip them.
    let is_numbers = has_any(&args.steps, &GIVE_NUMBERS)
        || (!is_stated && (is_float(input) || result.format().sample() == Sample::I16));
    if is_numbers || ends_in_color(&args.steps) {
        return None;
    }
    let (color, is_linear) = (result.color(), result.color().transfer == Transfer::Linear);
    let has_profile = output.holds_profile
        && metadata.is_some_and(Metadata::has_profile)
        && !(is_converted || is_overridden || color.transfer.is_hdr());
    // Players show ordinary video as if it were sRGB.
    let looks_right = color == Color::SRGB || color == Color::BT709 || has_profile;
    match output.colors {
        Colors::Any => None,
        // Linear integers are as well off as they were.
        Colors::Stated => (is_linear && (is_float(input) || is_converted)).then_some(Transfer::Srgb),
        Colors::Srgb => (!looks_right).then_some(Transfer::Srgb),
        Colors::Linear => (!is_linear).then_some(Transfer::Linear),
        Colors::Video => is_linear.then_some(Transfer::Bt1886),
    }
}

pub fn has_any(steps: &[Step], names: &[&str]) -> bool {
    steps.iter().any(|step| names.contains(&step.name()))
}

fn is_float(spec: Spec) -> bool {
    matches!(spec.format().sample(), Sample::F16 | Sample::F32)
}
