//! OpenEXR of one part: linear light with premultiplied alpha. The picture is the data window.

mod channels;
mod extras;
mod read;
mod write;

pub use self::extras::Extras;
pub use self::read::decode;
pub use self::write::encode;

/// Blocks that are compressed or expanded together, on all cores.
fn batch_blocks() -> usize {
    4 * rayon::current_num_threads()
}
