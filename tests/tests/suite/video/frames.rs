//! From YUV to YUV, plane by plane.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use super::clip::Clip;
use crate::support::{Target, Workspace, ensure_says, trial, trials};

/// The `C` tag, the subsampling and the bits.
type Colorspace = (&'static str, Option<(usize, usize)>, u32);

const COLORSPACES: [Colorspace; 9] = [
    ("420jpeg", Some((2, 2)), 8),
    ("420mpeg2", Some((2, 2)), 8),
    ("420paldv", Some((2, 2)), 8),
    ("420p9", Some((2, 2)), 9),
    ("422p10", Some((2, 1)), 10),
    ("444p14", Some((1, 1)), 14),
    ("420p16", Some((2, 2)), 16),
    ("mono", None, 8),
    ("mono12", None, 12),
];

pub fn trials() -> Vec<Trial> {
    let mut trials =
        trials![semi_planar_frames_are_filtered_by_plane, repacking_loses_nothing, moves_keep_every_code];
    trials.extend(COLORSPACES.map(|colorspace| {
        let name = format!("a_median_equals_the_reference::{}", colorspace.0);
        trial::new(module_path!(), name, move || a_median_equals_the_reference(colorspace))
    }));
    trials
}

/// Seven frames are more than are ever in flight.
fn a_median_equals_the_reference((name, subsampling, bits): Colorspace) -> Result<()> {
    let (device, workspace) = (Target::Named.device()?, Workspace::new()?);
    let (clip, tags) =
        (Clip::noise(7, subsampling, bits), format!("F30000:1001 It A10:11 C{name} XCOLORRANGE=FULL"));
    workspace.write("in.y4m", clip.y4m(&tags))?;
    assert_eq!(workspace.succeeds("run in.y4m out.y4m median:3")?.stderr, format!("device: {device}\n"));
    ensure!(workspace.read("out.y4m")? == clip.median(3).y4m(&tags), "the header or the frames differ");
    Ok(())
}

fn semi_planar_frames_are_filtered_by_plane() -> Result<()> {
    Target::Named.device()?;
    let (clip, workspace) = (Clip::i420(2), Workspace::new()?);
    workspace.write("in.yuv", clip.nv12())?;
    let printed = workspace.succeeds("run in.yuv out.yuv median:3 --size 35x19 --format nv12")?;
    ensure!(workspace.read("out.yuv")? == clip.median(3).nv12(), "the frames differ");
    ensure_says(&printed.stderr, &["raw YUV cannot record --size 35x19 --format nv12"])
}

fn repacking_loses_nothing() -> Result<()> {
    Target::Named.device()?;
    let (clip, workspace) = (Clip::i420(2), Workspace::new()?);
    let original = clip.y4m("F25:1 Ip A1:1 C420mpeg2");
    workspace.write("in.y4m", &original)?;
    workspace.succeeds("run in.y4m between.nv12")?;
    ensure!(workspace.read("between.nv12")? == clip.nv12(), "the NV12 frames differ");
    workspace.succeeds("run between.nv12 out.y4m --size 35x19")?;
    ensure!(workspace.read("out.y4m")? == original, "the header or the frames differ");
    Ok(())
}

fn moves_keep_every_code() -> Result<()> {
    Target::Named.device()?;
    let y4m = |tags: &str, planes: [&[u8]; 3]| {
        [format!("YUV4MPEG2 {tags} C420jpeg\nFRAME\n").into_bytes(), planes.concat()].concat()
    };
    let workspace = Workspace::new()?;
    workspace.write("in.y4m", y4m("W4 H2 A4:3", [&[1, 2, 3, 4, 5, 6, 7, 8], &[10, 250], &[200, 20]]))?;
    for (step, expected) in [
        ("crop:1x2,x=2", y4m("W1 H2 A4:3", [&[3, 7], &[250], &[20]])),
        ("transpose", y4m("W2 H4 A3:4", [&[1, 5, 2, 6, 3, 7, 4, 8], &[10, 250], &[200, 20]])),
        ("rotate:90", y4m("W2 H4 A3:4", [&[4, 8, 3, 7, 2, 6, 1, 5], &[250, 10], &[20, 200]])),
    ] {
        workspace.succeeds(&format!("run in.y4m out.y4m {step}"))?;
        assert_eq!(workspace.read("out.y4m")?, expected, "{step}");
    }
    Ok(())
}
