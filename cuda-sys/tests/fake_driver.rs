//! A table filled from a lookup closure, with no CUDA installed.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use cuda_sys::LoadError;
use cuda_sys::driver::{CUresult, Driver};
use cuda_sys::nvrtc::Nvrtc;
use cuda_sys::runtime::Runtime;

extern "system" fn error_name(status: CUresult, name: &mut *const c_char) -> CUresult {
    if status != CUresult::NO_DEVICE {
        return CUresult::INVALID_VALUE;
    }
    *name = c"CUDA_ERROR_NO_DEVICE".as_ptr();
    CUresult::SUCCESS
}

extern "system" fn error_string(_: CUresult, text: &mut *const c_char) -> CUresult {
    *text = c"no device".as_ptr();
    CUresult::SUCCESS
}

extern "system" fn never_called() {
    unreachable!()
}

fn fake_without(missing: &CStr) -> Result<Driver, LoadError> {
    let lookup = |symbol: &CStr| match symbol.to_bytes() {
        _ if symbol == missing => ptr::null(),
        b"cuGetErrorName" => error_name as *const c_void,
        b"cuGetErrorString" => error_string as *const c_void,
        _ => never_called as *const c_void,
    };
    // SAFETY: the two functions that the tests call have the right signatures.
    unsafe { Driver::from_lookup(lookup) }
}

#[test]
fn calls_reach_the_fake() {
    let driver = fake_without(c"").unwrap();
    assert_eq!(driver.describe(CUresult::NO_DEVICE), "CUDA_ERROR_NO_DEVICE: no device");
    assert_eq!(driver.describe(CUresult(12345)), "CUDA error 12345");
}

#[test]
fn a_missing_symbol_is_an_error_under_its_versioned_name() {
    let error = fake_without(c"cuMemAlloc_v2").unwrap_err();
    assert!(matches!(error, LoadError::MissingSymbol { symbol: "cuMemAlloc_v2", .. }));
    assert!(error.to_string().starts_with("the CUDA driver has no function cuMemAlloc_v2"));
}

#[test]
fn only_device_faults_are_fatal() {
    assert!(CUresult::ILLEGAL_ADDRESS.is_fatal());
    assert!(
        ![CUresult::SUCCESS, CUresult::OUT_OF_MEMORY, CUresult::NOT_READY]
            .into_iter()
            .any(CUresult::is_fatal)
    );
}

#[test]
fn tables_can_be_shared_between_threads() {
    fn assert_shareable<T: Send + Sync>() {}
    assert_shareable::<(Driver, Runtime, Nvrtc, LoadError)>();
}
