//! The guard around every C entry point, and the conversion of its arguments.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use erebus_engine::{Error, Result};

use super::api::ErebusError;
use crate::guard::panicked;

/// Returns `failed` after an error or a panic. Handles never change, so a panic cannot spoil one.
pub(super) fn guard<T>(
    error: Option<&mut MaybeUninit<Option<Box<ErebusError>>>>,
    failed: T,
    call: impl FnOnce() -> Result<T>,
) -> T {
    let result = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|p| Err(panicked(&*p)));
    if let Some(error) = error {
        let message = result.as_ref().err().map(|error| c_string(&error.to_string()));
        error.write(message.map(|message| Box::new(ErebusError { message })));
    }
    result.unwrap_or(failed)
}

/// For a function with no error parameter: `absent` stands for a null handle or a panic.
pub(super) fn read<H, T>(handle: Option<H>, absent: T, call: impl FnOnce(H) -> Option<T>) -> T {
    guard(None, None, || Ok(handle.and_then(call))).unwrap_or(absent)
}

pub(super) fn free<T>(handle: Option<Box<T>>) {
    guard(None, (), || {
        drop(handle);
        Ok(())
    });
}

pub(super) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| Error::input(format!("{name} is NULL")))
}

/// # Safety
/// `pointer` is null, or a NUL-terminated string that stays unchanged for `'a`.
pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) });
    required(text, name)?.to_str().map_err(|_| Error::input(format!("{name} is not UTF-8")))
}

/// A name in a graph file can hold a NUL, which would end the string.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}
