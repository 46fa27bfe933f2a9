//! The C-like declarations in Rust source, whether handwritten or bindgen's.

use std::any::type_name;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_long, c_longlong, c_uchar, c_uint, c_ulong, c_ulonglong};

use syn::{Expr, Fields, FnArg, ForeignItem, ImplItem, Item, Lit, ReturnType, Stmt, UseTree};

/// A type, without the paths that qualify its names.
#[derive(Clone)]
pub enum Type {
    Named(String),
    Pointer {
        mutable: bool,
        to: Box<Type>,
    },
    Array(Box<Type>, u64),
    /// A callback or the like. No table has one, so it never compares equal.
    Unsupported,
}

pub struct Signature {
    pub abi: String,
    pub arguments: Vec<Type>,
    pub variadic: bool,
    pub result: Option<Type>,
}

pub struct Constant {
    pub ty: Type,
    /// `None` unless it is an integer literal.
    pub value: Option<u64>,
}

pub struct Struct {
    /// What is inside `#[repr(...)]`.
    pub repr: String,
    pub shape: Shape,
}

pub enum Shape {
    Opaque,
    Newtype(Type),
    Record(Vec<(String, Type)>),
    Union(Vec<(String, Type)>),
}

#[derive(Default)]
pub struct Declarations {
    pub aliases: BTreeMap<String, Type>,
    pub structs: BTreeMap<String, Struct>,
    /// An associated constant is named `Type::NAME`.
    pub constants: BTreeMap<String, Constant>,
    pub strings: BTreeMap<String, String>,
    pub functions: BTreeMap<String, Signature>,
    /// Clang's sizes, alignments and offsets, under the labels of bindgen's layout assertions.
    pub layouts: BTreeMap<String, u64>,
}

impl Declarations {
    pub fn from_items(items: &[Item]) -> Self {
        let mut declarations = Self::default();
        items.iter().for_each(|item| declarations.add(item));
        declarations
    }

