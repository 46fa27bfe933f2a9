//! Running checks two at a time, so that one which uses a single core leaves no other idle.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xshell::Cmd;

/// Runs `check`, whose output shows as it comes.
pub fn run(check: Cmd<'_>) -> Result<()> {
    let start = Instant::now();
    check.run()?;
    eprintln!("passed in {} s: {check}\n", start.elapsed().as_secs());
    Ok(())
}

/// Runs `long`, and meanwhile `others` in turn. No check starts after one has failed.
pub fn run_side_by_side<'a>(long: Cmd<'_>, others: impl IntoIterator<Item = Cmd<'a>>) -> Result<()> {
    let others = Vec::from_iter(others.into_iter().map(|check| (check.to_string(), Command::from(check))));
    let has_failed = AtomicBool::new(false);
    thread::scope(|scope| {
        let side = scope.spawn(|| {
            let mut due = others.into_iter().take_while(|_| !has_failed.load(Ordering::Relaxed));
            due.try_for_each(|(name, check)| {
                run_apart(&name, check).inspect_err(|_| eprintln!("FAILED: {name}"))
            })
        });
        let result = run(long).inspect_err(|_| has_failed.store(true, Ordering::Relaxed));
        match (result, side.join().expect("a check does not panic")) {
            (Err(error), Err(other)) => Err(error.context(other)),
            (result, other) => result.and(other),
        }
    })
}

/// Holds the output back, so that it shows in one piece: at once, or in the error.
fn run_apart(name: &str, mut check: Command) -> Result<()> {
    let start = Instant::now();
    let (mut reader, writer) = io::pipe()?;
    let child = check.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn();
    // It holds the pipe's other end, which must close for the read to end.
    drop(check);
    let mut child = child.with_context(|| format!("cannot run `{name}`"))?;
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    let (status, output) = (child.wait()?, String::from_utf8_lossy(&output));
    ensure!(status.success(), "`{name}` ended with {status}:\n{output}");
    let report = format!("\n$ {name}\n{output}passed in {} s: {name}\n\n", start.elapsed().as_secs());
    eprint!("{report}");
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use xshell::{Shell, cmd};

    use super::*;

    #[test]
    fn a_failure_in_either_lane_fails_the_run() {
        let shell = Shell::new().unwrap();
        let run = |long: &str, others: &[&str]| {
            let script = |text: &str| cmd!(shell, "sh -c {text}");
            run_side_by_side(script(long), others.iter().map(|text| script(text)))
                .map_err(|error| format!("{error:#}"))
        };
        assert_eq!(run("true", &["true", "true"]), Ok(()));
        assert!(run("exit 3", &["true"]).unwrap_err().contains("exit 3"));
        assert!(run("true", &["true", "expr 40 + 2 >&2; false", "true"]).unwrap_err().contains("42"));
    }
}
