//! Fetches the parts of an answer. Each tuple is counted by its probe or else from the history in
//! the channel, never both: a report says how much had been archived before its probe began to count.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fix::MAX_EXAMINED;
use super::part::{Part, SAMPLES};
use super::row::shown_reason;
use super::stored::{Fetcher, Place, Reader, Reading};
use super::{Replies, Row};
use crate::error::{Error, Result};
use crate::lang::batch::Batch;
use crate::model::graph::InputId;
use crate::model::translate::Role;
use crate::record::channel::records::{self, Listing};
use crate::record::channel::{Files, ProbeId, ProbeReport, ProbeState, layout};
use crate::record::matcher::Matcher;

/// When only samples are wanted, this many of a probe's files are read and checked.
const FILES_TO_SAMPLE: u64 = 16;
/// A trickle of tuples makes many small files, and the fix needs more of those.
const FILES_TO_EXAMINE: u64 = 1000;

/// Takes an input's name, and one of its tuples.
type TupleReader<'a> = &'a mut dyn FnMut(&str, Row) -> Result<()>;
/// Takes the probe that a batch is from, and the batch.
type BatchReader<'a> = &'a mut dyn FnMut(&ProbeState, Role, &Batch) -> Result<()>;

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

    /// Hands each tuple that has not been read before to `each`, and keeps samples.
    pub fn read_tuples(&mut self, each: Option<TupleReader>) -> Result<()> {
        let (Some(each), graph) = (each, &self.run.graph) else { return self.read_batches(None) };
        self.read_batches(Some(&mut |probe, role, batch| {
            let input = probe.id.input;
            batch.tuples().try_for_each(|tuple| {
                each(&graph.inputs()[input].name, Row::new(graph, input, role, batch.label, tuple))
            })
        }))
    }

    pub(crate) fn read_batches(&mut self, mut each: Option<BatchReader>) -> Result<()> {
        if let Some(parent) = &mut self.parent {
            parent.read_batches(each.as_mut().map(|each| &mut **each as BatchReader))?;
        }
        let folder = layout::tuples(&self.request.id);
        let listed = records::series(&self.run.files, &folder)?;

        for (id, part) in &mut self.parts {
            let replayed = part.replayed;
            let role = self.translated[id.input].role;
            let to_examine = |kept: &[Arc<Batch>]| match role {
                Role::Upstream => {
                    MAX_EXAMINED.saturating_sub(kept.iter().map(|it| it.rows()).sum())
                }
                _ => 0,
            };
            let wants_more = |kept: &[Arc<Batch>]| to_examine(kept) > 0;
            let graph = &self.run.graph;
            let matcher =
                LazyCell::new(|| Matcher::new(graph, id.input, &self.translated[id.input]));
            loop {
                for batch in part.unread.drain(..).filter(|batch| batch.label.epoch < replayed) {
                    part.epoch_read = part.epoch_read.max(Some(batch.label.epoch));
                    let rows = batch
                        .tuples()
                        .map(|tuple| Row::new(&self.run.graph, id.input, role, batch.label, tuple));
                    let reason = shown_reason(role, batch.label.reason);
                    let wanted = SAMPLES
                        - part.samples.iter().filter(|(_, row)| row.reason == reason).count();
                    part.samples.extend(rows.take(wanted).map(|row| (batch.label.epoch, row)));
                    if let Some(each) = &mut each {
                        each(&part.report.state, role, &batch)?;
                    }
                    if wants_more(&part.kept) {
                        part.kept.push(batch.clone());
                    }
                }
                // Unless every tuple is wanted, only those for the fix and for samples are fetched.
                let (mut wanted, mut sampled) = (to_examine(&part.kept), BTreeMap::new());
                part.samples
                    .iter()
                    .for_each(|(_, row)| *sampled.entry(row.reason).or_insert(0) += 1);
                let wave = part.places.next_wave(|place: &Place| {
                    if place.first_epoch >= replayed {
                        return false;
                    }
                    let samples = sampled.entry(shown_reason(role, place.reason)).or_insert(0);
                    let is_wanted = each.is_some() || wanted > 0 || *samples < SAMPLES;
                    (wanted, *samples) = (wanted.saturating_sub(place.rows), *samples + place.rows);
                    is_wanted
                });
                if !wave.is_empty() {
                    let mut damage = vec![];
                    part.unread = Fetcher { graph, matcher: &matcher }.fetch(
                        &self.run.files,
                        &wave,
                        &mut damage,
                    )?;
                    part.is_damaged |= !damage.is_empty();
                    self.damage.extend(damage);
                    continue;
                }
                let most_files = match each {
                    Some(_) => u64::MAX,
                    None if wants_more(&part.kept) => FILES_TO_EXAMINE,
                    None => FILES_TO_SAMPLE,
                };
                if part.files_read >= part.report.tuple_files.min(most_files) {
                    break;
                }
                match self.run.batches(&folder, &listed, *id, part.files_read) {
                    Ok(batches) => part.unread = batches,
                    Err(damage) => {
                        part.is_damaged = true;
                        self.damage.insert(damage);
                        part.files_read =
                            before_next(&listed, *id, part.files_read, part.report.tuple_files);
                    }
                }
                part.files_read += 1;
            }
        }
        Ok(())
    }
}

/// The number before that of the probe's next file after `damaged`, or else the last of `count`. A
/// run of missing files is thus one fault, however long it is said to be.
pub(super) fn before_next(listed: &Listing, probe: ProbeId, damaged: u64, count: u64) -> u64 {
    let files = listed.get(&layout::probe_series(probe));
    let next = files.and_then(|files| files.range(damaged.saturating_add(1)..).next());
    next.map_or(count, |(number, _)| count.min(*number)).saturating_sub(1)
}
