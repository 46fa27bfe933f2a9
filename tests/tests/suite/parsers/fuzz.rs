//! Seeded mutations of steps and option values.

use std::fmt::{Debug, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use fastrand::Rng;
use gpuimg_core::kernel::Arch;
use gpuimg_core::*;
use gpuimg_filters::{Chain, ChannelOrder, Destination, Step, VideoOptions, Window};
use libtest_mimic::Trial;

use crate::support::{for_each_case, pick, trials};

const STEP_ROUNDS: usize = 10_000;
const VALUE_ROUNDS: usize = 2000;

const NUMBERS: &str = "0 1 2 3 4 7 31 33 90 255 256 -1 -0 +3 0.5 -0.5 1e-9 1e-45 1e-320 1e9 1e38 -1e38 1e308 1e999 nan inf -inf \
                       1023 2048 4095 16383 65536 4194305 67108864 2147483647 2147483648 4294967296 \
                       9223372036854775807 18446744073709551615 18446744073709551616";
const WORDS: &str = "x y xy xxxxyyyy constant wrap reflect u8 u16 i16 f16 f32 u8x3 true ellipse cross nearest area \
                     lanczos cubic wavelet otsu pq hlg linear p3 bgr rgba a01 l2 5x3 1x4095 1/2/3 1/0//0/1";
const MARKS: &[&str] =
    &[":", ",", "=", "/", "//", "x", ".", "-", " ", "\n", "\0", "\"", "\\", "é", "İ", ".cu"];

pub fn trials() -> Vec<Trial> {
    trials![steps_are_planned_or_refused, option_values_survive_printing]
}

fn one_of<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    pick(rng, &Vec::from_iter(words.split_whitespace()))
}

fn value(rng: &mut Rng) -> &'static str {
    let words = pick(rng, &[NUMBERS, NUMBERS, WORDS]);
    one_of(rng, words)
}

/// Changes one number or word of `text`, or less often one letter.
fn mutate(rng: &mut Rng, text: &mut String) {
    let places = Vec::from_iter(text.char_indices().map(|(at, _)| at).chain([text.len()]));
    let at = pick(rng, &places);
    if rng.usize(..4) == 0 {
        let end = at + text[at..].chars().take(rng.usize(..2)).map(char::len_utf8).sum::<usize>();
        let mark = if rng.bool() { pick(rng, MARKS) } else { "" };
        return text.replace_range(at..end, mark);
    }
    let ends = [':', ',', '=', '/', 'x'];
    let starts = Vec::from_iter(text.match_indices(ends).map(|(at, _)| at + 1).chain([0]));
    let start = pick(rng, &starts);
    let end = text[start..].find(ends).map_or(text.len(), |length| start + length);
    text.replace_range(start..end, value(rng));
}

/// Each kind's example, and its options as its own refusal lists them.
fn examples() -> Vec<(&'static str, Vec<String>)> {
    let keys = |example: &str| {
        let refusal =
            format!("{example},unknown=0").parse::<Step>().expect_err("it has no such option").to_string();
        let listed = refusal.split_once("it takes ").map_or("none", |(_, keys)| keys);
        listed.split(", ").map(String::from).collect()
    };
    Step::kinds().map(|help| (help.example, keys(help.example))).collect()
}

fn step_text(rng: &mut Rng, examples: &[(&str, Vec<String>)]) -> String {
    let (example, keys) = &examples[rng.usize(..examples.len())];
    let mut text = example.to_string();
    for _ in 0..rng.usize(..3) {
        match rng.usize(..8) {
            0 => text += &format!(",border=constant,value={}", value(rng)),
            1..4 => text += &format!(",{}={}", keys[rng.usize(..keys.len())], value(rng)),
            _ => mutate(rng, &mut text),
        }
    }
    text
}

