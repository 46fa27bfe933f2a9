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

/// The offsets of a directory entry's fields, which lie within the data.
struct Entry {
    type_at: usize,
    value_at: usize,
}

impl Entry {
    fn find(data: &[u8], tag: Tag) -> Option<Self> {
        let is_big_tiff = number(data, 2, 2)? == 43;
        let (offset_bytes, count_bytes) = if is_big_tiff { (8, 8) } else { (4, 2) };
        let directory = usize::try_from(number(data, offset_bytes, offset_bytes)?).ok()?;
        let count = usize::try_from(number(data, directory, count_bytes)?).ok()?;
        // An entry is a tag, a type, a count and a value.
        let entry_bytes = 4 + 2 * offset_bytes;
        let starts = directory + count_bytes..=data.len().checked_sub(entry_bytes)?;
        let start = starts
            .step_by(entry_bytes)
            .take(count)
            .find(|&at| number(data, at, 2) == Some(tag.to_u16().into()))?;
        Some(Self { type_at: start + 2, value_at: start + 4 + offset_bytes })
    }
}

fn is_big_endian(data: &[u8]) -> bool {
    data.starts_with(b"MM")
}

fn number(data: &[u8], at: usize, bytes: usize) -> Option<u64> {
    let bytes = data.get(at..)?.get(..bytes)?.iter();
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    Some(if is_big_endian(data) { bytes.fold(0, append) } else { bytes.rfold(0, append) })
}
