//! Noticing that the input or a kernel's file has changed.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::Args;

/// Of a file that exists.
type Stamp = Option<(SystemTime, u64)>;

/// Files are looked up by name each time, since editors save by replacing them.
#[derive(Default)]
pub struct Watch {
    inputs: Vec<(PathBuf, Stamp)>,
    kernels: Vec<(PathBuf, Stamp)>,
}

pub struct Changes {
    pub to_input: bool,
    pub to_steps: bool,
}

impl Watch {
    pub fn new(args: &Args) -> Self {
        let mut watch = Self::default();
        watch.follow(args);
        watch
    }

    /// Adds the files that `args` has come to name.
    pub fn follow(&mut self, args: &Args) {
        let add = |files: &mut Vec<(PathBuf, Stamp)>, path: &PathBuf| {
            if files.iter().all(|(known, _)| known != path) {
                files.push((path.clone(), stamp(path)));
            }
        };
        // A pipe cannot be read again.
        [&args.input.path]
            .into_iter()
            .filter(|path| path.is_file())
            .for_each(|path| add(&mut self.inputs, path));
        let files = args.steps.iter().flat_map(|step| step.files());
        files.chain(&args.input.with).for_each(|path| add(&mut self.kernels, path));
    }

    pub fn changes(&mut self) -> Changes {
        let changed = |files: &mut [(PathBuf, Stamp)]| {
            files
                .iter_mut()
                .fold(false, |any, (path, seen)| any | (std::mem::replace(seen, stamp(path)) != *seen))
        };
        Changes { to_input: changed(&mut self.inputs), to_steps: changed(&mut self.kernels) }
    }
}

fn stamp(path: &PathBuf) -> Stamp {
    fs::metadata(path).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}
