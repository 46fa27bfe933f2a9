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
        a_closed_pipe_is_an_error,
        stopping_leaves_no_file,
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

fn stopping_leaves_no_file() -> Result<()> {
    Target::Named.device()?;
    let folder = tempfile::tempdir()?;
    let files = || std::fs::read_dir(folder.path()).map(Iterator::count);
    let workspace = Workspace::new()?;
    let mut command = workspace.command("run -")?;
    let mut child = command
        .arg(folder.path().join("out.y4m"))
        .arg("median:3")
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // The pipe stays open, so the command waits for more frames with its output begun.
    let mut input = child.stdin.take().context("no pipe")?;
    input.write_all(&Clip::i420(2).y4m(TAGS))?;
    while files()? == 0 {
        ensure!(child.try_wait()?.is_none(), "it ended by itself");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh").args(["-c", "kill $0", &child.id().to_string()]).status()?;
    ensure!(!child.wait()?.success() && files()? == 0, "a file is left");
    Ok(())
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