fn input(rng: &mut Rng) -> Result<Spec> {
    let [width, height] = [(); 2].map(|()| pick(rng, &[1, 2, 3, 64, 701, 1080]));
    let format = pick(rng, &Vec::from_iter(Format::all()));
    let image = Spec::new(format, width, height)?;
    let spec = match rng.usize(..6) {
        0 => Spec::yuv(YuvFormat::new(pick(rng, YuvLayout::ALL), pick(rng, Matrix::ALL)), width, height)
            .unwrap_or(image),
        1 => image.with_source(pick(rng, &[format, <[f32; 2]>::FORMAT]))?,
        2 => image.with_alpha(pick(rng, &[Alpha::Straight, Alpha::Premultiplied])),
        _ => image,
    };
    Ok(spec.with_color(Color { transfer: pick(rng, Transfer::ALL), primaries: pick(rng, Primaries::ALL) }))
}

fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow!("it panicked"))
}

fn steps_are_planned_or_refused() -> Result<()> {
    let (examples, mut planned) = (examples(), 0);
    let device = Device::open(Selector::Host)?;
    for_each_case("steps", 0..STEP_ROUNDS, |_, rng| {
        let texts = Vec::from_iter((0..pick(rng, &[1, 1, 2, 3])).map(|_| step_text(rng, &examples)));
        let (input, order) = (input(rng)?, pick(rng, &[ChannelOrder::Rgb, ChannelOrder::Bgr]));
        let layout = rng.bool().then(|| pick(rng, YuvLayout::ALL));
        let video =
            Destination::Video(VideoOptions { layout, planar: rng.bool(), ..VideoOptions::default() });
        let destination = pick(rng, &[Destination::Image, Destination::Image, video]);
        let plan = || {
            let steps = texts.iter().map(|text| text.parse()).collect::<Result<Vec<Step>, _>>()?;
            let steps = Step::between_orders(&steps, order, ChannelOrder::Rgb)?;
            Chain::new(input, &steps, destination).map(|chain| chain.pipeline.build(&device))
        };
        let judge = |outcome: Result<Pipeline, Error>| match outcome {
            Ok(pipeline) => {
                let is_video = pipeline.output().yuv_format().is_some();
                ensure!(
                    is_video == matches!(destination, Destination::Video(_)),
                    "it gives {}",
                    pipeline.output()
                );
                planned += 1;
                Ok(())
            }
            Err(Error::Invalid(_) | Error::Unrepresentable { .. }) => Ok(()),
            Err(error) => Err(anyhow!("{error:?} does not blame the input")),
        };
        without_panic(plan)
            .and_then(judge)
            .with_context(|| format!("{texts:?} from {input:?} to {destination:?}"))
    })?;
    ensure!((STEP_ROUNDS / 10..STEP_ROUNDS / 2).contains(&planned), "{planned} were planned");
    Ok(())
}

/// A mutation of one of `examples` is refused by name, or prints as text that parses to the same.
fn survives<T: FromStr<Err = Error> + Display + Debug + PartialEq>(examples: &str) -> Result<()> {
    for_each_case(examples, 0..VALUE_ROUNDS, |_, rng| {
        let mut text = one_of(rng, examples).to_owned();
        ensure!(text.to_uppercase().parse::<T>()? == text.parse::<T>()?, "letter case matters in {text}");
        (0..rng.usize(1..3)).for_each(|_| mutate(rng, &mut text));
        match without_panic(|| text.parse::<T>()).context(text.clone())? {
            Ok(value) => ensure!(value.to_string().parse::<T>()? == value, "{text:?} is {value:?}"),
            Err(error) => ensure!(error.to_string().contains(&format!("{text:?}")), "{text:?} gives {error}"),
        }
        Ok(())
    })
}

fn option_values_survive_printing() -> Result<()> {
    survives::<Selector>("auto cuda cuda:1 host:check")?;
    survives::<Arch>("sm_75 90 sm_120")?;
    survives::<Format>("u8x3 f16x1")?;
    survives::<Sample>("u16 f32")?;
    survives::<Window>("5 31x7")?;
    survives::<YuvLayout>("nv12 i420p10")?;
    survives::<Transfer>("srgb pq")
}
