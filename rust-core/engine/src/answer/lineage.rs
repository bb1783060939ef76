//! What earlier runs of a job add to a run: the one that it was restored from lends its archive.

use std::collections::BTreeMap;

use super::attempts::{Attempts, history_start};
use crate::archive::Shelves;
use crate::channel::{Files, ProbeState, Run, Snapshot};
use crate::error::Result;
use crate::graph::{Graph, InputId};

/// How many earlier runs are looked at, for each in a line of them.
const MAX_EARLIER: usize = 16;

pub(crate) struct Lineage<F> {
    /// The run that it was restored from, if that is proven and both have an archive.
    pub(super) parent: Option<Box<Run<F>>>,
    /// Of a parent: the checkpoint from which its child went on.
    pub(crate) left_at: Option<u64>,
    /// By input, the newest timestamp seen by the runs that it may have been restored from.
    pub(super) newest: BTreeMap<InputId, i64>,
    /// The ids of earlier runs, latest first, each with the newest timestamp that it saw.
    pub(super) earlier: Vec<(String, i64)>,
}

impl<F> Default for Lineage<F> {
    fn default() -> Self {
        Lineage { parent: None, left_at: None, newest: BTreeMap::new(), earlier: vec![] }
    }
}

impl Snapshot {
    /// The checkpoint that the run began from.
    fn first_restored_from(&self) -> Option<u64> {
        let first = self.deployments.first().filter(|first| first.attempt == 0)?;
        self.restored_from(first.id, first.attempt, first.started_at)
    }

    fn flink_job(&self) -> Option<&str> {
        self.deployments.first().map(|first| first.job.as_str())
    }
}

impl<F> Run<F> {
    /// Whether it began from a savepoint or a retained checkpoint.
    pub(super) fn was_restored(&self, snapshot: &Snapshot) -> bool {
        let is_restored =
            |probe: &ProbeState| probe.restored_from.is_some() && snapshot.is_first(probe);
        self.info.restored || snapshot.probes.values().any(is_restored)
    }

    fn inherit(&mut self, earlier: &Graph, snapshot: &Snapshot) {
        for probe in snapshot.probes.values() {
            let input = earlier.inputs().get(probe.id.input);
            let input = input.and_then(|input| self.graph.find_input(&input.name).ok());
            if let (Some(input), Some(newest)) = (input, probe.progress.newest) {
                let known = self.lineage.newest.entry(input).or_insert(newest);
                *known = newest.max(*known);
            }
        }
    }

    /// The checkpoint of `earlier` that this run began from. Every job numbers its checkpoints from
    /// 1, so only Flink's id for the job proves whose it was.
    fn branch_from(&self, own: &Snapshot, earlier: &Run<F>, theirs: &Snapshot) -> Option<u64> {
        let checkpoint = own.first_restored_from()?;
        let writer = match self.info.restored {
            true => self.info.restored_from_job.as_deref()?,
            false => own.flink_job()?,
        };
        let names = |run: &Run<F>| -> Vec<String> {
            run.graph.inputs().iter().map(|input| input.name.clone()).collect()
        };
        let fits = self.info.archive.and(earlier.info.archive).is_some()
            && theirs.flink_job()?.starts_with(writer)
            && theirs.first_restored_from() < Some(checkpoint)
            && names(self) == names(earlier);
        fits.then_some(checkpoint)
    }
}

impl<F: Files> Run<F> {
    /// `earlier` are the runs of the same job before it, the latest first.
    pub fn after(mut self, earlier: &mut dyn Iterator<Item = Run<F>>) -> Result<Run<F>> {
        let own = self.snapshot()?;
        let mut inherits = self.was_restored(&own);
        while (inherits || self.info.archive.is_some())
            && self.lineage.earlier.len() < MAX_EARLIER
            && let Some(mut run) = earlier.next()
        {
            let theirs = run.snapshot()?;
            if inherits {
                self.inherit(&run.graph, &theirs);
                inherits = run.was_restored(&theirs);
            }
            let newest = theirs.probes.values().filter_map(|probe| probe.progress.newest).max();
            self.lineage.earlier.push((run.info.run.clone(), newest.unwrap_or(i64::MIN)));
            run.lineage.left_at = self.branch_from(&own, &run, &theirs);
            if run.lineage.left_at.is_some() {
                self.lineage.parent = Some(Box::new(run.after(earlier)?));
                break;
            }
        }
        Ok(self)
    }

    /// The first timestamp from which every input that keeps time has its history, unless that is
    /// the start.
    pub fn history_start(&self, snapshot: &Snapshot) -> Result<Option<i64>> {
        let parent = self.lineage.parent.as_deref();
        let theirs = parent.map(Run::snapshot).transpose()?.unwrap_or_default();
        let is_at_hand = |probe: &&ProbeState| {
            probe.ended
                || probe.archived.is_some()
                || !snapshot.probes.values().any(|later| later.follows(probe))
        };
        let own: Vec<&ProbeState> = snapshot.stored.values().filter(is_at_hand).collect();
        let answered: Vec<_> = own.iter().copied().chain(theirs.stored.values()).collect();
        let (attempts, mut holes) = (Attempts { run: self, snapshot }, vec![]);
        let mut shelves = Shelves::list(&self.files)?;
        for probe in own {
            let start = probe.archived.as_ref().map(|archived| shelves.start(probe.id, archived));
            let expired = start.transpose()?.and_then(|(_, expired)| expired);
            holes.extend(attempts.holes(probe, expired, &answered));
        }
        holes.retain(|hole| hole.span().is_some_and(|span| span.to().is_some()));
        let inherited = parent.map(|parent| parent.history_start(&theirs)).transpose()?.flatten();
        Ok(history_start(&holes, self.info.archive.is_some()).max(inherited))
    }

    pub fn archive_bytes(&self) -> Result<u64> {
        Ok(Shelves::list(&self.files)?.bytes())
    }
}
