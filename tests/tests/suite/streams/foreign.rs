//! Memory and streams that something else owns, and the events that order work on them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use gpuimg_core::{Image, Stream};
use libtest_mimic::Trial;

use crate::support::{Target, ensure_all, heap, stall, trials, uniform, wrap};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_foreign_stream_owes_no_late_event];
    trials.extend(trials![on Target::NAMED_AND_CHECKING =>
        each_wrapping_releases_its_owner_and_memory_is_flat,
        an_owner_outlives_the_work_on_its_memory,
        a_foreign_stream_may_be_destroyed_before_another_uses_its_image,
        a_foreign_stream_waits_for_other_streams,
        an_event_orders_what_the_ledger_cannot_see,
        an_event_completes_with_the_work_before_it,
    ]);
    trials
}

/// Calls its function when it is dropped.
struct OnRelease<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnRelease<F> {
    fn drop(&mut self) {
        self.0();
    }
}

fn each_wrapping_releases_its_owner_and_memory_is_flat(target: Target) -> Result<()> {
    const WRAPPINGS: usize = 10_000;
    let stream = target.own_stream()?;
    let (memory, mut copy) = (Arc::new(uniform(&stream, 7)?), uniform(&stream, 0)?);
    let (releases, stats) = (Arc::new(AtomicUsize::new(0)), stream.device().stats());
    let usage = heap::measure(|| {
        for _ in 0..WRAPPINGS {
            let releases = releases.clone();
            let counter = OnRelease(move || _ = releases.fetch_add(1, Ordering::Relaxed));
            // SAFETY: the owner holds the memory, and only one stream uses it.
            stream.copy(&unsafe { wrap(memory.view(), (memory.clone(), counter)) }?, &mut copy)?;
        }
        Ok(stream.synchronize()?)
    })?;
    assert_eq!(releases.load(Ordering::Relaxed), WRAPPINGS);
    assert_eq!(stream.device().stats(), stats);
    // What remains is the stream's spare events, which are at most a handle or two for each wrapping.
    ensure!(usage.net_bytes < 32 * WRAPPINGS as isize, "{usage:?}");
    ensure_all(&stream, &copy, 7)
}

fn an_owner_outlives_the_work_on_its_memory(target: Target) -> Result<()> {
    let stream = target.own_stream()?;
    let (memory, mut copy) = (uniform(&stream, 7)?, uniform(&stream, 0)?);
    // SAFETY: the memory outlives the stream's work, and this wrapping is used only once the other is released.
    let (mut reused, other) = (unsafe { wrap(memory.view(), ()) }?, stream.device().stream()?);
    let overwrite = move || other.fill(&mut reused, 9).and_then(|()| other.synchronize()).expect("a fill");
    // SAFETY: as above.
    let wrapped = unsafe { wrap(memory.view(), OnRelease(overwrite)) }?;
    stall(&stream)?;
    stream.copy(&wrapped, &mut copy)?;
    drop(wrapped);
    stream.synchronize()?;
    ensure_all(&stream, &copy, 7)?;
    ensure_all(&stream, &memory, 9)
}

/// Runs `work` on a stream that is wrapped as another library's, and is destroyed straight after.
fn on_foreign_stream(target: Target, work: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
    let owner = target.stream()?;
    // SAFETY: the wrapping is dropped before its owner.
    let foreign = unsafe { Stream::from_raw(owner.device(), owner.as_raw()) }?;
    assert_eq!(foreign.as_raw(), owner.as_raw());
    work(&foreign)
}

fn a_foreign_stream_may_be_destroyed_before_another_uses_its_image(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let mut image = None;
    // Made on the foreign stream, so that nothing but its being foreign calls for an event.
    on_foreign_stream(target, |foreign| {
        let image = image.insert(Image::new(foreign, 333, 5)?);
        stall(foreign)?;
        Ok(foreign.fill(image, 7)?)
    })?;
    ensure_all(&stream, &image.expect("the work ran"), 7)
}

/// A destroyed host stream still accepts an event, so a late one is found by what it waits for.
fn a_foreign_stream_owes_no_late_event() -> Result<()> {
    let owner = Target::Checking.own_stream()?;
    let image = {
        // SAFETY: the wrapping is dropped before its owner.
        let foreign = unsafe { Stream::from_raw(owner.device(), owner.as_raw()) }?;
        Image::new(&foreign, 333, 5)?
    };
    stall(&owner)?;
    ensure_all(&owner.device().stream()?, &image, 0)?;
    ensure!(!owner.is_idle()?, "the download waited for work that came after the wrapping was dropped");
    Ok(())
}

fn a_foreign_stream_waits_for_other_streams(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let mut image = uniform(&stream, 0)?;
    stall(&stream)?;
    stream.fill(&mut image, 7)?;
    on_foreign_stream(target, |foreign| ensure_all(foreign, &image, 7))
}

fn an_event_orders_what_the_ledger_cannot_see(target: Target) -> Result<()> {
    let (writer, reader) = (target.stream()?, target.stream()?);
    let mut image = uniform(&writer, 0)?;
    // SAFETY: the image outlives the download, and the event orders that after the fill.
    let wrapped = unsafe { wrap(image.view(), ()) }?;
    stall(&writer)?;
    writer.fill(&mut image, 7)?;
    reader.wait(&writer.record()?)?;
    ensure_all(&reader, &wrapped, 7)
}

fn an_event_completes_with_the_work_before_it(target: Target) -> Result<()> {
    let stream = target.stream()?;
    let start = stream.record()?;
    stall(&stream)?;
    let end = stream.record()?;
    end.synchronize()?;
    assert!(start.is_complete()? && end.is_complete()?);
    assert!(end.since(&start)? > Duration::ZERO);
    assert_eq!(start.since(&end)?, Duration::ZERO);
    stream.synchronize()?;
    assert!(stream.is_idle()?);
    Ok(())
}
