//! A reduction that the GPU may still be working on, and the buffers that results come back in.

use std::cell::Cell;
use std::rc::Rc;
use std::{ptr, slice};

use gl_interop_sys::gl;
use gl_interop_sys::gl::types::{GLenum, GLuint};

use super::fold::{Fold, Reduced};
use crate::context::Setting;
use crate::resource::{Object, ObjectKind};
use crate::{Error, Result, Scope};

/// No drawing or transfer depends on what is bound here.
const TARGET: GLenum = gl::COPY_WRITE_BUFFER;

/// A buffer that only grows.
pub struct Buffer {
    object: Object,
    usage: GLenum,
    bytes: Cell<usize>,
}

impl Buffer {
    pub fn new(gl: &Scope, usage: GLenum) -> Self {
        Self { object: Object::new(gl, ObjectKind::Buffer), usage, bytes: Cell::new(0) }
    }

    pub fn name(&self) -> GLuint {
        self.object.name
    }

    /// Makes it hold at least `bytes`, of undefined contents.
    pub fn reserve(&self, gl: &Scope, bytes: usize) -> Result<()> {
        if bytes > self.bytes.get() {
            gl.set(Setting::Buffer(TARGET, self.name()));
            self.bytes.set(0);
            // SAFETY: the context is current, and a null pointer reads nothing.
            unsafe { gl.BufferData(TARGET, bytes as isize, ptr::null(), self.usage) };
            gl.check()?;
            self.bytes.set(bytes);
        }
        Ok(())
    }
}

/// Where one reduction's results come back.
pub struct Slot {
    pub buffer: Buffer,
    /// A timestamp query, which is available once all before it is done. A fence would cost each call a flush.
    done: Object,
}

/// As many slots as there have been reductions pending at once.
#[derive(Default)]
pub struct Slots(Vec<Rc<Slot>>);

impl Slots {
    /// A slot that no [`Pending`] holds.
    pub fn take(&mut self, gl: &Scope) -> Rc<Slot> {
        let free = self.0.iter().position(|slot| Rc::strong_count(slot) == 1).unwrap_or_else(|| {
            let slot =
                Slot { buffer: Buffer::new(gl, gl::STREAM_READ), done: Object::new(gl, ObjectKind::Query) };
            self.0.push(Rc::new(slot));
            self.0.len() - 1
        });
        self.0[free].clone()
    }
}

/// A reduction that has been queued. Any number may be pending, and they may be collected in any order.
///
/// Like any OpenGL command, it reaches the GPU at the latest with the next flush, swap, poll or wait.
#[must_use = "the result is lost unless `wait` is called"]
pub struct Pending {
    slot: Rc<Slot>,
    fold: Fold,
}

impl Pending {
    pub(super) fn new(gl: &Scope, slot: Rc<Slot>, fold: Fold) -> Self {
        // SAFETY: the context is current.
        unsafe { gl.QueryCounter(slot.done.name, gl::TIMESTAMP) };
        Self { slot, fold }
    }

    /// Whether the GPU has finished it.
    ///
    /// # Errors
    /// As [`Context::enter`](crate::Context::enter).
    pub fn is_ready(&self) -> Result<bool> {
        self.slot.done.context.during("polling a reduction", |gl| {
            if gl.info().has((4, 4), "GL_ARB_query_buffer_object") {
                gl.set(Setting::Buffer(gl::QUERY_BUFFER, 0));
            }
            let mut is_ready = 0;
            // SAFETY: the context is current, and with no query buffer one value goes to the pointer.
            unsafe { gl.GetQueryObjectiv(self.slot.done.name, gl::QUERY_RESULT_AVAILABLE, &mut is_ready) };
            Ok(is_ready != 0)
        })
    }

    /// Waits for the GPU, and gives the result.
    ///
    /// # Errors
    /// As [`Context::enter`](crate::Context::enter).
    pub fn wait(self) -> Result<Reduced> {
        let [columns, rows] = self.fold.tiling.counts();
        let mut values = vec![[0.0; 4]; columns * rows];
        self.wait_into(&mut values).map(|()| Reduced { columns, rows, values })
    }

    /// As [`wait`](Self::wait), with no allocation: `values` becomes [`Reduced::values`].
    ///
    /// # Errors
    /// Also [`Error::Invalid`] unless it has one place for each tile.
    pub fn wait_into(self, values: &mut [[f64; 4]]) -> Result<()> {
        const READING: &str = "reading a reduction's result";
        let [columns, rows] = self.fold.tiling.counts();
        if values.len() != columns * rows {
            return Err(Error::Invalid(format!(
                "there is room for {} results, and {columns}x{rows} tiles: give one place for each tile",
                values.len()
            )));
        }
        self.slot.done.context.during(READING, |gl| {
            let bytes = self.fold.bytes();
            gl.set(Setting::Buffer(TARGET, self.slot.buffer.name()));
            // SAFETY: the context is current. A mapping that is not null has `bytes` until it is unmapped.
            let (reduced, is_intact) = unsafe {
                let mapped = gl.MapBufferRange(TARGET, 0, bytes as isize, gl::MAP_READ_BIT);
                let reduced = (!mapped.is_null())
                    .then(|| self.fold.apply(slice::from_raw_parts(mapped.cast(), bytes), values));
                (reduced, gl.UnmapBuffer(TARGET) == gl::TRUE)
            };
            gl.check()?;
            reduced.filter(|_| is_intact).ok_or(Error::Gl { during: READING, code: gl::CONTEXT_LOST })
        })
    }
}
