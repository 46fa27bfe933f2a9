//! A compiled function's parameters, from `prelude/signature.cuh`, and the check of arguments against them.

mod call;
mod value;

use std::fmt;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::call::CallCheck;
pub(crate) use self::value::RustType;
use self::value::{CppType, Scalar};
use super::Kernel;
use crate::{Error, Format, Result};

const MOST_PARAMETERS: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Recorded {
    count: u32,
    /// The role, scalar, lanes, bytes and alignment.
    parameters: [[u32; 5]; MOST_PARAMETERS],
}

/// The order is that of `signature.cuh`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Value,
    Pointer,
    ReadView,
    WriteView,
    UntypedView,
    Texture,
    Source,
}

#[derive(Clone, Copy, Debug)]
struct Parameter {
    role: Role,
    /// Of the value, or of a view's pixels.
    of: CppType,
}

/// What an argument is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Given {
    Value(RustType),
    /// Its address and pitch are both multiples of `alignment`.
    View {
        format: Format,
        writes: bool,
        alignment: usize,
    },
    Scratch,
    Texture,
    Source,
}

/// A function's name and parameters.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    function: String,
    parameters: Vec<Parameter>,
    /// The parameters as the user wrote them; none if they could not be found in the text.
    written: Vec<String>,
}

impl Signature {
    /// What `kernel` has recorded of `function`, whose text has `parameter_lists`.
    pub fn read(kernel: &Kernel, function: &str, parameter_lists: &[Vec<String>]) -> Result<Self> {
        let mut recorded = Recorded::zeroed();
        let bytes = bytemuck::bytes_of_mut(&mut recorded);
        // SAFETY: only GPUIMG_SIGNATURE defines this name, with this size, and no kernel writes it.
        unsafe { kernel.backend.read_global(kernel.raw, c"gpuimg_signature", bytes) }?;
        Self::decode(&recorded, function, parameter_lists)
    }

    fn decode(recorded: &Recorded, function: &str, parameter_lists: &[Vec<String>]) -> Result<Self> {
        let parameters = recorded.parameters.get(..recorded.count as usize);
        let parameters: Vec<_> =
            parameters.and_then(|all| all.iter().map(Parameter::decode).collect()).ok_or_else(|| {
                Error::Invalid(format!(
                    "the compiled {function} has a damaged record of its parameters: do not define or write gpuimg_signature"
                ))
            })?;
        let written = parameter_lists.iter().rfind(|list| list.len() == parameters.len());
        Ok(Self { function: function.into(), parameters, written: written.cloned().unwrap_or_default() })
    }

    /// Allocates only to report a mismatch.
    pub fn check(&self, arguments: impl ExactSizeIterator<Item = Given>) -> Result<()> {
        if arguments.len() != self.parameters.len() {
            return Err(Error::Invalid(format!(
                "{self} takes {} arguments, but gets {} ({}): pass one for each parameter",
                self.parameters.len(),
                arguments.len(),
                Vec::from_iter(arguments.map(|given| given.to_string())).join(", ")
            )));
        }
        self.parameters.iter().zip(arguments).enumerate().try_for_each(|(index, (parameter, given))| {
            let Some(cure) = parameter.cure_for(given) else { return Ok(()) };
            let written = self.written.get(index).map(|text| format!(" (`{text}`)")).unwrap_or_default();
            Err(Error::Invalid(format!(
                "argument {} of {}{written} is {given}, where the code has {parameter}: {cure}",
                index + 1,
                self.function
            )))
        })
    }
}

impl Parameter {
    fn decode(recorded: &[u32; 5]) -> Option<Self> {
        use {Role::*, Scalar::*};
        let [role, scalar, lanes, bytes, alignment] = recorded.map(|word| word as usize);
        let role = *[Value, Pointer, ReadView, WriteView, UntypedView, Texture, Source].get(role)?;
        let scalar = *[Struct, Bool, Unsigned, Signed, Float].get(scalar)?;
        Some(Self { role, of: CppType { scalar, lanes, bytes, alignment } })
    }

