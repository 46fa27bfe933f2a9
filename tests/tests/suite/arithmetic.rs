//! Arithmetic between images, lookup tables, and the further sources of a pipeline.

use anyhow::{Context, Result};
use gpuimg_core::pipeline::Replay;
use gpuimg_core::{Apply, Format, Image, Pipeline, Pixel, Planes, Sample, Spec};
use gpuimg_filters::{AbsDiff, Add, Convert, Lut, Median, Split, Step};
use gpuimg_reference::{Pattern, Raster};
use libtest_mimic::Trial;

use crate::support::{
    Target, Workspace, ensure_all, ensure_near, ensure_refused, ensure_same, finite_noise, for_each_case,
    needs, noise, npy, ragged_width, raster, run_embedded, run_embedded_with, stall, trial, trials, uniform,
};

type Definition<'a> = &'a dyn Fn(f64, f64) -> f64;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        tables_give_their_entries,
        curves_run_straight_between_their_values,
        a_pipeline_equals_its_steps,
        bad_input_is_refused,
        the_command_takes_further_images,
    ];
    trials.extend(trials![on Target::NAMED_AND_CHECKING => the_second_image_is_ordered_across_streams]);
    let formats = [
        ("u8x3", false),
        ("i16x1", false),
        ("u8x1", true),
        ("u16x4", true),
        ("f16x2", true),
        ("f32x3", true),
    ];
    trials.extend(formats.map(|(name, needs_gpu)| {
        trial::new(module_path!(), format!("equals_the_definition::{name}"), move || {
            if needs_gpu {
                needs::gpu()?;
            }
            equals_the_definition(name.parse()?)
        })
    }));
    trials
}

fn step(text: &str) -> Step {
    text.parse().unwrap()
}

