//! Evaluates a request on the history of a run in format 1, whose files are read whole.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Reader, Reading};
use crate::error::{Error, Result};
use crate::lang::batch::Batch;
use crate::lang::time::Span;
use crate::record::archive::format1::Shelves;
use crate::record::channel::{Archived, Damage, EndRecord, Files, layout};
use crate::record::matcher::Matcher;

impl<T> Reading<'_, T> {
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
    /// What probes wrote when they ended, in a run with no archive.
    pub(crate) fn read_history(&mut self, mut readings: Vec<Reading<EndRecord>>) -> Result<()> {
        if readings.is_empty() {
            return Ok(());
        }
        let files = self.run.tuple_files(layout::HISTORY.into())?;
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
                match files.read(&self.run.files, id, number) {
                    Ok(batches) => reading.count(&matcher, &batches)?,
                    Err(damage) => {
                        reading.part.is_damaged = true;
                        self.damage.insert(damage);
                    }
                }
                number = files.next_after(id, number, count);
            }
        }
        Ok(())
    }

    /// Goes on from where each part has read to. A bundle is fetched once for all its probes.
    pub(crate) fn read_bundles(&mut self, readings: Vec<Reading<Archived>>) -> Result<()> {
        if readings.is_empty() {
            return Ok(());
        }
        let mut shelves = Shelves::list(&self.run.files)?;
        let mut by_worker: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for mut reading in readings {
            let (id, with_links) = (reading.id(), self.needs_links(reading.id()));
            reading.start_at(shelves.start(id, &reading.source, with_links)?);
            let matcher = self.matcher(reading.id());
            by_worker.entry(reading.source.worker.clone()).or_default().push((reading, matcher));
        }
        for (worker, readings) in &mut by_worker {
            self.read_shelf(&shelves, worker, readings)?;
            for (reading, _) in readings {
                reading.skip_to(reading.source.until, self.damage);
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
                if !(reading.part.next_segment..reading.source.until).contains(&name.number) {
                    continue;
                }
                reading.skip_to(name.number, self.damage);
                reading.part.next_segment += 1;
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
}
