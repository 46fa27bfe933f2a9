//! Device code that plugs into a kernel, and the generated header that joins the pieces.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use bytemuck::Pod;

use crate::Format;
use crate::kernel::{Source, Table};

/// Parameters start on this, which suits any device type.
const ALIGNMENT: usize = 16;
/// Keeps a kernel quick to compile.
const MOST_FUSED_STAGES: usize = 12;
/// CUDA allows a kernel 4 KB of arguments, its views among them.
const MOST_PARAMETER_BYTES: usize = 3584;

/// A device-side struct and the values of its fields: a point stage (see `gpuimg/chain.cuh`) or a reader
/// (see `gpuimg/tile.cuh`). The values are kernel arguments, so changing them compiles nothing.
#[derive(Clone, Debug)]
pub struct Code {
    source: Option<Source>,
    type_name: String,
    parameters: Vec<u8>,
    /// Each with the offset of its pointer in the parameters.
    tables: Vec<(usize, Table)>,
    /// Whether it does so much for each pixel that a thread should have few.
    pub(super) is_heavy: bool,
    /// For a user's function, whether it defines names that another's in the same kernel would meet.
    pub(super) leaks: Option<bool>,
}

impl Code {
    /// The struct that `source` names as its entry. The source is included as a header, so it needs
    /// `#pragma once`, and its macros are not defined.
    ///
    /// # Safety
    /// The code touches no memory but its arguments, its tables and, as a reader, the pixels of its planes. It gives
    /// every channel a value. Its fields are those of [`Code::parameters`], if any.
    pub unsafe fn new(source: Source) -> Self {
        let type_name = source.entry().into();
        Self { source: Some(source), ..Self::prelude(type_name) }
    }

    /// A struct of the prelude.
    pub(crate) fn prelude(type_name: String) -> Self {
        Self {
            source: None,
            type_name,
            parameters: Vec::new(),
            tables: Vec::new(),
            is_heavy: false,
            leaks: None,
        }
    }

    /// Instantiates the struct, a template, with these arguments.
    ///
    /// # Safety
    /// They are only template arguments, and the result is as [`Code::new`] requires.
    #[must_use]
    pub unsafe fn instantiate(self, arguments: impl std::fmt::Display) -> Self {
        Self { type_name: format!("{}<{arguments}>", self.type_name), ..self }
    }

    /// Appends the bytes of `value` to the struct's fields.
    #[must_use]
    pub fn parameters<T: Pod>(mut self, value: &T) -> Self {
        self.parameters.extend(bytemuck::bytes_of(value));
        self
    }

    /// Appends a pointer to `table`'s values, in device memory, to the struct's fields.
    #[must_use]
    pub fn table(mut self, table: Table) -> Self {
        self.parameters.resize(self.parameters.len().next_multiple_of(size_of::<u64>()), 0);
        self.tables.push((self.parameters.len(), table));
        self.parameters(&0u64)
    }

    /// Says that a reader does so much for each pixel that a thread should have few.
    #[must_use]
    pub fn heavy(self) -> Self {
        Self { is_heavy: true, ..self }
    }
}

/// The device-side name of a pixel of `format`.
pub fn pixel_type(format: Format) -> String {
    format!("::gpuimg::Pixel<::gpuimg::{}, {}>", format.sample(), format.channels())
}

/// A point stage in its place.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    pub code: Code,
    pub output: Format,
    pub rounds: bool,
    /// The further sources that it takes.
    pub sources: Vec<Format>,
}

impl Stage {
    /// Whether it reads memory of its own, which a filter's kernel is not given.
    pub fn needs_point_pass(&self) -> bool {
        !self.sources.is_empty() || !self.code.tables.is_empty()
    }
}

