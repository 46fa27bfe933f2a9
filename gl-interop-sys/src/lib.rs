//! OpenGL ([`gl`]), the calls that tell which context is current ([`window_system`]), and the CUDA driver's
//! [`graphics`] entry points. All are loaded at run time, so nothing here needs OpenGL or CUDA to build.

// Names are spelled as in the C headers, so that their documentation applies as it stands.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

pub mod gl;
pub mod graphics;
pub mod window_system;

pub use cuda_sys;
