//! Running a pipeline on a sequence of host frames, with the bus busy in both directions.

use std::sync::mpsc;
use std::{panic, thread};

use super::Pipeline;
use crate::frame::PinnedFrame;
use crate::{Device, Error, Frame, Result, Storage, Stream};

/// One frame going up, one coming down, and one with the caller or the kernels.
const FRAMES_IN_FLIGHT: usize = 3;

/// Runs a [`Pipeline`] on frames from the host and back, overlapping upload, compute and download.
///
/// It holds three input and three output frames, each on the device and in pinned memory, and allocates
/// nothing more for each frame. It may be dropped at any time.
///
/// ```
/// use gpuimg_core::pipeline::FrameStream;
/// use gpuimg_core::{Device, Error, Pipeline, Pixel, Spec};
///
/// let device = Device::best()?;
/// let pipeline = Pipeline::builder(Spec::new(u8::FORMAT, 2, 1)?).build(&device);
/// let (mut frames, mut results) = ([[1, 2], [3, 4]].into_iter(), Vec::new());
/// FrameStream::new(&device, &pipeline)?.run(
///     |input| Ok(frames.next().map(|frame| input.copy_from_slice(&frame)).is_some()),
///     |output| Ok::<_, Error>(results.extend_from_slice(output)),
/// )?;
/// assert_eq!(results, [1, 2, 3, 4]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct FrameStream<'a> {
    route: Route<'a>,
    /// Frame `n` travels in slot `n % FRAMES_IN_FLIGHT`.
    slots: Vec<Slot>,
}

#[derive(Debug)]
struct Route<'a> {
    pipeline: &'a Pipeline,
    upload: Stream,
    compute: Stream,
    download: Stream,
}

impl Route<'_> {
    /// Lets `fill` write a frame into `slot`, and queues it if there was one.
    fn queue<E: From<Error>>(
        &self,
        slot: &mut Slot,
        fill: impl FnOnce(&mut [u8]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        if !fill(slot.host_input.bytes_mut()?)? {
            return Ok(false);
        }
        slot.host_input.upload(&self.upload, &mut slot.input)?;
        self.pipeline.apply_into(&self.compute, &slot.input, &mut slot.output)?;
        slot.host_output.download(&self.download, &slot.output)?;
        Ok(true)
    }
}

/// One frame's places. Their ledgers order the three streams and the host.
#[derive(Debug)]
struct Slot {
    host_input: PinnedFrame,
    input: Frame,
    output: Frame,
    host_output: PinnedFrame,
}

impl<'a> FrameStream<'a> {
    /// Allocates the frames and the streams.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the pipeline takes further sources; [`Error::OutOfMemory`].
    pub fn new(device: &Device, pipeline: &'a Pipeline) -> Result<Self> {
        let (input, output) = (*pipeline.input(), *pipeline.output());
        if matches!(input.storage(), Storage::WithSources(_)) {
            return Err(Error::Invalid(format!(
                "a frame stream carries one frame at a time, not {input}: upload the images and call apply_into"
            )));
        }
        let (upload, compute, download) = (device.stream()?, device.stream()?, device.stream()?);
        let slot = |_| {
            Ok(Slot {
                input: Frame::unwritten(&upload, input)?,
                output: Frame::unwritten(&compute, output)?,
                host_input: PinnedFrame::new(device, input)?,
                host_output: PinnedFrame::new(device, output)?,
            })
        };
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        Ok(Self { route: Route { pipeline, upload, compute, download }, slots })
    }

    /// Runs frames until `fill` has no more, and returns how many there were.
    ///
    /// `fill` writes the whole of the next frame and returns `true`, or returns `false` at the end. `take`
    /// gets each result, in order, two frames behind `fill`. Both see pinned memory that holds
    /// [`Spec::packed_bytes`](crate::Spec::packed_bytes): planes with no gaps, in native byte order.
    ///
    /// # Errors
    /// The closures' own, and those of [`Pipeline::apply_into`]. If `fill` fails, `take` first gets the results
    /// of the frames before. After any error, a later call starts afresh.
    pub fn run<E: From<Error>>(
        &mut self,
        mut fill: impl FnMut(&mut [u8]) -> Result<bool, E>,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<usize, E> {
        let (mut queued, mut taken) = (0, 0);
        let end = loop {
            match self.route.queue(&mut self.slots[queued % FRAMES_IN_FLIGHT], &mut fill) {
                Ok(true) => queued += 1,
                end => break end,
            }
            if queued - taken == FRAMES_IN_FLIGHT {
                take(self.result(taken)?)?;
                taken += 1;
            }
        };
        (taken..queued).try_for_each(|frame| take(self.result(frame)?))?;
        end.map(|_| queued)
    }

    /// As [`FrameStream::run`], with `take` on a thread of its own. The closures then overlap too, and `take` gets
    /// each result as soon as it is ready. Use it where they wait for files or pipes.
    ///
    /// # Errors
    /// As for `run`. After `take` fails, `fill` may be called once more.
    pub fn run_on_two_threads<E: From<Error> + Send>(
        &mut self,
        mut fill: impl FnMut(&mut [u8]) -> Result<bool, E>,
        mut take: impl FnMut(&[u8]) -> Result<(), E> + Send,
    ) -> Result<usize, E> {
        // Whichever side stops drops its ends, which stops the other.
        let ((to_fill, empty), (to_take, queued)) = (mpsc::channel(), mpsc::channel::<&mut Slot>());
        self.slots.iter_mut().for_each(|slot| _ = to_fill.send(slot));
        let take_all = move || {
            queued.into_iter().try_fold(0, |taken, slot| {
                take(slot.host_output.bytes()?)?;
                _ = to_fill.send(slot);
                Ok::<_, E>(taken + 1)
            })
        };
        let route = &self.route;
        let fill_all = move || {
            for slot in empty {
                if !route.queue(slot, &mut fill)? || to_take.send(slot).is_err() {
                    break;
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let taking = thread::Builder::new().spawn_scoped(scope, take_all);
            let taking = taking.map_err(Error::during("starting a thread"))?;
            let filled = fill_all();
            let taken = taking.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
            filled.map(|()| taken)
        })
    }

    fn result(&self, frame: usize) -> Result<&[u8]> {
        self.slots[frame % FRAMES_IN_FLIGHT].host_output.bytes()
    }
}