    /// How to mend the call, unless `given` suits.
    fn cure_for(self, given: Given) -> Option<String> {
        let Self { role, of } = self;
        Some(match (role, given) {
            (Role::Value, Given::Value(given)) if of.takes(given) => return None,
            (Role::Source, Given::Source) => return None,
            (Role::Source, _) | (_, Given::Source) => {
                "declare a Source for each plane of a `pixel` function's input, and no other".into()
            }
            (Role::Value, _) => format!("pass {}", of.rust_name()),
            (Role::Texture, Given::Texture) => return None,
            (Role::Texture, _) => "pass Arg::texture".into(),
            (Role::ReadView | Role::WriteView, Given::View { format, writes, alignment }) => {
                if !of.is_pixel_of(format) {
                    let fitting = Format::all().filter(|&format| of.is_pixel_of(format));
                    match Vec::from_iter(fitting.map(|format| format.to_string())).join(" or ") {
                        none if none.is_empty() => {
                            "no image has such pixels, so change the view's type".into()
                        }
                        formats => format!("pass a view of {formats}, or change the view's type"),
                    }
                } else if role == Role::WriteView && !writes {
                    "pass Arg::write, or make the pixel type const".into()
                } else if alignment < of.alignment {
                    format!(
                        "its address and pitch must be multiples of {} bytes, so copy it to an image of its own",
                        of.alignment
                    )
                } else {
                    return None;
                }
            }
            (Role::ReadView, _) => "pass Arg::read".into(),
            (Role::WriteView, _) => "pass Arg::write".into(),
            (Role::Pointer | Role::UntypedView, _) => {
                "that cannot be checked here, so declare a gpuimg::View<T> or a value".into()
            }
        })
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = Vec::from_iter(self.parameters.iter().map(Parameter::to_string));
        let parameters = if self.written.is_empty() { &types } else { &self.written };
        write!(f, "{}({})", self.function, parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Role::Value => self.of.fmt(f),
            Role::Pointer => f.write_str("a pointer"),
            Role::ReadView => write!(f, "View<const {}>", self.of),
            Role::WriteView => write!(f, "View<{}>", self.of),
            Role::UntypedView => f.write_str("Plane"),
            Role::Texture => f.write_str("cudaTextureObject_t"),
            Role::Source => f.write_str("Source"),
        }
    }
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(given) => given.fmt(f),
            Self::View { format, writes: true, .. } => write!(f, "a writable view of {format}"),
            Self::View { format, .. } => write!(f, "a read-only view of {format}"),
            Self::Source => f.write_str("a Source"),
            Self::Scratch => f.write_str("scratch memory"),
            Self::Texture => f.write_str("a texture"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pixel;

    const ROUNDS: usize = 20_000;

    #[test]
    fn any_record_is_refused_or_checks_arguments() {
        let view = Given::View { format: u8::FORMAT, writes: false, alignment: 1 };
        let arguments =
            [Given::Value(RustType::of::<f32>()), view, Given::Scratch, Given::Texture, Given::Source];
        let (mut rng, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 3]);
        for _ in 0..ROUNDS {
            let mut recorded = Recorded::zeroed();
            for word in &mut bytemuck::cast_mut::<_, [u32; 1 + 5 * MOST_PARAMETERS]>(&mut recorded)[..32] {
                *word = if rng.usize(..16) == 0 { rng.u32(..) >> rng.u32(..32) } else { rng.u32(..5) };
            }
            let Ok(signature) = Signature::decode(&recorded, "blur", &[vec!["float gain".into()]]) else {
                outcomes[0] += 1;
                continue;
            };
            assert_eq!(signature.parameters.len(), recorded.count as usize);
            let count = signature.parameters.len() + usize::from(rng.usize(..8) == 0);
            let checked = signature.check((0..count).map(|_| rng.choice(arguments).unwrap()));
            outcomes[1 + usize::from(checked.is_ok())] += 1;
            assert!(checked.err().is_none_or(|error| error.to_string().contains("blur")));
        }
        assert!(outcomes.iter().all(|&count| count > ROUNDS / 20), "{outcomes:?}");
    }
}
