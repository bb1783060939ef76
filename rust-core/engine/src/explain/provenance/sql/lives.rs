//! Finds the changes that have some values, and folds them into the rows that are left or have gone.

use std::collections::HashMap;
use std::rc::Rc;

use super::takes_rows;
use crate::explain::answer::Row;
use crate::explain::provenance::Caveat;
use crate::explain::provenance::hop::{Hops, having};
use crate::explain::provenance::record::Record;
use crate::explain::provenance::records::{Found, Want, instant};
use crate::lang::batch::Reason;
use crate::lang::eval::Row as _;
use crate::lang::time::Span;
use crate::lang::value::Value;
use crate::model::graph::sql::{Carried, Changes};
use crate::model::graph::{InputId, OperatorId};
use crate::model::lookup::{By, Rows, arrival, fingerprint};

/// Columns by name, each with a value.
pub(super) type Values<'a> = Vec<(&'a str, Value)>;

/// Orders changes: exactly within a task, and by the wall clock between tasks.
pub(super) type Moment = (i64, i64);

/// When a row that is still there ends.
pub(super) const NEVER: Moment = (i64::MAX, i64::MAX);

/// Whether a recorded row is in its table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::explain::provenance) enum Standing {
    Left,
    /// This change is not, but an equal row is.
    Repeated,
    Gone,
}

/// What has become of the rows that are equal to one.
#[derive(Clone)]
pub(super) struct Life {
    /// The copies that are left, or else the last that there was.
    pub(super) copies: Vec<Rc<Record>>,
    /// The change that took that last one back.
    pub(super) end: Option<Rc<Record>>,
}

impl Life {
    pub(super) fn row(&self) -> &Rc<Record> {
        &self.copies[0]
    }

    pub(super) fn is_left(&self) -> bool {
        self.end.is_none()
    }

    pub(super) fn ends_at(&self) -> Moment {
        self.end.as_ref().map_or(NEVER, |end| (end.clock, end.position.1))
    }
}

impl Record {
    pub(super) fn column(&self, name: &str) -> Value {
        self.tuple.attribute(name)
    }

    /// A number may be wider in one stream than in another, and has one fingerprint in both.
    pub(super) fn has(&self, values: &Values) -> bool {
        values.iter().all(|(name, value)| fingerprint(&self.column(name)) == fingerprint(value))
    }

    pub(super) fn own<'a>(&self, columns: impl IntoIterator<Item = &'a String>) -> Values<'a> {
        columns.into_iter().map(|name| (&**name, self.column(name))).collect()
    }

    /// What an input row has, if this output row came of it.
    pub(super) fn before<'a>(&self, carried: &'a [Carried]) -> Values<'a> {
        carried.iter().map(|[from, to]| (&**from, self.column(to))).collect()
    }

    /// What an output row has, if it came of this input row.
    pub(super) fn after<'a>(&self, carried: &'a [Carried]) -> Values<'a> {
        carried.iter().map(|[from, to]| (&**to, self.column(from))).collect()
    }
}

/// One life for each distinct row, in the order that they first came.
pub(super) fn fold<'a>(
    rows: impl IntoIterator<Item = &'a Rc<Record>>,
    changes: Option<&Changes>,
) -> Vec<Life> {
    let (mut lives, mut places) = (Vec::<Life>::new(), HashMap::new());
    let mut current: HashMap<u64, usize> = HashMap::new();
    // A retraction may overtake its row, where the two take different ways.
    let mut owed: HashMap<u64, Vec<&Rc<Record>>> = HashMap::new();
    let take_back = |life: &mut Life, change: &Rc<Record>| match life.copies.len() {
        1 => life.end = Some(change.clone()),
        _ => drop(life.copies.pop()),
    };
    for row in rows {
        let key = match changes {
            Some(Changes::Upserts(key)) => {
                Some(fingerprint(&Value::List(key.iter().map(|it| row.column(it)).collect())))
            }
            _ => None,
        };
        let earlier = match key {
            Some(key) => current.remove(&key),
            None => places.get(&row.fingerprint).copied().filter(|_| row.is_retraction),
        };
        match earlier.filter(|at| lives[*at].is_left()) {
            Some(at) => take_back(&mut lives[at], row),
            None if row.is_retraction && key.is_none() => {
                owed.entry(row.fingerprint).or_default().push(row)
            }
            None => {}
        }
        if row.is_retraction {
            continue;
        }
        let at = *places.entry(row.fingerprint).or_insert(lives.len());
        let fresh = Life { copies: vec![row.clone()], end: None };
        match lives.get_mut(at) {
            Some(life) if life.is_left() => life.copies.push(row.clone()),
            Some(life) => *life = fresh,
            None => lives.push(fresh),
        }
        current.extend(key.map(|key| (key, at)));
        if let Some(change) = owed.get_mut(&row.fingerprint).and_then(Vec::pop) {
            take_back(&mut lives[at], change);
        }
    }
    lives
}

/// Those that are left, or all if none is.
pub(super) fn left_or_all(mut lives: Vec<Life>) -> Vec<Life> {
    if lives.iter().any(Life::is_left) {
        lives.retain(Life::is_left);
    }
    lives
}

