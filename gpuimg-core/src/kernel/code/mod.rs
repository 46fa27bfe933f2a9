//! A user's CUDA C++, and how it is set among the prelude's.

mod includes;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use self::includes::{File, Files, Line, Open};
use super::Source;
use super::seal::digest;
use super::source::{HIDE_MACROS, RESTORE_MACROS, is_prelude_macro};
use super::text::{check_macro, error_directive, find_word, is_identifier, is_word_letter, parameter_lists};
use crate::{Error, Result};

const MOST_FILE_BYTES: usize = 16 << 20;

/// Your own CUDA C++: a file and the files that it includes.
///
/// `#include "..."` is relative to the including file. The usual system headers of a kernel, such as
/// `<cuda_runtime.h>`, `<stdint.h>` and `<math.h>`, work too, and so does the prelude, as `"gpuimg/NAME.cuh"`.
/// Compile errors show your own paths and lines. Caches and bundles go by the files' contents and not by
/// their folder, so a bundle still serves when they move.
#[derive(Clone, Debug, PartialEq)]
pub struct UserCode {
    files: Files,
    defines: Vec<(String, String)>,
}

impl UserCode {
    /// One file's text, from `include_str!` for example. Compile errors show `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self::with_headers(name, text, &[])
    }

    /// As [`UserCode::new`], with the path and text of each file that it may include.
    pub fn with_headers(name: &str, text: &str, headers: &[(&str, &str)]) -> Self {
        let open = |path: &Path| {
            let identity = without_dots(path);
            let mut files = [(name, text)].into_iter().chain(headers.iter().copied());
            let (_, text) =
                files.find(|(name, _)| without_dots(Path::new(name)) == identity).ok_or_else(|| {
                    io::Error::other("it is not among the headers given to UserCode::with_headers")
                })?;
            Ok((identity, text.to_owned()))
        };
        Self::open(Path::new(name), &open).expect("the first file is among the files")
    }

    /// Reads the file at `path`, and those that it includes, now.
    ///
    /// # Errors
    /// [`Error::Invalid`] if that file cannot be read. A missing header is a compile error later.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open(path, &read_text)
            .map_err(|error| Error::Invalid(format!("cannot read the kernel {}: {error}", path.display())))
    }

    /// Defines a macro for this code alone. Its value is code, of one line.
    #[must_use]
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.files.macros.extend(is_identifier(name).then(|| name.into()));
        self.defines.push((name.into(), value.to_string()));
        self
    }

    /// The source of its `__global__` function `entry`, to put in a [`Bundle`](super::Bundle).
    pub fn source(&self, entry: &str) -> Source {
        let text = format!("{}GPUIMG_SIGNATURE({entry})\n", self.inclusion("gpuimg/user.cuh", "", ""));
        self.add_to(Source::new("gpuimg-kernel.cu", text, entry.to_owned()))
    }

    /// The path of each of its files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.files.iter().map(|file| &*file.path)
    }

    /// The path of the first file.
    pub(crate) fn path(&self) -> &Path {
        &self.files.files[0].path
    }

    /// The parameters, as written, of each function `name` that is declared with the type `result`.
    pub(crate) fn parameter_lists(&self, result: &str, name: &str) -> Vec<Vec<String>> {
        let code = String::from_iter(self.headers().map(|(_, text)| text));
        parameter_lists(&code, result, name).collect()
    }

    /// Whether any of its files has a loop.
    pub(crate) fn has_loop(&self) -> bool {
        self.headers()
            .any(|(_, text)| ["for", "while"].iter().any(|word| find_word(&text, word).next().is_some()))
    }

    /// Whether it defines names that other code in the same kernel would meet.
    pub(crate) fn leaks(&self) -> bool {
        self.files.macros.iter().any(|name| must_stay_defined(name))
            || self.headers().any(|(_, text)| find_word(&text, "extern").next().is_some())
    }

    /// Text that includes the prelude's `header`, and this code between `before` and `after`. Its macros reach
    /// nothing else unless it [`leaks`](Self::leaks), and those of the kernel around it do not reach it.
    pub(crate) fn inclusion(&self, header: &str, before: &str, after: &str) -> String {
        let Files { prelude, macros, .. } = &self.files;
        let include = |name: &str| format!("#include \"{name}\"");
        let mut lines = vec![include(HIDE_MACROS), include(header)];
        lines.extend(prelude.iter().map(|name| include(name)));
        lines.extend(self.defines.iter().map(|(name, value)| match check_macro(name, value) {
            Ok(()) => format!("#define {name} {value}"),
            Err(refusal) => error_directive(&refusal),
        }));
        lines.extend([before.into(), include(&self.header_name(&self.tag(), 0)), after.into()]);
        let own_macros = macros.iter().filter(|name| !must_stay_defined(name));
        lines.extend(own_macros.map(|name| format!("#undef {name}")).chain([include(RESTORE_MACROS)]));
        lines.join("\n") + "\n"
    }

    /// `source` with the files that [`UserCode::inclusion`] needs.
    pub(crate) fn add_to(&self, source: Source) -> Source {
        self.headers().zip(&self.files.files).fold(source, |source, ((name, text), file)| {
            source.header(name.clone(), text).shown_as(name, file.path.display().to_string())
        })
    }

    /// Letters and digits that tell this code from any other in the same kernel.
    pub(crate) fn tag(&self) -> String {
        let named = |(index, file): (usize, &File)| [self.header_name("", index), self.text(&file.lines, "")];
        let lines = Vec::from_iter(self.files.files.iter().enumerate().flat_map(named));
        let defines = self.defines.iter().flat_map(|(name, value)| [name, value]);
        hex::encode(
            &digest(lines.iter().chain(defines).chain(&self.files.prelude).map(String::as_bytes))[..6],
        )
    }

    fn open(path: &Path, open: Open<'_>) -> io::Result<Self> {
        let mut files = Files::default();
        files.add(path, open, 0)?;
        Ok(Self { files, defines: Vec::new() })
    }

    /// Each file's name and text, as the compilers get them.
    fn headers(&self) -> impl Iterator<Item = (String, String)> {
        let tag = self.tag();
        self.files.files.iter().enumerate().map(move |(index, file)| {
            let name = self.header_name(&tag, index);
            // GCC takes two files of the same text for one, under `#pragma once`.
            let text = format!("{}\n// {name}\n", self.text(&file.lines, &tag));
            (name, text)
        })
    }

    fn text(&self, lines: &[Line], tag: &str) -> String {
        lines.iter().fold(String::new(), |mut text, line| {
            let _ = match line {
                Line::Text(line) => writeln!(text, "{line}"),
                Line::Include(index) => writeln!(text, "#include \"{}\"", self.header_name(tag, *index)),
            };
            text
        })
    }

    /// A name that is safe anywhere, and still recognisable where the checking mode reports a fault.
    fn header_name(&self, tag: &str, index: usize) -> String {
        let stem = self.files.files[index].path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = String::from_iter(stem.chars().filter(|&letter| is_word_letter(letter)).take(40));
        format!("user_{tag}_{index}_{stem}.cu")
    }
}

/// Files often define `__device__` or `M_PI` in case they are missing, and NVRTC has no `push_macro`.
fn must_stay_defined(name: &str) -> bool {
    name.starts_with("__") || is_prelude_macro(name)
}

fn read_text(path: &Path) -> io::Result<(PathBuf, String)> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MOST_FILE_BYTES || bytes.contains(&0) {
        return Err(io::Error::other("it is not source text: save it as UTF-8, in at most 16 MiB"));
    }
    // Lossy, because old files have comments in other encodings. A pipe has no canonical path.
    Ok((path.canonicalize().unwrap_or_else(|_| path.into()), String::from_utf8_lossy(&bytes).into_owned()))
}

/// `path` with `.` and `..` worked out.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}
