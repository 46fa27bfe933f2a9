//! Adjustments of each pixel by itself. Each file has one operation and its `STEP`.

/// Declares each module, exports what it makes public, and lists its step.
macro_rules! adjustments {
    ($($module:ident,)*) => {
        $(
            mod $module;
            pub use self::$module::*;
        )*
        pub(crate) const ADJUSTMENT_STEPS: &[crate::step::StepKind] = &[$($module::STEP),*];
    };
}

adjustments! {
    gamma,
    invert,
}
