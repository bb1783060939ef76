//! The C ABI. `include/erebus.h` is written from `api.rs`, comments included.

// C finds functions by name, which takes `no_mangle`, and passes raw pointers.
#![allow(unsafe_code)]

mod api;
mod boundary;
#[cfg(test)]
mod tests;
