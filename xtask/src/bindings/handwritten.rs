//! Reads what `cuda-sys` and `gl_interop_sys::graphics` declare, and refuses anything that the comparison would not see.

use anyhow::{Result, bail, ensure};
use cuda_sys::Binding;
use cuda_sys::driver::Driver;
use cuda_sys::nvrtc::Nvrtc;
use cuda_sys::runtime::Runtime;
use gl_interop_sys::graphics::Graphics;
use syn::{ImplItem, Item};

use super::declarations::Declarations;

/// A module's name, its source and its function table.
pub type Module<'a> = (&'a str, &'a str, &'a [Binding]);

const CRATE_ROOT: &str = include_str!("../../../cuda-sys/src/lib.rs");
const MODULES: [Module; 7] = [
    ("driver", include_str!("../../../cuda-sys/src/driver.rs"), Driver::BINDINGS),
    ("runtime", include_str!("../../../cuda-sys/src/runtime.rs"), Runtime::BINDINGS),
    ("nvrtc", include_str!("../../../cuda-sys/src/nvrtc.rs"), Nvrtc::BINDINGS),
    ("texture", include_str!("../../../cuda-sys/src/texture.rs"), &[]),
    ("graph", include_str!("../../../cuda-sys/src/graph.rs"), &[]),
    ("graphics", include_str!("../../../gl-interop-sys/src/graphics.rs"), Graphics::BINDINGS),
    ("launch", include_str!("../../../cuda-sys/src/launch.rs"), &[]),
];
const MODULES_WITHOUT_BINDINGS: [&str; 3] = ["error", "library", "table"];

pub struct Handwritten {
    pub declarations: Declarations,
    pub bindings: Vec<Binding>,
}

pub fn read() -> Result<Handwritten> {
    parse(CRATE_ROOT, &MODULES)
}

pub fn parse(crate_root: &str, modules: &[Module]) -> Result<Handwritten> {
    let known = Vec::from_iter(modules.iter().map(|module| module.0).chain(MODULES_WITHOUT_BINDINGS));
    for item in syn::parse_file(crate_root)?.items {
        match item {
            Item::Use(_) => {}
            Item::Mod(module) if known.iter().any(|name| module.ident == name) => {}
            Item::Mod(module) => bail!("cuda_sys::{} is not checked: list it in {}", module.ident, file!()),
            _ => bail!("the root of cuda-sys is not checked, so it may hold only `mod` and `use` items"),
        }
    }

    let mut items = Vec::new();
    for (name, source, bindings) in modules {
        let module = syn::parse_file(source)?.items;
        ensure!(
            module.iter().all(is_understood)
                && module.iter().filter(|item| is_table(item)).count() == usize::from(!bindings.is_empty()),
            "cuda_sys::{name} can be checked only if it holds one `function_table!`, if listed, and otherwise only \
             imports, aliases, structs, unions, constants and methods"
        );
        items.extend(module);
    }
    let bindings = modules.iter().flat_map(|module| module.2).copied().collect();
    Ok(Handwritten { declarations: Declarations::from_items(&items), bindings })
}

fn is_understood(item: &Item) -> bool {
    match item {
        Item::Use(_) | Item::Type(_) | Item::Struct(_) | Item::Union(_) | Item::Const(_) => true,
        Item::Impl(block) => {
            block.items.iter().all(|item| matches!(item, ImplItem::Const(_) | ImplItem::Fn(_)))
        }
        other => is_table(other),
    }
}

fn is_table(item: &Item) -> bool {
    matches!(item, Item::Macro(call) if call.mac.path.is_ident("function_table"))
}