fn equals_the_definition(format: Format) -> Result<()> {
    let (stream, white) = (Target::Named.stream()?, format.sample().full_scale());
    let rounding = 2e-6 * white;
    let definitions: [(&str, f64, Definition<'_>); 7] = [
        ("add", 0.0, &|a, b| a + b),
        ("subtract", 0.0, &|a, b| a - b),
        ("absdiff", 0.0, &|a, b| (a - b).abs()),
        ("multiply", rounding, &|a, b| a * b / white),
        ("multiply:0.125", rounding, &|a, b| a * b / 8.0),
        ("blend:0.3", rounding, &|a, b| 0.7 * a + 0.3 * b),
        ("blend:-0.5,first=1.25,offset=3", rounding, &|a, b| 1.25 * a - 0.5 * b + 3.0),
    ];
    for_each_case(format, [1, 2, 9, 20], |&height, rng| {
        let width = ragged_width(rng);
        let [a, b] = [(); 2].map(|()| finite_noise(format, width, height, rng));
        definitions.iter().try_for_each(|&(text, slack, definition)| {
            let found = run_embedded_with(&stream, step(text), &a, &[&b], rng)?;
            ensure_near(&found, slack, |x, y, c| definition(a.value(x, y, c), b.value(x, y, c))).context(text)
        })
    })
}

fn tables_give_their_entries() -> Result<()> {
    let stream = Target::Named.stream()?;
    let cases = [("u8x1", "u8x1"), ("u8x3", "f16x3"), ("i16x2", "f32x1"), ("u16x1", "u8x3")];
    for_each_case("lut", cases, |&(input, entry), rng| {
        let (input, entry): (Format, Format) = (input.parse()?, entry.parse()?);
        let table = Raster::generate(Pattern::Noise, entry, 1 << (8 * input.sample().bytes()), 1, rng);
        let source = Raster::generate(Pattern::Noise, input, 301, 19, rng);
        let least = if input.sample() == Sample::I16 { -32768.0 } else { 0.0 };
        let output = Format::new(entry.sample(), input.channels().max(entry.channels()))?;
        let expected = Raster::from_fn(output, 301, 19, |x, y, c| {
            table.bits((source.value(x, y, c % input.channels()) - least) as usize, 0, c % entry.channels())
        });
        ensure_same(&run_embedded(&stream, Lut::from_bytes(entry, &table.bytes)?, &source, rng)?, &expected)
    })
}

fn curves_run_straight_between_their_values() -> Result<()> {
    let stream = Target::Named.stream()?;
    let through = |text: &str, source: Raster| {
        Raster::download(&stream, &step(text).apply(&stream, &source.upload(&stream)?)?)
            .map_err(anyhow::Error::from)
    };
    ensure_same(&through("lut:255/0", raster("u8x1", "0 1 200 255"))?, &raster("u8x1", "255 254 55 0"))?;
    ensure_same(
        &through("lut:0/170/0/85", raster("u8x1", "10 85 100 255"))?,
        &raster("u8x1", "20 170 140 85"),
    )?;
    let colours = through("lut:0/255//255/0//9/9,type=u8", raster("u16x1", "0 25700 65535"))?;
    ensure_same(&colours, &raster("u8x3", "0 255 9 100 155 9 255 0 9"))
}

/// The sources are taken in order, by one pass or by several, and a graph is given new ones in each run.
fn a_pipeline_equals_its_steps() -> Result<()> {
    let stream = Target::Named.stream()?;
    let cases: [(&[&str], usize); 2] = [
        (&["subtract", "lut:255/0", "absdiff", "convert:f32"], 1),
        (&["flip:x", "subtract", "transpose", "absdiff"], 3),
    ];
    for_each_case("fusion", cases, |&(texts, passes), rng| {
        let steps = Vec::from_iter(texts.iter().map(|text| step(text)));
        let input = Spec::new(u8::FORMAT, 131, 131)?.with_source(u8::FORMAT)?.with_source(u8::FORMAT)?;
        let builder = steps.iter().try_fold(Pipeline::builder(input), |chain, step| chain.then(step))?;
        let pipeline = builder.build(stream.device()).replay(Replay::Always);
        assert_eq!(pipeline.passes(), passes);
        for _ in 0..2 {
            let [a, b, c] =
                [(); 3].map(|()| Raster::generate(Pattern::Noise, u8::FORMAT, 131, 131, rng).upload(&stream));
            let (mut image, b, c) = (a?, b?, c?);
            let fused = pipeline.apply(&stream, Planes::from((&image, &b)).with_source(&c)?)?;
            for step in &steps {
                image = match step.name() {
                    "subtract" => step.apply(&stream, (&image, &b)),
                    "absdiff" => step.apply(&stream, (&image, &c)),
                    _ => step.apply(&stream, &image),
                }?;
            }
            ensure_same(&Raster::download(&stream, &fused)?, &Raster::download(&stream, &image)?)?;
        }
        assert_eq!(pipeline.replays(), 2);
        Ok(())
    })
}

fn the_second_image_is_ordered_across_streams(target: Target) -> Result<()> {
    let (writer, reader) = (target.stream()?, target.stream()?);
    let (first, mut second) = (uniform(&reader, 10)?, uniform(&writer, 0)?);
    AbsDiff.apply(&reader, (&first, &second))?;
    stall(&writer)?;
    writer.fill(&mut second, 3)?;
    stall(&reader)?;
    let difference = AbsDiff.apply(&reader, (&first, &second))?.typed()?;
    writer.fill(&mut second, 100)?;
    ensure_all(&writer, &second, 100)?;
    ensure_all(&reader, &difference, 7)
}

fn bad_input_is_refused() -> Result<()> {
    let stream = Target::Named.stream()?;
    let (gray, mut other) = (Image::<u8>::new(&stream, 8, 6)?, Image::<u8>::new(&stream, 8, 6)?);
    let (small, colour) = (Image::<u8>::new(&stream, 8, 5)?, Image::<[f32; 3]>::new(&stream, 8, 6)?);
    ensure_refused(Add.apply(&stream, &gray), &["more images than 8x6 u8x1", "further source"])?;
    ensure_refused(Add.apply(&stream, (&gray, &small)), &["8x5", "8x6"])?;
    ensure_refused(Add.apply(&stream, (&gray, &colour)), &["u8x1 and f32x3", "convert"])?;
    ensure_refused(
        Convert(Sample::U8).apply_into(&stream, (&gray, &gray), &mut other),
        &["take 0 of the 1"],
    )?;
    let median =
        Pipeline::builder(Spec::from(*gray.layout()).with_source(u8::FORMAT)?).then(Median::new(3)?)?;
    ensure_refused(median.build(stream.device()).apply(&stream, (&gray, &other)), &["take 0 of the 1"])?;
    let planar = Pipeline::builder(*colour.layout()).then(Split)?.spec();
    ensure_refused(planar.with_source(u8::FORMAT), &["planar", "interleaved"])?;

    ensure_refused(Lut::new(&[0u8; 255]), &["255 entries", "256"])?;
    ensure_refused(Lut::new(&vec![0u8; 1 << 16])?.apply(&stream, &gray), &["256 entries, not 65536"])?;
    ensure_refused(step("lut:0/1").apply(&stream, &colour), &["not f32x3", "convert"])?;
    ensure_refused(step("lut:0/256").apply(&stream, &gray), &["256", "0 to 255"])?;
    let pairs = Image::<[u8; 2]>::new(&stream, 8, 6)?;
    ensure_refused(Lut::new(&[[0u8; 3]; 256])?.apply(&stream, &pairs), &["3 channels", "1 or 2"])?;
    let steps = [
        ("blend:nan", "NaN"),
        ("blend:1,offset=inf", "inf"),
        ("multiply:inf", "finite"),
        ("lut:5", "at least 2"),
    ];
    steps.into_iter().try_for_each(|(text, phrase)| ensure_refused(text.parse::<Step>(), &[phrase]))
}

fn the_command_takes_further_images() -> Result<()> {
    Target::Named.device()?;
    let workspace = Workspace::new()?;
    workspace.write("a.npy", npy(&raster("u8x1", "1 200; 30 4")))?;
    workspace.write("b.npy", npy(&raster("u8x1", "9 100; 30 255")))?;
    workspace.write("small.npy", npy(&noise(u8::FORMAT, 1, 1)))?;
    workspace.succeeds("run a.npy out.npy absdiff --with b.npy")?;
    workspace.ensure_npy("out.npy", &raster("u8x1", "8 100; 0 251"))?;
    workspace.fails("run a.npy out.npy absdiff", 1, &["more images"])?;
    workspace.fails("run a.npy out.npy absdiff --with small.npy", 1, &["1x1", "2x2"])?;
    workspace.fails("run a.npy out.npy absdiff --with missing.npy", 1, &["cannot read missing.npy"])?;
    workspace.fails("run a.npy out.npy --with b.npy", 2, &["--with"])
}
