//! Turning functions into named trials.

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use libtest_mimic::{Completion, Trial};

use super::needs::Skipped;

/// Set in a process that runs one trial for its parent.
const IS_CHILD: &str = "GPUIMG_TESTS_CHILD";
/// A trial that takes longer is named, for whoever has to keep CI short.
const SLOW: Duration = Duration::from_secs(5);

/// A trial for each function, named after it. With `on TARGETS =>`, one for each function and target.
macro_rules! trials {
    (on $targets:expr => $($test:ident),+ $(,)?) => {{
        let mut trials = Vec::new();
        for target in $targets {
            $(
                let name = format!("{}{}", stringify!($test), target.suffix());
                trials.push($crate::support::trial::new(module_path!(), name, move || $test(target)));
            )+
        }
        trials
    }};
    ($($test:ident),+ $(,)?) => {
        vec![$($crate::support::trial::new(module_path!(), stringify!($test), $test)),+]
    };
}
pub(crate) use trials;

/// The trial `name` of `module`. It is ignored if it fails with [`Skipped`].
pub fn new(module: &str, name: impl AsRef<str>, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    let name = full_name(module, name.as_ref());
    Trial::ignorable_test(name.clone(), move || {
        let (start, result) = (Instant::now(), test());
        if start.elapsed() > SLOW {
            eprintln!("slow: {name} took {} s", start.elapsed().as_secs());
        }
        let Err(error) = result else { return Ok(Completion::Completed) };
        if let Some(reason) = error.downcast_ref::<Skipped>() {
            return Ok(Completion::ignored_with(reason));
        }
        // The harness tells causes only at the end, which a run under a time limit may not reach.
        eprintln!("failed: {name}: {error:#}");
        Err(format!("{error:?}").into())
    })
}

/// As [`new`], in a process of its own that has `variables` set.
pub fn in_child(
    module: &str,
    name: &str,
    variables: &'static [(&str, &str)],
    test: fn() -> Result<()>,
) -> Trial {
    if env::var_os(IS_CHILD).is_some() {
        return new(module, name, test);
    }
    let full_name = full_name(module, name);
    new(module, name, move || {
        let mut child = Command::new(env::current_exe()?);
        child.args(["--exact", "--include-ignored", "--color=never", &full_name]).env(IS_CHILD, "1");
        let output = child.envs(variables.iter().copied()).output()?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if let Some(reason) =
            stdout.lines().find_map(|line| line.split_once("... ignored (")?.1.strip_suffix(')'))
        {
            return Err(Skipped(reason.into()).into());
        }
        ensure!(
            output.status.success() && stdout.contains(" 1 passed"),
            "{}\n{stdout}{stderr}",
            output.status
        );
        Ok(())
    })
}

fn full_name(module: &str, name: &str) -> String {
    format!("{}::{name}", module.trim_start_matches(concat!(env!("CARGO_CRATE_NAME"), "::")))
}