    fn add(&mut self, item: &Item) {
        match item {
            Item::Type(alias) => {
                self.aliases.insert(alias.ident.to_string(), Type::from(&*alias.ty));
            }
            // bindgen writes an enum's typedef as `pub use self::tag as Name`.
            Item::Use(import) => {
                if let UseTree::Path(path) = &import.tree
                    && let UseTree::Rename(alias) = &*path.tree
                {
                    self.aliases.insert(alias.rename.to_string(), Type::Named(alias.ident.to_string()));
                }
            }
            Item::Struct(definition) => {
                self.structs.insert(definition.ident.to_string(), Struct::from(definition));
            }
            Item::Union(union) => {
                let shape = Shape::Union(members(&union.fields.named));
                self.structs.insert(union.ident.to_string(), Struct { repr: repr(&union.attrs), shape });
            }
            Item::Const(constant) => {
                self.add_constant(constant.ident.to_string(), &constant.ty, &constant.expr)
            }
            Item::Impl(block) => {
                let Type::Named(owner) = Type::from(&*block.self_ty) else { return };
                for item in &block.items {
                    if let ImplItem::Const(constant) = item {
                        self.add_constant(
                            format!("{owner}::{}", constant.ident),
                            &constant.ty,
                            &constant.expr,
                        );
                    }
                }
            }
            Item::ForeignMod(block) => {
                for item in &block.items {
                    if let ForeignItem::Fn(function) = item {
                        let signature = Signature::of_foreign(&block.abi, &function.sig);
                        self.functions.insert(function.sig.ident.to_string(), signature);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_constant(&mut self, name: String, ty: &syn::Type, value: &Expr) {
        if let (Expr::Block(assertions), "_") = (value, name.as_str()) {
            self.layouts.extend(assertions.block.stmts.iter().filter_map(layout_assertion));
            return;
        }
        if let Some(Lit::ByteStr(text)) = literal(value) {
            self.strings.insert(name.clone(), String::from_utf8_lossy(&text.value()).replace('\0', ""));
        }
        self.constants.insert(name, Constant { ty: ty.into(), value: integer(value) });
    }

    /// Follows aliases down to a primitive, a struct, or a name that `keep` accepts.
    pub fn resolve(&self, ty: &Type, keep: &impl Fn(&str) -> bool) -> Type {
        match ty {
            Type::Named(name) => match self.aliases.get(name) {
                Some(target) if !keep(name) => self.resolve(target, keep),
                _ => Type::Named(primitive(name).to_owned()),
            },
            Type::Pointer { mutable, to } => {
                Type::Pointer { mutable: *mutable, to: self.resolve(to, keep).into() }
            }
            Type::Array(of, length) => Type::Array(self.resolve(of, keep).into(), *length),
            Type::Unsupported => Type::Unsupported,
        }
    }
}

impl Type {
    /// The type as Rust spells it, if it is supported.
    pub fn spelling(&self) -> Option<String> {
        match self {
            Self::Named(name) => Some(name.clone()),
            Self::Pointer { mutable: true, to } => Some(format!("*mut {}", to.spelling()?)),
            Self::Pointer { mutable: false, to } => Some(format!("*const {}", to.spelling()?)),
            Self::Array(of, length) => Some(format!("[{}; {length}]", of.spelling()?)),
            Self::Unsupported => None,
        }
    }
}

impl From<&syn::Type> for Type {
    fn from(ty: &syn::Type) -> Self {
        match ty {
            syn::Type::Path(path) => match path.path.segments.last() {
                Some(last) if last.arguments.is_none() => Self::Named(last.ident.to_string()),
                _ => Self::Unsupported,
            },
            syn::Type::Ptr(pointer) => Self::Pointer {
                mutable: matches!(pointer.mutability, syn::PointerMutability::Mut(_)),
                to: Self::from(&*pointer.elem).into(),
            },
            syn::Type::Array(array) => integer(&array.len)
                .map_or(Self::Unsupported, |length| Self::Array(Self::from(&*array.elem).into(), length)),
            _ => Self::Unsupported,
        }
    }
}

impl From<&syn::ItemStruct> for Struct {
    fn from(definition: &syn::ItemStruct) -> Self {
        let fields = Vec::from_iter(&definition.fields);
        let shape = match (&definition.fields, fields.as_slice()) {
            (Fields::Unnamed(_), [only]) => Shape::Newtype(Type::from(&only.ty)),
            (_, [syn::Field { ty: syn::Type::Array(array), .. }]) if integer(&array.len) == Some(0) => {
                Shape::Opaque
            }
            _ => Shape::Record(members(&definition.fields)),
        };
        Self { repr: repr(&definition.attrs), shape }
    }
}

fn repr(attributes: &[syn::Attribute]) -> String {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let reprs = lists.filter(|list| list.path.is_ident("repr")).map(|list| list.tokens.to_string());
    Vec::from_iter(reprs).join(", ")
}

fn members<'a>(fields: impl IntoIterator<Item = &'a syn::Field>) -> Vec<(String, Type)> {
    let name = |field: &syn::Field| field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
    fields.into_iter().map(|field| (name(field), Type::from(&field.ty))).collect()
}

impl Signature {
    pub fn of_pointer(pointer: &syn::TypeFnPtr) -> Self {
        Self {
            abi: pointer.abi.as_ref().map_or("Rust".into(), abi_name),
            arguments: pointer.inputs.iter().map(|argument| Type::from(&argument.ty)).collect(),
            variadic: pointer.variadic.is_some(),
            result: result_type(&pointer.output),
        }
    }

    fn of_foreign(abi: &syn::Abi, signature: &syn::Signature) -> Self {
        let argument_type = |argument: &FnArg| match argument {
            FnArg::Typed(argument) => Type::from(&*argument.ty),
            FnArg::Receiver(_) => Type::Unsupported,
        };
        Self {
            abi: abi_name(abi),
            arguments: signature.inputs.iter().map(argument_type).collect(),
            variadic: signature.variadic.is_some(),
            result: result_type(&signature.output),
        }
    }
}

/// `system` is `C` on every 64-bit target, and CUDA has no others.
fn abi_name(abi: &syn::Abi) -> String {
    abi.name.as_ref().map(syn::LitStr::value).filter(|name| name != "system").unwrap_or("C".into())
}

fn result_type(output: &ReturnType) -> Option<Type> {
    match output {
        ReturnType::Default => None,
        ReturnType::Type(_, ty) => Some(Type::from(&**ty)),
    }
}

/// `c_char` keeps its name, because its sign depends on the target.
fn primitive(name: &str) -> &str {
    match name {
        "c_uchar" => type_name::<c_uchar>(),
        "c_int" => type_name::<c_int>(),
        "c_uint" => type_name::<c_uint>(),
        "c_long" => type_name::<c_long>(),
        "c_ulong" => type_name::<c_ulong>(),
        "c_longlong" => type_name::<c_longlong>(),
        "c_ulonglong" => type_name::<c_ulonglong>(),
        other => other,
    }
}

fn literal(expression: &Expr) -> Option<&Lit> {
    match expression {
        Expr::Lit(literal) => Some(&literal.lit),
        _ => None,
    }
}

/// Reads `7` or `Self(7)`.
fn integer(expression: &Expr) -> Option<u64> {
    match (expression, literal(expression)) {
        (_, Some(Lit::Int(value))) => value.base10_parse().ok(),
        (Expr::Call(call), _) if matches!(&*call.func, Expr::Path(callee) if callee.path.is_ident("Self")) => {
            integer(call.args.first()?)
        }
        _ => None,
    }
}

/// Reads `["Size of T"][size_of::<T>() - 8usize];`.
fn layout_assertion(statement: &Stmt) -> Option<(String, u64)> {
    let Stmt::Expr(Expr::Index(assertion), _) = statement else { return None };
    let (Expr::Array(labels), Expr::Binary(difference)) = (&*assertion.expr, &*assertion.index) else {
        return None;
    };
    let Lit::Str(label) = literal(labels.elems.first()?)? else { return None };
    Some((label.value(), integer(&difference.right)?))
}
