//! OpenGL 4.6 core, generated from Khronos's registry.
//!
//! Calling a function that the loader did not give panics. [`Gl::missing_from_3_3`] and
//! [`Gl::missing_from_4_3`] rule that out for a whole version, and each field's `is_loaded` for one function.

#![allow(missing_docs, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]

include!(concat!(env!("OUT_DIR"), "/gl.rs"));
