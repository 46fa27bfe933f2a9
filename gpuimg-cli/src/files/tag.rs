//! Reads and changes integer tags in the first directory of a TIFF file, or of EXIF data, which has
//! the same structure. The `tiff` crate neither edits nor opens a directory that has no image.

use tiff::tags::{Tag, Type};

/// The value of a tag that holds one integer.
pub fn get(data: &[u8], tag: Tag) -> Option<u64> {
    let entry = Entry::find(data, tag)?;
    let bytes = match Type::from_u16(number(data, entry.type_at, 2)? as u16)? {
        Type::SHORT => 2,
        Type::LONG => 4,
        Type::LONG8 => 8,
        _ => return None,
    };
    number(data, entry.value_at, bytes)
}

pub fn has(data: &[u8], tag: Tag) -> bool {
    Entry::find(data, tag).is_some()
}

/// Changes a tag that holds one integer, if the directory has it.
pub fn set(data: &mut [u8], tag: Tag, value: u32) {
    let Some(entry) = Entry::find(data, tag) else { return };
    let long = Type::LONG.to_u16();
    let (long, value) = if is_big_endian(data) {
        (long.to_be_bytes(), value.to_be_bytes())
    } else {
        (long.to_le_bytes(), value.to_le_bytes())
    };
    data[entry.type_at..][..2].copy_from_slice(&long);
    data[entry.value_at..][..4].copy_from_slice(&value);
}

/// The bytes that the parts of a directory take, in a classic file or a BigTIFF.
#[derive(Clone, Copy)]
pub struct Widths {
    pub offset: usize,
    /// The number of entries.
    pub count: usize,
    /// A tag, a type, a count and a value.
    pub entry: usize,
}

impl Widths {
    pub fn of(data: &[u8]) -> Self {
        let (offset, count) = if number(data, 2, 2) == Some(43) { (8, 8) } else { (4, 2) };
        Self { offset, count, entry: 4 + 2 * offset }
    }
}

/// The offsets of a directory entry's fields, which lie within the data.
struct Entry {
    type_at: usize,
    value_at: usize,
}

impl Entry {
    fn find(data: &[u8], tag: Tag) -> Option<Self> {
        let Widths { offset: offset_bytes, count: count_bytes, entry: entry_bytes } = Widths::of(data);
        let directory = usize::try_from(number(data, offset_bytes, offset_bytes)?).ok()?;
        let count = usize::try_from(number(data, directory, count_bytes)?).ok()?;
        let starts = directory + count_bytes..=data.len().checked_sub(entry_bytes)?;
        let start = starts
            .step_by(entry_bytes)
            .take(count)
            .find(|&at| number(data, at, 2) == Some(tag.to_u16().into()))?;
        Some(Self { type_at: start + 2, value_at: start + 4 + offset_bytes })
    }
}

pub fn is_big_endian(data: &[u8]) -> bool {
    data.starts_with(b"MM")
}

fn number(data: &[u8], at: usize, bytes: usize) -> Option<u64> {
    Some(number_in(data, data.get(at..)?.get(..bytes)?))
}

/// The value of `bytes`, in the byte order that `data` starts with.
pub fn number_in(data: &[u8], bytes: &[u8]) -> u64 {
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    if is_big_endian(data) { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
}
