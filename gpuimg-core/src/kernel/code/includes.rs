//! Following a user's `#include` lines, so that the compilers need no file system and see no path.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::kernel::source::is_in_prelude;
use crate::kernel::text::{error_directive, is_word_letter, without_comments};

/// Half of what GCC allows, and far from the end of a thread's stack.
const MOST_DEPTH: usize = 100;

/// System headers, and the prelude's header that stands in for them.
const STAND_INS: [(&str, &[&str]); 5] = [
    ("gpuimg/std/cuda_fp16.h", &["cuda_fp16.h"]),
    (
        "gpuimg/std/stdint.h",
        &["stdint.h", "cstdint", "stddef.h", "cstddef", "inttypes.h", "cuda/std/cstdint"],
    ),
    ("gpuimg/std/math.h", &["math.h", "cmath", "math_constants.h"]),
    ("gpuimg/std/limits.h", &["limits.h", "climits", "float.h", "cfloat"]),
    (
        "gpuimg/user.cuh",
        &[
            "cuda.h",
            "cuda_runtime.h",
            "cuda_runtime_api.h",
            "device_launch_parameters.h",
            "device_functions.h",
            "math_functions.h",
            "vector_types.h",
            "vector_functions.h",
            "assert.h",
            "cassert",
            "stdbool.h",
            "stdio.h",
            "cstdio",
            "stdlib.h",
            "cstdlib",
            "string.h",
            "cstring",
        ],
    ),
];

/// Gives a file's text, and a path that is the same however the file is reached.
pub(super) type Open<'a> = &'a dyn Fn(&Path) -> io::Result<(PathBuf, String)>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Line {
    Text(String),
    /// Includes the file with this index.
    Include(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct File {
    /// As the user would write it.
    pub path: PathBuf,
    identity: PathBuf,
    pub lines: Vec<Line>,
}

/// A file with all that it includes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Files {
    /// The including file comes first.
    pub files: Vec<File>,
    /// The prelude's headers that they ask for. These go ahead of all the user's text and macros.
    pub prelude: BTreeSet<String>,
    /// The macros that they may define.
    pub macros: BTreeSet<String>,
}

impl Files {
    /// Adds the file at `path` unless it is known, and gives its index.
    pub fn add(&mut self, path: &Path, open: Open<'_>, depth: usize) -> io::Result<usize> {
        if depth > MOST_DEPTH {
            return Err(io::Error::other(format!("includes are nested over {MOST_DEPTH} deep")));
        }
        let (identity, text) = open(path)?;
        if let Some(known) = self.files.iter().position(|file| file.identity == identity) {
            return Ok(known);
        }
        let index = self.files.len();
        self.files.push(File { path: path.into(), identity, lines: Vec::new() });
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n").replace('\r', "\n");
        let folder = path.parent().unwrap_or(Path::new(""));
        for line in without_comments(&text).lines().map(str::trim_end) {
            let line =
                self.read_directive(line, folder, open, depth).unwrap_or_else(|| Line::Text(line.into()));
            self.files[index].lines.push(line);
        }
        Ok(index)
    }

    /// What replaces `line`, if it includes something.
    fn read_directive(&mut self, line: &str, folder: &Path, open: Open<'_>, depth: usize) -> Option<Line> {
        let directive = line.trim_start().strip_prefix('#')?.trim_start();
        if let Some(definition) = directive.strip_prefix("define") {
            let name = definition.trim_start().split(|letter| !is_word_letter(letter)).next();
            self.macros.extend(name.filter(|name| !name.is_empty()).map(String::from));
        }
        let operand = directive.strip_prefix("include")?.trim_start();
        let included = match (operand.strip_prefix('"'), operand.strip_prefix('<')) {
            (Some(local), _) => self.include(local.split_once('"')?.0, Some(folder), open, depth),
            (_, Some(system)) => self.include(system.split_once('>')?.0, None, open, depth),
            _ => Err("an #include cannot be a macro here: name the file".into()),
        };
        // An error is left to the compiler, since the line may be under an #if that is false.
        Some(included.unwrap_or_else(|error| Line::Text(error_directive(&error))))
    }

    fn include(
        &mut self,
        name: &str,
        folder: Option<&Path>,
        open: Open<'_>,
        depth: usize,
    ) -> Result<Line, String> {
        let from_prelude = |files: &mut Self, header: &str| {
            files.prelude.insert(header.into());
            Line::Text(String::new())
        };
        if is_in_prelude(name) {
            return Ok(from_prelude(self, name));
        }
        let failure = match folder.map(|folder| self.add(&folder.join(name), open, depth + 1)) {
            Some(Ok(index)) => return Ok(Line::Include(index)),
            Some(Err(error)) => format!("cannot include {name}, relative to this file: {error}"),
            None => format!(
                "<{name}> is not available in a kernel: remove it, or put what you need in a header of your own and include that in quotes"
            ),
        };
        let stand_in = STAND_INS.iter().find(|(_, names)| names.contains(&name));
        stand_in.map(|(header, _)| from_prelude(self, header)).ok_or(failure)
    }
}
