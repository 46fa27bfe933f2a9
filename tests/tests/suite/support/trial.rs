//! Turning functions into named trials.

use anyhow::Result;
use libtest_mimic::{Completion, Trial};

use super::needs::Skipped;

/// A trial for each function, named after it. With `on TARGETS:`, one for each function and target.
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
    Trial::ignorable_test(full_name(module, name.as_ref()), || match test() {
        Ok(()) => Ok(Completion::Completed),
        Err(error) => match error.downcast_ref::<Skipped>() {
            Some(reason) => Ok(Completion::ignored_with(reason)),
            None => Err(format!("{error:?}").into()),
        },
    })
}

fn full_name(module: &str, name: &str) -> String {
    format!("{}::{name}", module.trim_start_matches(concat!(env!("CARGO_CRATE_NAME"), "::")))
}
