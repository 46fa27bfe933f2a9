//! The video that a run writes, to a file or a pipe.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gpuimg_core::{Color, Range, Siting, Spec, YuvFormat};
use gpuimg_filters::{Chain, VideoOptions};

use super::Args;
use crate::files::replace;
use crate::input::PIPE;
use crate::report::{ensure_usage, say};
use crate::video::{Container, FileFormat, Header, Shape, Size, Writer};

pub struct VideoOutput {
    /// `None` for standard output.
    path: Option<PathBuf>,
    container: Container,
    format: Option<FileFormat>,
}

impl VideoOutput {
    /// Checks the output, if the arguments name a video. Creates nothing.
    pub fn new(args: &Args) -> Result<Option<Self>> {
        let path = (args.output.as_os_str() != PIPE).then(|| args.output.clone());
        let container = match &path {
            Some(path) => Container::from_extension(path),
            None => Some(if args.out_raw { Container::Raw } else { Container::Y4m }),
        };
        ensure_usage!(
            !args.out_raw || container == Some(Container::Raw),
            "--out-raw applies to standard output: remove it, and end the file's name with .yuv"
        );
        ensure_usage!(
            args.out_format.is_none() || container.is_some(),
            "--out-format applies to video: remove it, or write a .y4m or .yuv file"
        );
        let Some(container) = container else { return Ok(None) };

        let format = args.out_format.or(FileFormat::from_extension(&args.output));
        if let Some(format) = format.filter(|_| container == Container::Y4m) {
            ensure_usage!(
                format.is_planar(),
                "Y4M cannot hold {format}: choose {}, or write raw frames to a .yuv file or with --out-raw",
                format.layout.planar()
            );
        }
        ensure_usage!(
            path.is_some() || !io::stdout().is_terminal(),
            "standard output is a terminal: pipe the video into a program, or name a file"
        );
        let output = Self { path, container, format };
        output
            .path
            .as_deref()
            .filter(|path| !is_named_pipe(path))
            .map_or(Ok(()), replace::check)
            .with_context(|| output.cannot_write())?;
        Ok(Some(output))
    }

    pub fn options(&self) -> VideoOptions {
        VideoOptions {
            layout: self.format.map(|format| format.layout),
            planar: self.container == Container::Y4m,
            ..VideoOptions::default()
        }
    }

    /// The header for what `chain` makes of a video that has the header `input`, or of an image.
    pub fn header(&self, chain: &Chain, input: Option<&Header>) -> Result<Header> {
        let spec = chain.pipeline.spec();
        let yuv = spec.yuv_format().context("the steps give no video")?;
        let is_mono =
            self.format.or(input.map(|input| input.shape.format)).is_some_and(|format| format.is_mono);
        let size = Size::new(spec.width(), spec.height())?;
        let shape = Shape { size, format: FileFormat { layout: yuv.layout, is_mono } };
        // A range that was neither stated nor relied on stays unstated.
        let states_range = chain.passes_through_rgb
            || yuv.range == Range::Full
            || input.is_some_and(|input| input.range.is_some());
        let mut header = Header {
            shape,
            siting: Some(yuv.siting),
            range: states_range.then_some(yuv.range),
            ..input.cloned().unwrap_or(Header::plain(shape))
        };
        if chain.swaps_axes {
            header.invert_aspect();
        }
        // Players guess the matrix from the size.
        let guess = |spec: Spec| Chain::usual_matrix(spec.width(), spec.height(), spec.color());
        self.say_what_is_unrecorded(
            &header,
            spec,
            yuv,
            chain.passes_through_rgb || guess(spec) != guess(chain.input),
        );
        Ok(header)
    }

    /// Writes all the frames that `produce` gives to its argument or, to a file, nothing.
    pub fn write(
        &self,
        header: &Header,
        produce: impl FnOnce(&mut (dyn FnMut(&[u8]) -> Result<()> + Send)) -> Result<()>,
    ) -> Result<()> {
        let mut produced = Ok(());
        let fill = |out: &mut (dyn Write + Send)| {
            let mut writer = Writer::new(out, self.container, header)?;
            produced = produce(&mut |frame| writer.write_frame(frame).with_context(|| self.cannot_write()));
            anyhow::ensure!(produced.is_ok(), "the video is incomplete");
            Ok(())
        };
        let written = match &self.path {
            Some(path) if is_named_pipe(path) => {
                File::create(path).map_err(Into::into).and_then(|mut out| fill(&mut out))
            }
            #[cfg(target_os = "linux")]
            Some(path) => replace::write(path, |out| crate::video::parallel::write(out.get_ref(), fill)),
            #[cfg(not(target_os = "linux"))]
            Some(path) => replace::write(path, |out| fill(out)),
            None => unbuffered_stdout().map_err(Into::into).and_then(|mut out| fill(&mut out)),
        };
        // A failure to read or to compute is not one of writing.
        produced.and(written.with_context(|| self.cannot_write()))
    }

    /// Gives the options with which to read the output, where the file cannot say and they may be news.
    fn say_what_is_unrecorded(&self, header: &Header, spec: Spec, yuv: YuvFormat, is_matrix_news: bool) {
        let (Shape { size, format }, color) = (header.shape, spec.color());
        let is_raw = self.container == Container::Raw;
        let hides_siting = format.is_subsampled() && (is_raw || !Header::states_siting(format));
        let Color { transfer, primaries } = color;
        let unrecorded = [
            is_raw.then(|| format!("--size {}x{} --format {format}", size.width, size.height)),
            header.range.filter(|_| is_raw).map(|range| format!("--range {range}")),
            (hides_siting && yuv.siting != Siting::Left).then(|| format!("--siting {}", yuv.siting)),
            (is_matrix_news || color != Color::BT709)
                .then(|| format!("--matrix {} --transfer {transfer} --primaries {primaries}", yuv.matrix)),
        ];
        let options: Vec<String> = unrecorded.into_iter().flatten().collect();
        if !options.is_empty() {
            let container = if is_raw { "raw YUV" } else { "Y4M" };
            say(format_args!("{}: {container} cannot record {}", self.name(), options.join(" ")));
        }
    }

    fn name(&self) -> String {
        self.path.as_ref().map_or("standard output".into(), |path| path.display().to_string())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.name())
    }
}

fn is_named_pipe(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|found| std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type()));
    #[cfg(windows)]
    return path.starts_with(r"\\.\pipe");
}

/// `io::stdout` searches every frame for line ends.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    return Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into());
    #[cfg(windows)]
    return Ok(std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?.into());
}
