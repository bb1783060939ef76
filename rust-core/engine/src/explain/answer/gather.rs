//! Fetches the parts of an answer. Each tuple is counted by its probe or else from the history in
//! the channel, never both: a report says how much had been archived before its probe began to count.

use std::collections::BTreeSet;

use super::Replies;
use super::part::Part;
use super::stored::{Reader, Reading};
use crate::error::{Error, Result};
use crate::model::graph::InputId;
use crate::record::channel::{Files, ProbeReport, ProbeState};

impl<F: Files> Replies<'_, F> {
    /// Reads what has been written since the last time.
    pub fn refresh(&mut self, now: i64) -> Result<()> {
        self.refreshed_at = now;
        // Statuses and end records first: a probe's reports are written before those.
        let heard_before = std::mem::replace(&mut self.snapshot, self.run.snapshot()?).heard_at;
        let inputs: BTreeSet<InputId> = self.inputs().collect();
        if !self.is_parent() {
            self.is_active = self.run.is_active(&self.request, now)?;
            self.snapshot.asked_at =
                self.is_active.then(|| self.request.asked_at.saturating_sub(self.clock_lag));
            let answered = self.parts.values().filter(|part| part.report.caught_up).count();
            self.read_reports(&inputs)?;
            // A worker says what its operators hold just before it answers, so that may be newer.
            if self.parts.values().filter(|part| part.report.caught_up).count() > answered {
                self.snapshot.vitals = self.run.snapshot()?.vitals;
            }
        }
        if heard_before != 0 && self.snapshot.heard_at > heard_before {
            self.clock_lag = now.saturating_sub(self.snapshot.heard_at).clamp(0, now);
        }
        self.read_stored(&inputs, now)?;
        self.find_misled(&inputs);
        if self.snapshot.uses_arrival_time(&self.run.graph) {
            let reported = self.parts.values_mut().map(|part| &mut part.report.state);
            reported
                .chain(self.snapshot.probes.values_mut())
                .for_each(ProbeState::follow_arrival_time);
        }
        self.settle_replays()?;
        match &mut self.parent {
            Some(parent) if heard_before == 0 => parent.refresh(now),
            _ => Ok(()),
        }
    }

    /// A parent is not asked; only what it has left in the channel counts.
    fn is_parent(&self) -> bool {
        self.run.ancestry.left_at.is_some()
    }

    fn read_reports(&mut self, inputs: &BTreeSet<InputId>) -> Result<()> {
        let limit = self.request.limit;
        for report in self.run.reports(&self.request.id, &mut self.snapshot.damage)? {
            if let Some(why) = report.refused {
                return Err(Error::input(format!("the job refused the question: {why}")));
            }
            for mut probe in report.probes {
                self.snapshot.note(&mut probe.state, report.written_at);
                if !inputs.contains(&probe.state.id.input) {
                    continue;
                }
                let part = self
                    .parts
                    .entry(probe.state.id)
                    .or_insert_with(|| Part::new(probe.clone(), limit));
                // One that was taken for dead may go on from where its archive was read to.
                let has_revived = probe.caught_up
                    && !part.report.state.ended
                    && (probe.state.archived.as_ref())
                        .is_some_and(|a| a.until >= part.next_segment);
                if !part.is_from_history || has_revived {
                    (part.report, part.is_from_history) = (probe, false);
                }
            }
        }
        Ok(())
    }

    /// Answers for the probes that no longer can, and reads what the others have left to us.
    fn read_stored(&mut self, inputs: &BTreeSet<InputId>, now: i64) -> Result<()> {
        let mut newly_ended = BTreeSet::new();
        for stored in self.snapshot.stored.values().filter(|probe| inputs.contains(&probe.id.input))
        {
            let has_answered =
                self.parts.get(&stored.id).is_some_and(|part| match part.is_from_history {
                    true => part.report.state.ended,
                    false => part.report.caught_up || part.files_read > 0,
                });
            let is_dead = self.is_parent()
                || self.snapshot.is_gone(stored.id, self.job_time(now))
                || self.snapshot.probes.values().any(|later| later.follows(stored));
            let progress = match &stored.archived {
                _ if has_answered => continue,
                _ if stored.ended => stored.progress,
                Some(archived) if is_dead => archived.progress,
                _ => continue,
            };
            let report = ProbeReport::of_nothing(ProbeState { progress, ..stored.clone() });
            let limit = self.request.limit;
            let part =
                self.parts.entry(stored.id).or_insert_with(|| Part::new(report.clone(), limit));
            (part.report, part.is_from_history) = (report, true);
            newly_ended.extend(stored.ended.then_some(stored.id));
        }

        let (mut history, mut archive) = (vec![], vec![]);
        for (id, part) in &mut self.parts {
            match (part.report.state.archived.clone(), self.snapshot.ends.get(id)) {
                (Some(source), _) if source.until > part.next_segment => {
                    archive.push(Reading { part, source })
                }
                (None, Some(end)) if newly_ended.contains(id) => {
                    history.push(Reading { part, source: end.clone() })
                }
                _ => {}
            }
        }
        let mut reader =
            Reader { run: self.run, translated: &self.translated, damage: &mut self.damage };
        if !self.run.info.has_format1() {
            return reader.read_segments(archive);
        }
        reader.read_history(history)?;
        reader.read_bundles(archive)
    }

    fn find_misled(&mut self, inputs: &BTreeSet<InputId>) {
        if let Some((asked, question)) = self.request.errand.asked().zip(self.checked.question())
            && self.snapshot.refuted.len() > asked.refuted.len()
        {
            let question = question.clone().without(self.snapshot.refuted.clone());
            let corrected = question.translate(&self.run.graph);
            let differs =
                |input: &InputId| corrected[*input].predicate != self.translated[*input].predicate;
            self.misled = inputs.iter().copied().filter(differs).collect();
        }
    }

    /// Starts again if a failover has replayed tuples that were read, and says whether it did.
    /// Whoever kept those must then forget them all.
    pub fn start_again_if_replayed(&mut self, now: i64) -> Result<bool> {
        // A probe that ends with a backlog leaves all its history to us, also what it had sent.
        let has_given_up = |part: &Part| {
            part.files_read > 0
                && !part.report.caught_up
                && self.snapshot.ends.contains_key(&part.report.state.id)
        };
        if !self
            .parts
            .values()
            .any(|part| part.epoch_read >= Some(part.replayed) || has_given_up(part))
        {
            return Ok(false);
        }
        let mut again = Replies::new(self.run, self.request.clone())?;
        again.clock_lag = self.clock_lag;
        again.refresh(now)?;
        *self = again;
        Ok(true)
    }
}
