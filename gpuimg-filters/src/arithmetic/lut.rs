//! Lookup tables.

use gpuimg_core::kernel::Table;
use gpuimg_core::pipeline::{Code, Operation, PipelineBuilder};
use gpuimg_core::{Alpha, Error, Format, Pixel, Result, Sample};

/// Replaces each sample of a `u8`, `u16` or `i16` image by its entry in a table, whose sample type the result has.
///
/// Entries of one channel serve every channel but declared alpha, which is kept. Entries of several give each
/// channel its own table, or turn a gray image into colours. Clones share the table, which is uploaded once for each stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Lut {
    table: Table,
    entry: Format,
    length: usize,
}

impl Lut {
    /// From an entry for each value, the least first: 256 for `u8` images, and 65,536 for `u16` and `i16`.
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other number.
    pub fn new<P: Pixel>(entries: &[P]) -> Result<Self> {
        Self::from_bytes(P::FORMAT, bytemuck::cast_slice(entries))
    }

    /// As [`Lut::new`], for entries of a format that is known only at run time.
    pub fn from_bytes(entry: Format, bytes: &[u8]) -> Result<Self> {
        let length = bytes.len() / entry.bytes();
        if ![1 << 8, 1 << 16].map(|length| length * entry.bytes()).contains(&bytes.len()) {
            return Err(Error::Invalid(format!(
                "a lookup table cannot have {length} entries: give 256 for u8 images, or 65536 for u16 and i16"
            )));
        }
        Ok(Self { table: Table::new(bytes), entry, length })
    }
}

impl Operation for Lut {
    fn add_to(&self, pipeline: &mut PipelineBuilder) -> Result<()> {
        let input = pipeline.pixels()?;
        let (format, columns) = (input.format(), self.entry.channels());
        if length_for(format)? != self.length {
            return Err(Error::Invalid(format!(
                "a {format} image takes a lookup table of {} entries, not {}: give one for each value",
                length_for(format)?,
                self.length
            )));
        }
        if columns > 1 && ![1, columns].contains(&format.channels()) {
            return Err(Error::Invalid(format!(
                "a lookup table of {columns} channels does not suit a {format} image: give it 1 or {}",
                format.channels()
            )));
        }
        let output = input.with_format(Format::new(self.entry.sample(), columns.max(format.channels()))?);
        let keeps_alpha = columns == 1 && input.alpha() != Alpha::None;
        let arguments = format!("{columns}, {keeps_alpha}");
        // SAFETY: the table, its only field, has an entry of `columns` samples for each value that can come in.
        let code = unsafe { Code::new(super::source("gpuimg::LookUp")).instantiate(arguments) };
        let code = code.table(self.table.clone());
        if keeps_alpha && self.entry.sample() != format.sample() {
            pipeline.push_stage(code, output)
        } else {
            pipeline.push_exact_stage(code, output)
        }
    }
}

/// The entries that images of `format` need.
pub(super) fn length_for(format: Format) -> Result<usize> {
    match format.sample() {
        Sample::F16 | Sample::F32 => Err(Error::Invalid(format!(
            "a lookup table takes u8, u16 or i16 samples, not {format}: convert the image first"
        ))),
        integer => Ok(1 << (8 * integer.bytes())),
    }
}
