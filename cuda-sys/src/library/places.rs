//! The folders where toolkits, conda and pip put CUDA's libraries.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub(super) const NVRTC_VARIABLE: &str = "GPUIMG_NVRTC";
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const LOADER_VARIABLE: &str = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };
const LIBRARY_FOLDERS: &[&str] = match cfg!(windows) {
    true => &["bin", r"bin\x64", r"bin\x86_64", r"Library\bin", r"Library\bin\x64"],
    // A toolkit's `lib64` is a link to one of its targets: `sbsa` for Arm servers, and `aarch64` for Jetson.
    false if cfg!(target_arch = "aarch64") => {
        &["lib64", "lib", "targets/sbsa-linux/lib", "targets/aarch64-linux/lib"]
    }
    false => &["lib64", "lib", "targets/x86_64-linux/lib"],
};

/// One entry in the list of places searched.
pub(super) struct Place {
    pub label: String,
    pub folders: Vec<PathBuf>,
}

/// What a search reads from outside, so that a test can supply its own.
pub(super) struct Environment {
    pub variables: HashMap<OsString, OsString>,
    /// What `/usr/local` and `/opt` are under.
    pub root: PathBuf,
    pub python_path: Box<dyn Fn() -> Vec<PathBuf>>,
}

impl Environment {
    pub fn of_process() -> Self {
        // Windows ignores the case of a variable's name.
        let name = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        Self {
            variables: env::vars_os().map(|(key, value)| (name(key), value)).collect(),
            root: "/".into(),
            python_path: Box::new(ask_python_for_its_path),
        }
    }

    /// The file or folder that `GPUIMG_NVRTC` names.
    pub fn chosen_nvrtc(&self) -> Option<PathBuf> {
        self.variables.get(&OsString::from(NVRTC_VARIABLE)).cloned().and_then(absolute)
    }

    /// The places that cost only a few directory reads, in order of preference.
    pub fn quick_places(&self) -> Vec<Place> {
        let mut places = Vec::from_iter(self.chosen_nvrtc().as_deref().map(around_chosen_nvrtc));
        places.extend(["CUDA_HOME", "CUDA_PATH"].map(|name| self.under_variable(name, prefix_folders)));
        if cfg!(unix) {
            let (local, opt) = (self.root.join("usr/local"), self.root.join("opt/cuda"));
            let folders =
                children(&local, "cuda").iter().flat_map(|toolkit| prefix_folders(toolkit)).collect();
            places.push(Place { label: local.join("cuda*").display().to_string(), folders });
            places.push(Place { label: opt.display().to_string(), folders: prefix_folders(&opt) });
        }
        places.push(self.under_variable("CONDA_PREFIX", |prefix| {
            [prefix_folders(prefix), virtual_environment_folders(prefix)].concat()
        }));
        places.push(self.under_variable("VIRTUAL_ENV", virtual_environment_folders));
        places.push(self.under_variable("PYTHONPATH", pip_folders));
        // The loader would find these too, but would not say where, and NVRTC's siblings lie there.
        places.push(self.under_variable(LOADER_VARIABLE, |folder| vec![folder.to_owned()]));
        places
    }

    /// The pip packages of the Python on `PATH`, which covers the user's site and pyenv.
    pub fn python_place(&self) -> Place {
        let folders = (self.python_path)().iter().flat_map(|site| pip_folders(site)).collect();
        Place { label: format!("the packages of {PYTHON}"), folders }
    }

    fn under_variable(&self, name: &str, folders: impl Fn(&Path) -> Vec<PathBuf>) -> Place {
        let value = self.variables.get(&OsString::from(name)).cloned().unwrap_or_default();
        Place {
            label: if value.is_empty() {
                format!("{name} (unset)")
            } else {
                format!("{name}={}", value.display())
            },
            folders: env::split_paths(&value)
                .filter_map(absolute)
                .flat_map(|entry| folders(&entry))
                .collect(),
        }
    }
}

/// The folders that `GPUIMG_NVRTC` can mean.
pub(super) fn around_chosen_nvrtc(chosen: &Path) -> Place {
    let folder = chosen.parent().filter(|_| chosen.is_file()).unwrap_or(chosen);
    Place {
        label: format!("{NVRTC_VARIABLE}={}", chosen.display()),
        folders: [vec![folder.to_owned()], prefix_folders(folder), pip_folders(folder), pip_siblings(folder)]
            .concat(),
    }
}

/// An empty value counts as unset, so that it never means the current folder.
pub(super) fn absolute(path: impl AsRef<Path>) -> Option<PathBuf> {
    std::path::absolute(path).ok()
}

fn prefix_folders(prefix: &Path) -> Vec<PathBuf> {
    LIBRARY_FOLDERS.iter().map(|folder| prefix.join(folder)).collect()
}

/// CUDA 13's packages share `nvidia/cu13`. CUDA 12's have a folder each, such as `nvidia/cuda_nvrtc`.
fn pip_folders(site_packages: &Path) -> Vec<PathBuf> {
    children(&site_packages.join("nvidia"), "").iter().flat_map(|package| prefix_folders(package)).collect()
}

/// The packages installed beside the CUDA 12 package that has its libraries in `folder`.
fn pip_siblings(folder: &Path) -> Vec<PathBuf> {
    let nvidia = folder.ancestors().nth(2).filter(|nvidia| nvidia.ends_with("nvidia"));
    nvidia.and_then(Path::parent).map(pip_folders).unwrap_or_default()
}

fn virtual_environment_folders(prefix: &Path) -> Vec<PathBuf> {
    let libraries =
        if cfg!(windows) { vec![prefix.join("Lib")] } else { children(&prefix.join("lib"), "python") };
    libraries.iter().flat_map(|library| pip_folders(&library.join("site-packages"))).collect()
}

/// Sorted, so that the choice between equal versions is repeatable.
fn children(folder: &Path, name_prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(name_prefix))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

fn ask_python_for_its_path() -> Vec<PathBuf> {
    let mut python = Command::new(PYTHON);
    python.args(["-c", "import sys; print(*sys.path, sep='\\n')"]).env("PYTHONIOENCODING", "utf-8");
    let output = python.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&output).lines().filter_map(absolute).collect()
}
