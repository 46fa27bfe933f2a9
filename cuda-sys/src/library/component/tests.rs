//! The search, over folder layouts made of empty files.

use std::fs;

use tempfile::TempDir;

use super::*;

/// A file system and an environment. In variables and results, `~` is the temporary root.
struct Machine {
    root: TempDir,
    environment: Environment,
    on_loader_path: Option<&'static str>,
}

impl Machine {
    fn new(files: &[&str], variables: &[(&str, &str)]) -> Self {
        let root = TempDir::new().unwrap();
        for file in files.iter().map(|file| root.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let expand = |value: &str| value.replace('~', root.path().to_str().unwrap());
        let site = root.path().join("python");
        let environment = Environment {
            variables: variables.iter().map(|(name, value)| (name.into(), expand(value).into())).collect(),
            root: root.path().to_owned(),
            python_path: Box::new(move || vec![site.clone()]),
        };
        Self { root, environment, on_loader_path: None }
    }

    fn search(&self, component: Component, max_major: u32) -> Result<String, LoadError> {
        component.search(max_major, &self.environment, |path| {
            let name = path.to_str().unwrap().replace(self.root.path().to_str().unwrap(), "~");
            if (path.is_absolute() && !name.contains("broken")) || self.on_loader_path == Some(&name) {
                Ok(name)
            } else {
                Err(LoadError::Unloadable { path: path.to_owned(), reason: "not a library".into() })
            }
        })
    }

    fn nvrtc(&self, max_major: u32) -> Result<String, LoadError> {
        self.search(Component::NVRTC, max_major)
    }
}

fn assert_mentions(error: LoadError, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

#[test]
fn finds_each_kind_of_install() {
    for (file, variable) in [
        ("a/lib64/libnvrtc.so.13", Some(("CUDA_HOME", "~/a"))),
        ("a/lib64/libnvrtc.so.12", Some(("CUDA_PATH", "~/a"))),
        ("usr/local/cuda-12.4/lib64/libnvrtc.so.12", None),
        ("opt/cuda/lib64/libnvrtc.so.13", None),
        #[cfg(target_arch = "x86_64")]
        ("opt/cuda/targets/x86_64-linux/lib/libnvrtc.so.13", None),
        #[cfg(target_arch = "aarch64")]
        ("opt/cuda/targets/sbsa-linux/lib/libnvrtc.so.13", None),
        ("a/lib/libnvrtc.so.13", Some(("CONDA_PREFIX", "~/a"))),
        ("a/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13", Some(("CONDA_PREFIX", "~/a"))),
        ("a/lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", Some(("VIRTUAL_ENV", "~/a"))),
        ("b/nvidia/cu13/lib/libnvrtc.so.13", Some(("PYTHONPATH", "~/a::~/b"))),
        ("b/libnvrtc.so.13", Some(("LD_LIBRARY_PATH", "~/a:~/b"))),
        ("python/nvidia/cu13/lib/libnvrtc.so.13", None),
        ("a/any-name", Some(("GPUIMG_NVRTC", "~/a/any-name"))),
        ("a/libnvrtc.so.13", Some(("GPUIMG_NVRTC", "~/a"))),
        ("a/lib64/libnvrtc.so.13", Some(("GPUIMG_NVRTC", "~/a"))),
        ("a/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", Some(("GPUIMG_NVRTC", "~/a"))),
        ("opt/cuda/lib/libnvrtc.so.13", Some(("GPUIMG_NVRTC", ""))),
    ] {
        assert_eq!(Machine::new(&[file], variable.as_slice()).nvrtc(13), Ok(format!("~/{file}")));
    }
}

#[test]
fn takes_the_newest_allowed_major_then_the_earliest_place() {
    let files = ["a/lib/libnvrtc.so.12", "opt/cuda/lib/libnvrtc.so.12", "opt/cuda/lib/libnvrtc.so.13"];
    let machine = Machine::new(&files, &[("CUDA_HOME", "~/a")]);
    assert_eq!(machine.nvrtc(u32::MAX).unwrap(), "~/opt/cuda/lib/libnvrtc.so.13");
    assert_eq!(machine.nvrtc(12).unwrap(), "~/a/lib/libnvrtc.so.12");
    assert!(matches!(machine.nvrtc(11), Err(LoadError::TooOld { major: 11, .. })));
}

#[test]
fn asks_the_loader_before_python() {
    let mut machine = Machine::new(&[], &[]);
    machine.on_loader_path = Some("libnvrtc.so.12");
    machine.environment.python_path = Box::new(|| panic!("Python was started"));
    assert_eq!(machine.nvrtc(13).unwrap(), "libnvrtc.so.12");
}

#[test]
fn passes_over_a_broken_copy() {
    let files = ["broken/lib/libnvrtc.so.13", "opt/cuda/lib/libnvrtc.so.13"];
    let variables = [("CUDA_HOME", "~/broken")];
    assert_eq!(Machine::new(&files, &variables).nvrtc(13).unwrap(), "~/opt/cuda/lib/libnvrtc.so.13");
    let error = Machine::new(&files[..1], &variables).nvrtc(13).unwrap_err();
    assert_mentions(error, &["libnvrtc.so.13 cannot be loaded (not a library)"]);
}

#[test]
fn failure_names_the_places_and_the_cure() {
    let error = Machine::new(&[], &[]).nvrtc(13).unwrap_err();
    assert!(matches!(error, LoadError::NotFound { .. }));
    assert_mentions(
        error,
        &["NVRTC", "CUDA_HOME", "python3", "install nvidia-cuda-nvrtc~=13.0", "GPUIMG_NVRTC"],
    );

    let error = Machine::new(&["opt/cuda/lib/libnvrtc.so.13"], &[]).nvrtc(12).unwrap_err();
    assert_mentions(error, &["libnvrtc.so.13 is too new", "pip install nvidia-cuda-nvrtc-cu12"]);
}

#[test]
fn a_chosen_nvrtc_is_the_only_one_considered() {
    let files = ["a/libnvrtc.so.13", "opt/cuda/lib/libnvrtc.so.12"];
    let too_new = Machine::new(&files, &[("GPUIMG_NVRTC", "~/a")]).nvrtc(12);
    assert!(matches!(too_new, Err(LoadError::TooNew { major: 13, max_major: 12, .. })));
    let missing = Machine::new(&files, &[("GPUIMG_NVRTC", "~/b")]).nvrtc(13);
    assert!(matches!(missing, Err(LoadError::NotFound { searched, .. }) if searched.len() == 1));
}

#[test]
fn other_libraries_are_sought_beside_a_chosen_nvrtc_and_then_elsewhere() {
    let files = [
        "opt/cuda/lib/libcudart.so.12",
        "a/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
        "a/nvidia/cuda_runtime/lib/libcudart.so.12",
    ];
    let variables = [("GPUIMG_NVRTC", "~/a/nvidia/cuda_nvrtc/lib/libnvrtc.so.12")];
    let runtime = |files| Machine::new(files, &variables).search(Component::RUNTIME, 13).unwrap();
    assert_eq!(runtime(&files), format!("~/{}", files[2]));
    assert_eq!(runtime(&files[..2]), format!("~/{}", files[0]));
}
