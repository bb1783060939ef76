//! Why tuples were late, and what would have kept them.

use serde::Serialize;

use super::outliers::{FAR, usual_newest};
use crate::lang::batch::Reason;
use crate::lang::time::{END_OF_TIME, Span};
use crate::model::graph::{Graph, InputId, Medium};
use crate::record::channel::{Lateness, Snapshot, Tally, Timestamps, Vitals, Waking};

/// Nobody waits longer than this for stragglers, unless the windows are of that order too.
const LONGEST_BOUND_MILLIS: i64 = 7 * 86_400_000;

/// How far a time that follows the wall clock may be from it.
const CLOCK_SLACK: i64 = 120_000;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Late {
    /// Too late for every window: what Flink counts as dropped, or sends to the side output.
    pub wholly: u64,
    pub partly: u64,
    /// Of the wholly late rows of a ranking, those that would have lost to others all the same.
    #[serde(skip)]
    pub outranked: u64,
    pub most_behind: i64,
    /// How much more out-of-orderness would have kept them all.
    pub more_needed: i64,
    /// That, plus the bound in force, if it is known.
    pub bound_needed: Option<i64>,
    /// Whether a job could reasonably wait that much longer.
    #[serde(skip)]
    pub is_bound_plausible: bool,
    /// Whether one came after the last watermark that there can be.
    #[serde(skip)]
    pub is_after_maximum: bool,
    pub side_output: Option<String>,
    pub side_output_is_read: bool,
    pub outlier: Option<Outlier>,
    /// What made them late, unless that is disorder or an outlier.
    pub cause: Option<Cause>,
}

/// A fault for which a larger bound is no cure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "LateCause"))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// The watermark is past every timestamp that its operator has seen.
    WatermarkAhead {
        operator: String,
        /// How far it is past the newest.
        by: i64,
        follows_wall_clock: bool,
        /// The offset of a time zone, if it is about that far.
        zone_offset: Option<i64>,
    },
    /// Their stream had been marked idle, so the watermark went on without it.
    WasIdle { operator: String, subtask: u32, split: Option<String> },
    /// A file was read after one with later timestamps.
    FilesOutOfOrder { operator: String },
}

impl Cause {
    /// `times` covers the timestamps of the late tuples, and `subtasks` make the watermark.
    fn of(
        graph: &Graph,
        subtasks: &[&Vitals],
        worst: Lateness,
        times: Option<Span>,
    ) -> Option<Cause> {
        let source = |vitals: &Vitals| graph.details(graph.source_behind(vitals.operator));
        let newest = subtasks.iter().filter_map(|vitals| vitals.newest()).max()?;
        // Timestamps are counted from the last start, and read a moment before the tuples may be.
        let is_whole =
            subtasks.iter().all(|it| it.attempt == 0) && times.is_some_and(|it| it.first <= newest);
        let ahead =
            subtasks.iter().filter(|_| is_whole && worst.watermark != END_OF_TIME).find(|it| {
                it.watermark.is_some_and(|own| own == END_OF_TIME || own > newest)
                    && worst.watermark > newest
                    && it.out_of_orderness.is_none()
            });
        if let Some(vitals) = ahead {
            let by = worst.watermark.saturating_sub(newest);
            let ran = vitals.started_at.saturating_sub(CLOCK_SLACK)
                ..vitals.sampled_at.saturating_add(CLOCK_SLACK);
            return Some(Cause::WatermarkAhead {
                operator: graph.details(vitals.operator).name.clone(),
                by,
                follows_wall_clock: ran.contains(&worst.watermark),
                zone_offset: zone_offset(worst.behind).or(zone_offset(by)),
            });
        }
        let was_idle = subtasks.iter().find_map(|vitals| {
            let slack = vitals.out_of_orderness.unwrap_or(0).saturating_add(1);
            let had_them = |it: &&Waking| {
                times.is_some_and(|own| {
                    Some(own.last) > it.from && Some(own.first.saturating_sub(slack)) <= it.until
                })
            };
            let waking =
                vitals.wakings.iter().filter(had_them).max_by_key(|it| it.split.is_some())?;
            // A stream that is alone leaves the watermark where it was.
            (Some(worst.watermark) > waking.from).then(|| Cause::WasIdle {
                operator: source(vitals).name.clone(),
                subtask: vitals.subtask,
                split: waking.split.clone(),
            })
        });
        let is_set_back = |it: &&&Vitals| {
            !source(it).names_of(Medium::Path).is_empty()
                && it.setback.is_some_and(|by| by >= worst.behind / 2)
        };
        let files = subtasks.iter().find(is_set_back);
        was_idle.or(files.map(|it| Cause::FilesOutOfOrder { operator: source(it).name.clone() }))
    }
}

/// The whole or half hours that a lag is within a minute or two of, if a time zone may have those.
fn zone_offset(lag: i64) -> Option<i64> {
    const HALF_HOUR: i64 = 1_800_000;
    let nearest = lag.saturating_add(HALF_HOUR / 2) / HALF_HOUR * HALF_HOUR;
    Some(nearest).filter(|it| {
        (2..=28).contains(&(it / HALF_HOUR)) && lag.abs_diff(*it) <= CLOCK_SLACK as u64
    })
}

/// A timestamp that took the watermark far past all the others.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Outlier {
    pub timestamp: i64,
    pub operator: String,
    pub subtask: u32,
}

