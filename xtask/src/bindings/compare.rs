//! Compares each handwritten declaration with the headers' one.

use std::alloc::Layout;
use std::fmt::Display;

use anyhow::{Context, Result, bail, ensure};
use cuda_sys::Binding;
use heck::ToUpperCamelCase;

use super::declarations::{Constant, Declarations, Shape, Signature, Struct, Type};
use super::handwritten::Handwritten;
use super::headers::{Headers, SYMBOL_OF};

/// Symbols that we keep although newer headers map the name elsewhere, because a 12.0 driver has no other.
const OLDER_SYMBOLS: [&str; 1] = ["cuEventElapsedTime"];

/// Status codes that older headers lack, with the first `CUDA_VERSION` that has them.
const LATER_CONSTANTS: [(&str, u64); 2] =
    [("CUresult::CONTAINED", 12080), ("CUresult::TENSOR_MEMORY_LEAK", 12080)];

/// How many declarations of each kind were compared, and how they differ.
#[derive(Default)]
pub struct Report {
    pub functions: usize,
    pub constants: usize,
    pub types: usize,
    pub differences: Vec<String>,
}

pub fn compare(handwritten: &Handwritten, headers: &Headers) -> Report {
    let ours = &handwritten.declarations;
    let sides = Sides { ours, theirs: &headers.public };
    let mut report = Report::default();
    let mut note = |count: &mut usize, name: &str, outcome: Result<()>| {
        *count += 1;
        report.differences.extend(outcome.err().map(|error| format!("{name}: {error:#}")));
    };

    for binding in &handwritten.bindings {
        note(&mut report.functions, binding.field, check_function(binding, ours, headers));
    }
    for (name, constant) in &ours.constants {
        if !LATER_CONSTANTS.iter().any(|(later, since)| later == name && headers.version < *since) {
            note(&mut report.constants, name, sides.check_constant(name, constant));
        }
    }
    for name in ours.aliases.keys() {
        let alias = Type::Named(name.clone());
        note(&mut report.types, name, sides.check_type("the type", &alias, &alias));
    }
    for (name, definition) in &ours.structs {
        note(&mut report.types, name, sides.check_struct(name, definition));
    }
    report
}

fn check_function(binding: &Binding, ours: &Declarations, headers: &Headers) -> Result<()> {
    let mapped = headers.public.strings.get(&format!("{SYMBOL_OF}{}", binding.field)).context(ABSENT)?;
    let theirs = if binding.symbol == binding.field && OLDER_SYMBOLS.contains(&binding.symbol) {
        &headers.internal
    } else {
        same("the symbol", binding.symbol, mapped)?;
        &headers.public
    };
    let our_signature = Signature::of_pointer(&syn::parse_str(binding.signature)?);
    Sides { ours, theirs }
        .check_signature(&our_signature, theirs.functions.get(binding.symbol).context(ABSENT)?)
}

const ABSENT: &str = "the headers do not declare it";

struct Sides<'a> {
    ours: &'a Declarations,
    theirs: &'a Declarations,
}

