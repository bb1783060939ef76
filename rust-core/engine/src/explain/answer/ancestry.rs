//! What earlier runs of a job add to a run: the one that it was restored from lends its archive.

use super::attempts::{Attempts, history_start};
use crate::error::Result;
use crate::lang::time::Span;
use crate::model::graph::Graph;
use crate::record::archive::Manifests;
use crate::record::archive::format1::Shelves;
use crate::record::channel::{Files, ProbeState, Run, Snapshot};

/// How many earlier runs are looked at.
const MAX_EARLIER: usize = 32;
/// How many of those may be runs that it does not descend from, which can only be named.
const MAX_UNRELATED: usize = 8;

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
    pub fn was_restored(&self, snapshot: &Snapshot) -> bool {
        let is_restored =
            |probe: &ProbeState| probe.restored_from.is_some() && snapshot.is_first(probe);
        self.info.restored || snapshot.probes.values().any(is_restored)
    }

    fn inherit(&mut self, earlier: &Graph, snapshot: &Snapshot) {
        for probe in snapshot.probes.values() {
            let input = earlier.inputs().get(probe.id.input);
            let input = input.and_then(|input| self.graph.find_input(&input.name).ok());
            if let (Some(input), Some(newest)) = (input, probe.progress.newest) {
                let known = self.ancestry.newest.entry(input).or_insert(newest);
                *known = newest.max(*known);
            }
        }
    }

    /// Which of the `earlier` runs wrote the checkpoint that this one began from. Every job numbers
    /// its checkpoints from 1, so that takes Flink's id for the job, which may itself be reused.
    fn parent_among(&self, own: &Snapshot, earlier: &[(Run<F>, Snapshot)]) -> Option<usize> {
        let checkpoint = own.first_restored_from()?;
        let writer = match self.info.restored {
            true => self.info.restored_from_job.as_deref()?,
            false => own.flink_job()?,
        };
        let may_have = |theirs: &Snapshot| {
            theirs.flink_job().is_some_and(|job| job.starts_with(writer))
                && theirs.first_restored_from() < Some(checkpoint)
        };
        let took_it =
            |theirs: &Snapshot| theirs.probes.values().any(|probe| probe.took(checkpoint));
        let candidates: Vec<usize> =
            (0..earlier.len()).filter(|at| may_have(&earlier[*at].1)).collect();
        let certain: Vec<usize> =
            candidates.iter().copied().filter(|at| took_it(&earlier[*at].1)).collect();
        match (&certain[..], &candidates[..]) {
            // One that was killed may not have lived to tell that it took it.
            (&[only], _) | (_, &[only]) => Some(only),
            _ => None,
        }
    }

    fn can_use(&self, parent: &Run<F>) -> bool {
        let names = |run: &Run<F>| -> Vec<String> {
            run.graph.inputs().iter().map(|input| input.name.clone()).collect()
        };
        self.info.archive && parent.info.archive && names(self) == names(parent)
    }

    fn descend(mut self, own: &Snapshot, mut earlier: Vec<(Run<F>, Snapshot)>) -> Run<F> {
        let mut inherits = self.was_restored(own);
        for (run, theirs) in &earlier {
            if inherits {
                self.inherit(&run.graph, theirs);
                inherits = run.was_restored(theirs);
            }
            let newest = theirs.probes.values().filter_map(|probe| probe.progress.newest).max();
            self.ancestry.earlier.push((run.info.run.clone(), newest.unwrap_or(i64::MIN)));
        }
        if let Some((at, checkpoint)) =
            self.parent_among(own, &earlier).zip(own.first_restored_from())
        {
            let (mut parent, theirs) = earlier.remove(at);
            parent.ancestry.left_at = Some(checkpoint);
            let parent = parent.descend(&theirs, earlier.split_off(at));
            let attempts = Attempts { run: &parent, snapshot: &theirs };
            for (input, named) in parent.graph.inputs().iter().enumerate() {
                let same = self.graph.find_input(&named.name).ok();
                self.ancestry.reach.extend(same.zip(attempts.reach_until(input, checkpoint)));
            }
            self.ancestry.parent = self.can_use(&parent).then(|| Box::new(parent));
        }
        self
    }
}

impl<F: Files> Run<F> {
    /// `earlier` are the runs of the same name before it, the latest first, each with how it stands.
    /// No more of them are taken than are needed.
    pub fn after(
        self,
        earlier: impl Iterator<Item = Result<(Run<F>, Snapshot)>>,
    ) -> Result<Run<F>> {
        let (own, mut earlier, mut known) = (self.snapshot()?, earlier.take(MAX_EARLIER), vec![]);
        let (mut was_restored, mut unrelated) = (self.was_restored(&own), 0);
        while (was_restored || self.info.archive && unrelated < MAX_UNRELATED)
            && let Some((run, theirs)) = earlier.next().transpose()?
        {
            unrelated += usize::from(!was_restored);
            if was_restored || run.info.is_of_the_job_of(&self.info) {
                was_restored = run.was_restored(&theirs);
                known.push((run, theirs));
            }
        }
        Ok(self.descend(&own, known))
    }

    /// The first timestamp from which every input that keeps time has its history, unless that is
    /// the start.
    pub fn history_start(&self, snapshot: &Snapshot) -> Result<Option<i64>> {
        let parent = self.ancestry.parent.as_deref();
        let theirs = parent.map(Run::snapshot).transpose()?.unwrap_or_default();
        let is_at_hand = |probe: &&ProbeState| {
            probe.ended
                || probe.archived.is_some()
                || !snapshot.probes.values().any(|later| later.follows(probe))
        };
        let own: Vec<&ProbeState> = snapshot.stored.values().filter(is_at_hand).collect();
        let inherited: Vec<_> = theirs.stored.values().collect();
        let (attempts, mut holes) = (Attempts { run: self, snapshot }, vec![]);
        for (probe, expired) in own.iter().zip(self.expired(&own)?) {
            holes.extend(attempts.holes(probe, expired, [&own, &inherited]));
        }
        holes.retain(|hole| hole.span().is_some_and(|span| span.to().is_some()));
        let inherited = parent.map(|parent| parent.history_start(&theirs)).transpose()?.flatten();
        Ok(history_start(&holes, self.info.archive).max(inherited))
    }

    /// For each probe, the time that it has lost from the channel.
    fn expired(&self, probes: &[&ProbeState]) -> Result<Vec<Option<Span>>> {
        let archives = probes.iter().map(|probe| Some((probe.id, probe.archived.as_ref()?)));
        if self.info.has_format1() {
            let mut shelves = Shelves::list(&self.files)?;
            let starts =
                archives.map(|it| it.map(|(id, it)| shelves.start(id, it, false)).transpose());
            return starts.map(|start| Ok(start?.and_then(|(_, expired)| expired))).collect();
        }
        let manifests = Manifests::read(&self.files, |_| true, &mut vec![])?;
        Ok(archives.map(|it| it.and_then(|(id, it)| manifests.start(id, it, false).1)).collect())
    }

    /// The size of its archive in the channel.
    pub fn archive_bytes(&self) -> Result<u64> {
        Ok(match self.info.has_format1() {
            true => Shelves::list(&self.files)?.bytes(),
            false => Manifests::read(&self.files, |_| true, &mut vec![])?.bytes(),
        })
    }
}
