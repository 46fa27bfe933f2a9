//! Each kind of mistake must be caught. A sample of bindgen's output stands in for the headers.

use cuda_sys::Binding;

use super::compare::compare;
use super::declarations::Declarations;
use super::handwritten;
use super::headers::Headers;

const GENERATED: &str = r#"
    pub type CUdeviceptr = ::std::os::raw::c_ulonglong;
    pub type cudaError_enum = ::std::os::raw::c_uint;
    pub use self::cudaError_enum as CUresult;
    pub const CUDA_ERROR_NOT_READY: cudaError_enum = 600;
    pub const CU_FLAG: u32 = 1;
    #[repr(C)] pub struct COPY_st { pub kind: ::std::os::raw::c_uint, pub pitch: usize }
    const _: () = {
        ["Size of COPY_st"][size_of::<COPY_st>() - 16usize];
        ["Alignment of COPY_st"][align_of::<COPY_st>() - 8usize];
        ["Offset of field: COPY_st::kind"][offset_of!(COPY_st, kind) - 0usize];
        ["Offset of field: COPY_st::pitch"][offset_of!(COPY_st, pitch) - 8usize];
    };
    pub type COPY = COPY_st;
    unsafe extern "C" { pub fn cuCopy_v2(copy: *const COPY, to: CUdeviceptr, n: ::std::os::raw::c_int) -> CUresult; }
    pub const SYMBOL_OF_cuCopy: &[u8; 10] = b"cuCopy_v2\0";
"#;

const HANDWRITTEN: &str = "
    pub type CUdeviceptr = u64;
    #[repr(transparent)] pub struct CUresult(pub u32);
    impl CUresult { pub const NOT_READY: Self = Self(600); }
    pub const CU_FLAG: c_uint = 1;
    #[repr(C)] pub struct COPY { pub kind: c_uint, pub pitch: usize }
    function_table! {}
";
const SIGNATURE: &str =
    r#"unsafe extern "system" fn(copy: *const COPY, to: CUdeviceptr, n: c_int) -> CUresult"#;

/// Everything that is wrong once `right` is replaced with `wrong` on our side.
fn complaints(right: &str, wrong: &str) -> String {
    let edit = |text: &str| &*text.replace(right, wrong).leak();
    let binding = Binding { field: "cuCopy", symbol: edit("cuCopy_v2"), signature: edit(SIGNATURE) };
    let public = Declarations::from_items(&syn::parse_file(GENERATED).unwrap().items);
    let headers = Headers { version: 13000, public, internal: Declarations::default() };
    match handwritten::parse(edit("pub mod driver;"), &[("driver", edit(HANDWRITTEN), &[binding])]) {
        Ok(ours) => compare(&ours, &headers).differences.join("\n"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn right_declarations_pass() {
    assert_eq!(complaints("", ""), "");
}

#[test]
fn each_mistake_is_named() {
    for (right, wrong, expected) in [
        ("*const COPY", "*mut COPY", "cuCopy: argument 1 is `*mut COPY` here but `*const COPY`"),
        ("n: c_int", "n: c_uint", "cuCopy: argument 3 is `u32` here but `i32`"),
        (", n: c_int", "", "cuCopy: the number of arguments"),
        ("-> CUresult", "-> u32", "cuCopy: the result is `u32` here but `CUresult`"),
        ("extern \"system\"", "", "cuCopy: the calling convention"),
        ("cuCopy_v2", "cuCopy", "cuCopy: the symbol is `cuCopy` here but `cuCopy_v2`"),
        ("= u64", "= u32", "CUdeviceptr: the type is `u32` here but `u64`"),
        ("(pub u32)", "(pub i32)", "CUresult: the underlying type"),
        ("#[repr(transparent)]", "", "CUresult: it needs #[repr(transparent)]"),
        ("Self(600)", "Self(601)", "CUresult::NOT_READY: the value is `601` here but `600`"),
        ("c_uint = 1", "c_uint = 2", "CU_FLAG: the value"),
        ("c_uint = 1", "c_uint = 1 << 1", "CU_FLAG: the value is not an integer literal"),
        ("CU_FLAG", "CU_FLAGS", "CU_FLAGS: the headers do not declare it"),
        ("pitch: usize", "pitch: u32", "COPY: pitch is `u32` here but `usize`"),
        ("kind: c_uint, pub pitch: usize", "pitch: usize, pub kind: c_uint", "COPY: a field is `pitch`"),
        (", pub pitch: usize", "", "COPY: the number of fields"),
        ("repr(C)", "repr(C, packed)", "COPY: the repr"),
        ("pub mod driver;", "pub mod driver; pub mod npp;", "cuda_sys::npp is not checked"),
        ("function_table! {}", "function_table! {} function_table! {}", "one `function_table!`"),
        ("function_table! {}", "function_table! {} pub enum Flag {}", "can be checked only if"),
    ] {
        let complaints = complaints(right, wrong);
        assert!(complaints.contains(expected), "`{right}` to `{wrong}` gave: {complaints}");
    }
}

#[test]
fn all_of_cuda_sys_can_be_checked() {
    handwritten::read().unwrap();
}