impl Sides<'_> {
    /// Our structs are compared by name here, and by content in `check_struct`. That also tells apart two
    /// status types of the same width.
    fn check_type(&self, what: &str, ours: &Type, theirs: &Type) -> Result<()> {
        let is_our_struct = |name: &str| self.ours.structs.contains_key(name);
        let spell = |side: &Declarations, ty| {
            side.resolve(ty, &is_our_struct)
                .spelling()
                .with_context(|| format!("{what} is of a kind that is not checked"))
        };
        same(what, spell(self.ours, ours)?, spell(self.theirs, theirs)?)
    }

    fn check_signature(&self, ours: &Signature, theirs: &Signature) -> Result<()> {
        same("the calling convention", &ours.abi, &theirs.abi)?;
        same("being variadic", ours.variadic, theirs.variadic)?;
        same("the number of arguments", ours.arguments.len(), theirs.arguments.len())?;
        for (index, (ours, theirs)) in ours.arguments.iter().zip(&theirs.arguments).enumerate() {
            self.check_type(&format!("argument {}", index + 1), ours, theirs)?;
        }
        let result = |signature: &Signature| signature.result.clone().unwrap_or(Type::Named("()".into()));
        self.check_type("the result", &result(ours), &result(theirs))
    }

    fn check_constant(&self, name: &str, ours: &Constant) -> Result<()> {
        let theirs = self.theirs.constants.get(&c_name(name)?).context(ABSENT)?;
        // A status code's type is its owner, which `check_struct` proves.
        if !name.contains("::") {
            self.check_type("the type", &ours.ty, &theirs.ty)?;
        }
        let value = |constant: &Constant| constant.value.context("the value is not an integer literal");
        same("the value", value(ours)?, value(theirs)?)
    }

    fn check_struct(&self, name: &str, ours: &Struct) -> Result<()> {
        let Type::Named(tag) = self.theirs.resolve(&Type::Named(name.into()), &|_| false) else {
            bail!("it is not a struct or an integer in the headers");
        };
        if let Shape::Newtype(inner) = &ours.shape {
            ensure!(ours.repr == "transparent", "it needs #[repr(transparent)]");
            return self.check_type("the underlying type", inner, &Type::Named(tag));
        }

        let theirs = self.theirs.structs.get(&tag).context(ABSENT)?;
        same("the repr", &ours.repr, &theirs.repr)?;
        let shape = &ours.shape;
        match (shape, &theirs.shape) {
            (Shape::Opaque, Shape::Opaque) => Ok(()),
            (Shape::Record(ours), Shape::Record(theirs)) => {
                for ((our_name, our_type), (their_name, their_type)) in ours.iter().zip(theirs) {
                    same("a field", our_name, their_name)?;
                    self.check_type(our_name, our_type, their_type)?;
                }
                same("the number of fields", ours.len(), theirs.len())?;
                self.check_layout(&tag, shape)
            }
            // A union may leave out members, so long as it keeps its size.
            (Shape::Union(ours), Shape::Union(theirs)) => {
                for (name, our_type) in ours {
                    let (_, their_type) = theirs.iter().find(|(theirs, _)| theirs == name).context(ABSENT)?;
                    self.check_type(name, our_type, their_type)?;
                }
                self.check_layout(&tag, shape)
            }
            _ => bail!("it is opaque, or a union, on one side only"),
        }
    }

    /// Compares our layout with what clang measured.
    fn check_layout(&self, tag: &str, shape: &Shape) -> Result<()> {
        let check = |label: String, ours: usize| {
            let theirs =
                self.theirs.layouts.get(&label).with_context(|| format!("bindgen gave no `{label}`"))?;
            same(&label, ours as u64, *theirs)
        };
        let (layout, offsets) = self.lay_out(shape)?;
        for (name, offset) in offsets {
            check(format!("Offset of field: {tag}::{name}"), offset)?;
        }
        check(format!("Size of {tag}"), layout.size())?;
        check(format!("Alignment of {tag}"), layout.align())
    }

    /// One of our types and the offsets of its fields, by the rules of `repr(C)`.
    fn lay_out<'a>(&self, shape: &'a Shape) -> Result<(Layout, Vec<(&'a str, usize)>)> {
        let (Shape::Record(fields) | Shape::Union(fields)) = shape else { bail!("it has no fields") };
        let (mut layout, mut offsets) = (Layout::new::<()>(), Vec::new());
        for (name, ty) in fields {
            let field = self.layout_of(ty).with_context(|| format!("the size of {name} is unknown"))?;
            let (extended, offset) = match shape {
                Shape::Union(_) => (
                    Layout::from_size_align(
                        layout.size().max(field.size()),
                        layout.align().max(field.align()),
                    )?,
                    0,
                ),
                _ => layout.extend(field)?,
            };
            offsets.push((name.as_str(), offset));
            layout = extended;
        }
        Ok((layout.pad_to_align(), offsets))
    }

    fn layout_of(&self, ty: &Type) -> Option<Layout> {
        match self.ours.resolve(ty, &|_| false) {
            Type::Pointer { .. } => Some(Layout::new::<*const u8>()),
            Type::Named(name) => match name.as_str() {
                "u8" | "i8" | "c_char" => Some(Layout::new::<u8>()),
                "u32" | "i32" | "f32" => Some(Layout::new::<u32>()),
                "u64" | "i64" | "f64" => Some(Layout::new::<u64>()),
                "usize" => Some(Layout::new::<usize>()),
                _ => Some(self.lay_out(&self.ours.structs.get(&name)?.shape).ok()?.0),
            },
            Type::Array(of, length) => {
                let element = self.layout_of(&of)?;
                Layout::from_size_align(element.size() * length as usize, element.align()).ok()
            }
            Type::Unsupported => None,
        }
    }
}

fn same<T: PartialEq + Display>(what: &str, ours: T, theirs: T) -> Result<()> {
    ensure!(ours == theirs, "{what} is `{ours}` here but `{theirs}` in the headers");
    Ok(())
}

/// Restores the prefix that a status code drops.
fn c_name(name: &str) -> Result<String> {
    Ok(match name.split_once("::") {
        None => name.into(),
        Some(("CUresult", "SUCCESS")) => "CUDA_SUCCESS".into(),
        Some(("CUresult", code)) => format!("CUDA_ERROR_{code}"),
        Some(("nvrtcResult", "SUCCESS")) => "NVRTC_SUCCESS".into(),
        Some(("nvrtcResult", code)) => format!("NVRTC_ERROR_{code}"),
        Some(("cudaError_t", "SUCCESS")) => "cudaSuccess".into(),
        Some(("cudaError_t", code)) => format!("cudaError{}", code.to_upper_camel_case()),
        Some((owner, _)) => bail!("add the prefix of {owner}'s constants to {}", file!()),
    })
}
