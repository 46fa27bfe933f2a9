//! The macro that declares a function table.

/// One field of a function table, as `cargo xtask bindings` reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The field's name, which is the name that C source uses.
    pub field: &'static str,
    /// The exported symbol that fills the field.
    pub symbol: &'static str,
    /// The field's type, as Rust source.
    pub signature: &'static str,
}

/// Declares a struct of function pointers, with `from_lookup` to fill it and `BINDINGS` to list it.
///
/// A function is bound to the symbol of its own name, unless `as` gives another.
///
/// ```
/// use std::ffi::c_int;
///
/// cuda_sys::function_table! {
///     /// Two functions of the driver.
///     #[allow(non_snake_case)]
///     pub struct Small: extern "system" in "the CUDA driver" {
///         fn cuDeviceGetCount(count: *mut c_int) -> u32;
///         fn cuMemFree as cuMemFree_v2(dptr: u64) -> u32;
///     }
/// }
/// assert_eq!(Small::BINDINGS[1].symbol, "cuMemFree_v2");
/// ```
#[macro_export]
macro_rules! function_table {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $table:ident: extern $abi:literal in $library:literal {
            $(fn $field:ident $(as $symbol:ident)? ($($argument:ident: $type:ty),* $(,)?) -> $result:ty;)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $table {
            $(
                #[doc = concat!("The exported function `", $crate::function_table!(@first $($symbol)? $field), "`.")]
                pub $field: unsafe extern $abi fn($($argument: $type),*) -> $result,
            )*
        }

        impl $table {
            /// Every field, with its symbol and signature.
            pub const BINDINGS: &[$crate::Binding] = &[$($crate::Binding {
                field: stringify!($field),
                symbol: $crate::function_table!(@first $($symbol)? $field),
                signature: stringify!(unsafe extern $abi fn($($argument: $type),*) -> $result),
            }),*];

            /// Fills the table from `lookup`, which gives a symbol's address, or null if there is none.
            ///
            /// # Safety
            ///
            /// Each address that is not null must be a function with the field's signature and the
            /// documented behaviour of that symbol, and must stay valid while the table or a clone is used.
            pub unsafe fn from_lookup(
                mut lookup: impl FnMut(&::std::ffi::CStr) -> *const ::std::ffi::c_void,
            ) -> ::std::result::Result<Self, $crate::LoadError> {
                let mut require = |symbol: &'static str| {
                    let name = ::std::ffi::CString::new(symbol).expect("an identifier has no NUL");
                    Some(lookup(&name))
                        .filter(|address| !address.is_null())
                        .ok_or_else(|| $crate::LoadError::MissingSymbol { library: $library.into(), symbol })
                };
                Ok(Self {
                    $($field: {
                        let address = require($crate::function_table!(@first $($symbol)? $field))?;
                        // SAFETY: the address is not null, and the caller vouches for its signature.
                        unsafe {
                            ::std::mem::transmute::<
                                *const ::std::ffi::c_void,
                                unsafe extern $abi fn($($type),*) -> $result,
                            >(address)
                        }
                    },)*
                })
            }
        }
    };
    (@first $name:ident $($fallback:ident)?) => {
        stringify!($name)
    };
}
