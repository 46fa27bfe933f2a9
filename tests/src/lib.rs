//! Reference code.
