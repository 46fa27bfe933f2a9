//! Every image of a folder through the same steps, one file to a core.

mod plan;

use std::fs;
use std::io;
use std::io::ErrorKind::{QuotaExceeded, StorageFull};
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use anyhow::{Context, Result, ensure};

use self::plan::{Job, Plan};
use super::{Args, Runner, check_options_apply, image_to_image};
use crate::files::{self, Output};
use crate::input::{Further, cannot_read};
use crate::report::{Progress, ensure_usage, say};
use crate::timing::Phase;

pub fn run(args: &Args, runner: &Runner) -> Result<()> {
    let input = &args.input;
    ensure_usage!(
        input.size.is_none() && input.format.is_none() && args.out_format.is_none() && !args.out_raw,
        "a folder's images are processed, and no video: remove the video options"
    );
    check_options_apply(args, false, false)?;
    let further = Further::read(input)?;
    let out_type = args.out_type.as_deref().map(str::to_ascii_lowercase);
    let plan = Plan::new(&input.path, &args.output, out_type.as_deref())?;

    let process = |job: &Job| -> Result<()> {
        let pages = Phase::Reading.measure(|| files::open(&job.input, input.reading));
        let pages = pages.with_context(|| cannot_read(&job.input))?;
        if !args.steps.is_empty() {
            runner.device()?;
        }
        if let Some(folder) = job.output.parent() {
            fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        image_to_image(args, &job.input, pages, &further, &Output::new(&job.output)?, runner)
            .with_context(|| job.input.display().to_string())
    };
    let (written, all) = (on_all_cores(&plan.jobs, runner, process), plan.jobs.len() + plan.unreadable);
    runner.failure().map_or(Ok(()), |failure| Err(failure.clone()))?;
    ensure!(written == all, "only {written} of {all} images were written to {}", args.output.display());
    say(format_args!("{written} images were written to {}", args.output.display()));
    Ok(())
}

/// Reports each failure, and returns how many jobs succeeded.
///
/// These are threads of their own: a rayon worker that waits inside a codec would take up a further file, which
/// could then wait for the first one's memory.
fn on_all_cores(jobs: &[Job], runner: &Runner, process: impl Fn(&Job) -> Result<()> + Sync) -> usize {
    let (next, written, is_disk_full) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let progress = Progress::start(jobs.len());
    let work = || {
        while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)).filter(|_| !is_disk_full.load(Relaxed)) {
            if let Err(error) = files::within_budget(|| process(job)) {
                // Every file would say the same.
                if runner.failure().is_some() {
                    return;
                }
                let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
                is_disk_full.fetch_or(
                    causes.any(|cause| matches!(cause.kind(), StorageFull | QuotaExceeded)),
                    Relaxed,
                );
                say(format_args!("error: {error:#}"));
            } else {
                written.fetch_add(1, Relaxed);
            }
            progress.advance();
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZeroUsize::get).min(jobs.len()) {
            scope.spawn(work);
        }
    });
    written.into_inner()
}
