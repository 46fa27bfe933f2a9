//! Everything that a kernel is compiled from.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Variant;
use super::seal::{Digest, digest};
use super::text::{check_macro, is_identifier, is_word_letter};
use crate::{Error, Result};

macro_rules! prelude {
    ($($name:literal),*) => { [$((concat!("gpuimg/", $name), include_str!(concat!("../../prelude/", $name)))),*] };
}

/// The device-side library, which every source may include.
const PRELUDE: &[(&str, &str)] = &prelude!(
    "base.cuh",
    "plane.cuh",
    "run.cuh",
    "load.cuh",
    "store.cuh",
    "order.cuh",
    "scan.cuh",
    "sort.cuh",
    "bits.cuh",
    "view.cuh",
    "texture.cuh",
    "signature.cuh",
    "user.cuh",
    "function.cuh",
    "std/cuda_fp16.h",
    "std/stdint.h",
    "std/limits.h",
    "std/math.h",
    "pixel.cuh",
    "chain.cuh",
    "fused.cuh",
    "tile.cuh",
    "surface.cuh",
    "yuv.cuh"
);

pub(crate) fn is_in_prelude(name: &str) -> bool {
    PRELUDE.iter().any(|&(known, _)| known == name)
}

pub(super) fn is_prelude_macro(name: &str) -> bool {
    let definition = format!("#define {name} ");
    PRELUDE.iter().any(|(_, text)| text.contains(&definition))
}

/// Generated headers that set a source's macros aside, and bring them back: a user's code may have the same names.
pub(super) const HIDE_MACROS: &str = "gpuimg/hide_macros.h";
pub(super) const RESTORE_MACROS: &str = "gpuimg/restore_macros.h";

type Text = Cow<'static, str>;

/// CUDA C++ text with its headers and macros. It may include the prelude, as `"gpuimg/NAME.cuh"`, but no
/// system header.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    name: Text,
    text: Text,
    entry: Text,
    headers: Vec<(Text, Text)>,
    defines: Vec<(Text, String)>,
    /// The texts of [`HIDE_MACROS`] and [`RESTORE_MACROS`].
    hide_macros: String,
    restore_macros: String,
    /// The path that errors show for a header. It does not change what is compiled.
    paths: Vec<(String, String)>,
}

impl Source {
    /// The file `name` with contents `text`, whose kernel is the `__global__` function `entry`.
    pub fn new(name: impl Into<Text>, text: impl Into<Text>, entry: impl Into<Text>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            entry: entry.into(),
            headers: Vec::new(),
            defines: Vec::new(),
            hide_macros: String::new(),
            restore_macros: String::new(),
            paths: Vec::new(),
        }
    }

    /// Adds a file for `#include "name"`.
    #[must_use]
    pub fn header(mut self, name: impl Into<Text>, text: impl Into<Text>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Adds `other` and its headers as headers.
    pub(crate) fn with_files_of(mut self, other: &Self) -> Self {
        let new_paths = Vec::from_iter(
            other.paths.iter().filter(|(name, _)| self.paths.iter().all(|(known, _)| known != name)).cloned(),
        );
        self.paths.extend(new_paths);
        for file in other.headers.iter().cloned().chain([(other.name.clone(), other.text.clone())]) {
            if !self.headers.contains(&file) {
                self.headers.push(file);
            }
        }
        self
    }

    /// Defines a macro. Its value is code, of one line.
    #[must_use]
    pub fn define(mut self, name: impl Into<Text>, value: impl ToString) -> Self {
        let (name, value) = (name.into(), value.to_string());
        self.hide_macros += &format!("#undef {name}\n");
        self.restore_macros += &format!("#define {name} {value}\n");
        self.defines.push((name, value));
        self
    }

    /// The file name that compile errors show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kernel function's name.
    pub fn entry(&self) -> &str {
        &self.entry
    }

    /// Makes compile errors show `path` for the header `name`. The first such path names the whole source.
    pub(crate) fn shown_as(mut self, name: String, path: String) -> Self {
        self.paths.push((name, path));
        self
    }

    pub(crate) fn compile_error(&self, log: &str) -> Error {
        let show = |log: String, (name, path): &(String, String)| {
            log.replace(&format!("./{name}"), name).replace(name, path)
        };
        Error::Compile {
            name: self.paths.first().map_or(self.name(), |(_, path)| path).into(),
            log: self.paths.iter().fold(log.into(), show),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The name and text of each file that it can include.
    pub(crate) fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let generated = [(HIDE_MACROS, &*self.hide_macros), (RESTORE_MACROS, &*self.restore_macros)];
        self.headers
            .iter()
            .map(|(name, text)| (&**name, &**text))
            .chain(generated)
            .chain(PRELUDE.iter().copied())
    }

    /// The macros, as options that both compilers take.
    pub(crate) fn define_options(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|(name, value)| format!("-D{name}={value}"))
    }

    pub(crate) fn digest(&self) -> Digest {
        let defines: Vec<String> = self.define_options().collect();
        let files = self.headers().flat_map(|(name, text)| [name, text]);
        let parts = [self.name(), self.text(), self.entry()]
            .into_iter()
            .chain(files)
            .chain(defines.iter().map(String::as_str));
        digest(parts.map(str::as_bytes))
    }

    /// Refuses names that could leave a build folder, be taken for anything but a name, or mean two files.
    pub(crate) fn check_names(&self) -> Result<()> {
        let mut texts = HashMap::new();
        let mut all = self.headers().chain([(self.name(), self.text())]);
        if let Some((name, _)) = all.find(|&(name, text)| *texts.entry(name).or_insert(text) != text) {
            return Err(Error::Invalid(format!("a kernel has two different files named {name}: rename one")));
        }
        self.defines.iter().try_for_each(|(name, value)| check_macro(name, value)).map_err(Error::Invalid)?;
        let is_function = |name: &str| {
            name.starts_with(is_word_letter)
                && name.chars().all(|letter| is_word_letter(letter) || ":<>, -".contains(letter))
        };
        let is_file_name = |name: &str| name.split(['/', '.', '-']).all(is_identifier);
        let mut files = self.headers.iter().map(|(name, _)| name).chain([&self.name]);
        let entry = Some(&self.entry).filter(|entry| !is_function(entry));
        match files.find(|name| !is_file_name(name)).or(entry) {
            None => Ok(()),
            Some(name) => Err(Error::Invalid(format!(
                "{name:?} cannot name part of a kernel: use letters, digits and _, joined in a file name by single / . or -"
            ))),
        }
    }
}

impl Variant for Source {
    fn source(&self) -> Source {
        self.clone()
    }
}
