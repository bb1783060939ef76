//! Chooses the time range of a question that leaves it open.

use super::Answer;
use crate::channel::{RunState, Snapshot};
use crate::error::{Error, Result};
use crate::graph::{Graph, Kind};
use crate::predicate::{Formula, Predicate, Term};
use crate::time::{END_OF_TIME, Span, TimeSet, Zone, format_duration};
use crate::translate::{Role, Target, translate};

/// A watermark that has not moved for this long is said to be stalled.
const STALLED_MILLIS: i64 = 5_000;

/// Where the stream that is asked about stands in event time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    pub watermark: Option<i64>,
    pub stalled_for: Option<i64>,
    pub newest: Option<i64>,
    pub history_start: Option<i64>,
    /// Whether the results' timestamps have nothing to do with the watermark.
    pub is_timeless: bool,
    pub is_wall_clock: bool,
}

impl Clock {
    /// From the answer to any question about `target`, and the snapshot behind it.
    pub fn read(
        graph: &Graph,
        target: Target,
        answer: &Answer,
        snapshot: &Snapshot,
        now: i64,
    ) -> Clock {
        let is_recorded = answer.witnesses().next().is_some();
        let results: Vec<_> = answer
            .findings
            .iter()
            .filter(|f| if is_recorded { f.is_witness() } else { f.kind == Kind::Sink })
            .collect();
        let watermark = results.iter().map(|finding| finding.watermark).min().flatten();
        let slowest = snapshot.probes.values().filter(|probe| {
            probe.progress.watermark == watermark
                && results.iter().any(|f| f.at == graph.inputs()[probe.id.input].name)
        });
        let stalled_for = slowest.map(|probe| now.saturating_sub(probe.watermark_moved_at)).min();

        // Upstream of where timestamps are assigned, they tell another time.
        let any_range =
            Term { time: TimeSet::of(Span::from_to(Some(0), None)), formula: Formula::TRUE };
        let translated = translate(graph, target, &Predicate::new([any_range]), &[]);
        let shares_time = |input: usize| {
            translated.get(input).is_some_and(|t| t.role != Role::Elsewhere && t.ignored.is_empty())
        };
        let probes = snapshot.probes.values().filter(|probe| shares_time(probe.id.input));
        Clock {
            watermark,
            is_wall_clock: answer.uses_arrival_time,
            stalled_for: stalled_for.filter(|millis| {
                *millis >= STALLED_MILLIS && answer.run_state == RunState::Running
            }),
            newest: probes.filter_map(|probe| probe.progress.newest).max(),
            is_timeless: results
                .iter()
                .any(|f| graph.inputs()[f.input].upstream_lateness == i64::MAX),
            history_start: results.iter().filter_map(|finding| finding.history_start).max(),
        }
    }
}

/// The range as a person gave it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bounds {
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub last: Option<i64>,
    /// Whether a bound that is not given stays open, as it does for a question that goes on.
    pub open_ended: bool,
}

impl Bounds {
    /// What the bounds and the predicate's own `rowtime` comparisons leave.
    pub fn explicit(&self, own: Option<Span>, zone: &Zone) -> Result<Span> {
        let given = Span::from_to(self.from, self.to).ok_or_else(|| {
            let [from, to] = [self.from, self.to].map(|bound| zone.format(bound.unwrap_or(i64::MIN)));
            let fault = if self.from == self.to { "empty" } else { "reversed" };
            Error::input(format!("the time range is {fault}: from {from} to {to} {}", zone.name()))
                .help("--from must be before --to; the range includes the first and excludes the second")
        })?;
        let Some(own) = own else { return Ok(given) };
        given.intersect(own).ok_or_else(|| {
            let (given, own) = (zone.format_span(given), zone.format_span(own));
            Error::input(format!(
                "the time range is empty: you asked for {given}, but the condition holds {own} {}",
                zone.name()
            ))
            .help("give the range once, as options or as rowtime comparisons")
        })
    }

    pub fn needs_clock(&self, explicit: Span) -> bool {
        self.last.is_some()
            || (!self.open_ended && (explicit.from().is_none() || explicit.to().is_none()))
    }

    /// The range, and notes on how it was chosen.
    pub fn resolve(
        &self,
        own: Option<Span>,
        clock: &Clock,
        zone: &Zone,
    ) -> Result<(Span, Vec<String>)> {
        let mut bounds = *self;
        if let Some(last) = self.last {
            let newest = clock.newest.ok_or_else(|| {
                Error::input(
                    "--last counts back from the newest event time, and the job has seen none",
                )
                .help("leave it out, or give --from and --to")
            })?;
            bounds.from = Some(self.to.unwrap_or(newest).saturating_sub(last));
        }
        let mut range = bounds.explicit(own, zone)?;
        let mut notes = vec![];
        if self.open_ended {
            return Ok((range, notes));
        }
        match clock.watermark {
            _ if range.to().is_some() => {}
            Some(END_OF_TIME) => {}
            _ if clock.is_timeless => notes.push(
                "These results are not stamped in event time, so the range has no end.".into(),
            ),
            Some(now) if clock.is_wall_clock && now >= range.first => range.last = now,
            Some(watermark) if watermark < range.first => {}
            Some(watermark) => {
                range.last = watermark;
                notes.push(match clock.stalled_for {
                    Some(millis) => format!(
                        "The range ends at the watermark, which is stalled: it has not moved for {}.",
                        format_duration(millis - millis % 1000)
                    ),
                    None => "The range ends at the watermark; --to sets another end.".into(),
                });
            }
            None => notes.push(
                "The watermark is absent: none has reached the results, so the range has no end."
                    .into(),
            ),
        }
        if let Some(start) =
            clock.history_start.filter(|start| range.from().is_none() && *start < range.last)
        {
            range.first = start;
            notes.push(
                "The range starts where the history of results does; earlier ones are not known."
                    .into(),
            );
        }
        Ok((range, notes))
    }
}
