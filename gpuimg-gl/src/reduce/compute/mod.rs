//! Reductions in compute shaders.

mod plan;

use gl_interop_sys::gl;
use gl_interop_sys::gl::types::GLint;

use self::plan::Plan;
use super::Reduction;
use super::fold::Partials;
use super::pending::Buffer;
use super::shaders::{Shader, Shaders};
use super::source::Input;
use super::tiles::Tiling;
use crate::context::Setting;
use crate::program::Uniform::{Dvec4, Int, Int2};
use crate::{Error, Result, Scope, Texture};

/// As in `total.glsl`.
const THREADS: usize = 256;
/// As in `pyramid.comp`.
const LEVELS_PER_DISPATCH: usize = 5;
/// What every context allows along one axis.
const MOST_GROUPS: usize = 65535;
const TOTAL_BYTES: usize = size_of::<[f64; 4]>();

pub struct Compute {
    shaders: Shaders,
    /// What the pyramid's dispatches hand on.
    totals: Buffer,
}

impl Compute {
    pub fn new(gl: &Scope) -> Self {
        Self { shaders: Shaders::default(), totals: Buffer::new(gl, gl::DYNAMIC_COPY) }
    }

    pub fn reduce(
        &mut self,
        gl: &Scope,
        input: &Input,
        reduction: Reduction,
        tiling: &Tiling,
        output: &Buffer,
    ) -> Result<Partials> {
        let plan = Plan::new(tiling);
        bind_totals(gl, output, plan.blocks())?;
        let program = self.shaders.bind(gl, Shader::Blocks, input, reduction)?;
        program.set(gl, &tiling.uniforms());
        let uniforms = [
            (c"team_size", Int2(plan.team_size)),
            (c"block_size", Int2(plan.block_size)),
            (c"blocks_per_tile", Int2(plan.blocks_per_tile)),
            (c"block_count", Int2(plan.block_count)),
        ];
        program.set(gl, &uniforms);
        let rows = plan.work_groups().div_ceil(MOST_GROUPS);
        // The storage barrier is for the buffer's next reduction, should nobody wait for this one.
        // SAFETY: the context has compute shaders, and the buffer has room for each block's result.
        unsafe {
            gl.DispatchCompute(plan.work_groups().div_ceil(rows) as u32, rows as u32, 1);
            gl.MemoryBarrier(gl::BUFFER_UPDATE_BARRIER_BIT | gl::SHADER_STORAGE_BARRIER_BIT);
        }
        Ok(Partials::Totals { per_tile: plan.blocks_per_tile })
    }

    pub fn pyramid(&mut self, gl: &Scope, input: &Input, levels: &[Texture]) -> Result<()> {
        let span = |dispatch: usize| 1 << (LEVELS_PER_DISPATCH * dispatch);
        let groups = |dispatch: usize| input.size().map(|side| side.div_ceil(span(dispatch + 1)));
        let totals_before = |dispatch: usize| (0..dispatch).map(groups).map(|[x, y]| x * y).sum();
        let batches = levels.chunks(LEVELS_PER_DISPATCH);
        bind_totals(gl, &self.totals, totals_before(batches.len()))?;
        // Nothing else makes image stores wait for earlier draws that read the levels.
        // SAFETY: the context has compute shaders.
        unsafe { gl.MemoryBarrier(gl::SHADER_IMAGE_ACCESS_BARRIER_BIT) };

        for (dispatch, levels) in batches.enumerate() {
            for (unit, level) in (0..).zip(levels) {
                let (name, access, format) =
                    (level.name() as GLint, gl::WRITE_ONLY as GLint, gl::RGBA32F as GLint);
                gl.set(Setting::Image(unit, [name, 0, 0, 0, access, format]));
            }
            let shader = if dispatch == 0 { Shader::Pyramid } else { Shader::PyramidFromTotals };
            let uniforms = [
                (c"level_count", Int(levels.len())),
                (c"unit", Dvec4(input.full_scale.map(|scale| 1.0 / f64::from(scale)))),
                (c"input_span", Int(span(dispatch))),
                (c"inputs_at", Int(totals_before(dispatch.saturating_sub(1)))),
                (c"outputs_at", Int(totals_before(dispatch))),
            ];
            self.shaders.bind(gl, shader, input, Reduction::Sum)?.set(gl, &uniforms);
            let [x, y] = groups(dispatch);
            // SAFETY: the context has compute shaders, and the buffer has room for each work group's total.
            unsafe {
                gl.DispatchCompute(x as u32, y as u32, 1);
                gl.MemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT);
            }
        }
        // SAFETY: as above. The caller may use the levels in any way.
        unsafe { gl.MemoryBarrier(gl::ALL_BARRIER_BITS) };
        Ok(())
    }
}

fn bind_totals(gl: &Scope, buffer: &Buffer, count: usize) -> Result<()> {
    let mut most_bytes = 0;
    // SAFETY: the context is current, and the parameter is one value.
    unsafe { gl.GetInteger64v(gl::MAX_SHADER_STORAGE_BLOCK_SIZE, &mut most_bytes) };
    let most = most_bytes as usize / TOTAL_BYTES;
    if count > most {
        return Err(Error::Invalid(format!(
            "the tiles need {count} results, and {} holds {most}: use larger tiles or a region",
            gl.info().renderer
        )));
    }
    buffer.reserve(gl, count * TOTAL_BYTES)?;
    gl.set(Setting::StorageBuffer { index: 0, name: buffer.name(), start: 0, size: 0 });
    Ok(())
}
