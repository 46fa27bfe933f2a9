//! Bad video and bad options end with a clear message, and change no file.

use gpuimg_core::Pixel;
use libtest_mimic::Trial;

use super::clip::Clip;
use crate::support::{Target, Workspace, noise, npy, trial};

/// A name, the arguments, the exit code, and what the message says.
const FAILURES: &[(&str, &str, i32, &[&str])] = &[
    (
        "part_of_a_frame",
        "in.yuv old.y4m --size 36x19 --format nv12",
        1,
        &["in.yuv", "whole number", "36x19 nv12"],
    ),
    ("cut_y4m", "cut.y4m old.y4m median:3", 1, &["cannot read cut.y4m", "cut short", "frame 5"]),
    ("absurd_header", "huge.y4m out.y4m", 1, &["huge.y4m", "999999x999999"]),
    ("absurd_size", "in.yuv out.y4m --size 999999x999999 --format nv12", 2, &["999999x999999"]),
    ("empty_size", "in.yuv out.y4m --size 0x4 --format nv12", 2, &["0x4"]),
    ("missing_size", "in.yuv out.y4m --format nv12", 2, &["in.yuv", "add --size"]),
    ("missing_format", "in.yuv out.y4m --size 35x19", 2, &["in.yuv", "add --format"]),
    ("unknown_format", "in.yuv out.y4m --size 35x19 --format rgb", 2, &["\"rgb\"", "nv12"]),
    ("size_of_y4m", "in.y4m out.y4m --size 35x19", 2, &["--size", "raw frames"]),
    ("format_of_an_image", "in.npy out.y4m --format nv12", 2, &["--format", "raw frames"]),
    ("matrix_of_images", "in.npy out.png --matrix bt709", 2, &["--matrix", "images"]),
    ("siting_of_an_image", "in.npy out.y4m --siting left", 2, &["--siting", "image"]),
    ("out_format_of_an_image", "in.y4m out.png --out-format i420", 2, &["--out-format", "video"]),
    ("raw_y4m", "in.y4m out.y4m --out-raw", 2, &["--out-raw", ".yuv"]),
    ("nv12_in_y4m", "in.y4m out.y4m --out-format nv12", 2, &["Y4M cannot hold nv12", "i420"]),
    ("pq_in_8_bits", "in.y4m out.y4m color:pq --out-format i420", 2, &["8 bits", "i420p10"]),
    ("frames_to_an_image", "in.y4m out.png", 2, &["more than one frame", ".y4m"]),
];

pub fn trials() -> Vec<Trial> {
    let trials = FAILURES.iter().map(|&(name, arguments, code, phrases)| {
        trial::new(module_path!(), name, move || {
            Target::Named.device()?;
            let (clip, workspace) = (Clip::i420(5), Workspace::new()?);
            let y4m = clip.y4m("F25:1");
            workspace.write("in.y4m", &y4m)?;
            workspace.write("cut.y4m", &y4m[..y4m.len() - 1])?;
            workspace.write("huge.y4m", "YUV4MPEG2 W999999 H999999\nFRAME\n")?;
            workspace.write("in.yuv", clip.nv12())?;
            workspace.write("in.npy", npy(&noise(u8::FORMAT, 4, 4)))?;
            workspace.write("old.y4m", "an earlier result")?;
            workspace.fails(&format!("run {arguments}"), code, phrases)
        })
    });
    trials.collect()
}
