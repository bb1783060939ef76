//! Why tuples were late, and what would have kept them.

use super::{Page, grouped};
use crate::explain::answer::Finding;
use crate::explain::answer::late::{Cause, Late};
use crate::lang::time::{Zone, format_duration};

pub(super) fn lines(finding: &Finding, zone: &Zone) -> Vec<String> {
    let Some(late) = &finding.late else { return vec![] };
    let partly = (late.partly > 0).then(|| {
        format!(
            "{} missed every window, and {} missed only some",
            grouped(late.wholly),
            grouped(late.partly)
        )
    });
    let aside = late.side_output.as_ref().filter(|_| late.wholly > 0).map(|tag| {
        let unread = if late.side_output_is_read { "" } else { ", which nothing reads" };
        format!("{} went to the side output {tag}{unread}", grouped(late.wholly))
    });
    partly.into_iter().chain(aside).chain(why(late, finding.sql.is_some(), zone)).collect()
}

impl Page<'_> {
    /// The one of those lines that gives the cause.
    pub(super) fn why_late(&self, finding: &Finding) -> Option<String> {
        why(finding.late.as_ref()?, finding.sql.is_some(), self.zone).into_iter().next()
    }
}

/// The cause, and then any advice.
fn why(late: &Late, is_sql: bool, zone: &Zone) -> Vec<String> {
    if late.outranked > 0 && late.outranked == late.wholly + late.partly {
        let (they, them) =
            if late.outranked == 1 { ("The row", "it") } else { ("Each row", "them") };
        return vec![format!(
            "{they} would have lost to another row even if it had come in time, so no WATERMARK would have kept {them}."
        )];
    }
    if late.is_after_maximum {
        return vec![
            "The watermark had gone to its maximum, so no out-of-orderness bound would have kept them.".into(),
        ];
    }
    if let Some(cause) = &late.cause {
        return fault(cause, is_sql).into();
    }
    let noun = if is_sql { "rows" } else { "records" };
    let behind = format!(
        "The late {noun} were up to {} behind the watermark",
        format_duration(late.most_behind)
    );
    let outlier = late.outlier.as_ref().map(|outlier| format!(
        "The timestamp {}, from subtask {} of {}, moved the watermark far past the other timestamps. Correct or drop such timestamps before watermarks are generated.",
        zone.format(outlier.timestamp), outlier.subtask, outlier.operator
    ));
    let bound = match (late.is_bound_plausible, late.bound_needed) {
        _ if outlier.is_some() => None,
        (true, Some(bound)) if is_sql => Some(format!(
            "{behind}. A WATERMARK that is {} behind would have kept them",
            rounded_up(bound)
        )),
        (true, None) if is_sql => Some(format!(
            "{behind}. A WATERMARK that is {} further behind would have kept them",
            rounded_up(late.more_needed)
        )),
        (true, Some(bound)) => Some(format!(
            "{behind}. An out-of-orderness bound of {} would have kept them",
            rounded_up(bound)
        )),
        (true, None) => Some(format!(
            "{behind}. Allowing {} more out-of-orderness would have kept them",
            rounded_up(late.more_needed)
        )),
        (false, _) => Some(format!(
            "{behind}, which is too far to wait for. Check their timestamps, and those that moved the watermark"
        )),
    };
    let bound = bound.map(|advice| match late.outranked {
        0 => advice + ".",
        some => format!("{advice}, though {} would then have lost to another row.", grouped(some)),
    });
    outlier.into_iter().chain(bound).collect()
}

fn fault(cause: &Cause, is_sql: bool) -> [String; 2] {
    let idleness = if is_sql { "table.exec.source.idle-timeout" } else { "withIdleness(...)" };
    match cause {
        Cause::WatermarkAhead { operator, by, follows_wall_clock, zone_offset } => {
            let clock = if *follows_wall_clock { ", and follows the wall clock" } else { "" };
            let (by, advice) = match zone_offset {
                Some(offset) => (
                    format!("about {}, which is a time zone's offset", format_duration(*offset)),
                    "Check which time zone the timestamps are read in, and which one the watermark is generated in.",
                ),
                None if is_sql => {
                    (rounded_up(*by), "Make the table's WATERMARK from the rows' own time column.")
                }
                None => (
                    rounded_up(*by),
                    "Make the watermark from the records' timestamps, as forBoundedOutOfOrderness does.",
                ),
            };
            [
                format!("The watermark of {operator} is ahead of every timestamp, by {by}{clock}."),
                advice.into(),
            ]
        }
        Cause::WasIdle { operator, subtask, split } => {
            let stream =
                split.as_ref().map_or(format!("Subtask {subtask}"), |id| format!("Split {id}"));
            [
                format!(
                    "{stream} of {operator} had been marked idle, and the watermark advanced without it until it became active again."
                ),
                format!("Make the timeout of {idleness} longer than such a pause, or remove it."),
            ]
        }
        Cause::FilesOutOfOrder { operator } => [
            format!(
                "{operator} read its files out of order, so a later file moved the watermark past an earlier one."
            ),
            "Run the job in BATCH mode, or have the files read in the order of their times.".into(),
        ],
    }
}

/// Up to a whole number of the unit that a person would give it in.
fn rounded_up(millis: i64) -> String {
    let units =
        [(2 * 86_400_000, 86_400_000), (7_200_000, 3_600_000), (60_000, 60_000), (1000, 1000)];
    let unit = units.into_iter().find(|(from, _)| millis > *from).map_or(1, |(_, unit)| unit);
    format_duration(millis.saturating_add((unit - millis % unit) % unit))
}

#[cfg(test)]
mod tests {
    use super::rounded_up;

    #[test]
    fn an_advised_bound_is_rounded_up() {
        let advised = [250, 1000, 20_001, 60_000, 90_001, 7_200_001, 200_000_000].map(rounded_up);
        assert_eq!(advised, ["250 ms", "1 s", "21 s", "1 min", "2 min", "3 h", "3 d"]);
    }
}
