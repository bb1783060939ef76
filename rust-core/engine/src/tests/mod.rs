//! Tests that span modules: text in, text out, and seeded properties.

mod aggregates;
mod evaluators;
mod graphs;
mod language;
mod never_misses;
mod paper;
mod probes;
mod rig;
pub(crate) mod support;
mod times;
