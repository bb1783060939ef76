//! Runs a job's functions on symbolic tuples, to learn what they compute.
//!
//! The promise: whenever a function gives an output, each inferred mapping evaluates to that
//! output's attribute, or to unknown. Whatever is not understood becomes an unknown term, which
//! carries its reason to the attributes that depend on it.

#![forbid(unsafe_code)]

mod changes;
mod class;
mod effects;
mod fold;
mod host;
mod key;
mod machine;
mod models;
mod operator;
mod request;
mod secrets;
mod shape;
mod term;
mod tree;
mod value;
mod world;

pub use changes::{Reach, settle};
pub use host::{Captured, Host, Outline};
pub use operator::Analyser;
pub use request::Request;

/// A class, member or attribute name, or a reason.
type Name = std::rc::Rc<str>;

/// The error says what stopped the analysis, as a noun: "too much code to follow".
type Outcome<T> = Result<T, Name>;
