//! Reading and writing a file's large frames on several cores. One core moves them between memory and the page
//! cache several times slower than a GPU filters them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::slice;
use std::time::Instant;

use anyhow::Result;
use memmap2::{Advice, MmapOptions, UncheckedAdvice};
use rayon::prelude::*;
use rustix::fs::{FallocateFlags, fallocate, fstatfs};

/// What one core takes at a time: the page cache's largest unit.
const PAGE_BYTES: usize = 2 << 20;
/// Idle cores share a page's copy in these.
const COPY_BYTES: usize = 256 << 10;

/// ext4 and XFS, as `statfs` names them. Room that these have reserved cannot run out under a mapping.
const RESERVING_FILE_SYSTEMS: [u32; 2] = [0xEF53, 0x5846_5342];

/// Reads a regular file from its start.
pub struct FileReader {
    file: File,
    position: u64,
}

impl FileReader {
    pub fn new(file: File) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = if buffer.len() < 2 * PAGE_BYTES {
            self.file.read_at(buffer, self.position)?
        } else {
            let count = self.file.metadata()?.len().saturating_sub(self.position).min(buffer.len() as u64);
            buffer[..count as usize].par_chunks_mut(PAGE_BYTES).enumerate().try_for_each(
                |(index, part)| self.file.read_exact_at(part, self.position + (index * PAGE_BYTES) as u64),
            )?;
            count as usize
        };
        self.position += read as u64;
        Ok(read)
    }
}

/// Lets `fill` write all of `file`, which is empty and which nothing else uses.
pub fn write(file: &File, fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let mut writer = FileWriter::new(file)?;
    fill(&mut writer)?;
    // Room was reserved ahead.
    Ok(file.set_len(writer.position)?)
}

/// `write` calls on one file take turns, so large parts go through a mapping for as long as that proves faster. It is
/// where the page cache has huge pages and cores are free.
struct FileWriter<'a> {
    file: &'a File,
    position: u64,
    route: Route,
}

#[derive(Clone, Copy)]
enum Route {
    Plain,
    /// The next large part is written plainly, and timed.
    Untried,
    /// With a plain write's seconds for a byte, and the seconds gained over that.
    Mapped {
        plain_cost: f64,
        gain: f64,
    },
}

impl<'a> FileWriter<'a> {
    fn new(file: &'a File) -> io::Result<Self> {
        let can_map = RESERVING_FILE_SYSTEMS.contains(&(fstatfs(file)?.f_type as u32));
        Ok(Self { file, position: 0, route: if can_map { Route::Untried } else { Route::Plain } })
    }

    fn write_mapped(&self, bytes: &[u8]) -> io::Result<()> {
        let skipped = self.position as usize % PAGE_BYTES;
        // As many pages again are cleared meanwhile, for the next frame.
        let (start, length) =
            (self.position - skipped as u64, (skipped + 2 * bytes.len()).next_multiple_of(PAGE_BYTES));
        fallocate(self.file, FallocateFlags::empty(), start, length as u64)?;
        let map = MmapOptions::new().offset(start).len(length).map_raw(self.file)?;
        // Each fault then brings in one huge page and no more.
        map.advise(Advice::HugePage)?;
        map.advise(Advice::Random)?;
        (0..length).into_par_iter().step_by(PAGE_BYTES).try_for_each(|page| {
            let first = page.max(skipped);
            let Some(part) = bytes.get(first - skipped..(page + PAGE_BYTES - skipped).min(bytes.len()))
            else {
                return map.advise_range(Advice::PopulateRead, page, PAGE_BYTES);
            };
            // This reports as an error what the copy would raise as a signal.
            map.advise_range(Advice::PopulateWrite, page, PAGE_BYTES)?;
            // SAFETY: each thread has a page of its own, inside the mapping, of a file that nothing else uses.
            let room = unsafe { slice::from_raw_parts_mut(map.as_mut_ptr().add(first), part.len()) };
            let pieces = room.par_chunks_mut(COPY_BYTES).zip(part.par_chunks(COPY_BYTES));
            pieces.for_each(|(to, from)| to.copy_from_slice(from));
            // SAFETY: a shared mapping keeps what was written. `munmap` would let go of all the pages on one core.
            unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, page, PAGE_BYTES) }
        })
    }
}

impl Write for FileWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (began, count) = (Instant::now(), bytes.len() as f64);
        match self.route {
            _ if bytes.len() < 2 * PAGE_BYTES => self.file.write_all_at(bytes, self.position)?,
            Route::Untried => {
                self.file.write_all_at(bytes, self.position)?;
                // A slow start is forgiven.
                let seconds = began.elapsed().as_secs_f64();
                self.route = Route::Mapped { plain_cost: seconds / count, gain: 2.0 * seconds };
            }
            Route::Mapped { plain_cost, gain } if gain > 0.0 && self.write_mapped(bytes).is_ok() => {
                let gain = gain + plain_cost * count - began.elapsed().as_secs_f64();
                self.route = Route::Mapped { plain_cost, gain };
            }
            // Whatever made a mapping fail, a plain write either avoids it or names it.
            Route::Mapped { .. } | Route::Plain => {
                self.route = Route::Plain;
                self.file.write_all_at(bytes, self.position)?;
            }
        }
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_read_back_by_every_route() {
        let mut bytes = vec![0; 17_000_001];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        let frame_bytes = 5_000_003;
        for route in [None, Some(Route::Plain), Some(Route::Mapped { plain_cost: 1.0, gain: 1.0 })] {
            let file = tempfile::tempfile().unwrap();
            let mut parts = bytes.chunks(frame_bytes).flat_map(|frame| [&frame[..6], &frame[6..]]);
            let mut fill = |out: &mut (dyn Write + Send)| Ok(parts.try_for_each(|part| out.write_all(part))?);
            match route {
                Some(route) => fill(&mut FileWriter { file: &file, position: 0, route }).unwrap(),
                None => write(&file, fill).unwrap(),
            }
            let (mut reader, mut found) = (FileReader::new(file), vec![0; bytes.len()]);
            found.chunks_mut(frame_bytes).for_each(|part| reader.read_exact(part).unwrap());
            assert!(found == bytes);
            assert!(route.is_some() || reader.read(&mut found).unwrap() == 0);
        }
    }
}
