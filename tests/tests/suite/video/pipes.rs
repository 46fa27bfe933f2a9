//! Video on standard input and output.

use std::io::{Read, Write};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use super::clip::Clip;
use crate::support::{PHOTOGRAPH, Target, Workspace, ensure_says, trials};

const TAGS: &str = "F24:1 Ip A1:1 C420jpeg";

pub fn trials() -> Vec<Trial> {
    trials![
        y4m_flows_through,
        raw_frames_flow_through,
        a_cut_stream_gives_its_whole_frames,
        a_closed_pipe_is_an_error,
        stopping_leaves_no_file,
        an_ignored_signal_stays_ignored,
        a_size_limit_is_an_error_of_the_write,
        a_named_pipe_is_written_to,
        a_resize_keeps_the_shape_of_anamorphic_video,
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
    ["TERM", "HUP"].into_iter().try_for_each(stop_with)
}

/// The command, after `prelude` in a shell.
fn in_shell(workspace: &Workspace, prelude: &str, arguments: &str) -> Result<Command> {
    let (inner, mut shell) = (workspace.command(arguments)?, Command::new("sh"));
    shell
        .args(["-c", &format!("{prelude}; exec \"$0\" \"$@\"")])
        .arg(inner.get_program())
        .args(inner.get_args());
    shell.current_dir(inner.get_current_dir().context("no folder")?);
    shell.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Ok(shell)
}

fn an_ignored_signal_stays_ignored() -> Result<()> {
    Target::Named.device()?;
    let (workspace, y4m) = (Workspace::new()?, Clip::i420(5).y4m(TAGS));
    let mut command = in_shell(&workspace, "trap '' HUP", "run - -")?;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
    input.write_all(&y4m)?;
    output.read_exact(&mut vec![0; y4m.len()])?;
    Command::new("sh").args(["-c", "kill -HUP $0; sleep 0.1", &child.id().to_string()]).status()?;
    drop(input);
    ensure!(child.wait()?.success(), "the signal ended it");
    Ok(())
}

fn a_size_limit_is_an_error_of_the_write() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.png", PHOTOGRAPH)?;
    workspace.write("old.npy", "an earlier result")?;
    let output = in_shell(&workspace, "ulimit -f 1", "run in.png old.npy")?.output()?;
    ensure_ends(&output, 1, &[], &["cannot write old.npy", "too large"])?;
    ensure!(workspace.read("old.npy")? == b"an earlier result", "the old file changed");
    Ok(())
}

fn a_named_pipe_is_written_to() -> Result<()> {
    Target::Named.device()?;
    let (workspace, clip) = (Workspace::new()?, Clip::i420(3));
    workspace.write("in.y4m", clip.y4m(TAGS))?;
    let mut command =
        in_shell(&workspace, "mkfifo p.y4m; (timeout 60 cat p.y4m &)", "run in.y4m p.y4m median:3")?;
    ensure_ends(&command.output()?, 0, &clip.median(3).y4m(TAGS), &[])
}

fn a_resize_keeps_the_shape_of_anamorphic_video() -> Result<()> {
    for (from, to) in [("A16:15", "A8:15"), ("A1:1", "A1:1"), ("A0:0", "A0:0")] {
        let y4m = Clip::i420(1).y4m(&format!("F24:1 {from} C420jpeg"));
        let written = piped("run - - resize:70x19", &y4m, true)?.stdout;
        ensure_says(&String::from_utf8_lossy(&written), &[&format!("W70 H19 F24:1 {to} ")])?;
    }
    Ok(())
}

fn stop_with(signal: &str) -> Result<()> {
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
    Command::new("sh").args(["-c", "kill -$0 $1", signal, &child.id().to_string()]).status()?;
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
