//! The input's frames, read ahead on a thread so that a slow pipe does not freeze the window.

use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use gpuimg_core::Spec;
use gpuimg_filters::{Chain, Destination};

use super::Args;
use crate::input::{Input, Source, cannot_read, meaning};
use crate::report::say;
use crate::video::Reader;

const READ_AHEAD: usize = 2;
/// For video that states no rate.
const USUAL_PERIOD: Duration = Duration::from_millis(40);

pub struct Frame {
    /// Packed planes.
    pub bytes: Vec<u8>,
    /// From 1.
    pub number: u64,
}

pub struct Feed {
    pub spec: Spec,
    /// The time that each frame is shown for, in a video.
    pub period: Option<Duration>,
    pub frame: Frame,
    /// `None` once there are no more.
    later: Option<Receiver<Result<Frame>>>,
}

impl Feed {
    /// Waits for the first frame.
    pub fn open(args: &Args) -> Result<Self> {
        let (input, steps, (opened, feed)) = (args.input.clone(), args.steps.clone(), sync_channel(1));
        thread::spawn(move || {
            let (frames, later) = sync_channel(READ_AHEAD);
            let mut rest = None;
            let open = || {
                let (spec, period, bytes) =
                    match Source::open(&input).with_context(|| cannot_read(&input.path))? {
                        Source::Image(pages) => {
                            if pages.count() > 1 {
                                say(format_args!(
                                    "showing page 1 of {}: pick another with --page",
                                    pages.count()
                                ));
                            }
                            let picture = pages.into_first().with_context(|| cannot_read(&input.path))?;
                            (meaning::of_image(&input, &steps, &picture)?, None, picture.bytes)
                        }
                        Source::Video(mut video) => {
                            let spec = meaning::of_video(&input, video.header())?;
                            meaning::say_assumed_of_video(
                                &input,
                                video.header(),
                                &Chain::new(spec, &[], Destination::Image)?,
                            );
                            let (period, mut bytes) =
                                (video.header().frame_period(), vec![0; spec.packed_bytes()]);
                            video.read_frame(&mut bytes)?;
                            rest = Some((video, bytes.len()));
                            (spec, Some(period.unwrap_or(USUAL_PERIOD)), bytes)
                        }
                    };
                Ok(Self { spec, period, frame: Frame { bytes, number: 1 }, later: period.map(|_| later) })
            };
            let _ = opened.send(open());
            if let Some((video, frame_bytes)) = rest
                && let Err(error) = play(&input, video, frame_bytes, &frames)
            {
                let _ = frames.send(Err(error.context(cannot_read(&input.path))));
            }
        });
        feed.recv().context("the input's reader stopped")?
    }

    pub fn has_more(&self) -> bool {
        self.later.is_some()
    }

    /// Moves to the next frame, if that has been read.
    pub fn advance(&mut self) -> Result<bool> {
        match self.later.as_ref().map(Receiver::try_recv) {
            Some(Ok(frame)) => self.frame = frame?,
            Some(Err(TryRecvError::Empty)) => return Ok(false),
            _ => self.later = None,
        }
        Ok(self.has_more())
    }
}

/// Sends the frames after the first. A file of several starts again at its end.
fn play(
    input: &Input,
    mut video: Reader,
    frame_bytes: usize,
    frames: &SyncSender<Result<Frame>>,
) -> Result<()> {
    let (shape, mut number) = (video.header().shape, 1);
    loop {
        let mut bytes = vec![0; frame_bytes];
        if video.read_frame(&mut bytes)? {
            number += 1;
            if frames.send(Ok(Frame { bytes, number })).is_err() {
                return Ok(());
            }
            continue;
        }
        // A file that has changed gets a new feed.
        match (number > 1 && input.path.is_file()).then(|| Source::open(input)).transpose()? {
            Some(Source::Video(again)) if again.header().shape == shape => (video, number) = (again, 0),
            _ => return Ok(()),
        }
    }
}
