//! The GPU's time for OpenGL commands: by a timer query, behind a spin that hides the cost of queuing them.

use std::ffi::CString;
use std::time::Duration;

use anyhow::{Result, ensure};
use gpuimg_gl::{Context, PixelBuffer, gl};

/// Its names last as long as the context.
pub struct Timer {
    spin: u32,
    query: u32,
    spin_state: PixelBuffer,
}

impl Timer {
    pub fn new(context: &Context) -> Result<Self> {
        let (source, spin_state) = (CString::new(include_str!("spin.comp"))?, PixelBuffer::new(context, 4)?);
        let (mut spin, mut query) = (0, 0);
        if context.info().has_compute {
            // SAFETY: the context is current and has 4.3, and the source is one C string.
            spin = context.enter(|gl| unsafe {
                gl.BindBufferBase(gl::SHADER_STORAGE_BUFFER, 1, spin_state.name());
                Ok(gl.CreateShaderProgramv(gl::COMPUTE_SHADER, 1, &source.as_ptr()))
            })?;
        }
        // SAFETY: the context is current, and the pointer is to one name.
        context.enter(|gl| unsafe {
            gl.GenQueries(1, &mut query);
            Ok(())
        })?;
        Ok(Self { spin, query, spin_state })
    }

    /// A context with no compute shaders gets no spin, so there the host's time may count too.
    pub fn time(&self, call: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let context = self.spin_state.context();
        ensure!(context.is_current(), "the context that is timed must be left current");
        let (gl, mut nanoseconds) = (context.gl(), 0);
        // SAFETY: the context is current, it has 4.3 if there is a spin, and the pointer is to one value.
        unsafe {
            if self.spin != 0 {
                gl.UseProgram(self.spin);
                gl.DispatchCompute(1, 1, 1);
                gl.MemoryBarrier(gl::ALL_BARRIER_BITS);
            }
            gl.BeginQuery(gl::TIME_ELAPSED, self.query);
            let result = call();
            gl.EndQuery(gl::TIME_ELAPSED);
            gl.GetQueryObjectui64v(self.query, gl::QUERY_RESULT, &mut nanoseconds);
            result.map(|()| Duration::from_nanos(nanoseconds))
        }
    }
}
