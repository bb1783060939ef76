//! What an operator took, did and gave for the record that a question is about, in order.

use std::collections::BTreeMap;

use super::decision::Group;
use super::pattern::Matching;
use super::step::{SiteKind, Step};
use super::turn::{Point, Turn};
use super::{Finding, Row};
use crate::lang::batch::Reason;
use crate::lang::value::Value;
use crate::model::translate::Role;

/// The facts of one keyed operator or window that bear on a question.
#[derive(Debug, Clone)]
pub(crate) struct Story {
    /// Its inputs, and then a function's output.
    pub(crate) sides: Vec<Finding>,
    /// Whether it tells of all tuples, since none was found to be the record's.
    pub(crate) is_of_any_record: bool,
    /// The one key that all its rows have.
    pub(crate) key: Option<Value>,
    /// The record's tuples, and what was given of it, in the order of their arrival.
    pub(crate) rows: Vec<Row>,
    /// Every call for their keys that is known, in that order.
    pub(crate) calls: Vec<Call>,
    /// The timers and windows that those keys have now, or had when they were discarded.
    pub(crate) held: Vec<Row>,
    /// What kept the result from coming.
    pub(crate) turn: Option<Turn>,
    /// The record's calls that gave nothing, by their deciding line.
    pub(crate) groups: Vec<Group>,
}

/// One call of a function or a trigger.
#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    /// Its tuple. A timer has none, and a trigger's is not recorded.
    pub(crate) came: Option<Row>,
    /// Its steps, unless it had none to tell.
    pub(crate) acted: Option<Row>,
    pub(crate) gave: Vec<Row>,
    /// Whether the question's own conditions found its tuple.
    pub(crate) is_of_the_record: bool,
}

impl Call {
    /// Any of its rows.
    pub(crate) fn row(&self) -> &Row {
        self.came.as_ref().or(self.acted.as_ref()).unwrap_or_else(|| &self.gave[0])
    }

    pub(crate) fn steps(&self) -> &[Step] {
        self.acted.as_ref().map_or(&[], |row| &row.steps)
    }

    pub(crate) fn has(&self, kind: SiteKind) -> bool {
        self.steps().iter().any(|step| step.is(kind))
    }

    /// The wall clock when it returned.
    pub(crate) fn clock(&self) -> Option<i64> {
        self.acted.as_ref()?.call.map(|call| call.clock)
    }

    /// Whether it gave something to one of those outputs. One that gave nothing always has steps.
    pub(crate) fn reached(&self, outputs: u32) -> bool {
        let call = self.acted.as_ref().and_then(|row| row.call);
        call.is_none_or(|call| call.reached & outputs != 0)
    }

    /// Puts rows together, in order. `record` are those that the question's conditions found.
    pub(super) fn all(record: &[Row], others: Vec<Row>) -> Vec<Call> {
        let mut calls: BTreeMap<(Option<i64>, u32), Call> = BTreeMap::new();
        let mut given: BTreeMap<(Option<i64>, u32), Row> = BTreeMap::new();
        for (row, is_found) in record
            .iter()
            .map(|row| (row.clone(), true))
            .chain(others.into_iter().map(|row| (row, false)))
        {
            let place = (row.call.map(|call| call.order).or(row.arrival), row.subtask);
            match row.recorded_as {
                // A job of format 1 does not number its rows.
                _ if row.arrival.is_none() => {}
                Reason::Seen => {
                    let call = calls.entry(place).or_default();
                    (call.came, call.is_of_the_record) =
                        (Some(row), call.is_of_the_record || is_found);
                }
                Reason::Acted => calls.entry(place).or_default().acted = Some(row),
                _ => drop(given.insert(place, row)),
            }
        }
        for (place, row) in given {
            let maker =
                calls.range_mut(..=place).rev().find(|(own, _)| own.1 == place.1).map(|it| it.1);
            let is_within = |call: &&mut Call| {
                call.acted
                    .as_ref()
                    .map_or(call.row().key == row.key, |end| end.arrival > row.arrival)
            };
            match maker.filter(is_within) {
                Some(call) => call.gave.push(row),
                None => calls.entry(place).or_default().gave.push(row),
            }
        }
        calls.into_values().collect()
    }
}

