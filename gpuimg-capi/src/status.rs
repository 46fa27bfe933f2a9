//! Errors as codes and messages, and the checks of arguments that every call makes.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use gpuimg_core::Error as Core;
pub use gpuimg_gl::{Error, Result};

/// GPUIMG_OK, or why a call failed.
pub type gpuimg_status = i32;
/// The call worked.
pub const GPUIMG_OK: gpuimg_status = 0;
/// An argument is outside what the call accepts. Nothing was queued.
pub const GPUIMG_INVALID: gpuimg_status = 1;
/// The GPU, its driver, a compiler or OpenGL is missing, or cannot do this.
pub const GPUIMG_UNSUPPORTED: gpuimg_status = 2;
/// There is not enough memory.
pub const GPUIMG_OUT_OF_MEMORY: gpuimg_status = 3;
/// A kernel did not compile. The message has the compiler's.
pub const GPUIMG_COMPILE_ERROR: gpuimg_status = 4;
/// A call into CUDA, OpenGL or the system failed.
pub const GPUIMG_SYSTEM_ERROR: gpuimg_status = 5;
/// A kernel faulted, and the device is unusable.
pub const GPUIMG_DEVICE_FAULT: gpuimg_status = 6;
/// A fault in gpuimg itself.
pub const GPUIMG_INTERNAL_ERROR: gpuimg_status = 7;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// The cause of this thread's latest failure. The text lasts until its next one.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Runs the body of a call. No panic leaves it.
pub fn call(body: impl FnOnce() -> Result<()>) -> gpuimg_status {
    let (status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return GPUIMG_OK,
        Ok(Err(error)) => (status_of(&error), error.to_string()),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            (GPUIMG_INTERNAL_ERROR, format!("a fault in gpuimg: {}", cause.unwrap_or("a panic")))
        }
    };
    // A thread that is ending has nowhere to keep it.
    let _ = MESSAGE.try_with(|kept| kept.replace(c_string(&message)));
    status
}

/// The body of a call that makes a handle, which is null on failure.
pub fn create<T>(handle: Out<'_, *mut T>, make: impl FnOnce() -> Result<T>) -> gpuimg_status {
    call(|| {
        let handle = given(handle, "the place for the handle")?.write(std::ptr::null_mut());
        *handle = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// The body of a call that ends a handle.
pub fn destroy<T>(handle: Option<Box<T>>) {
    call(|| {
        drop(handle);
        Ok(())
    });
}

/// cbindgen:ignore
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub fn invalid<T>(message: String) -> Result<T> {
    Err(Error::Invalid(message))
}

pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::Invalid(format!("{name} is null")))
}

/// # Safety
/// Unless null, `first` points to `count` values that live for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's contract.
    given((!first.is_null()).then(|| unsafe { std::slice::from_raw_parts(first, count) }), name)
}

/// # Safety
/// Unless null, `text` is a C string that lives for `'a`.
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's contract.
    let text = given((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }), name)?;
    text.to_str().or_else(|_| invalid(format!("{name} is {text:?}, which is not UTF-8")))
}

/// What a name stands for, or `None` for null.
///
/// # Safety
/// As [`text`].
pub unsafe fn named<T: FromStr<Err = Core>>(name: *const c_char) -> Result<Option<T>> {
    // SAFETY: the caller's contract.
    (!name.is_null()).then(|| Ok(unsafe { text(name, "a name") }?.parse()?)).transpose()
}

/// The one of `choices` that the constant `number` stands for.
pub fn choice<T: Copy>(number: u32, choices: &[T], name: &str) -> Result<T> {
    let chosen = choices.get(number as usize).copied();
    chosen.ok_or_else(|| {
        Error::Invalid(format!("{name} cannot be {number}: use one of the header's constants"))
    })
}

pub fn only_flags(flags: u32, allowed: u32) -> Result<()> {
    match flags & !allowed {
        0 => Ok(()),
        others => {
            invalid(format!("the flags {others:#x} do not apply here: see the header for those that do"))
        }
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

fn status_of(error: &Error) -> gpuimg_status {
    match error {
        Error::Core(Core::NoGpu(_) | Core::Unsupported(_) | Core::NoCompiler(_) | Core::Bundle(_))
        | Error::NoContext(_)
        | Error::Unsupported(_) => GPUIMG_UNSUPPORTED,
        Error::Core(Core::OutOfMemory { .. }) | Error::Gl { code: gpuimg_gl::gl::OUT_OF_MEMORY, .. } => {
            GPUIMG_OUT_OF_MEMORY
        }
        Error::Core(Core::Compile { .. }) | Error::Compile { .. } => GPUIMG_COMPILE_ERROR,
        Error::Core(Core::System { .. }) | Error::Gl { .. } => GPUIMG_SYSTEM_ERROR,
        Error::Core(Core::Poisoned(_)) => GPUIMG_DEVICE_FAULT,
        _ => GPUIMG_INVALID,
    }
}
