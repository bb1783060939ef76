//! What is known of the runs of a job that came before one.

use std::collections::BTreeMap;

use super::Run;
use crate::model::graph::InputId;

/// The earlier runs that one run may have been restored from. `Run::after` works it out.
pub(crate) struct Ancestry<F> {
    /// The run that it was restored from, if that is proven and both have an archive.
    pub(crate) parent: Option<Box<Run<F>>>,
    /// Of a parent: the checkpoint from which its child went on.
    pub(crate) left_at: Option<u64>,
    /// By input, the newest timestamp seen by the runs that it may have been restored from.
    pub(crate) newest: BTreeMap<InputId, i64>,
    /// By input, a timestamp that none from before the restore can exceed, where that is proven.
    pub(crate) reach: BTreeMap<InputId, i64>,
    /// The ids of earlier runs, latest first, each with the newest timestamp that it saw.
    pub(crate) earlier: Vec<(String, i64)>,
}

impl<F> Default for Ancestry<F> {
    fn default() -> Self {
        Ancestry {
            parent: None,
            left_at: None,
            newest: BTreeMap::new(),
            reach: BTreeMap::new(),
            earlier: vec![],
        }
    }
}
