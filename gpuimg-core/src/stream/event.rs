//! Timed points in a stream.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::Stream;
use crate::Device;
use crate::Result;
use crate::backend::{Backend, RawEvent};

/// A point in a stream, for waiting and timing. Images need none: the library orders their uses itself.
pub struct Event {
    device: Device,
    raw: RawEvent,
}

impl Stream {
    /// An event that completes when everything queued so far has.
    ///
    /// # Errors
    /// Only those of a failed device.
    pub fn record(&self) -> Result<Event> {
        let event = Event { device: self.device.clone(), raw: self.device.backend().create_event(true)? };
        event.backend().record(event.raw, self.timeline.raw)?;
        Ok(event)
    }

    /// Makes later work on this stream wait for `event`. The host does not wait.
    ///
    /// # Errors
    /// [`Error::DeviceMismatch`](crate::Error::DeviceMismatch) for another device's event.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.device.check_owns("event", event.backend())?;
        event.backend().wait(self.timeline.raw, event.raw)
    }
}

impl Event {
    /// Whether the stream has reached the event.
    ///
    /// # Errors
    /// Only those of a failed device.
    pub fn is_complete(&self) -> Result<bool> {
        self.backend().event_is_complete(self.raw)
    }

    /// Blocks until the stream has reached the event.
    ///
    /// # Errors
    /// Only those of a failed device.
    pub fn synchronize(&self) -> Result<()> {
        self.backend().synchronize_event(self.raw)
    }

    /// Waits for both events, and gives the device's time from `start` to this one (zero if this came first).
    ///
    /// # Errors
    /// [`Error::DeviceMismatch`](crate::Error::DeviceMismatch) for another device's event.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        self.device.check_owns("event", start.backend())?;
        start.synchronize()?;
        self.synchronize()?;
        self.backend().elapsed(start.raw, self.raw)
    }

    fn backend(&self) -> &Arc<dyn Backend> {
        self.device.backend()
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.backend().destroy_event(self.raw);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event on {}", self.device)
    }
}