impl Late {
    pub(super) fn at(
        graph: &Graph,
        snapshot: &Snapshot,
        input: InputId,
        tallies: &[&Tally],
    ) -> Option<Late> {
        let worst = tallies.iter().filter_map(|tally| tally.lateness).reduce(Lateness::worst)?;
        let count =
            |reason| tallies.iter().filter(|t| t.reason == reason).map(|t| t.possibly).sum();
        let origins = graph.origins_of(graph.inputs()[input].operator);
        let subtasks = || origins.iter().flat_map(|origin| snapshot.vitals_of(*origin));
        // A subtask with no split has made no generator that could tell its bound.
        let mut bounds =
            subtasks().filter(|vitals| vitals.tuples_out > 0).map(|vitals| vitals.out_of_orderness);
        let bound =
            bounds.next().flatten().filter(|first| bounds.all(|bound| bound == Some(*first)));
        let operator = graph.operator_at(input);
        let interval = graph.details(graph.inputs()[input].operator).interval;
        let window = (operator.window.map(|window| window.size))
            .or(interval.map(|interval| interval.upper.saturating_sub(interval.lower)))
            .unwrap_or(0);
        let late = tallies
            .iter()
            .filter(|tally| tally.reason.is_late())
            .filter_map(|it| it.times.as_ref());
        let times = late.flat_map(|times| times.spans()).map(|(span, _)| span).reduce(Span::hull);
        let oldest = times.map_or(i64::MIN, |times| times.first);
        let outlier = subtasks().find_map(|vitals| {
            Some(Outlier {
                timestamp: outlier(vitals.timestamps.as_ref()?, worst.watermark, window, oldest)?,
                operator: graph.operators()[graph.source_behind(vitals.operator)].name.clone(),
                subtask: vitals.subtask,
            })
        });
        let side_output = graph.inputs()[input].late_tag.clone();
        Some(Late {
            wholly: count(Reason::Late),
            partly: count(Reason::PartlyLate),
            outranked: 0,
            most_behind: worst.behind,
            more_needed: worst.shortfall,
            bound_needed: bound.map(|bound| bound.saturating_add(worst.shortfall)),
            is_bound_plausible: worst.shortfall
                <= LONGEST_BOUND_MILLIS.max(window.saturating_mul(FAR)),
            is_after_maximum: worst.watermark == END_OF_TIME,
            side_output_is_read: side_output
                .as_ref()
                .is_some_and(|tag| operator.tags.contains(tag)),
            side_output,
            cause: Cause::of(graph, &subtasks().collect::<Vec<_>>(), worst, times)
                .filter(|_| outlier.is_none()),
            outlier,
        })
    }
}

/// The newest timestamp, if it lies past a leap that dwarfs the window, and that the watermark has
/// entered. If even the `oldest` late tuple lies past the leap, the stream has only paused.
fn outlier(timestamps: &Timestamps, watermark: i64, window: i64, oldest: i64) -> Option<i64> {
    let usual = usual_newest(&timestamps.counts(), window.saturating_mul(FAR))?;
    timestamps.span.map(|span| span.last).filter(|_| watermark > usual.last && oldest <= usual.last)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: i64 = 1_714_996_800;
    const DECADE: i64 = 3650 * 86_400;

    /// All in seconds after noon, with windows of a minute and the watermark at the newest.
    fn outlier_among(seconds: impl IntoIterator<Item = i64>) -> Option<i64> {
        let times: Vec<i64> = seconds.into_iter().map(|second| (NOON + second) * 1000).collect();
        let span = Span { first: *times.iter().min()?, last: *times.iter().max()? };
        let buckets = times.iter().map(|time| (*time, 1)).collect();
        let timestamps = Timestamps { width: 1, buckets, span: Some(span), untimed: 0 };
        outlier(&timestamps, span.last, 60_000, span.first).map(|time| time / 1000 - NOON)
    }

    #[test]
    fn a_tuple_of_the_next_window_is_no_outlier() {
        assert_eq!(outlier_among([1, 3, 65, 2]), None);
        assert_eq!(outlier_among((0..300).chain([400])), None);
    }

    #[test]
    fn a_few_far_ahead_are_outliers() {
        assert_eq!(outlier_among([5, 10, DECADE, 20, 30]), Some(DECADE));
        assert_eq!(outlier_among((0..100).chain([DECADE, DECADE + 40])), Some(DECADE + 40));
    }

    #[test]
    fn a_stray_far_behind_hides_none() {
        assert_eq!(outlier_among((0..300).chain([-NOON, DECADE])), Some(DECADE));
        assert_eq!(outlier_among([-NOON, 1, 2, DECADE]), Some(DECADE));
        assert_eq!(outlier_among((0..300).chain([-NOON])), None);
    }

    #[test]
    fn a_leap_shorter_than_the_data_counts_only_for_very_few() {
        let day = || (0..1440).map(|minute| minute * 60);
        assert_eq!(outlier_among(day().chain([100_000])), Some(100_000));
        assert_eq!(outlier_among(day().chain(100_000..100_100)), None);
    }

    #[test]
    fn disorder_after_a_pause_is_not_blamed_on_the_pause() {
        let times = (0..1000).chain([90_000_000, 90_016_000]);
        let span = Some(Span { first: 0, last: 90_016_000 });
        let timestamps =
            Timestamps { width: 1, buckets: times.map(|it| (it, 1)).collect(), span, untimed: 0 };
        let late_from = |oldest| outlier(&timestamps, 90_015_000, 1000, oldest);
        assert_eq!((late_from(500), late_from(90_000_000)), (Some(90_016_000), None));
    }

    #[test]
    fn data_that_goes_on_after_a_break_is_no_outlier() {
        assert_eq!(outlier_among((0..100).chain(DECADE..DECADE + 100)), None);
    }
}
