//! Draws the median's recorded times against its window, a panel for each sample type.

use anyhow::{Context, Result, ensure};
use plotters::coord::Shift;
use plotters::prelude::*;
use serde::Deserialize;

use crate::workspace;

const PLOT: &str = "docs/median.svg";
const OURS: &str = "docs/benchmarks/h100.csv";
const PEERS: &str = "docs/benchmarks/peers.csv";

const PANELS: [(&str, &str); 3] = [("u8x1", "u8"), ("u16x1", "u16"), ("f32x1", "f32")];
const WINDOW_TICKS: [f64; 7] = [3.0, 7.0, 15.0, 31.0, 63.0, 127.0, 255.0];
const TIME_TICKS: [f64; 5] = [1e1, 1e2, 1e3, 1e4, 1e5];

/// The background is transparent, so every colour is a mid tone that shows on light and on dark pages.
const INK: RGBColor = RGBColor(125, 133, 144);
const CURVES: [Curve; 4] = [
    Curve { label: "gpuimg", op: "median", us: |row| row.us, color: RGBColor(47, 129, 247) },
    Curve { label: "gpuimg, wavelet", op: "median-wavelet", us: |row| row.us, color: RGBColor(26, 160, 110) },
    Curve { label: "fastest peer", op: "median", us: |row| row.peer_us, color: RGBColor(219, 109, 40) },
    Curve { label: "NPP", op: "median", us: |row| row.npp_us, color: INK },
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Arguments of `cargo xtask plot`.
#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail if the plot is not what the figures give.
    #[arg(long)]
    check: bool,
}

/// A row of either file. Each has only some of the times.
#[derive(Deserialize)]
struct Row {
    op: String,
    pixel: String,
    window: String,
    us: Option<f64>,
    npp_us: Option<f64>,
    peer_us: Option<f64>,
}

struct Curve {
    label: &'static str,
    op: &'static str,
    us: fn(&Row) -> Option<f64>,
    color: RGBColor,
}

impl Curve {
    /// The side and the time of each square window. The files list them in order.
    fn points(&self, rows: &[Row], pixel: &str) -> Vec<(f64, f64)> {
        let rows = rows.iter().filter(|row| row.op == self.op && row.pixel == pixel);
        rows.filter_map(|row| row.window.parse().ok().zip((self.us)(row))).collect()
    }
}

pub fn run(args: Args) -> Result<()> {
    let mut rows = read(OURS)?;
    rows.extend(read(PEERS)?);
    workspace::keep_fresh(PLOT, &draw(&rows)?, args.check, "plot")
}

fn read(name: &str) -> Result<Vec<Row>> {
    let file = csv::Reader::from_path(workspace::root().join(name));
    file.and_then(|file| file.into_deserialize().collect()).with_context(|| format!("cannot read {name}"))
}

fn draw(rows: &[Row]) -> Result<String> {
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (900, 400)).into_drawing_area();
        let title = "Median of a 3840x2160 channel on an H100: time against window side";
        let (legend, panels) = root.titled(title, text(21))?.split_vertically(36);
        for (area, curve) in legend.margin(0, 0, 130, 50).split_evenly((1, CURVES.len())).iter().zip(&CURVES)
        {
            area.draw(&PathElement::new([(0, 18), (24, 18)], curve.color.stroke_width(3)))?;
            area.draw_text(curve.label, &text(18), (30, 12))?;
        }
        for (area, (pixel, name)) in panels.split_evenly((1, PANELS.len())).iter().zip(PANELS) {
            draw_panel(area, rows, pixel, name)?;
        }
        root.present()?;
    }
    Ok(svg)
}

fn draw_panel(area: &Area<'_>, rows: &[Row], pixel: &str, name: &str) -> Result<()> {
    let mut chart = ChartBuilder::on(area)
        .caption(name, text(20))
        .margin_right(12)
        .x_label_area_size(28)
        .y_label_area_size(66)
        .build_cartesian_2d(
            (2.6..300.0).log_scale().with_key_points(WINDOW_TICKS.into()),
            (7.0..250_000.0).log_scale().with_key_points(TIME_TICKS.into()),
        )?;
    chart
        .configure_mesh()
        .axis_style(INK)
        .bold_line_style(INK.mix(0.25))
        .max_light_lines(0)
        .label_style(text(16))
        .x_label_formatter(&f64::to_string)
        .y_label_formatter(&|&us| if us < 1e3 { format!("{us} µs") } else { format!("{} ms", us / 1e3) })
        .draw()?;
    for curve in &CURVES {
        let points = curve.points(rows, pixel);
        ensure!(!points.is_empty(), "there are no {pixel} figures for {}: record them first", curve.label);
        chart.draw_series(LineSeries::new(points, curve.color.filled().stroke_width(2)).point_size(3))?;
    }
    Ok(())
}

fn text(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}
