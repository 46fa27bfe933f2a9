//! Which files of a folder are images, and the name that each result gets.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::files;
use crate::input::{PIPE, cannot_read};
use crate::report::{ensure_usage, say};

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    /// Entries that could not be examined. They have been reported.
    pub unreadable: usize,
}

impl Plan {
    /// Results get the extension `out_type`, or else keep their own. Creates nothing.
    pub fn new(from: &Path, to: &Path, out_type: Option<&str>) -> Result<Self> {
        let is_file_name = to == Path::new(PIPE) || files::has_image_extension(to);
        ensure_usage!(
            to.is_dir() || !(to.exists() || is_file_name),
            "{} is a folder, so name a folder to write to, not {}",
            from.display(),
            to.display()
        );
        let (mut plan, mut others) = (Self { jobs: Vec::new(), unreadable: 0 }, 0);
        for entry in entries(from, to) {
            match entry.and_then(|input| Ok((result_name(&input, out_type)?, input))) {
                Ok((Some(name), input)) => {
                    plan.jobs.push(Job { output: to.join(name.strip_prefix(from)?), input });
                }
                Ok((None, _)) => others += 1,
                Err(error) => {
                    say(format_args!("error: {error:#}"));
                    plan.unreadable += 1;
                }
            }
        }
        ensure!(!plan.jobs.is_empty(), "{} holds no {} file", from.display(), files::FORMATS);
        plan.separate_outputs();
        plan.ensure_inputs_survive()?;
        if others > 0 {
            say(format_args!("{}: files that are not images, and are left out: {others}", from.display()));
        }
        Ok(plan)
    }

    /// Numbers the later of two equal names, but a file that keeps its name comes first. Letter case does not count,
    /// as on many file systems.
    fn separate_outputs(&mut self) {
        let key = |path: &Path| path.to_string_lossy().to_lowercase();
        let mut taken = HashSet::new();
        let mut later = Vec::from_iter(&mut self.jobs);
        let name = |path: &Path| path.file_name().map(|name| key(name.as_ref()));
        later.sort_by_cached_key(|job| name(&job.input) != name(&job.output));
        later.retain(|job| !taken.insert(key(&job.output)));
        for Job { input, output } in later {
            let (wanted, mut number) = (output.clone(), 1);
            while !taken.insert(key(output)) {
                number += 1;
                let mut name = wanted.file_stem().unwrap_or_default().to_owned();
                name.push(format!("-{number}."));
                name.push(wanted.extension().unwrap_or_default());
                output.set_file_name(name);
            }
            say(format_args!("{} becomes {}, since its name is taken", input.display(), output.display()));
        }
    }

    /// After an interruption, nothing would tell the replaced inputs from the rest.
    fn ensure_inputs_survive(&self) -> Result<()> {
        let inputs: HashSet<PathBuf> = self.jobs.iter().flat_map(|job| job.input.canonicalize()).collect();
        for Job { output, .. } in &self.jobs {
            ensure_usage!(
                !output.canonicalize().is_ok_and(|output| inputs.contains(&output)),
                "{} is an input, and would be replaced: write to another folder",
                output.display()
            );
        }
        Ok(())
    }
}

/// The files under `from`, in order of name, but for hidden ones and earlier results in `to`.
fn entries(from: &Path, to: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    let to = to.canonicalize().ok();
    let is_wanted = move |entry: &DirEntry| {
        let is_results = entry.file_type().is_dir() && to.is_some() && entry.path().canonicalize().ok() == to;
        !is_results && !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(from).min_depth(1).follow_links(true).sort_by_file_name();
    walk.into_iter().filter_entry(is_wanted).filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(anyhow::anyhow!("{error}"))),
    })
}

/// `input` with its result's extension, if its name or its content is an image's.
fn result_name(input: &Path, out_type: Option<&str>) -> Result<Option<PathBuf>> {
    if files::has_image_extension(input) {
        return Ok(Some(out_type.map_or_else(|| input.to_owned(), |kind| input.with_extension(kind))));
    }
    let own = files::extension_for_content(input).with_context(|| cannot_read(input))?;
    Ok(own.map(|own| {
        OsString::from_iter([input.as_os_str(), ".".as_ref(), out_type.unwrap_or(own).as_ref()]).into()
    }))
}
