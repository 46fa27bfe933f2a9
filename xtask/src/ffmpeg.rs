//! Compares the `gpuimg` command with ffmpeg's `zscale` and `median` filters on real video.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace;

/// Arguments of `cargo xtask ffmpeg`.
#[derive(clap::Args)]
pub struct Args {
    /// A folder with libavif's test videos kodim03_yuv420_8bpc.y4m and cosmos1650_yuv444_10bpc_p3pq.y4m.
    #[arg(value_name = "DIR")]
    videos: PathBuf,
    /// The built command.
    #[arg(long, value_name = "FILE", default_value = "target/debug/gpuimg")]
    command: PathBuf,
}

/// Full-range 4:2:0 with centred chroma.
const SDR: &str = "kodim03_yuv420_8bpc.y4m";
/// Full-range 4:4:4, in PQ with P3 primaries.
const HDR: &str = "cosmos1650_yuv444_10bpc_p3pq.y4m";

/// Bilinear chroma, no dither, exact transfer functions, white at 203 nits, and full range in and out.
const ZSCALE: &str = "zscale=filter=bilinear:dither=none:agamma=0:npl=203:rangein=full:range=full";

/// How far samples may differ, in codes or, for floats, relative to the larger of the value and white.
#[derive(Clone, Copy)]
struct Tolerance {
    worst: f64,
    mean: f64,
}

const EXACT: Tolerance = Tolerance { worst: 0.0, mean: 0.0 };
/// Both sides compute in f32 and round once, so they part only where a value is very near a half.
const ROUNDING: Tolerance = Tolerance { worst: 1.0, mean: 0.003 };
/// PQ's exponents of 79 and 6.3 magnify f32's error to about 6e-5 in zscale's plain formula.
const PQ_IN_F32: Tolerance = Tolerance { worst: 1e-4, mean: 1e-5 };

struct Case {
    video: &'static str,
    /// What follows `gpuimg run IN OUT`.
    arguments: &'static str,
    /// ffmpeg's filters, with `ZSCALE` for that constant.
    filters: &'static str,
    /// The format that they end in. For planar RGB, gpuimg writes an image.
    format: &'static str,
    tolerance: Tolerance,
}

const CASES: &[Case] = &[
    Case {
        video: SDR,
        arguments: "--matrix bt601",
        filters: "ZSCALE:matrixin=170m:chromalin=center:matrix=gbr",
        format: "gbrp",
        tolerance: ROUNDING,
    },
    Case {
        video: SDR,
        arguments: "--matrix bt709 --siting left",
        filters: "ZSCALE:matrixin=709:chromalin=left:matrix=gbr",
        format: "gbrp",
        tolerance: ROUNDING,
    },
    Case {
        video: HDR,
        arguments: "--matrix bt2020",
        filters: "ZSCALE:matrixin=2020_ncl:matrix=gbr",
        format: "gbrp16le",
        tolerance: ROUNDING,
    },
    // gpuimg clips R'G'B' to full scale, as a display does; 16-bit RGB makes zscale do so too. The output is
    // 4:2:2 because the two filter chroma alike across, while down gpuimg takes two rows and zscale four.
    Case {
        video: SDR,
        arguments: "color:pq --matrix bt709 --out-format i422p10",
        filters: "ZSCALE:matrixin=709:chromalin=center:matrix=gbr,format=gbrp16le,\
                  ZSCALE:matrixin=gbr:transferin=709:primariesin=709:\
                  transfer=smpte2084:primaries=2020:matrix=2020_ncl:chromal=left",
        format: "yuv422p10le",
        tolerance: ROUNDING,
    },
    Case {
        video: HDR,
        arguments: "color:linear --transfer pq --primaries p3 --matrix bt2020",
        filters: "ZSCALE:matrixin=2020_ncl:transferin=smpte2084:primariesin=smpte432:\
                  transfer=linear:primaries=709:matrix=gbr",
        format: "gbrpf32le",
        tolerance: PQ_IN_F32,
    },
    Case {
        video: HDR,
        arguments: "color:pq --transfer pq --primaries p3 --matrix bt2020",
        filters: "ZSCALE:matrixin=2020_ncl:transferin=smpte2084:primariesin=smpte432:\
                  transfer=smpte2084:primaries=2020:matrix=2020_ncl",
        format: "yuv444p10le",
        tolerance: ROUNDING,
    },
    // ffmpeg replicates the borders too, so they need not be left out.
    Case {
        video: SDR,
        arguments: "median:5",
        filters: "median=radius=2",
        format: "yuv420p",
        tolerance: EXACT,
    },
    Case {
        video: HDR,
        arguments: "median:3",
        filters: "median=radius=1",
        format: "yuv444p10le",
        tolerance: EXACT,
    },
];

