//! Chooses among the installed copies of a toolkit library.

use std::path::{Path, PathBuf};

use super::places::{self, Environment, NVRTC_VARIABLE, Place};
use super::{Library, NEWEST_MAJOR, OLDEST_MAJOR, loader_reason};
use crate::LoadError;

/// A library of the CUDA toolkit.
///
/// ```no_run
/// use cuda_sys::library::Component;
///
/// let npp = Component { title: "NPP", base_name: "nppif", pip_package: "nvidia-npp" }.open(13)?;
/// let median = npp.symbol(c"nppiFilterMedian_8u_C1R_Ctx");
/// # Ok::<(), cuda_sys::LoadError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// What errors call it.
    pub title: &'static str,
    /// The file's name without prefix, version or extension: `nppif` for `libnppif.so.13`.
    pub base_name: &'static str,
    /// The pip package that holds it, without CUDA 12's `-cu12` suffix.
    pub pip_package: &'static str,
}

impl Component {
    pub(crate) const NVRTC: Self =
        Self { title: "NVRTC", base_name: "nvrtc", pip_package: "nvidia-cuda-nvrtc" };
    pub(crate) const RUNTIME: Self =
        Self { title: "the CUDA runtime", base_name: "cudart", pip_package: "nvidia-cuda-runtime" };

    /// Opens the newest copy whose major version is at most `max_major`.
    pub fn open(self, max_major: u32) -> Result<Library, LoadError> {
        self.search(max_major, &Environment::of_process(), Library::open)
    }

    /// Fails unless the copy at `path`, of version `major`, may be used.
    pub(crate) fn check_major(self, path: &Path, major: u32, max_major: u32) -> Result<(), LoadError> {
        let max_major = max_major.min(NEWEST_MAJOR);
        if major < OLDEST_MAJOR {
            Err(LoadError::TooOld { library: format!("{} ({})", self.title, path.display()), major })
        } else if major > max_major {
            Err(LoadError::TooNew {
                path: path.to_owned(),
                major,
                max_major,
                cure: self.cure_for_choice(max_major),
            })
        } else {
            Ok(())
        }
    }

    fn search<L>(
        self,
        max_major: u32,
        environment: &Environment,
        open: impl Fn(&Path) -> Result<L, LoadError>,
    ) -> Result<L, LoadError> {
        if max_major < OLDEST_MAJOR {
            return Err(LoadError::TooOld { library: "the NVIDIA driver".into(), major: max_major });
        }
        let max_major = max_major.min(NEWEST_MAJOR);
        match environment.chosen_nvrtc() {
            Some(chosen) if self == Self::NVRTC => open(&self.resolve_choice(&chosen, max_major)?),
            _ => self.search_everywhere(max_major, environment, open),
        }
    }

    /// The file that the user's choice of a file or a folder means.
    fn resolve_choice(self, chosen: &Path, max_major: u32) -> Result<PathBuf, LoadError> {
        if chosen.is_file() {
            return Ok(chosen.to_owned());
        }
        let place = [places::around_chosen_nvrtc(chosen)];
        let allowed_then_too_new = (OLDEST_MAJOR..=max_major).rev().chain(max_major + 1..=NEWEST_MAJOR);
        for major in allowed_then_too_new {
            if let Some(file) = self.copies(&place, major).next() {
                return self.check_major(&file, major, max_major).map(|()| file);
            }
        }
        let [Place { label, .. }] = place;
        Err(self.not_found(max_major, vec![label], self.cure_for_choice(max_major)))
    }

    fn search_everywhere<L>(
        self,
        max_major: u32,
        environment: &Environment,
        open: impl Fn(&Path) -> Result<L, LoadError>,
    ) -> Result<L, LoadError> {
        let majors = || (OLDEST_MAJOR..=max_major).rev();
        let mut passed_over = Vec::new();
        let mut open_in = |places: &[Place], major| {
            self.copies(places, major).find_map(|file| {
                let note = |error| format!("{} cannot be loaded ({})", file.display(), loader_reason(error));
                open(&file).map_err(|error| passed_over.push(note(error))).ok()
            })
        };

        let quick = environment.quick_places();
        let by_loader = |major| open(Path::new(&self.file_name(major))).ok();
        if let Some(library) = majors().find_map(|major| open_in(&quick, major).or_else(|| by_loader(major)))
        {
            return Ok(library);
        }
        let python = [environment.python_place()];
        if let Some(library) = majors().find_map(|major| open_in(&python, major)) {
            return Ok(library);
        }

        let places = Vec::from_iter(quick.into_iter().chain(python));
        let too_new = (max_major + 1..=NEWEST_MAJOR).flat_map(|major| self.copies(&places, major));
        passed_over.extend(too_new.map(|file| format!("{} is too new", file.display())));
        let labels = places.into_iter().map(|place| place.label).chain(["the system loader's path".into()]);
        let variable = if self == Self::NVRTC { NVRTC_VARIABLE } else { "CUDA_HOME" };
        let cure =
            format!("run `{}`, or set {variable} to where it is installed", self.pip_install(max_major));
        Err(self.not_found(max_major, labels.chain(passed_over).collect(), cure))
    }

    fn copies(self, places: &[Place], major: u32) -> impl Iterator<Item = PathBuf> {
        let name = self.file_name(major);
        let folders = places.iter().flat_map(|place| &place.folders);
        folders.map(move |folder| folder.join(&name)).filter(|file| file.is_file())
    }

    fn file_name(self, major: u32) -> String {
        match (cfg!(windows), self.base_name) {
            (true, "nvrtc") => format!("nvrtc64_{major}0_0.dll"),
            (true, name) => format!("{name}64_{major}.dll"),
            (false, name) => format!("lib{name}.so.{major}"),
        }
    }

    fn not_found(self, max_major: u32, searched: Vec<String>, cure: String) -> LoadError {
        let names = Vec::from_iter((OLDEST_MAJOR..=max_major).rev().map(|major| self.file_name(major)));
        LoadError::NotFound { library: format!("{} ({})", self.title, names.join(" or ")), searched, cure }
    }

    fn cure_for_choice(self, max_major: u32) -> String {
        let (file, install) = (self.file_name(max_major), self.pip_install(max_major));
        format!("point {NVRTC_VARIABLE} at {file} or its folder, or unset it and run `{install}`")
    }

    fn pip_install(self, major: u32) -> String {
        match major {
            12 => format!("pip install {}-cu12", self.pip_package),
            _ => format!("pip install {}~={major}.0", self.pip_package),
        }
    }
}

#[cfg(all(test, unix))]
mod tests;
