//! Rows that are timed by the host's clock, beside the bare driver's figure where there is one.

pub mod first_use;
pub mod frames;
pub mod launch;
pub mod replay;
pub mod transfer;
