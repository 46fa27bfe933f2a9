//! `gpuimg stats`: the numbers of each channel of an image, as a table or as JSON.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use gpuimg_core::{Device, Image, Layout, Selector, Stream};
use gpuimg_filters::{Extremes, MeanStd, MinMax, Moments, Statistic, TileMeans, Window};

use crate::files::{self, Picture, Reading};
use crate::input::{cannot_read, open_image};
use crate::report::say;

#[derive(clap::Args)]
pub struct Args {
    /// An image file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Add the mean of each tile of this many pixels
    #[arg(long, value_name = "WxH", value_parser = parse_tile)]
    tile: Option<TileMeans>,
    /// Print one JSON object, with null for numbers that are not finite
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

struct Report {
    layout: Layout,
    moments: Vec<Moments>,
    extremes: Vec<Extremes>,
    /// The means, and how many of them each row of tiles has.
    tiles: Option<(Vec<f64>, usize)>,
}

pub fn print(args: &Args, selector: Selector) -> Result<()> {
    let pages = open_image(&args.input, args.reading)
        .and_then(|pages| pages.with_context(|| format!(
            "stats takes a {} image: convert it to one or, if it is a frame of video, make one with `gpuimg run IN frame.png`",
            files::FORMATS
        )))
        .with_context(|| cannot_read(&args.input))?;
    let device = Device::open(selector)?;
    say(format_args!("device: {device}"));

    // All pages come first, so that a damaged one leaves no partial report.
    let stream = device.stream()?;
    let measure = |index| {
        let picture = pages.get(index).with_context(|| cannot_read(&args.input))?;
        Report::measure(&stream, &picture, args.tile)
    };
    let reports = (0..pages.count()).map(measure).collect::<Result<Vec<_>>>()?;

    let mut out = BufWriter::new(io::stdout().lock());
    let written = if args.json { write_json(&reports, &mut out) } else { write_tables(&reports, &mut out) };
    match written.and_then(|()| out.flush()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write standard output"),
    }
}

fn write_json(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    if let [report] = reports {
        report.write_json(out)?;
        return writeln!(out);
    }
    for (index, report) in reports.iter().enumerate() {
        writeln!(out, "{}", if index == 0 { r#"{"pages": ["# } else { "," })?;
        report.write_json(out)?;
    }
    writeln!(out, "\n]}}")
}

fn write_tables(reports: &[Report], out: &mut impl Write) -> io::Result<()> {
    for (number, report) in (1..).zip(reports) {
        if reports.len() > 1 {
            write!(out, "page {number}: ")?;
        }
        report.write_table(out)?;
    }
    Ok(())
}

fn parse_tile(text: &str) -> gpuimg_core::Result<TileMeans> {
    TileMeans::new(text.parse::<Window>()?)
}

impl Report {
    fn measure(stream: &Stream, picture: &Picture, tiles: Option<TileMeans>) -> Result<Self> {
        let layout = Layout::tight(picture.format, picture.width, picture.height)?;
        let image = Image::from_bytes(stream, layout, &picture.bytes)?;
        let means = |tiles: TileMeans| {
            tiles
                .measure(stream, &image)
                .map(|means| (means, tiles.grid(&layout).0 * picture.format.channels()))
        };
        Ok(Self {
            layout,
            moments: MeanStd.measure(stream, &image)?,
            extremes: MinMax.measure(stream, &image)?,
            tiles: tiles.map(means).transpose()?,
        })
    }

    /// Each with a value for each channel.
    fn lists(&self) -> [(&'static str, Vec<f64>); 5] {
        [
            ("sum", self.moments.iter().map(|channel| channel.sum).collect()),
            ("mean", self.moments.iter().map(|channel| channel.mean).collect()),
            ("std", self.moments.iter().map(|channel| channel.std).collect()),
            ("min", self.extremes.iter().map(|channel| channel.min.value).collect()),
            ("max", self.extremes.iter().map(|channel| channel.max.value).collect()),
        ]
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let (width, height, channels) = (self.layout.width(), self.layout.height(), self.moments.len());
        let numbers = |values: &[f64]| {
            let number =
                |value: &f64| if value.is_finite() { Number(*value).to_string() } else { "null".into() };
            format!("[{}]", joined(values.iter().map(number), ", "))
        };
        write!(out, r#"{{"width": {width}, "height": {height}, "channels": {channels}"#)?;
        for (name, values) in self.lists() {
            write!(out, r#", "{name}": {}"#, numbers(&values))?;
        }
        if let Some((means, row_len)) = &self.tiles {
            write!(out, r#", "tiles": ["#)?;
            for (index, row) in means.chunks(*row_len).enumerate() {
                let comma = if index > 0 { ", " } else { "" };
                write!(out, "{comma}[{}]", joined(row.chunks(channels).map(numbers), ", "))?;
            }
            write!(out, "]")?;
        }
        write!(out, "}}")
    }

    fn write_table(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}x{} {}", self.layout.width(), self.layout.height(), self.layout.format())?;
        let mut line = |name: &str, cells: Vec<String>| {
            let cells = joined(cells.iter().map(|cell| format!("{cell:<24}")), " ");
            writeln!(out, "{name:<8}{}", cells.trim_end())
        };
        for (name, values) in self.lists() {
            line(name, values.into_iter().map(|value| Number(value).to_string()).collect())?;
        }
        for (name, end) in [("min at", 0), ("max at", 1)] {
            let places = self.extremes.iter().map(|channel| [channel.min, channel.max][end]);
            line(name, places.map(|place| format!("{},{}", place.x, place.y)).collect())?;
        }
        if let Some((means, row_len)) = &self.tiles {
            writeln!(out, "tiles")?;
            let tile = |channels: &[f64]| joined(channels.iter().copied().map(Number), ",");
            for row in means.chunks(*row_len) {
                writeln!(out, "{}", joined(row.chunks(self.moments.len()).map(tile), " "))?;
            }
        }
        Ok(())
    }
}

fn joined(items: impl Iterator<Item = impl Display>, separator: &str) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(separator)
}

/// Shows the fewest digits that read back as the same `f64`, with an exponent only where that is far from 1.
struct Number(f64);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(value) = self;
        if value.fract() == 0.0 && value.abs() < 1e16 { write!(f, "{value}") } else { write!(f, "{value:?}") }
    }
}
