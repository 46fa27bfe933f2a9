//! Video on standard input and output.

use std::io::Write;
use std::process::{Output, Stdio};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use super::clip::Clip;
use crate::support::{Target, Workspace, ensure_says, trials};

const TAGS: &str = "F24:1 Ip A1:1 C420jpeg";

pub fn trials() -> Vec<Trial> {
    trials![
        y4m_flows_through,
        raw_frames_flow_through,
        a_cut_stream_gives_its_whole_frames,
        a_closed_pipe_is_an_error
    ]
}

/// The clips are small enough to fit in a pipe, so nothing needs to read while this writes.
fn piped(arguments: &str, input: &[u8], is_output_read: bool) -> Result<Output> {
    Target::Named.device()?;
    let workspace = Workspace::new()?;
    let mut command = workspace.command(arguments)?;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdout = child.stdout.take().filter(|_| is_output_read);
    child.stdin.take().context("no pipe")?.write_all(input)?;
    Ok(child.wait_with_output()?)
}

fn ensure_ends(output: &Output, code: i32, stdout: &[u8], phrases: &[&str]) -> Result<()> {
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code() == Some(code), "it ended with {}:\n{stderr}", output.status);
    ensure!(output.stdout == stdout, "the frames differ");
    ensure_says(&stderr, phrases)
}

fn y4m_flows_through() -> Result<()> {
    let clip = Clip::i420(5);
    ensure_ends(&piped("run - - median:3", &clip.y4m(TAGS), true)?, 0, &clip.median(3).y4m(TAGS), &[])
}

fn raw_frames_flow_through() -> Result<()> {
    let (clip, arguments) = (Clip::i420(5), "run - - median:3 --size 35x19 --format nv12 --out-raw");
    ensure_ends(&piped(arguments, &clip.nv12(), true)?, 0, &clip.median(3).nv12(), &[])
}

fn a_cut_stream_gives_its_whole_frames() -> Result<()> {
    let whole = Clip::i420(3).y4m(TAGS);
    let output = piped("run - - median:3", &whole[..whole.len() - 1], true)?;
    ensure_ends(&output, 1, &Clip::i420(2).median(3).y4m(TAGS), &["cannot read standard input", "frame 3"])
}

fn a_closed_pipe_is_an_error() -> Result<()> {
    let output = piped("run - - median:3", &Clip::i420(2).y4m(TAGS), false)?;
    ensure_ends(&output, 1, &[], &["error: cannot write standard output"])
}
