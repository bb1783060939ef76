//! Runs a job's functions on symbolic tuples, to learn what they compute.
//!
//! The promise: whenever a function gives an output, each inferred mapping evaluates to that
//! output's attribute, or to unknown. Whatever is not understood becomes an unknown term, which
//! carries its reason to the attributes that depend on it.
//!
//! Each module uses only those before it:
//!
//! | Module | What it is for |
//! |---|---|
//! | `host` | what the JVM supplies: class files and captured values |
//! | `term` | expressions over the input tuples |
//! | `jvm` | class files, and what a variable and the heap hold |
//! | `operator_code` | one operator's functions and types, as the adapter found them |
//! | `effects` | what some code may change, by all that it can reach |
//! | `machine` | runs methods on symbolic values, with models of the JDK, Flink and Jackson |
//! | `operator` | calls functions as Flink would, and reads mappings off what they give |
//!
//! Start reading at [`Analyser`].

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod effects;
mod host;
mod jvm;
mod machine;
mod operator;
mod operator_code;
mod term;

pub use effects::changes::Reach;
pub use host::{Captured, Host, Outline};
pub use jvm::class::references::References;
pub use operator::{Analyser, settle};
pub use operator_code::OperatorCode;

/// A class, member or attribute name, or a reason.
type Name = std::rc::Rc<str>;

/// The error says what stopped the analysis, as a noun: "too much code to follow".
type Outcome<T> = Result<T, Name>;
