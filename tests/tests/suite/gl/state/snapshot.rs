//! The state of a context, read with no help from the library.

use anyhow::{Result, ensure};
use gpuimg_gl::{Context, gl};

use super::hostile::{ALPHA_TEST, CAPABILITIES, CLAMP_FRAGMENT_COLOR, PIXEL_STORE};
use crate::gl::support::integer;

const PLAIN: [u32; 21] = [
    gl::ACTIVE_TEXTURE,
    gl::CLAMP_READ_COLOR,
    gl::COPY_WRITE_BUFFER,
    gl::CURRENT_PROGRAM,
    gl::DEBUG_OUTPUT,
    gl::DEPTH_WRITEMASK,
    gl::DRAW_FRAMEBUFFER_BINDING,
    gl::PIXEL_PACK_BUFFER_BINDING,
    gl::PIXEL_UNPACK_BUFFER_BINDING,
    gl::POLYGON_MODE,
    gl::READ_FRAMEBUFFER_BINDING,
    gl::RENDERBUFFER_BINDING,
    gl::SHADER_STORAGE_BUFFER_BINDING,
    gl::STENCIL_BACK_WRITEMASK,
    gl::STENCIL_WRITEMASK,
    gl::TRANSFORM_FEEDBACK_ACTIVE,
    gl::TRANSFORM_FEEDBACK_PAUSED,
    gl::VERTEX_ARRAY_BINDING,
    gl::VIEWPORT,
    ALPHA_TEST,
    CLAMP_FRAGMENT_COLOR,
];
const INDEXED: [u32; 10] = [
    gl::BLEND,
    gl::COLOR_WRITEMASK,
    gl::IMAGE_BINDING_ACCESS,
    gl::IMAGE_BINDING_FORMAT,
    gl::IMAGE_BINDING_NAME,
    gl::SCISSOR_TEST,
    gl::SHADER_STORAGE_BUFFER_BINDING,
    gl::SHADER_STORAGE_BUFFER_SIZE,
    gl::SHADER_STORAGE_BUFFER_START,
    gl::VIEWPORT,
];
const OF_A_UNIT: [u32; 4] = [
    gl::SAMPLER_BINDING,
    gl::TEXTURE_BINDING_2D,
    gl::TEXTURE_BINDING_2D_MULTISAMPLE,
    gl::TEXTURE_BINDING_RECTANGLE,
];

/// Each query, its index and its values.
pub struct Snapshot(Vec<(u32, u32, [i32; 4])>);

impl Snapshot {
    /// The context must be current. Fails if it has an error pending.
    pub fn take(context: &Context) -> Result<Self> {
        let (gl, mut state) = (context.gl(), Vec::new());
        let mut record = |name, index, query: &dyn Fn(*mut i32)| {
            let mut values = [0; 4];
            query(values.as_mut_ptr());
            state.push((name, index, values));
        };
        // SAFETY: the context is current, and no query gives more than four values.
        unsafe {
            let error = gl.GetError();
            ensure!(error == gl::NO_ERROR, "error {error:#x} was left");
            for name in PLAIN.into_iter().chain(CAPABILITIES).chain(PIXEL_STORE.map(|(name, _)| name)) {
                record(name, 0, &|values| gl.GetIntegerv(name, values));
            }
            let active_unit = integer(context, gl::ACTIVE_TEXTURE);
            for index in 0..6 {
                INDEXED
                    .iter()
                    .for_each(|&name| record(name, index, &|values| gl.GetIntegeri_v(name, index, values)));
                gl.ActiveTexture(gl::TEXTURE0 + index);
                OF_A_UNIT
                    .iter()
                    .for_each(|&name| record(name, index, &|values| gl.GetIntegerv(name, values)));
            }
            gl.ActiveTexture(active_unit as u32);
            // Each version and profile refuses some of the queries.
            while gl.GetError() != gl::NO_ERROR {}
        }
        Ok(Self(state))
    }

    pub fn ensure_same(&self, later: &Self) -> Result<()> {
        let changes = Vec::from_iter(self.0.iter().zip(&later.0).filter(|(before, after)| before != after));
        ensure!(changes.is_empty(), "state changed: {changes:x?}");
        Ok(())
    }
}

/// The kind and name of each object. The context must be current.
pub fn live_names(context: &Context) -> Vec<(usize, u32)> {
    use gl::Gl;
    let kinds: [unsafe fn(&Gl, u32) -> u8; 7] = [
        Gl::IsTexture,
        Gl::IsBuffer,
        Gl::IsFramebuffer,
        Gl::IsRenderbuffer,
        Gl::IsSampler,
        Gl::IsProgram,
        Gl::IsShader,
    ];
    let candidates = (0..kinds.len()).flat_map(|kind| (1..200).map(move |name| (kind, name)));
    // SAFETY: the context is current, and any name may be asked about.
    candidates.filter(|&(kind, name)| unsafe { kinds[kind](context.gl(), name) } == gl::TRUE).collect()
}
