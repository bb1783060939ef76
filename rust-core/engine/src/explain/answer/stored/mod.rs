//! Evaluates a request on history that workers have left in the channel.
//!
//! That takes two passes, so that memory does not grow with the answer. `counting` reads only the
//! columns that the request tests, and notes where the matches lie. `fetching` reads those rows
//! whole, a few at a time, when they are wanted. A run of `format1` is read in one pass.

mod counting;
mod fetching;
mod format1;
mod stripes;

use std::collections::BTreeSet;

pub(super) use fetching::{Place, Places};

use super::part::Part;
use crate::lang::time::Span;
use crate::model::translate::{Role, Translated};
use crate::record::channel::{Archived, Damage, ProbeId, Run, layout};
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
}

impl Reading<'_, Archived> {
    /// Passes over what has expired, given where the probe's archive now starts and what it has lost.
    fn start_at(&mut self, (start, expired): (u64, Option<Span>)) {
        if start > self.part.next_segment {
            self.part.next_segment = start;
            expired.into_iter().for_each(|span| self.part.note_expired(span));
        }
    }

    /// Any segment before `number` that has not been come to by now is missing.
    fn skip_to(&mut self, number: u64, damage: &mut BTreeSet<Damage>) {
        let next = self.part.next_segment;
        if next < number {
            (self.part.is_damaged, self.part.next_segment) = (true, number);
            let file = format!("{}/{}.{next}.*", layout::ARCHIVE, self.source.worker);
            damage.insert(Damage { file, problem: "it is missing".into() });
        }
    }
}

impl<F> Reader<'_, F> {
    fn matcher(&self, probe: ProbeId) -> Matcher {
        Matcher::new(&self.run.graph, probe.input, &self.translated[probe.input])
    }

    fn needs_links(&self, probe: ProbeId) -> bool {
        self.translated[probe.input].role == Role::Linked
    }
}
