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

    /// Its matches. The outer error is the channel's, and the inner the segment's.
    pub(crate) fn fetch(
        &self,
        run: &dyn Files,
        graph: &Graph,
        matcher: &Matcher,
    ) -> Result<Result<Vec<Arc<Batch>>, Damage>> {
        match self.read(run, graph, matcher) {
            Ok(rows) => Ok(Ok(rows)),
            Err(Fault::Gone) => {
                Ok(Err(self.segment.damage(&Error::input("it expired as it was read"))))
            }
            Err(Fault::Damaged(error)) => Ok(Err(self.segment.damage(&error))),
            Err(Fault::Unreachable(error)) => Err(error),
        }
    }

    fn read(
        &self,
        run: &dyn Files,
        graph: &Graph,
        matcher: &Matcher,
    ) -> Result<Vec<Arc<Batch>>, Fault> {
        let head = found(self.segment.read_head(run))??;
        // The head has the checksum that it had when it was counted.
        let stripe = &head.stripes[self.stripe];
        let schema = graph.recorded_schema(stripe.probe.input, stripe.label()?);
        let wanted = Wanted { stripe, attributes: (0..schema.fields().len()).collect(), schema };
        let (mut kept, mut room) = (vec![], self.rows);
        stripes::read(run, &self.segment, &[wanted], |_, batch| {
            let matches = (room > 0).then(|| matcher.matches(&batch)).flatten();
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
