//! The readers in the engine.

mod folder;
pub mod format1;
pub mod graph;
mod job;
pub mod mappings;
pub mod message;
pub mod predicate;
pub mod request;
pub mod tuples;
