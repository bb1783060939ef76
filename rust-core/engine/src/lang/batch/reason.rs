//! The kinds of row that operators record. Each has a tap of its own in the plan.

use serde::{Deserialize, Serialize};

/// Why a tuple was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// It reached a sink.
    Result,
    /// A filter rejected it.
    Filtered,
    /// A join had no partner for it.
    Unmatched,
    /// It was late for all its windows.
    Late,
    /// It was late for some of its windows. Answers call it late.
    PartlyLate,
    /// A function gave nothing for it, or for its window.
    NoOutput,
    /// It reached some of an operator's outputs, but not all.
    Diverted,
    /// It lost a `maxBy` or a `minBy`.
    Superseded,
    /// It came to a keyed operator.
    Seen,
    /// A keyed operator gave it.
    Emitted,
    /// Not a tuple: a key that a join matched, at the time of its window.
    Paired,
    /// A sample of an operator's input.
    Taken,
    /// An output that came of that sample.
    Given,
    /// Not a tuple: a key for which a keyed operator sent something to a side output.
    Aside,
    /// It came to an operator that makes new tuples.
    Entered,
    /// Such an operator gave it, outside of any window or pair.
    Made,
    /// A window or a pair gave it.
    Fired,
    /// Not a tuple: a window that one went into.
    Placed,
    /// Not a tuple: a window that was emptied.
    Cleared,
}

/// What the rows of a tap are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Tuples that went no further, which may explain a missing result.
    Drop,
    Result,
    /// What happened for a key.
    Fact,
    /// What provenance links tuples by.
    Link,
    /// Tuples that check the operator's mappings, and are not kept.
    Sample,
}

/// Whose attributes the rows of a tap have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Those of the stream that the probe is at.
    Input,
    /// Those of the one output that the batch is marked as having reached.
    Output,
    /// They have only the tap's own columns.
    Nothing,
}

use Reason::*;

/// A tap's id is the place of its reason here. Ids go from the plan to a worker, and are not stored.
const TAPS: [Reason; 19] = [
    Result, Filtered, Unmatched, Late, PartlyLate, NoOutput, Diverted, Superseded, Seen, Emitted,
    Paired, Taken, Given, Aside, Entered, Made, Fired, Placed, Cleared,
];

impl Reason {
    /// The reason of the tap that has this id in a plan.
    pub fn of_tap(id: i32) -> Option<Reason> {
        TAPS.get(usize::try_from(id).ok()?).copied()
    }

    /// The id of its tap.
    pub(crate) fn tap(self) -> i32 {
        TAPS.iter().position(|own| *own == self).map_or(-1, |at| at as i32)
    }

    /// As it is written in JSON.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    pub(crate) fn class(self) -> Class {
        match self {
            Filtered | Unmatched | Late | PartlyLate | NoOutput | Diverted | Superseded => {
                Class::Drop
            }
            Result => Class::Result,
            Seen | Emitted | Paired | Aside => Class::Fact,
            Entered | Made | Fired | Placed | Cleared => Class::Link,
            Taken | Given => Class::Sample,
        }
    }

    pub(crate) fn subject(self) -> Subject {
        match self {
            Result | Filtered | Unmatched | Late | PartlyLate | NoOutput | Diverted
            | Superseded | Seen | Emitted | Taken | Entered => Subject::Input,
            Given | Made | Fired => Subject::Output,
            Paired | Aside | Placed | Cleared => Subject::Nothing,
        }
    }

    /// Whether there are attributes to its rows, and not only a key.
    pub(crate) fn has_tuple(self) -> bool {
        self.subject() != Subject::Nothing
    }

    /// Whether it is recorded only for provenance.
    pub(crate) fn is_link(self) -> bool {
        self.class() == Class::Link
    }

    pub(crate) fn is_late(self) -> bool {
        matches!(self, Late | PartlyLate)
    }
}
