//! Everything that Erebus decides: what a predicate means, what it translates to, what a probe
//! keeps, and what the verdict is. There is no I/O here, no thread and no JNI.

#![forbid(unsafe_code)]

pub mod answer;
mod archive;
pub mod batch;
pub mod channel;
pub mod check;
mod declared;
mod error;
mod eval;
pub mod expect;
mod expr;
pub mod graph;
mod key;
pub mod plan;
mod predicate;
pub mod provenance;
pub mod question;
mod search;
pub mod terminal;
pub mod text;
pub mod time;
pub mod translate;
pub mod types;
pub mod value;
mod wording;
pub mod worker;

pub use error::{Error, ErrorKind, Result};
pub use eval::{Evaluator, Matches, Outcome};
pub use expr::{Comparison, identifier};
pub use predicate::Predicate;

#[cfg(test)]
mod tests;
