//! History in the channel, where it outlasts the workers.
//!
//! A worker writes `segment`s of packed blocks, and lists each in its `manifest`. A reader starts
//! from the manifests, and fetches only the parts of a segment that it needs. A `sweep` keeps all
//! this within a job's limits, by what `stock` tells of each run. `format1` reads what release 0.1.0
//! wrote instead.

pub(crate) mod format1;
mod manifest;
mod segment;
mod stock;
mod sweep;

pub(crate) use manifest::{Listed, Manifests, Page};
pub(crate) use segment::{Head, Segment, Share, Stripe};
pub(crate) use sweep::{Sweeper, Swept};
