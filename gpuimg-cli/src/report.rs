//! What the command tells its user.

use std::error::Error;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::LazyLock;

use gpuimg_filters::Step;
use indicatif::{ProgressBar, ProgressDrawTarget};

/// A fault in the command line, which exits with 2 where other failures exit with 1.
#[derive(Debug)]
pub struct Usage(pub String);

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Usage {}

/// As `anyhow::ensure!`, with a [`Usage`] error.
macro_rules! ensure_usage {
    ($condition:expr, $($message:tt)+) => {
        anyhow::ensure!($condition, $crate::report::Usage(format!($($message)+)))
    };
}
pub(crate) use ensure_usage;

/// Prints a line on standard error. Unlike `eprintln!`, does not panic if that is closed.
pub fn say(line: impl Display) {
    let _ = BAR.suspend(|| writeln!(io::stderr(), "{line}"));
}

/// One for the process, so that [`say`] can print above it.
static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Shows a progress bar while it lives, if standard error is a terminal.
pub struct Progress(());

impl Progress {
    pub fn start(jobs: usize) -> Self {
        BAR.set_length(jobs as u64);
        BAR.set_draw_target(ProgressDrawTarget::stderr());
        Self(())
    }

    pub fn advance(&self) {
        BAR.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        BAR.finish_and_clear();
    }
}

pub fn steps_help() -> String {
    let lines = Step::kinds().map(|step| {
        format!("\n  {:<15}{}\n  {:<15}for example {}", step.name, step.summary, "", step.example)
    });
    format!("Steps:{}\n\nBorders: replicate, reflect, reflect101, wrap, constant", lines.collect::<String>())
}
