//! The types of values and pixels, as C++ and Rust each name them.

use std::any::{TypeId, type_name};
use std::fmt;

use crate::{Format, Sample, f16};

/// What the lanes of a C++ type are. The order is that of `signature.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Struct,
    Bool,
    Unsigned,
    Signed,
    Float,
}

/// A Rust type, remembered by an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RustType {
    id: TypeId,
    name: &'static str,
    bytes: usize,
}

impl RustType {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>(), bytes: size_of::<T>() }
    }

    /// Bytes from another language, of which only the size is known.
    pub fn untyped(bytes: usize) -> Self {
        Self { id: TypeId::of::<()>(), name: "a value", bytes }
    }

    fn is_scalar(self) -> bool {
        PAIRINGS.iter().any(|(_, pairing)| (pairing.rust)()[0].id == self.id)
    }
}

impl fmt::Display for RustType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_scalar() {
            true => f.write_str(self.name),
            false => write!(f, "{} of {} bytes", self.name, self.bytes),
        }
    }
}

/// A scalar in both languages.
struct Pairing {
    scalar: Scalar,
    cpp_name: &'static str,
    /// The Rust scalar, then arrays of 1 to 4 of it.
    rust: fn() -> [RustType; 5],
}

const fn pair<T: 'static>(scalar: Scalar, cpp_name: &'static str) -> (usize, Pairing) {
    let rust = || {
        use RustType as R;
        [R::of::<T>(), R::of::<[T; 1]>(), R::of::<[T; 2]>(), R::of::<[T; 3]>(), R::of::<[T; 4]>()]
    };
    (size_of::<T>(), Pairing { scalar, cpp_name, rust })
}

/// By the size of a lane.
static PAIRINGS: [(usize, Pairing); 14] = [
    pair::<f32>(Scalar::Float, "float"),
    pair::<i32>(Scalar::Signed, "int"),
    pair::<u32>(Scalar::Unsigned, "uint"),
    pair::<u8>(Scalar::Unsigned, "uchar"),
    pair::<i8>(Scalar::Signed, "char"),
    pair::<u16>(Scalar::Unsigned, "ushort"),
    pair::<i16>(Scalar::Signed, "short"),
    pair::<u64>(Scalar::Unsigned, "ulonglong"),
    pair::<i64>(Scalar::Signed, "longlong"),
    pair::<usize>(Scalar::Unsigned, "ulonglong"),
    pair::<isize>(Scalar::Signed, "longlong"),
    pair::<f16>(Scalar::Float, "half"),
    pair::<f64>(Scalar::Float, "double"),
    pair::<bool>(Scalar::Bool, "bool"),
];

/// A C++ scalar, vector or struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CppType {
    pub(super) scalar: Scalar,
    pub(super) lanes: usize,
    pub bytes: usize,
    pub alignment: usize,
}

impl CppType {
    /// A scalar or vector takes only its own type. A struct takes any struct or array of its size.
    pub(super) fn takes(self, given: RustType) -> bool {
        if self.scalar == Scalar::Struct || given == RustType::untyped(given.bytes) {
            return given.bytes == self.bytes && !given.is_scalar();
        }
        self.rust_types().any(|taken| taken.id == given.id)
    }

    /// Whether pixels of `format` are of this type. Images have no 32-bit integers, so u8x4 serves for those.
    pub(super) fn is_pixel_of(self, format: Format) -> bool {
        let scalar = match format.sample() {
            Sample::U8 | Sample::U16 => Scalar::Unsigned,
            Sample::I16 => Scalar::Signed,
            Sample::F16 | Sample::F32 => Scalar::Float,
        };
        let is_word = matches!(self.scalar, Scalar::Unsigned | Scalar::Signed) && self.lanes == 1;
        self.bytes == format.bytes()
            && (self.scalar == Scalar::Struct
                || (self.scalar, self.lanes) == (scalar, format.channels())
                || (is_word && format.sample() == Sample::U8 && format.channels() == 4))
    }

    /// What to pass for it, in words.
    pub(super) fn rust_name(self) -> String {
        let other = || format!("a #[repr(C)] struct of {} bytes", self.bytes);
        self.rust_types().next().map_or_else(other, |taken| taken.name.into())
    }

    fn pairings(self) -> impl Iterator<Item = &'static Pairing> {
        let fits = move |(bytes, pairing): &&(usize, Pairing)| {
            pairing.scalar == self.scalar && bytes * self.lanes == self.bytes
        };
        PAIRINGS.iter().filter(fits).map(|(_, pairing)| pairing)
    }

    fn rust_types(self) -> impl Iterator<Item = RustType> {
        self.pairings().flat_map(|pairing| (pairing.rust)()).filter(move |rust| rust.bytes == self.bytes)
    }
}

impl fmt::Display for CppType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.pairings().next(), self.lanes) {
            (None, _) => write!(f, "struct of {} bytes", self.bytes),
            (Some(pairing), 1) => f.write_str(pairing.cpp_name),
            (Some(pairing), lanes) => write!(f, "{}{lanes}", pairing.cpp_name),
        }
    }
}
