//! Counts a request's matches in the archive, several segments at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::fetching::Place;
use super::stripes::{self, Fault, Wanted, found};
use super::{Reader, Reading};
use crate::error::{Error, Result};
use crate::model::graph::Graph;
use crate::record::archive::{Listed, Manifests};
use crate::record::channel::{Archived, Files, ProbeId};
use crate::record::matcher::Matcher;
use crate::record::worker::Count;

/// The segments that are read side by side have about this size in all, and are no more than so many.
const WAVE_BYTES: u64 = 48 << 20;
const WAVE_SEGMENTS: usize = 128;

/// A segment, and the readings that need it, by their positions.
struct Task<'a> {
    segment: &'a Listed,
    readings: Vec<usize>,
}

/// What one segment has for one probe.
struct Counted {
    count: Count,
    places: Vec<Place>,
}

/// What the threads that read segments need to know of a reading.
struct Counter<'a> {
    probe: ProbeId,
    matcher: &'a Matcher,
    empty: Count,
}

impl<F: Files> Reader<'_, F> {
    /// Goes on from where each part has read to. A segment is fetched once for all its probes.
    pub(crate) fn read_segments(&mut self, mut readings: Vec<Reading<Archived>>) -> Result<()> {
        if readings.is_empty() {
            return Ok(());
        }
        let workers: BTreeSet<String> =
            readings.iter().map(|it| it.source.worker.clone()).collect();
        let mut damage = vec![];
        let manifests =
            Manifests::read(&self.run.files, |name| workers.contains(name), &mut damage)?;
        // There is no telling which probes had segments on a damaged page.
        readings.iter_mut().for_each(|reading| reading.part.is_damaged |= !damage.is_empty());
        let tasks = self.plan(&manifests, damage.is_empty(), &mut readings);
        self.damage.extend(damage);

        let matchers: Vec<Matcher> = readings.iter().map(|it| self.matcher(it.id())).collect();
        let size = |tasks: &[Task]| {
            tasks.iter().fold(0, |sum: u64, it| sum.saturating_add(it.segment.bytes))
        };
        let (all, mut rest, graph) = (size(&tasks), &tasks[..], &self.run.graph);
        while !rest.is_empty() {
            self.run.files.note_progress(all - size(rest), all);
            let is_enough = |count: &usize| size(&rest[..*count]) >= WAVE_BYTES;
            let most = rest.len().min(WAVE_SEGMENTS);
            let (wave, later) = rest.split_at((1..most).find(is_enough).unwrap_or(most));
            let counters = readings.iter().zip(&matchers).map(|(reading, matcher)| Counter {
                probe: reading.id(),
                matcher,
                empty: reading.part.stored.sibling(),
            });
            let counters: Vec<Counter> = counters.collect();
            let outcomes =
                self.run.files.each(wave, |run, task| count(run, graph, task, &counters));
            for (task, outcome) in wave.iter().zip(outcomes) {
                let outcome = match outcome {
                    Err(Fault::Gone)
                        if !manifests.may_have_expired(&self.run.files, task.segment)? =>
                    {
                        Err(Fault::Damaged(Error::input("it is missing")))
                    }
                    other => other,
                };
                self.take(task, outcome, &mut readings)?;
            }
            rest = later;
        }
        self.run.files.note_progress(all, all);
        Ok(())
    }

    /// Moves every reading on to its end, and returns the segments on the way whose time is wanted.
    /// Unless the manifests `are_whole`, what they lack is not said to have expired.
    fn plan<'m>(
        &mut self,
        manifests: &'m Manifests,
        are_whole: bool,
        readings: &mut [Reading<Archived>],
    ) -> Vec<Task<'m>> {
        let mut tasks: BTreeMap<(i64, &str, u64), Task> = BTreeMap::new();
        for (at, reading) in readings.iter_mut().enumerate() {
            let (id, until) = (reading.id(), reading.source.until);
            let (start, lost) = manifests.start(id, &reading.source, self.needs_links(id));
            reading.start_at((start, lost.filter(|_| are_whole)));
            for segment in manifests.segments(&reading.source.worker) {
                if !(reading.part.next_segment..until).contains(&segment.number) {
                    continue;
                }
                reading.skip_to(segment.number, self.damage);
                reading.part.next_segment += 1;
                if self.translated[id.input].predicate.overlaps(segment.span) {
                    let order = (segment.written_at, &*segment.worker, segment.number);
                    tasks
                        .entry(order)
                        .or_insert(Task { segment, readings: vec![] })
                        .readings
                        .push(at);
                }
            }
            reading.skip_to(until, self.damage);
        }
        tasks.into_values().collect()
    }

    fn take(
        &mut self,
        task: &Task,
        outcome: Result<Vec<Counted>, Fault>,
        readings: &mut [Reading<Archived>],
    ) -> Result<()> {
        match outcome {
            Ok(counted) => {
                for (at, Counted { count, places }) in task.readings.iter().zip(counted) {
                    let part = &mut *readings[*at].part;
                    part.stored.merge(count);
                    for place in places {
                        let place = place.at_most(part.stored.take_room(place.rows));
                        part.prints.note_place(&place);
                        part.places.push(place);
                    }
                }
            }
            Err(Fault::Gone) => task
                .readings
                .iter()
                .for_each(|at| readings[*at].part.note_expired(task.segment.span)),
            Err(Fault::Damaged(error)) => {
                task.readings.iter().for_each(|at| readings[*at].part.is_damaged = true);
                self.damage.insert(task.segment.damage(&error));
            }
            Err(Fault::Unreachable(error)) => return Err(error),
        }
        Ok(())
    }
}

/// What a segment has for each of the task's readings.
fn count(
    run: &dyn Files,
    graph: &Graph,
    task: &Task,
    counters: &[Counter],
) -> Result<Vec<Counted>, Fault> {
    let head = found(task.segment.read_head(run))??;
    let counters: Vec<&Counter> = task.readings.iter().map(|at| &counters[*at]).collect();
    // For each stripe that is wanted: whose it is, and its position in the head.
    let (mut wanted, mut owners) = (vec![], vec![]);
    for (position, stripe) in head.stripes.iter().enumerate() {
        let Some(owner) = counters.iter().position(|it| it.probe == stripe.probe) else { continue };
        let matcher = counters[owner].matcher;
        if !stripe.labels().any(|label| matcher.concerns(label, stripe.span)) {
            continue;
        }
        let schema = graph.recorded_schema(stripe.probe.input, stripe.label()?);
        if matcher.allows(&|name| stripe.bounds(schema.position(name)?)) {
            wanted.push(Wanted { stripe, attributes: matcher.attributes_in(&schema), schema });
            owners.push((owner, position));
        }
    }
    let mut counted: Vec<_> =
        counters.iter().map(|it| Counted { count: it.empty.clone(), places: vec![] }).collect();
    let mut rows = vec![0; wanted.len()];
    stripes::read(run, task.segment, &wanted, |at, batch| {
        let (owner, _) = owners[at];
        let Some(matches) = counters[owner].matcher.matches(&batch) else { return Ok(()) };
        rows[at] += matches.count();
        counted[owner].count.add(counters[owner].matcher, &batch, &matches).map(drop)
    })?;
    for ((owner, position), rows) in owners.into_iter().zip(rows) {
        counted[owner].places.push(Place::new(
            task.segment,
            position,
            &head.stripes[position],
            rows,
        ));
    }
    Ok(counted)
}
