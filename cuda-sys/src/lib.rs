//! CUDA bindings.
