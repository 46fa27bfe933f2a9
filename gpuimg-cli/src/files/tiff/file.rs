//! A TIFF file, read only where it is needed, and each of its pages as a file of its own.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};

use super::super::codec::Codec;
use super::super::tag::{self, Widths};

/// A BigTIFF's. A classic header is half of it.
const HEADER_BYTES: usize = 16;

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub struct File {
    content: Mutex<Box<dyn Seekable>>,
    header: [u8; HEADER_BYTES],
    widths: Widths,
    pub length: u64,
}

/// A copy of one directory, which may be edited.
pub struct Directory {
    at: u64,
    /// A header and then the directory, as [`tag`] takes them.
    pub tags: Vec<u8>,
    /// Where the next one is, or 0.
    pub next: u64,
}

impl File {
    pub fn new(mut content: impl Seekable + 'static) -> Result<Self> {
        let (length, mut header) = (content.seek(SeekFrom::End(0))?, [0; HEADER_BYTES]);
        ensure!(length >= HEADER_BYTES as u64, Codec::Tiff.damaged("it has no directory"));
        content.rewind()?;
        content.read_exact(&mut header)?;
        Ok(Self { content: Mutex::new(Box::new(content)), header, widths: Widths::of(&header), length })
    }

    pub fn first_directory(&self) -> u64 {
        self.number(&self.header[self.widths.offset..][..self.widths.offset])
    }

    pub fn directory(&self, at: u64) -> Result<Directory> {
        let Widths { offset, count, entry } = self.widths;
        let read = |bytes: u64| {
            let cause = format!("a directory reaches past byte {}", self.length);
            ensure!(at.saturating_add(bytes) <= self.length, Codec::Tiff.damaged(cause));
            let mut part = vec![0; bytes as usize];
            self.with_content(at, |content| content.read_exact(&mut part))?;
            Ok(part)
        };
        let entries = self.number(&read(count as u64)?);
        ensure!(entries <= u16::MAX.into(), Codec::Tiff.damaged(format!("a directory has {entries} tags")));
        let directory = read((count + entries as usize * entry + offset) as u64)?;
        let next = self.number(&directory[directory.len() - offset..]);
        Ok(Directory { at, tags: [self.header_for(2 * offset as u64), directory].concat(), next })
    }

    /// The file as it would be with `directory` as its first. `pixels` is for when the tags have been read.
    pub fn starting_at<'a>(&'a self, directory: &'a Directory, pixels: Option<Pixels>) -> PageFile<'a> {
        let header = self.header_for(directory.at);
        PageFile { file: self, header, directory, position: 0, pixels }
    }

    fn header_for(&self, first_directory: u64) -> Vec<u8> {
        let mut offset = first_directory.to_le_bytes()[..self.widths.offset].to_vec();
        if tag::is_big_endian(&self.header) {
            offset.reverse();
        }
        [&self.header[..self.widths.offset], &offset].concat()
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        tag::number_in(&self.header, bytes)
    }

    fn with_content<T>(
        &self,
        at: u64,
        read: impl FnOnce(&mut dyn Seekable) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        content.seek(SeekFrom::Start(at))?;
        read(&mut **content)
    }
}

/// How strips and tiles differ from what their directory tells the `tiff` crate.
#[derive(Clone, Copy)]
pub struct Pixels {
    /// They lie this much further on.
    pub shift: u64,
    /// `FillOrder`, which fax and scanner software sets and the crate ignores.
    pub is_lowest_bit_first: bool,
}

#[derive(Clone)]
pub struct PageFile<'a> {
    file: &'a File,
    header: Vec<u8>,
    directory: &'a Directory,
    position: u64,
    pixels: Option<Pixels>,
}

impl Read for PageFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position.saturating_add(self.pixels.map_or(0, |pixels| pixels.shift));
        let count = self.file.with_content(start.min(self.file.length), |content| content.read(buffer))?;
        let buffer = &mut buffer[..count];
        match self.pixels {
            Some(pixels) if pixels.is_lowest_bit_first => {
                buffer.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
            }
            Some(_) => {}
            None => {
                overlay(buffer, start, &self.header, 0);
                overlay(buffer, start, &self.directory.tags[self.header.len()..], self.directory.at);
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for PageFile<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, by) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::Current(by) => (self.position, by),
            SeekFrom::End(by) => (self.file.length, by),
        };
        self.position = from.checked_add_signed(by).ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Copies what `patch` shares with `buffer`, given where each lies in the file.
fn overlay(buffer: &mut [u8], buffer_at: u64, patch: &[u8], patch_at: u64) {
    let lead = |at: u64, other: u64, length: usize| other.saturating_sub(at).min(length as u64) as usize;
    let (to, from) = (lead(buffer_at, patch_at, buffer.len()), lead(patch_at, buffer_at, patch.len()));
    buffer[to..].iter_mut().zip(&patch[from..]).for_each(|(byte, &patched)| *byte = patched);
}
