//! The header of a Y4M stream. It is parsed here because the `y4m` crate stops at 12 bits.

use std::fmt::{self, Display};

use anyhow::{Context, Result, bail, ensure};
use gpuimg_core::{Range, Siting, YuvLayout};
use num_rational::Ratio;

use super::{FileFormat, Shape, Size};

pub const SIGNATURE: &str = "YUV4MPEG2";
pub const FRAME_MARK: &str = "FRAME";

const SITED_420: [(&str, Siting); 3] =
    [("420jpeg", Siting::Center), ("420mpeg2", Siting::Left), ("420paldv", Siting::TopLeft)];

/// What is known of a video besides its pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub shape: Shape,
    pub siting: Option<Siting>,
    pub range: Option<Range>,
    /// Frame rate, interlacing, aspect and other programs' tags, which pass through unchecked.
    pub other_tags: Vec<String>,
}

impl Header {
    /// For frames that come with no header.
    pub fn plain(shape: Shape) -> Self {
        Self { shape, siting: None, range: None, other_tags: ["F25:1", "Ip", "A1:1"].map(Into::into).into() }
    }

    /// How long a frame lasts, if the rate is stated.
    #[cfg(feature = "view")]
    pub fn frame_period(&self) -> Option<std::time::Duration> {
        let (frames, seconds) =
            self.other_tags.iter().find_map(|tag| tag.strip_prefix('F'))?.split_once(':')?;
        std::time::Duration::from_secs(seconds.parse::<u32>().ok()?.into()).checked_div(frames.parse().ok()?)
    }

    /// Reads the first line of a stream.
    pub fn parse(line: &str) -> Result<Self> {
        let (mut width, mut height, mut range, mut other_tags) = (None, None, None, Vec::new());
        let (mut colorspace, mut older_colorspace) = (None, None);
        for tag in line.split_ascii_whitespace().skip(1) {
            let damaged = || format!("the Y4M header's {tag:?} is not valid: make the file again");
            match (tag.split_at_checked(1), tag.split_once('=')) {
                (Some(("W", value)), _) => width = Some(value.parse().ok().with_context(damaged)?),
                (Some(("H", value)), _) => height = Some(value.parse().ok().with_context(damaged)?),
                (Some(("C", value)), _) => colorspace = Some(value),
                (Some(("I", "m")), _) => {
                    bail!("it mixes progressive and interlaced frames: deinterlace it first")
                }
                (_, Some(("XYSCSS", value))) => older_colorspace = Some(value),
                (_, Some(("XCOLORRANGE", value))) => range = Some(value.parse().ok().with_context(damaged)?),
                _ => other_tags.push(tag.to_owned()),
            }
        }
        let (width, height) =
            width.zip(height).context("the Y4M header lacks the width or the height: make the file again")?;
        let (format, siting) = parse_colorspace(colorspace.or(older_colorspace).unwrap_or("420"))?;
        Ok(Self { shape: Shape { size: Size::new(width, height)?, format }, siting, range, other_tags })
    }

    /// For frames whose rows have become columns.
    pub fn invert_aspect(&mut self) {
        for tag in &mut self.other_tags {
            if let Some((across, down)) = tag.strip_prefix('A').and_then(|ratio| ratio.split_once(':')) {
                *tag = format!("A{down}:{across}");
            }
        }
    }

    /// For frames whose pixels have come to cover `across` over `down` times as wide a part of the picture.
    /// Square and unknown aspects stay, so that a resize stretches such video as it does an image.
    pub fn stretch_aspect(&mut self, across: u64, down: u64) {
        for tag in &mut self.other_tags {
            let stated = tag.strip_prefix('A').and_then(|ratio| ratio.split_once(':'));
            let Some((Ok(width @ 1..), Ok(height @ 1..))) =
                stated.map(|(a, b)| (a.parse::<u32>(), b.parse::<u32>()))
            else {
                continue;
            };
            let ratio = f64::from(width) * across as f64 / (f64::from(height) * down as f64);
            if let Some(ratio) =
                Ratio::<i32>::approximate_float(ratio).filter(|_| width != height && across != down)
            {
                *tag = format!("A{}:{}", ratio.numer(), ratio.denom());
            }
        }
    }

    /// Whether Y4M can state the siting of `format`.
    pub fn states_siting(format: FileFormat) -> bool {
        format == FileFormat { layout: YuvLayout::I420, is_mono: false }
    }
}

/// The first line of a stream, without its end.
impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { size, format } = self.shape;
        write!(f, "{SIGNATURE} W{} H{}", size.width, size.height)?;
        // Some readers want the standard tags before the extensions.
        let (extensions, standard): (Vec<_>, Vec<_>) =
            self.other_tags.iter().partition(|tag| tag.starts_with('X'));
        standard.iter().try_for_each(|tag| write!(f, " {tag}"))?;
        match SITED_420.iter().find(|(_, siting)| Some(*siting) == self.siting && Self::states_siting(format))
        {
            Some((name, _)) => write!(f, " C{name}")?,
            None => write!(f, " C{}", colorspace(format))?,
        }
        self.range
            .iter()
            .try_for_each(|range| write!(f, " XCOLORRANGE={}", range.name().to_ascii_uppercase()))?;
        extensions.iter().try_for_each(|tag| write!(f, " {tag}"))
    }
}

/// The value of the `C` tag for a planar format, such as `422p10`.
fn colorspace(format: FileFormat) -> String {
    format.to_string().trim_start_matches('i').to_owned()
}

fn parse_colorspace(value: &str) -> Result<(FileFormat, Option<Siting>)> {
    let value = value.to_ascii_lowercase();
    // The format's default is JPEG's siting.
    let sited = SITED_420.iter().find(|(name, _)| *name == if value == "420" { "420jpeg" } else { &value });
    let plain = if sited.is_some() { "420" } else { &value };
    let format = FileFormat::all().find(|&format| format.is_planar() && colorspace(format) == plain);
    let format = format.with_context(|| {
        format!("its frames are C{value}: convert them to mono, 4:2:0, 4:2:2 or 4:4:4 of 8 to 16 bits, with no alpha")
    })?;
    Ok((format, sited.map(|&(_, siting)| siting)))
}

/// Checks the line before each frame. Its tags are not kept.
pub fn check_frame_line(line: &str) -> Result<()> {
    ensure!(
        line.split_ascii_whitespace().next() == Some(FRAME_MARK),
        "it does not start with {FRAME_MARK}: the file is damaged, or its header gives the wrong size"
    );
    Ok(())
}
