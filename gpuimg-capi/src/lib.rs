//! The C interface. cbindgen makes `include/gpuimg.h` from these files, so comments on items are for C programmers.
//!
//! A pointer that may be null is an `Option`. Numbers from C are plain integers, since any other value in an enum
//! would be undefined behaviour.

#![allow(non_camel_case_types, dead_code, reason = "names and constants are the header's")]
#![allow(clippy::missing_safety_doc, reason = "the header states the rules once")]

mod device;
mod gl;
mod image;
mod kernel;
mod pipeline;
mod statistics;
mod status;
mod view;