pub fn run(args: Args) -> Result<()> {
    let (shell, videos) = (workspace::shell()?, path::absolute(args.videos)?);
    let command = path::absolute(args.command)?;
    for case in CASES {
        let name = format!("{} {}", case.video, case.arguments);
        let Tolerance { worst, mean } =
            case.difference(&shell, &command, videos.join(case.video)).context(name.clone())?;
        println!("{name}: differs by at most {worst:.2e}, and by {mean:.2e} on average");
        let allowed = case.tolerance;
        ensure!(
            worst <= allowed.worst && mean <= allowed.mean,
            "{name} is too far from ffmpeg: the limits are {} and {}",
            allowed.worst,
            allowed.mean
        );
    }
    ["yuv420p", "yuv422p10le", "gray16le"].iter().try_for_each(|format| check_pipes(&shell, &command, format))
}

/// Between two ffmpegs, the command gives the stream that ffmpeg's own median would.
fn check_pipes(shell: &Shell, command: &Path, format: &str) -> Result<()> {
    let y4m = "-strict -1 -f yuv4mpegpipe -";
    let source = format!(
        "ffmpeg -nostdin -v error -f lavfi -i testsrc2=size=64x36:rate=30000/1001 -frames:v 7 \
         -vf setsar=16/11,format={format} -color_range pc {y4m}"
    );
    let [ours, theirs] = [
        format!("{source} | \"$0\" run - - median:3 | ffmpeg -v error -i - {y4m}"),
        format!("{source} | ffmpeg -v error -i - -vf median=radius=1 {y4m}"),
    ]
    .map(|line| {
        cmd!(shell, "bash -o pipefail -c {line} {command}").quiet().output().map(|output| output.stdout)
    });
    let (ours, theirs) = (ours?, theirs?);
    let header = String::from_utf8_lossy(ours.split(|&byte| byte == b'\n').next().unwrap_or_default());
    for tag in [" F30000:1001 ", " A16:11 ", " XCOLORRANGE=FULL"] {
        ensure!(header.contains(tag), "{format} on pipes lost{tag}: {header}");
    }
    ensure!(ours == theirs, "{format} on pipes differs from ffmpeg's median");
    println!("{format} on pipes: {header}");
    Ok(())
}

impl Case {
    fn difference(&self, shell: &Shell, command: &Path, video: PathBuf) -> Result<Tolerance> {
        let (folder, is_rgb) = (shell.create_temp_dir()?, self.format.starts_with("gbr"));
        let [ours, theirs] =
            [if is_rgb { "ours.npy" } else { "ours.yuv" }, "theirs"].map(|name| folder.path().join(name));
        let arguments = self.arguments.split(' ');
        let filters = format!("{},format={}", self.filters.replace("ZSCALE", ZSCALE), self.format);
        cmd!(shell, "{command} run {video} {ours} {arguments...}").quiet().run()?;
        cmd!(shell, "ffmpeg -nostdin -v error -i {video} -vf {filters} -f rawvideo {theirs}")
            .quiet()
            .run()?;

        let (ours, theirs) = (fs::read(ours)?, self.samples(&fs::read(theirs)?));
        let ours = if is_rgb { gbr_planes(&self.samples(npy_data(&ours)?)) } else { self.samples(&ours) };
        ensure!(
            ours.len() == theirs.len(),
            "there are {} samples, and ffmpeg has {}",
            ours.len(),
            theirs.len()
        );
        let scale = |value: f64| if self.is_float() { value.abs().max(1.0) } else { 1.0 };
        let errors = ours.iter().zip(&theirs).map(|(ours, &theirs)| (ours - theirs).abs() / scale(theirs));
        Ok(Tolerance {
            worst: errors.clone().fold(0.0, f64::max),
            mean: errors.sum::<f64>() / ours.len() as f64,
        })
    }

    fn is_float(&self) -> bool {
        self.format.contains("f32")
    }

    fn samples(&self, bytes: &[u8]) -> Vec<f64> {
        if self.is_float() {
            bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample).into()).collect()
        } else if self.format.ends_with("le") {
            bytes.as_chunks().0.iter().map(|&sample| u16::from_le_bytes(sample).into()).collect()
        } else {
            bytes.iter().map(|&sample| sample.into()).collect()
        }
    }
}

fn npy_data(file: &[u8]) -> Result<&[u8]> {
    let header_bytes = file.get(8..10).map(|length| usize::from(u16::from_le_bytes([length[0], length[1]])));
    header_bytes.and_then(|bytes| file.get(10 + bytes..)).context("the .npy file is cut short")
}

fn gbr_planes(rgb: &[f64]) -> Vec<f64> {
    [1, 2, 0].into_iter().flat_map(|channel| rgb.iter().skip(channel).step_by(3).copied()).collect()
}
