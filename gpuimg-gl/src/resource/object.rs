//! An OpenGL name, and who deletes it.

use std::fmt;
use std::rc::Rc;

use gl_interop_sys::gl::{self, Gl, types::GLuint};

use crate::{Context, Error, Result, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Texture,
    Renderbuffer,
    Buffer,
    Framebuffer,
    Sampler,
    VertexArray,
    Program,
    Query,
}

impl ObjectKind {
    /// # Safety
    /// The context that `name` is of must be current.
    pub unsafe fn delete(self, gl: &Gl, name: GLuint) {
        // SAFETY: each pointer is to one name.
        unsafe {
            match self {
                Self::Texture => gl.DeleteTextures(1, &name),
                Self::Renderbuffer => gl.DeleteRenderbuffers(1, &name),
                Self::Buffer => gl.DeleteBuffers(1, &name),
                Self::Framebuffer => gl.DeleteFramebuffers(1, &name),
                Self::Sampler => gl.DeleteSamplers(1, &name),
                Self::VertexArray => gl.DeleteVertexArrays(1, &name),
                Self::Query => gl.DeleteQueries(1, &name),
                Self::Program => gl.DeleteProgram(name),
            }
        }
    }
}

/// Clones are the same object.
#[derive(Clone)]
pub struct Object {
    pub context: Context,
    pub name: GLuint,
    kind: ObjectKind,
    /// Only for ours, so that wrapping the application's name allocates nothing.
    _ownership: Option<Rc<Ownership>>,
}

/// Deletes an object when dropped.
struct Ownership(Object);

impl Object {
    pub fn new(gl: &Scope, kind: ObjectKind) -> Self {
        let mut name = 0;
        // SAFETY: the context is current, and each pointer is to one name.
        unsafe {
            match kind {
                ObjectKind::Texture => gl.GenTextures(1, &mut name),
                ObjectKind::Renderbuffer => gl.GenRenderbuffers(1, &mut name),
                ObjectKind::Buffer => gl.GenBuffers(1, &mut name),
                ObjectKind::Framebuffer => gl.GenFramebuffers(1, &mut name),
                ObjectKind::Sampler => gl.GenSamplers(1, &mut name),
                ObjectKind::VertexArray => gl.GenVertexArrays(1, &mut name),
                ObjectKind::Query => gl.GenQueries(1, &mut name),
                ObjectKind::Program => name = gl.CreateProgram(),
            }
        }
        let object = Self::borrowed(gl.context(), kind, name);
        Self { _ownership: Some(Rc::new(Ownership(object.clone()))), ..object }
    }

    pub fn borrowed(context: &Context, kind: ObjectKind, name: GLuint) -> Self {
        Self { context: context.clone(), name, kind, _ownership: None }
    }

    /// As [`borrowed`](Self::borrowed), for a name that must exist.
    pub fn existing(context: &Context, kind: ObjectKind, name: GLuint) -> Result<Self> {
        let object = Self::borrowed(context, kind, name);
        context.during("wrapping an object", |gl| object.check(gl)).map(|()| object)
    }

    /// Checks that it may be bound in `gl`. The compatibility profile would bring a deleted name back to life.
    pub fn check(&self, gl: &Scope) -> Result<()> {
        gl.context().check_owns("object", &self.context)?;
        gl.context().registry().check_unmapped(self)?;
        match self.exists(gl) {
            false => Err(Error::Invalid(format!(
                "{self} does not exist in this context: it was deleted or has never been bound, so pass a live name"
            ))),
            true => Ok(()),
        }
    }

    /// It must be of `gl`'s context.
    pub fn exists(&self, gl: &Scope) -> bool {
        // SAFETY: the context is current, and any name may be asked about.
        let exists = unsafe {
            match self.kind {
                ObjectKind::Texture => gl.IsTexture(self.name),
                ObjectKind::Renderbuffer => gl.IsRenderbuffer(self.name),
                ObjectKind::Buffer => gl.IsBuffer(self.name),
                ObjectKind::Framebuffer if self.name != 0 => gl.IsFramebuffer(self.name),
                _ => gl::TRUE,
            }
        };
        exists != gl::FALSE
    }

    pub fn identity(&self) -> (ObjectKind, GLuint) {
        (self.kind, self.name)
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        self.0.context.delete(self.0.kind, self.0.name);
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", format!("{:?}", self.kind).to_lowercase(), self.name)
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
