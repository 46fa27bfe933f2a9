//! Finds a TIFF's pages, and decodes any one of them.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use tiff::tags::{CompressionMethod, Tag};

use super::super::codec::Codec;
use super::super::picture::Picture;
use super::super::tag;
use super::file::{Directory, File, Seekable};
use super::notes::Notes;
use super::records::Kind;
use super::{explain, open, read};

const IMAGE_DEPTH: Tag = Tag::Unknown(32997);

/// The pages of a TIFF. Thumbnails and pyramid levels after an image are copies of it, and do not count.
pub struct Stack {
    file: File,
    directories: Vec<u64>,
    count: usize,
    /// From page to page, where ImageJ has put them all under one directory, as it does from 4 GiB.
    stride: u64,
    may_round: bool,
    has_thumbnails: bool,
    /// The pixels of all pages, over those of the first.
    pub weight: f64,
}

impl Stack {
    pub fn open(content: impl Seekable + 'static, may_round: bool) -> Result<Self> {
        let file = File::new(content)?;
        let (directories, weight, has_thumbnails) = list_pages(&file)?;
        let mut stack = Self {
            count: directories.len(),
            file,
            directories,
            stride: 0,
            may_round,
            has_thumbnails,
            weight,
        };
        if let [only] = stack.directories[..] {
            stack.find_pages_under(&stack.file.directory(only)?).map_err(explain)?;
        }
        Ok(stack)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn page(&self, index: usize) -> Result<Picture> {
        let directory = self.file.directory(self.directories[index % self.directories.len()])?;
        let shift = index as u64 * self.stride;
        let mut page = read::decode(&self.file, directory, shift, self.may_round).map_err(explain)?;
        if shift > 0 {
            page.metadata.tiff.forget_description();
        }
        // OME finds pages by the numbers of their directories.
        if self.has_thumbnails {
            page.metadata.tiff.records.forget(Kind::Ome);
        }
        Ok(page)
    }

    /// Only its description reveals that a directory stands for many pages.
    fn find_pages_under(&mut self, directory: &Directory) -> Result<()> {
        let mut decoder = open(&self.file, directory)?;
        let notes = Notes::read(&mut decoder);
        ensure!(
            !notes.is_truncated(),
            "its pages have no directories of their own: save it without tifffile's `truncate`"
        );
        let Some(images) = notes.imagej_images().filter(|&images| images > 1) else { return Ok(()) };
        let lengths = decoder.get_tag_u64_vec(Tag::StripByteCounts).unwrap_or_default();
        let stride = lengths.into_iter().fold(0, u64::saturating_add);
        let compression = tag::get(&directory.tags, Tag::Compression);
        ensure!(
            compression.is_none_or(|method| method == CompressionMethod::None.to_u16().into())
                && (1..=self.file.length).contains(&stride.saturating_mul(images as u64)),
            Codec::Tiff.damaged(format!("it lacks some of the {images} images that it describes"))
        );
        (self.count, self.stride, self.weight) = (images, stride, images as f64);
        Ok(())
    }
}

/// Their directories, [`Stack::weight`], and whether there are other directories.
fn list_pages(file: &File) -> Result<(Vec<u64>, f64, bool)> {
    let (mut pages, mut seen, mut at) = (Vec::new(), HashSet::new(), file.first_directory());
    let (mut first_pixels, mut all_pixels) = (None, 0.0);
    while at != 0 {
        ensure!(seen.insert(at), Codec::Tiff.damaged("its directories form a loop"));
        let Directory { tags, next, .. } = file.directory(at)?;
        let get = |tag| tag::get(&tags, tag);
        if get(Tag::NewSubfileType).is_none_or(|kind| kind & 1 == 0) || pages.is_empty() {
            if get(Tag::NewSubfileType).is_some_and(|kind| kind & 1 == 1)
                && (next != 0 || tag::has(&tags, Tag::SubIfd))
            {
                bail!(
                    "its first image is only a preview, as in a camera's raw file: export the full image as TIFF"
                );
            }
            ensure!(get(IMAGE_DEPTH) <= Some(1), "it is a volume: save it as a stack of pages");
            let [width, height] =
                [Tag::ImageWidth, Tag::ImageLength].map(|side| get(side).unwrap_or(1) as f64);
            first_pixels.get_or_insert(width * height);
            all_pixels += width * height;
            pages.push(at);
        }
        at = next;
    }
    let first_pixels = first_pixels.with_context(|| Codec::Tiff.damaged("it has no directory"))?;
    let has_thumbnails = seen.len() > pages.len();
    Ok((pages, all_pixels / first_pixels, has_thumbnails))
}
