//! The readers in the engine.

pub mod bundle;
mod folder;
pub mod graph;
mod job;
pub mod mappings;
pub mod message;
pub mod predicate;
pub mod request;
pub mod tuples;
