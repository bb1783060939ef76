//! Sample tuples, each with what is known of its fate.

use super::Page;
use crate::explain::answer::Row;
use crate::explain::answer::partner::{Miss, MissKind};
use crate::lang::batch::Reason;
use crate::lang::time::{END_OF_TIME, format_duration};
use crate::lang::value::{Tuple, Value};
use crate::lang::wording::{attributes, brief, timed};

impl Page<'_> {
    pub(super) fn tuple(&self, tuple: &Tuple) -> String {
        timed(tuple, self.zone)
    }

    /// A tuple that a keyed operator took at `side`, or the note of one that it sent aside.
    pub(super) fn keyed_sample(&self, side: &str, row: &Row) -> String {
        let tuple = self.tuple(&row.tuple);
        match (row.reason, row.went_to.first()) {
            (Reason::Aside, Some(Some(tag))) => format!("aside  {tuple}to the side output {tag}"),
            (Reason::Aside, _) => format!("aside  {tuple}to a side output"),
            _ => format!("{side:5}  {tuple}"),
        }
    }

    /// A line, and perhaps some beneath it.
    pub(super) fn sample(&self, row: &Row) -> Vec<String> {
        let remarks = remarks(row);
        let remarks =
            if remarks.is_empty() { String::new() } else { format!("   ({})", remarks.join("; ")) };
        let winner = row.winner.as_ref().map(|winner| format!("  lost to {}", attributes(winner)));
        let miss = row
            .nearest_miss
            .as_ref()
            .map(|miss| format!("  nearest miss: {}", self.miss(row, miss)));
        let why = row.why.iter().flat_map(|why| why.lines(self.zone));
        let beneath = winner.into_iter().chain(miss).chain(why.map(|line| format!("  {line}")));
        [self.tuple(&row.tuple) + &remarks].into_iter().chain(beneath).collect()
    }

    fn miss(&self, unmatched: &Row, Miss { kind, at, row }: &Miss) -> String {
        let (own, other) = (unmatched.tuple.rowtime.unwrap_or(0), row.tuple.rowtime.unwrap_or(0));
        let tuple = self.tuple(&row.tuple);
        match kind {
            MissKind::NoOutput => format!(
                "{at} had a partner at {}, but the function gave nothing for them",
                self.zone.format(other)
            ),
            MissKind::Late => format!("its partner came to {at} too late: {tuple}"),
            MissKind::Dropped => format!("{at} dropped a likely partner: {tuple}"),
            MissKind::OtherTime if row.reason == Reason::Paired => {
                format!(
                    "{at} had this key at another time, in a match stamped {}",
                    self.zone.format(other)
                )
            }
            MissKind::OtherTime => {
                let apart = format_duration(other.saturating_sub(own).saturating_abs());
                format!(
                    "{at} had this key {apart} {}: {tuple}",
                    if other < own { "earlier" } else { "later" }
                )
            }
        }
    }
}

/// What is known of why a tuple went no further.
pub(in crate::render) fn remarks(row: &Row) -> Vec<String> {
    let mut remarks = vec![];
    let shows_key = matches!(row.reason, Reason::Unmatched | Reason::NoOutput | Reason::Diverted);
    remarks.extend(
        row.key.as_ref().filter(|_| shows_key).map(|key| format!("key {}", self::key(key))),
    );
    remarks.extend(row.late_by.map(|late_by| {
        let partly = if row.is_partly_late { ", which some of its windows allowed" } else { "" };
        if row.tuple.rowtime.is_some_and(|time| time.saturating_add(late_by) == END_OF_TIME) {
            return "came after the watermark had gone to its maximum".into();
        }
        format!("{} behind the watermark{partly}", format_duration(late_by))
    }));
    remarks.extend(row.went_to.iter().map(|output| match output {
        Some(tag) => format!("went to the side output {tag}"),
        None => "went to the main output".into(),
    }));
    remarks
}

/// As `--key` takes it.
fn key(key: &Value) -> String {
    match key {
        Value::Struct(fields) => {
            format!(
                "({})",
                fields.iter().map(|(_, value)| brief(value)).collect::<Vec<_>>().join(", ")
            )
        }
        scalar => brief(scalar),
    }
}
