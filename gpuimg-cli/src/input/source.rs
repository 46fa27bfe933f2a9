//! Opening an image or a video, in a file or on a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Input, PIPE};
use crate::files::{self, Pages, Reading};
use crate::report::{Usage, ensure_usage};
use crate::video::{Container, FileFormat, Reader, Shape, Y4M_SIGNATURE};

pub enum Source {
    Image(Pages),
    Video(Reader),
}

impl Source {
    /// Decodes an image, finds the pages of a stack, or reads a video up to the end of its first frame.
    pub fn open(input: &Input) -> Result<Self> {
        let (mut stream, length) = open_stream(&input.path)?;
        let start = files::signature(&mut stream)?;
        let is_y4m = start.starts_with(Y4M_SIGNATURE.as_bytes());
        let has_raw_options = input.size.is_some() || input.format.is_some();
        let is_image = files::is_image(&start);
        if let Some(cure) = files::cure_for_compressed_video(&input.path).filter(|_| !is_image && !is_y4m) {
            bail!(cure);
        }
        // Raw frames have no signature, and may start with an image's by chance.
        let is_raw = !is_y4m
            && match Container::from_extension(&input.path) {
                Some(Container::Raw) => has_raw_options || !is_image,
                _ => has_raw_options && (!is_image || length.is_none()),
            };
        ensure_usage!(
            is_raw || !has_raw_options,
            "--size and --format describe raw frames, and this input states its own: remove them"
        );

        ensure_usage!(
            !(is_raw || is_y4m) || input.reading.page.is_none(),
            "--page picks a page of a TIFF stack, and this is video: remove it"
        );

        let stream = Box::new(Cursor::new(start).chain(stream));
        if is_raw {
            Reader::raw(stream, raw_shape(input)?, length).map(Self::Video)
        } else if is_y4m {
            Reader::y4m(stream).map(Self::Video)
        } else {
            read_image(&input.path, stream, length, input.reading).map(Self::Image)
        }
    }
}

/// As [`Source::open`], for a command that takes no video. `None` if the content is no image.
pub fn open_image(path: &Path, reading: Reading) -> Result<Option<Pages>> {
    let (mut stream, length) = open_stream(path)?;
    let start = files::signature(&mut stream)?;
    files::is_image(&start)
        .then(|| read_image(path, start.as_slice().chain(stream), length, reading))
        .transpose()
}

/// A file is opened again, so that a stack can be read page by page. A pipe has to be read whole.
fn read_image(path: &Path, stream: impl Read, length: Option<u64>, reading: Reading) -> Result<Pages> {
    if length.is_some() { files::open(path, reading) } else { files::read(stream, reading) }
}

/// The context of every error in reading `path`.
pub fn cannot_read(path: &Path) -> String {
    if path == Path::new(PIPE) {
        "cannot read standard input".into()
    } else {
        format!("cannot read {}", path.display())
    }
}

/// With its length, unless it is a pipe.
fn open_stream(path: &Path) -> Result<(Box<dyn BufRead>, Option<u64>)> {
    if path == Path::new(PIPE) {
        ensure_usage!(!io::stdin().is_terminal(), "it is a terminal: pipe the input in, or name a file");
        return Ok((Box::new(io::stdin().lock()), None));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    #[cfg(target_os = "linux")]
    if metadata.is_file() {
        let reader = crate::video::parallel::FileReader::new(file);
        return Ok((Box::new(BufReader::new(reader)), Some(metadata.len())));
    }
    Ok((Box::new(BufReader::new(file)), metadata.is_file().then_some(metadata.len())))
}

fn raw_shape(input: &Input) -> Result<Shape> {
    let needs = |option| move || Usage(format!("raw frames do not state their size or format: add {option}"));
    let format = input.format.or(FileFormat::from_extension(&input.path));
    let size_option = if format.is_some() { "--size WxH" } else { "--size WxH and --format, such as i420" };
    let size = input.size.with_context(needs(size_option))?;
    Ok(Shape { size, format: format.with_context(needs("--format, such as i420 or nv12"))? })
}
