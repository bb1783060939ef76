//! Tests that span modules: text in, text out, and seeded properties.

mod aggregates;
mod archive;
mod checks;
mod control;
mod delays;
mod evaluators;
mod expect;
mod graphs;
mod language;
mod limits;
mod nested;
mod never_misses;
mod paper;
mod probes;
mod proofs;
mod reading;
mod redaction;
mod retention;
pub(crate) mod rig;
pub(crate) mod staged;
pub(crate) mod support;
mod times;
mod values;
