//! Reads the history of a run in format 1: Arrow streams, alone or in bundles.

mod bundle;
mod shelf;

pub(crate) use bundle::{Bundle, BundleName};
pub(crate) use shelf::Shelves;
