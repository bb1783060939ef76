//! Fetches the matches that counting has found in the archive, with all their attributes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::stripes::{self, Fault, Wanted, found};
use crate::error::{Error, Result};
use crate::lang::batch::{Batch, Reason};
use crate::model::graph::Graph;
use crate::record::archive::{Listed, Stripe};
use crate::record::channel::{Damage, Files};
use crate::record::matcher::Matcher;

/// The rows that are fetched side by side take about this much memory, and are in so many stripes at most.
const WAVE_BYTES: usize = 16 << 20;
const WAVE_STRIPES: usize = 32;

/// A stripe, and how many of its first matches belong to the answer.
#[derive(Clone)]
pub(crate) struct Place {
    segment: Listed,
    stripe: usize,
    pub(crate) reason: Reason,
    pub(crate) first_epoch: u64,
    pub(crate) rows: usize,
    bytes_per_row: usize,
}

impl Place {
    pub(super) fn new(segment: &Listed, position: usize, stripe: &Stripe, rows: usize) -> Place {
        let (reason, bytes_per_row) = (stripe.reason, stripe.bytes_per_row());
        let first_epoch = stripe.labels().map(|label| label.epoch).min().unwrap_or(0);
        Place {
            segment: segment.clone(),
            stripe: position,
            reason,
            first_epoch,
            rows,
            bytes_per_row,
        }
    }

    pub(super) fn at_most(&self, rows: usize) -> Place {
        Place { rows: rows.min(self.rows), ..self.clone() }
    }
}

/// Where the matches of one probe lie that have yet to be fetched, in order.
#[derive(Default)]
pub(crate) struct Places(VecDeque<Place>);

impl Places {
    pub(crate) fn push(&mut self, place: Place) {
        self.0.extend((place.rows > 0).then_some(place));
    }

    /// The next few that are wanted. Those before them that are not are forgotten.
    pub(crate) fn next_wave(&mut self, mut is_wanted: impl FnMut(&Place) -> bool) -> Vec<Place> {
        let (mut wave, mut bytes) = (vec![], 0_usize);
        while wave.len() < WAVE_STRIPES
            && bytes < WAVE_BYTES
            && let Some(place) = self.0.pop_front()
        {
            if is_wanted(&place) {
                bytes = bytes.saturating_add(place.rows.saturating_mul(place.bytes_per_row));
                wave.push(place);
            }
        }
        wave
    }
}

/// Fetches the matches at one input.
pub(crate) struct Fetcher<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) matcher: &'a Matcher,
}

impl Fetcher<'_> {
    /// The matches in those places, in order. A place that cannot be read is added to `damage`.
    pub(crate) fn fetch(
        &self,
        run: &impl Files,
        wave: &[Place],
        damage: &mut Vec<Damage>,
    ) -> Result<Vec<Arc<Batch>>> {
        let mut batches = vec![];
        for (place, outcome) in wave.iter().zip(run.each(wave, |run, place| self.rows(run, place)))
        {
            match outcome {
                Ok(rows) => batches.extend(rows),
                Err(Fault::Gone) => {
                    damage.push(place.segment.damage(&Error::input("it expired as it was read")))
                }
                Err(Fault::Damaged(error)) => damage.push(place.segment.damage(&error)),
                Err(Fault::Unreachable(error)) => return Err(error),
            }
        }
        Ok(batches)
    }

    fn rows(&self, run: &dyn Files, place: &Place) -> Result<Vec<Arc<Batch>>, Fault> {
        let head = found(place.segment.read_head(run))??;
        // The head has the checksum that it had when it was counted.
        let stripe = &head.stripes[place.stripe];
        let schema = self.graph.recorded_schema(stripe.probe.input, stripe.label()?);
        let wanted = Wanted { stripe, attributes: (0..schema.fields().len()).collect(), schema };
        let (mut kept, mut room) = (vec![], place.rows);
        stripes::read(run, &place.segment, &[wanted], |_, batch| {
            let matches = (room > 0).then(|| self.matcher.matches(&batch)).flatten();
            if let Some(rows) =
                matches.map(|it| batch.select(&it.possibly, room)).transpose()?.flatten()
            {
                room -= rows.rows();
                kept.push(rows);
            }
            Ok(())
        })?;
        Ok(kept)
    }
}
