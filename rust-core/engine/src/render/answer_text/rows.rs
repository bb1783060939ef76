//! Sample tuples, each with what is known of its fate.

use super::{Page, counted};
use crate::explain::answer::partner::{Miss, MissKind};
use crate::explain::answer::{Finding, Row};
use crate::explain::find::Place;
use crate::lang::batch::Reason;
use crate::lang::likeness::{looks_like_json, visit};
use crate::lang::time::{END_OF_TIME, Zone, format_duration};
use crate::lang::value::{Tuple, Value, read_json};
use crate::lang::wording::{attributes, brief, timed};
use crate::render::focus::Focus;

/// The row that it lost to, or that kept it out.
pub(in crate::render) fn winner(row: &Row) -> Option<String> {
    let verb = match row.reason {
        Reason::Excluded => "matched",
        Reason::Late => "would have lost to",
        _ => "lost to",
    };
    Some(format!("{verb} {}", attributes(row.winner.as_ref()?)))
}

/// A row on one line, with what is known of its fate.
pub(in crate::render) fn shown(row: &Row, focus: &Focus, zone: &Zone) -> String {
    let (tuple, remarks) = (timed(&focus.tuple(&row.tuple), zone), remarks(row));
    if remarks.is_empty() { tuple } else { format!("{tuple}   ({})", remarks.join("; ")) }
}

impl Page<'_> {
    pub(super) fn tuple(&self, tuple: &Tuple) -> String {
        timed(&self.focus.tuple(tuple), self.zone)
    }

    /// The lines of a finding's samples. What its operator tests follows what was asked about.
    pub(super) fn samples<'f>(&'f self, finding: &'f Finding) -> impl Iterator<Item = String> + 'f {
        let rejections = finding.fix.iter().flat_map(|fix| &fix.rejections);
        let focus = self.focus.and(rejections.filter_map(|it| it.name.clone()));
        finding.samples.iter().flat_map(move |row| self.sample(finding, row, &focus))
    }

    /// Where a tuple went instead of towards the results.
    pub(super) fn detour(&self, finding: &Finding, row: &Row) -> String {
        match (&row.went_to[..], &finding.unread_tags[..]) {
            ([], [tag]) => {
                format!("to the side output {tag}, which nothing reads from this operator")
            }
            ([], _) => "to a side output that nothing reads from this operator".into(),
            (outputs, _) => {
                format!("only to {}", listed(&outputs.iter().map(output).collect::<Vec<_>>()))
            }
        }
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
    fn sample(&self, finding: &Finding, row: &Row, focus: &Focus) -> Vec<String> {
        let winner = winner(row).map(|words| format!("  {words}"));
        let miss = row.nearest_miss.as_ref().map(|miss| {
            let shows_tuple = miss.row.reason.has_tuple()
                && !matches!(miss.kind, MissKind::NoOutput | MissKind::NullKey);
            let tuple = shows_tuple.then(|| format!(": {}", self.tuple(&miss.row.tuple)));
            format!(
                "  nearest miss: {}{}",
                self.miss_in_brief(finding, row, miss),
                tuple.unwrap_or_default()
            )
        });
        let why = row.why.iter().flat_map(|why| why.lines(self.zone));
        let beneath = winner.into_iter().chain(miss).chain(why.map(|line| format!("  {line}")));
        [shown(row, focus, self.zone)].into_iter().chain(beneath).collect()
    }

    pub(super) fn miss_in_brief(
        &self,
        finding: &Finding,
        unmatched: &Row,
        Miss { kind, at, row, detail }: &Miss,
    ) -> String {
        let (own, other) = (unmatched.tuple.rowtime.unwrap_or(0), row.tuple.rowtime.unwrap_or(0));
        match kind {
            MissKind::NoOutput => format!(
                "{at} had a partner at {}, but the join function emitted nothing for the pair",
                self.zone.format(other)
            ),
            MissKind::UnequalKey if finding.key_lacks_equals => {
                format!(
                    "{at} received a key in time that looks the same, but the key class lacks equals or hashCode"
                )
            }
            MissKind::UnequalKey => {
                format!(
                    "{at} received a key in time that looks the same. That key may be of another type, or differ in a part that is not recorded"
                )
            }
            MissKind::NullKey => format!("its {detail} is NULL, which equals nothing"),
            MissKind::Condition => format!("{at} had its key, but {detail} did not hold"),
            MissKind::Expired => {
                let clock = |it: &Row| it.change.map_or(0, |change| change.clock);
                let (is_later, apart) =
                    (clock(row) > clock(unmatched), (clock(row) - clock(unmatched)).abs());
                let side = usize::from(is_later == (finding.side.as_deref() == Some("right")));
                let ttl = finding.sql.as_ref().and_then(|sql| *sql.ttl.get(side)?);
                format!(
                    "its partner came {} {}, and the join's state expires after {}",
                    format_duration(apart),
                    if is_later { "later" } else { "earlier" },
                    format_duration(ttl.unwrap_or(0))
                )
            }
            MissKind::Retracted => format!("{at} had a partner, which was deleted or changed"),
            MissKind::Late if !row.reason.is_late() => {
                "it or its partner came behind the watermark".into()
            }
            MissKind::Late => format!("its partner came to {at} too late"),
            MissKind::Dropped if !detail.is_empty() => {
                format!("{at} dropped its partner, by {}", super::sql::unquoted(detail))
            }
            MissKind::Dropped => format!("{at} dropped a likely partner"),
            MissKind::OtherTime if row.reason == Reason::Paired => {
                format!(
                    "{at} had this key at another time, in a match stamped {}",
                    self.zone.format(other)
                )
            }
            MissKind::OtherTime => {
                let apart = format_duration(other.saturating_sub(own).saturating_abs());
                format!(
                    "{at} had this key {apart} {}",
                    if other < own { "earlier" } else { "later" }
                )
            }
            MissKind::OtherKey => {
                let [theirs, own] = [&row.key, &unmatched.key]
                    .map(|it| key(it.as_ref().unwrap_or(&Value::Unknown)));
                format!("{at} had the key {theirs}, where this side has {own}")
            }
        }
    }
}

