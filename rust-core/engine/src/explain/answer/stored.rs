//! Evaluates a request on history that workers have left in the channel.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::gather::before_next;
use super::part::Part;
use crate::error::{Error, Result};
use crate::lang::batch::Batch;
use crate::lang::time::Span;
use crate::model::translate::{Role, Translated};
use crate::record::archive::Shelves;
use crate::record::channel::{Archived, Damage, EndRecord, Files, ProbeId, Run, layout, records};
use crate::record::matcher::Matcher;

/// What is to be read for one probe.
pub(super) struct Reading<'a, T> {
    pub(super) part: &'a mut Part,
    pub(super) source: T,
}

pub(super) struct Reader<'a, F> {
    pub(super) run: &'a Run<F>,
    pub(super) translated: &'a [Translated],
    pub(super) damage: &'a mut BTreeSet<Damage>,
}

impl<T> Reading<'_, T> {
    fn id(&self) -> ProbeId {
        self.part.report.state.id
    }

    fn count(&mut self, matcher: &Matcher, batches: &[Arc<Batch>]) -> Result<()> {
        for batch in batches {
            if let Some(matches) = matcher.matches(batch) {
                let found = self.part.stored.add(matcher, batch, &matches)?;
                found.iter().for_each(|batch| self.part.prints.note(batch));
                self.part.unread.extend(found);
            }
        }
        Ok(())
    }
}

impl<F: Files> Reader<'_, F> {
    fn matcher(&self, probe: ProbeId) -> Matcher {
        Matcher::new(&self.run.graph, probe.input, &self.translated[probe.input])
    }

    /// What probes wrote when they ended, in a run with no archive.
    pub(super) fn read_history(&mut self, mut readings: Vec<Reading<EndRecord>>) -> Result<()> {
        if readings.is_empty() {
            return Ok(());
        }
        let listed = records::series(&self.run.files, layout::HISTORY)?;
        // So that a bundle is fetched once for all its probes.
        readings.sort_by(|a, b| a.source.history_bundle.cmp(&b.source.history_bundle));
        let mut fetched = None;
        for mut reading in readings {
            let (id, matcher) = (reading.id(), self.matcher(reading.id()));
            if self.translated[id.input].predicate.is_unsatisfiable() {
                continue;
            }
            if let Some(name) = reading.source.history_bundle.clone() {
                fetched.take_if(|(known, _)| *known != name);
                let (_, bundle) =
                    fetched.get_or_insert_with(|| (name.clone(), self.run.history_bundle(&name)));
                let bundle = bundle.as_ref().map_err(Error::clone);
                match bundle.and_then(|bundle| bundle.batches(&self.run.graph, id, |_| true)) {
                    Ok(batches) => reading.count(&matcher, &batches)?,
                    Err(error) => {
                        reading.part.is_damaged = true;
                        let file = format!("{}/{name}", layout::HISTORY);
                        self.damage.insert(Damage { file, problem: error.message().into() });
                    }
                }
            }
            let (mut number, count) = (0, reading.source.history_files);
            while number < count {
                match self.run.batches(layout::HISTORY, &listed, id, number) {
                    Ok(batches) => reading.count(&matcher, &batches)?,
                    Err(damage) => {
                        reading.part.is_damaged = true;
                        self.damage.insert(damage);
                        number = before_next(&listed, id, number, count);
                    }
                }
                number += 1;
            }
        }
        Ok(())
    }

    /// Goes on from where each part has read to. A bundle is fetched once for all its probes.
    pub(super) fn read_archive(&mut self, readings: Vec<Reading<Archived>>) -> Result<()> {
        if readings.is_empty() {
            return Ok(());
        }
        let mut shelves = Shelves::list(&self.run.files)?;
        let mut by_worker: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for reading in readings {
            let with_links = self.translated[reading.id().input].role == Role::Linked;
            let (start, expired) = shelves.start(reading.id(), &reading.source, with_links)?;
            if start > reading.part.bundles_read {
                reading.part.bundles_read = start;
                expired.into_iter().for_each(|span| reading.part.note_expired(span));
            }
            let matcher = self.matcher(reading.id());
            by_worker.entry(reading.source.worker.clone()).or_default().push((reading, matcher));
        }
        for (worker, readings) in &mut by_worker {
            self.read_shelf(&shelves, worker, readings)?;
            for (reading, _) in readings {
                let until = reading.source.until;
                self.skip_to(reading, until);
            }
        }
        Ok(())
    }

    fn read_shelf(
        &mut self,
        shelves: &Shelves<F>,
        worker: &str,
        readings: &mut [(Reading<Archived>, Matcher)],
    ) -> Result<()> {
        for name in shelves.names(worker) {
            let mut fetched = None;
            for (reading, matcher) in readings.iter_mut() {
                if !(reading.part.bundles_read..reading.source.until).contains(&name.number) {
                    continue;
                }
                self.skip_to(reading, name.number);
                reading.part.bundles_read += 1;
                let predicate = &self.translated[reading.id().input].predicate;
                let is_wanted = |span: Span| predicate.overlaps(span);
                if !is_wanted(name.span) {
                    continue;
                }
                let bundle = match &fetched {
                    Some(bundle) => bundle,
                    None => fetched.insert(shelves.read(name)?),
                };
                let Some(bundle) = bundle else {
                    reading.part.note_expired(name.span);
                    continue;
                };
                let batches = bundle.as_ref().map_err(Damage::clone).and_then(|bundle| {
                    (bundle.batches(&self.run.graph, reading.id(), is_wanted)).map_err(|error| {
                        Damage { file: name.path(), problem: error.message().into() }
                    })
                });
                match batches {
                    Ok(batches) => reading.count(matcher, &batches)?,
                    Err(damage) => {
                        reading.part.is_damaged = true;
                        self.damage.insert(damage);
                    }
                }
            }
        }
        Ok(())
    }

    /// Any bundle before `number` that has not been read by now is missing.
    fn skip_to(&mut self, reading: &mut Reading<Archived>, number: u64) {
        let next = reading.part.bundles_read;
        if next < number {
            (reading.part.is_damaged, reading.part.bundles_read) = (true, number);
            let file = format!("{}/{}.{next}.*", layout::ARCHIVE, reading.source.worker);
            self.damage.insert(Damage { file, problem: "it is missing".into() });
        }
    }
}
