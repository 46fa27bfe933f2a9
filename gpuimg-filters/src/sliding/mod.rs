//! Windows that fold their samples with one associative operation: the box blur, and morphology.

mod box_blur;
mod difference;
mod element;
mod engine;
mod morphology;
pub(crate) mod step;

pub use self::box_blur::BoxBlur;
pub use self::element::Element;
pub use self::morphology::Morphology;