impl Story {
    /// One for each operator among `findings` that took anything, upstream first.
    pub(super) fn all(findings: &[Finding], facts: &[Row]) -> Vec<Story> {
        let stories = findings.chunk_by(|a, b| a.operator == b.operator).map(|sides| {
            let is_own = |row: &&Row| sides.iter().any(|side| side.input == row.input);
            let (mut sides, mut rows) =
                (sides.to_vec(), Vec::from_iter(facts.iter().filter(is_own).cloned()));
            leave_out_other_keys(&mut sides, &mut rows);
            Story::new(sides, rows)
        });
        stories.filter(|story| story.count(Reason::Seen) > 0).collect()
    }

    /// The beginning of one for `--key`, from what an operator's inputs and output have of that.
    pub(super) fn of_the_key_asked(sides: &[Finding]) -> Option<Story> {
        let samples = sides.iter().flat_map(|side| &side.samples);
        let taken =
            samples.filter(|row| row.recorded_as == Reason::Seen && row.own_key().is_some());
        Some(Story::new(sides.to_vec(), taken.cloned().collect()))
            .filter(|story| story.key.is_some())
    }

    pub(crate) fn is_of_the_key_asked(&self) -> bool {
        self.first().translated.role == Role::Keyed
    }

    pub(super) fn new(sides: Vec<Finding>, mut rows: Vec<Row>) -> Story {
        rows.sort_by_key(|row| (row.arrival, row.tuple.rowtime));
        let key = the_key(&rows);
        Story {
            sides,
            is_of_any_record: false,
            key,
            rows,
            calls: vec![],
            held: vec![],
            turn: None,
            groups: vec![],
        }
    }

    pub(crate) fn count(&self, reason: Reason) -> u64 {
        self.sides.iter().filter_map(|side| side.reasons.get(&reason)).sum()
    }

    /// Whether it is known to have a window or a timer open for the record.
    pub(super) fn holds_the_record(&self) -> bool {
        matches!(self.turn, Some(Turn { point: Point::Pending(..), is_conclusive: true }))
    }

    /// Whether it ends at a window, a timer or a pattern, which may yet give something.
    pub(super) fn may_go_on(&self) -> bool {
        matches!(self.turn, Some(Turn { point: Point::Pending(..) | Point::Pattern(_), .. }))
    }

    /// Whether it is known to have given nothing for the record, and to hold nothing more for it.
    pub(super) fn has_lost_the_record(&self) -> bool {
        self.count(Reason::Emitted) == 0
            && self.turn.as_ref().is_some_and(|turn| turn.is_conclusive)
            && !self.may_go_on()
    }

    /// How far its pattern got, if it is of an operator that matches one.
    pub(crate) fn matching(&self) -> Option<&Matching> {
        match &self.turn.as_ref()?.point {
            Point::Pattern(matching) => Some(matching),
            _ => None,
        }
    }

    /// Any of its sides, for the operator's name and line.
    pub(crate) fn first(&self) -> &Finding {
        &self.sides[0]
    }
}

/// A note of a side output has no attributes, so a condition on those finds the notes of every key.
fn leave_out_other_keys(sides: &mut [Finding], rows: &mut Vec<Row>) {
    let keys: Vec<_> =
        rows.iter().filter(|it| it.recorded_as == Reason::Seen).map(|it| it.key.clone()).collect();
    let is_anothers = |row: &Row| row.recorded_as == Reason::Aside && !keys.contains(&row.key);
    if rows.iter().any(is_anothers) {
        rows.retain(|row| !is_anothers(row));
        for side in sides {
            let own =
                rows.iter().filter(|it| it.input == side.input && it.recorded_as == Reason::Aside);
            side.reasons.entry(Reason::Aside).and_modify(|count| *count = own.count() as u64);
        }
    }
}

/// The key of some rows, if they have just one.
pub(super) fn the_key<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<Value> {
    let mut keys = rows.into_iter().filter_map(Row::own_key);
    keys.next().filter(|first| keys.all(|key| key == *first)).cloned()
}