impl Hops<'_> {
    /// The rows that came to an input with these values, whatever they are recorded as.
    pub(super) fn taken_with(
        &mut self,
        input: InputId,
        values: &Values,
        span: Span,
    ) -> Option<Found> {
        self.with_values(input, Rows::Taken, values, span)
    }

    /// The changes that an operator gave with these values, in their order.
    pub(super) fn given_with(&mut self, operator: OperatorId, values: &Values) -> Option<Found> {
        let input = self.records.graph.operators()[operator].inputs[0];
        self.with_values(input, Rows::Given, values, Span::ALL).map(in_order)
    }

    /// The changes that an operator gave of one row, in their order.
    pub(super) fn given_as(&mut self, operator: OperatorId, row: &Record) -> Option<Found> {
        self.given(operator, By::Tuple, row.fingerprint, Span::ALL).map(in_order)
    }

    /// The changes that an operator gave while it had that row in hand.
    pub(super) fn given_during(&mut self, entry: &Record) -> Option<Found> {
        let operator = self.records.graph.inputs()[entry.input].operator;
        let found = self.given(operator, By::Order, entry.mark(By::Order), Span::ALL)?;
        let own = found.records.iter().filter(|made| made.position == entry.position);
        Some(in_order(Found { records: own.cloned().collect(), status: found.status.clone() }))
    }

    fn with_values(
        &mut self,
        input: InputId,
        rows: Rows,
        values: &Values,
        span: Span,
    ) -> Option<Found> {
        let graph = self.records.graph;
        let schema = match rows {
            Rows::Given => &graph.operator_at(input).output,
            _ => &graph.inputs()[input].schema,
        };
        let (mut chosen, mut marked) = (0, vec![]);
        for ((name, _), bit) in schema.fields().iter().zip(0..u64::BITS) {
            if let Some((_, value)) = values.iter().find(|(own, _)| **own == **name) {
                chosen |= 1 << bit;
                marked.push(value.clone());
            }
        }
        let (by, mark) = (By::Columns(chosen), fingerprint(&Value::List(marked.into())));
        let found = self.records.get(Want { input, rows, by, mark, span })?;
        self.records.spend(found.records.len())?;
        let records = found.records.iter().filter(|row| row.has(values)).cloned().collect();
        Some(Found { records, status: found.status })
    }

    /// Of the rows that were found at an input.
    pub(super) fn lives(&self, input: InputId, found: &Found) -> Vec<Life> {
        let graph = self.records.graph;
        fold(having(found, *arrival(graph, input)), graph.inputs()[input].changes.as_ref())
    }

    /// What became of such a row at an input, if one came, and the changes that this is told by.
    pub(super) fn life(&mut self, input: InputId, row: &Record) -> Option<(Option<Life>, Found)> {
        let found = match &self.records.graph.inputs()[input].changes {
            Some(Changes::Upserts(key)) => self.taken_with(input, &row.own(key), Span::ALL)?,
            _ => self.taken(input, By::Tuple, row.fingerprint, Span::ALL)?,
        };
        self.records.spend(found.records.len())?;
        let mut lives = self.lives(input, &found).into_iter();
        Some((lives.find(|life| life.row().fingerprint == row.fingerprint), found))
    }

    /// Why changes of a row may be lacking. One that cannot be taken back has only its own time.
    pub(super) fn gap_about(&self, row: &Record, found: &Found) -> Option<Caveat> {
        let is_fixed = self.records.graph.inputs()[row.input].changes.is_none()
            && !self.records.by_arrival
            && !found.records.is_empty();
        found.status.gap(instant(row.tuple.rowtime.filter(|_| is_fixed)))
    }

    /// Why rows that seem to be left at an input may not be.
    pub(super) fn doubt_at(&self, input: InputId) -> Option<Caveat> {
        let at = &self.records.graph.inputs()[input];
        (at.changes == Some(Changes::UpsertsByUnknownKey)).then(|| {
            Caveat::Superset(format!("Erebus cannot tell which rows at {} were replaced", at.name))
        })
    }

    pub(in crate::explain::provenance) fn standing(
        &mut self,
        seed: &Record,
        row: &Row,
    ) -> Option<Standing> {
        let graph = self.records.graph;
        let at = &graph.inputs()[seed.input];
        let is_told = at.changes.is_some() && takes_rows(graph, at.operator);
        let Some(change) = row.change.filter(|_| is_told && seed.reason != Reason::Emitted) else {
            return Some(Standing::Left);
        };
        Some(match self.life(seed.input, seed)?.0 {
            Some(life) if !life.is_left() => Standing::Gone,
            Some(life) if life.copies.iter().all(|it| it.position.1 != change.order) => {
                Standing::Repeated
            }
            None if change.is_retraction => Standing::Gone,
            _ => Standing::Left,
        })
    }
}

/// One call may give several changes.
fn in_order(Found { records, status }: Found) -> Found {
    let mut records = records.to_vec();
    records.sort_by_key(|made| (made.position, made.pair));
    Found { records: records.into(), status }
}