/// Whether `stages` can be in one kernel, and give there what each gives alone.
pub(super) fn fit_one_kernel<'a>(stages: impl Iterator<Item = &'a Stage>) -> bool {
    let codes = Vec::from_iter(stages.map(|stage| &stage.code));
    let bytes: usize = codes.iter().map(|code| code.parameters.len().next_multiple_of(ALIGNMENT)).sum();
    let users = Vec::from_iter(codes.iter().filter_map(|code| code.leaks));
    codes.len() <= MOST_FUSED_STAGES
        && bytes <= MOST_PARAMETER_BYTES
        && (users.len() < 2 || !users.contains(&true))
}

/// Collects the declarations and the parameters of one kernel.
#[derive(Default)]
pub(super) struct Linker {
    sources: Vec<Source>,
    declarations: String,
    parameters: Vec<u8>,
    /// Each with the offset of its pointer in the parameters.
    pub tables: Vec<(usize, Table)>,
}

impl Linker {
    pub fn constant(&mut self, name: &str, value: usize) {
        self.declarations += &format!("constexpr int {name} = {value};\n");
    }

    /// Declares `name` as `code` with its parameters, and returns their offset.
    pub fn alias(&mut self, name: &str, code: &Code) -> usize {
        let offset = self.parameters.len();
        let placed = self.place(code);
        self.declarations += &format!("using {name} = {placed};\n");
        offset
    }

    pub fn chain(&mut self, name: &str, input: Format, stages: &[Stage]) {
        let link = |stage: &Stage| {
            format!(
                ",\n    Link<{}, {}, {}, {}>",
                self.place(&stage.code),
                pixel_type(stage.output),
                stage.rounds,
                !stage.sources.is_empty()
            )
        };
        let links: String = stages.iter().map(link).collect();
        self.declarations += &format!("using {name} = Chain<{}{links}>;\n", pixel_type(input));
    }

    /// Declares `name` as the list of these formats' pixel types.
    pub fn list(&mut self, name: &str, formats: impl Iterator<Item = Format>) {
        let pixels = Vec::from_iter(formats.map(pixel_type)).join(", ");
        self.declarations += &format!("using {name} = List<{pixels}>;\n");
    }

    /// The code, and the kernel's `FusedParameters` argument.
    pub fn finish(mut self) -> (Linked, Vec<u8>) {
        self.parameters.resize(self.parameters.len().max(ALIGNMENT), 0);
        let includes: String =
            self.sources.iter().map(|source| format!("#include \"{}\"\n", source.name())).collect();
        let (declarations, bytes) = (self.declarations, self.parameters.len());
        let header = format!(
            "{includes}namespace gpuimg {{\n{declarations}using FusedParameters = Parameters<{bytes}>;\n}}\n"
        );
        let hash = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(&header);
        (Linked { hash, files: Arc::new((header, self.sources)) }, self.parameters)
    }

    fn place(&mut self, code: &Code) -> String {
        self.sources.extend(
            code.source.iter().filter(|source| !self.sources.contains(source)).cloned().collect::<Vec<_>>(),
        );
        let offset = self.parameters.len();
        self.tables.extend(code.tables.iter().map(|(field, table)| (offset + field, table.clone())));
        self.parameters.extend(&code.parameters);
        self.parameters.resize(self.parameters.len().next_multiple_of(ALIGNMENT), 0);
        format!("Placed<::{}, {offset}, {}>", code.type_name, code.parameters.len())
    }
}

/// The stages of one kernel without their parameters: the part of a [`Variant`](crate::kernel::Variant)
/// that fusion adds. It is cheap to clone, hash and compare.
#[derive(Clone, Debug)]
pub struct Linked {
    hash: u64,
    files: Arc<(String, Vec<Source>)>,
}

impl Linked {
    /// `source` with the generated header and all that it includes.
    pub(super) fn add_to(&self, source: Source) -> Source {
        let (header, sources) = &*self.files;
        sources.iter().fold(source.header("gpuimg/generated.h", header.clone()), Source::with_files_of)
    }
}

impl PartialEq for Linked {
    fn eq(&self, other: &Self) -> bool {
        // `Arc` compares addresses first.
        self.hash == other.hash && self.files == other.files
    }
}

impl Eq for Linked {}

impl Hash for Linked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
