//! The kinds of row that operators record. Each has a tap of its own in the plan.

use serde::{Deserialize, Serialize};

use super::column::*;

/// Makes [`Reason`] from the table below.
macro_rules! reasons {
    ($($(#[$doc:meta])* $name:ident: $class:ident, $subject:ident, $columns:expr $(, $words:literal)?;)*) => {
        /// Why a row was recorded.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        pub enum Reason {
            $($(#[$doc])* $name,)*
        }

        /// By tap id. Ids go from the plan to a worker, and are not stored.
        const TAPS: &[Entry] = &[$(Entry {
            reason: Reason::$name,
            class: Class::$class,
            subject: Subject::$subject,
            columns: &$columns,
            words: concat!($($words)?),
        },)*];
    };
}

// Each has its class, whose attributes its rows have, and its own columns. A drop may also have the
// words that follow "dropped 3 tuples,".
reasons! {
    /// It reached a sink.
    Result: Result, Input, [TOPIC, PARTITION, OFFSET];
    /// A filter rejected it.
    Filtered: Drop, Input, [TOPIC, PARTITION, OFFSET, STEPS];
    /// A join had no partner for it.
    Unmatched: Drop, Input, [KEY], "with no partner";
    /// It was late for all its windows.
    Late: Drop, Input, [KEY, WATERMARK], "as late";
    /// It was late for some of its windows. Answers call it late.
    PartlyLate: Drop, Input, [KEY, WATERMARK];
    /// A function gave nothing for it, or for its window.
    NoOutput: Drop, Input, [KEY, TOPIC, PARTITION, OFFSET, STEPS], "by emitting nothing";
    /// It reached some of an operator's outputs, but not all.
    Diverted: Drop, Input, [KEY, TOPIC, PARTITION, OFFSET, STEPS], "by sending them to another output";
    /// It lost a `maxBy` or a `minBy`.
    Superseded: Drop, Input, [WINNER], "in favour of another";
    /// An anti join had a partner for it.
    Excluded: Drop, Input, [], "because the subquery has a match";
    /// Its call was not answered in time.
    TimedOut: Drop, Input, [], "because the call timed out";
    /// A source's decoder gave nothing for the message.
    Skipped: Drop, Input, [TOPIC, PARTITION, OFFSET, STEPS], "because its decoder emitted nothing";
    /// That decoder threw on it.
    Undecodable: Drop, Input, [TOPIC, PARTITION, OFFSET], "because its decoder threw an exception";
    /// It came to a keyed operator.
    Seen: Fact, Input, [KEY, ARRIVAL];
    /// A keyed operator gave it.
    Emitted: Fact, Input, [KEY, ARRIVAL];
    /// Not a tuple: a key that a join matched, at the time of its window.
    Paired: Fact, Nothing, [KEY];
    /// A sample of an operator's input.
    Taken: Sample, Input, [];
    /// An output that came of that sample.
    Given: Sample, Output, [];
    /// Not a tuple: a key for which a keyed operator sent something to a side output.
    Aside: Fact, Nothing, [KEY, ARRIVAL];
    /// It came to an operator that makes new tuples.
    Entered: Link, Input, [KEY, ORDER];
    /// Such an operator gave it, outside of any window or pair.
    Made: Link, Output, [KEY, ORDER];
    /// A window or a pair gave it.
    Fired: Link, Output, [KEY, ORDER, FIRST, LAST, PAIR, SIZE];
    /// Not a tuple: a window that one went into.
    Placed: Link, Nothing, [KEY, ORDER, FIRST, LAST];
    /// Not a tuple: a window that was emptied.
    Cleared: Link, Nothing, [KEY, ORDER, FIRST, LAST];
    /// The operator holds it until an answer comes from outside the job.
    Awaited: Holding, Input, [ORDER, SINCE, BEHIND, WEIGHT];
    /// Not a tuple: one call of a keyed function, a co-function or a trigger. At a pattern, a call of its
    /// function, or what time did to its partial matches.
    Acted: Detail, Nothing, [KEY, ARRIVAL, ORDER, SINCE, REACHED, STEPS];
    /// A function gave output, but none for this tuple of its window, or for a part of this tuple.
    PassedOver: Detail, Input, [KEY, STEPS];
    /// Not a tuple: a timer or a window that a key has now. It goes only to the requests that ask.
    Held: Detail, Nothing, [KEY, STEPS];
    /// Its asynchronous call is open now. It too goes only to the requests that ask.
    Unanswered: Detail, Input, [STEPS];
    /// Not a tuple: a timer or a window that was discarded without firing.
    Abandoned: Detail, Nothing, [KEY, STEPS];
    /// A pattern was offered it, in the order of time.
    Offered: Detail, Input, [KEY, ARRIVAL, ORDER, SINCE, REACHED, STEPS];
    /// It is one of the events of a match that a pattern is about to give.
    Member: Link, Input, [KEY, ORDER, PAIR];
}

struct Entry {
    reason: Reason,
    class: Class,
    subject: Subject,
    columns: &'static [TapColumn],
    words: &'static str,
}

/// What the rows of a tap are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Tuples that went no further, which may explain a missing result.
    Drop,
    Result,
    /// What happened for a key.
    Fact,
    /// What went on within an operator, which is all in the steps of its rows.
    Detail,
    /// What provenance links tuples by.
    Link,
    /// Tuples that check the operator's mappings, and are not kept.
    Sample,
    /// What the operator holds now. A row counts until one of the opposite weight takes it back,
    /// and none is kept as history.
    Holding,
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

/// Whether a column of this name is a tap's own, and not an attribute.
pub(crate) fn is_tap_column(name: &str) -> bool {
    let columns = |tap: &'static Entry| tap.columns.iter().chain(tap.reason.columns_of_changes());
    name.starts_with('$') && TAPS.iter().flat_map(columns).any(|own| own.name == name)
}

impl Reason {
    /// The reason of the tap that has this id in a plan.
    pub fn of_tap(id: i32) -> Option<Reason> {
        TAPS.get(usize::try_from(id).ok()?).map(|entry| entry.reason)
    }

    /// The id of its tap.
    pub(crate) fn tap(self) -> i32 {
        self as i32
    }

    fn entry(self) -> &'static Entry {
        &TAPS[self as usize]
    }

    /// As it is written in JSON.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    pub(crate) fn class(self) -> Class {
        self.entry().class
    }

    pub(crate) fn subject(self) -> Subject {
        self.entry().subject
    }

    /// The columns that its tap may have, in order. An operator's description says which it has.
    pub(crate) fn columns(self) -> impl Iterator<Item = TapColumn> {
        self.entry().columns.iter().copied()
    }

    /// The columns that follow those, at an SQL operator where the order of rows matters.
    pub(crate) fn columns_of_changes(self) -> &'static [TapColumn] {
        match self {
            Reason::Result => &[ORDER, WEIGHT, CAUSE],
            Reason::Seen => &[ORDER, WEIGHT, REACHED, SINCE],
            Reason::Entered => &[WEIGHT, SINCE],
            Reason::Made => &[WEIGHT, SINCE, PAIR],
            _ if self.class() == Class::Drop => &[ORDER, WEIGHT],
            _ => &[],
        }
    }

    /// How an answer says that tuples were dropped for it, unless that goes without saying.
    pub(crate) fn in_words(self) -> Option<&'static str> {
        Some(self.entry().words).filter(|words| !words.is_empty())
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
        matches!(self, Reason::Late | Reason::PartlyLate)
    }
}