fn output(tag: &Option<String>) -> String {
    tag.as_ref().map_or("the main output".into(), |tag| format!("the side output {tag}"))
}

/// As in "a, b and c".
pub(super) fn listed(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// What is wrong with a tuple whose text starts as JSON and is none.
pub(super) fn json_error(row: &Row) -> Option<String> {
    let mut flaw = None;
    visit(&row.tuple.attributes, &mut |part| {
        let text =
            part.value.as_text().filter(|text| looks_like_json(text) && text.contains("\":"));
        flaw = flaw.take().or_else(|| read_json(&text?).err());
    });
    flaw.map(|error| error.to_string())
}

/// What an operator did with the tuples at a place, as words that follow its name.
pub(in crate::render) fn fate(place: &Place) -> String {
    let tuples = counted(place.count, super::sql::noun(&place.finding));
    let went_to =
        place.finding.samples.first().map(|row| row.went_to.iter().map(output).collect::<Vec<_>>());
    match (place.reason, &place.serialised_for) {
        (Reason::Result, Some(sink)) => format!("received {tuples} to serialise for {sink}"),
        (Reason::Result, None) => format!("received {tuples}"),
        (Reason::Seen, _) => format!("received {tuples}"),
        (Reason::Emitted, _) => format!("emitted {tuples}"),
        (Reason::Diverted, _) => format!(
            "sent {tuples} to {}",
            went_to.map_or("some of its outputs".into(), |it| listed(&it))
        ),
        (reason, _) => format!(
            "dropped {tuples}{}",
            reason.in_words().map(|it| format!(", {it}")).unwrap_or_default()
        ),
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
    remarks.extend(row.went_to.iter().map(|tag| format!("went to {}", output(tag))));
    remarks.extend(row.went_unread.then(|| "went to a side output that nothing reads".into()));
    remarks.extend(row.is_retraction().then(|| "a retraction".into()));
    remarks.extend(row.origin.as_ref().map(ToString::to_string));
    remarks
}

/// As `--key` takes it.
pub(super) fn key(key: &Value) -> String {
    match key {
        Value::Struct(fields) if fields.len() == 1 => brief(&fields[0].1),
        Value::Struct(fields) => {
            format!(
                "({})",
                fields.iter().map(|(_, value)| brief(value)).collect::<Vec<_>>().join(", ")
            )
        }
        scalar => brief(scalar),
    }
}
