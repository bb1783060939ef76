//! Causes in words, each with what to do next.

use super::{Page, counted, grouped};
use crate::answer::ends::{Intake, Pending, Uncommitted};
use crate::answer::hints::{Hint, Slip};
use crate::answer::waiting::{Cause, Waiting};
use crate::answer::{Finding, Verdict};
use crate::channel::RunState;
use crate::graph::Kind;
use crate::time::format_duration;

impl Page<'_> {
    pub(super) fn advice(&mut self) {
        let answer = self.answer;
        let absent = answer.absent_paths.iter().map(|path| {
            format!("No tuple had a value at {path}. Check its spelling and its case.")
        });
        let sections = [
            ("Warning", Some(absent.collect::<Vec<_>>()).filter(|lines| !lines.is_empty())),
            ("Held by", answer.waiting.as_ref().map(|waiting| self.waiting(waiting))),
            ("Hint", answer.hint.as_ref().map(|hint| self.hint(hint))),
            ("Not visible", answer.pending.as_ref().map(|pending| self.pending(pending))),
        ];
        for (label, lines) in sections {
            self.lines.extend(lines.as_ref().map(|_| String::new()));
            self.labelled(label, lines.unwrap_or_default());
        }
    }

    fn waiting(&self, waiting: &Waiting) -> Vec<String> {
        let Waiting { at, input, held_by, .. } = waiting;
        let (source, subtask) =
            (&held_by.operator, format!("subtask {} of {}", held_by.subtask, held_by.operator));
        let holder = held_by
            .split
            .as_ref()
            .map_or(subtask.clone(), |split| format!("split {split} in {subtask}"));
        let idleness = "add withIdleness(...) to its WatermarkStrategy";
        let (what, next) = match waiting.cause {
            Cause::SilentPartition => (
                format!("{holder} is silent while the others go on, and is not marked idle"),
                format!("Send it data, or {idleness}."),
            ),
            Cause::NoSplit => (
                format!("{subtask} has no split to read, so it sends no watermark"),
                format!("Lower the source's parallelism to the number of its splits, or {idleness}."),
            ),
            Cause::QuietInput => (
                format!("{source} is quiet, and holds back {input} while the other input goes on"),
                format!("If it is meant to be quiet, {idleness}. If not, find out why it gives nothing."),
            ),
            Cause::AllQuiet => (
                "every input is quiet".into(),
                "Event time moves only with new tuples, and idleness does not change that. Send a later one.".into(),
            ),
            Cause::NoWatermarks => (
                format!("{source} gives tuples but no watermarks, so no event-time window or timer can fire"),
                "Give it a strategy such as WatermarkStrategy.forBoundedOutOfOrderness(...), with a timestamp assigner.".into(),
            ),
            Cause::NotAdvancing => (
                format!("{holder} gives tuples, but their timestamps do not move its watermark"),
                "Check its timestamp assigner, and whether one timestamp was far ahead of the rest.".into(),
            ),
            Cause::HeldUp => (
                format!("{subtask} has not passed on a watermark that has reached it"),
                "Look for backpressure, or for a call in it that does not return.".into(),
            ),
            Cause::Batch => (
                "the job runs in BATCH mode, where the only watermark follows the last tuple".into(),
                "Ask again when it has ended, or add --follow.".into(),
            ),
            Cause::InProgress => (
                "nothing: the job is healthy, and has not got there yet".into(),
                "Ask again later, or add --follow.".into(),
            ),
        };
        let still = format!(
            "since {} ({})",
            self.zone.format(waiting.since - waiting.since % 1000),
            format_duration(waiting.still_for - waiting.still_for % 1000)
        );
        let stands = match (waiting.cause, waiting.watermark) {
            (Cause::Batch, _) | (Cause::InProgress, None) => None,
            (Cause::InProgress, Some(watermark)) => {
                Some(format!("The watermark at {at} is {}.", self.zone.format(watermark)))
            }
            (_, Some(watermark)) => Some(format!(
                "The watermark at {at} has stood at {} {still}.",
                self.zone.format(watermark)
            )),
            (_, None) => Some(format!("{at} has had no watermark {still}.")),
        };
        [what].into_iter().chain(stands).chain([next]).collect()
    }

    fn hint(&self, Hint { slip, seen }: &Hint) -> Vec<String> {
        let span = |scale: i64| {
            let [first, last] =
                [seen.first, seen.last].map(|time| self.zone.format(time.saturating_mul(scale)));
            format!("{first} to {last}")
        };
        let has_seen = format!("The job has seen timestamps from {}.", span(1));
        match *slip {
            Slip::TimestampsInSeconds => vec![
                format!("{has_seen} They look like seconds ({}).", span(1000)),
                "Flink takes milliseconds: multiply by 1000 in the timestamp assigner.".into(),
            ],
            Slip::RangeInSeconds => {
                vec!["The range looks like seconds; give milliseconds, or dates.".into(), has_seen]
            }
            Slip::OutsideSeen => vec![
                has_seen,
                "The range lies outside all of them; check its date and --tz.".into(),
            ],
            Slip::WindowEnd { stamp } => vec![
                format!(
                    "The window that ends at {} stamps its results {}, just outside the range.",
                    self.zone.format(stamp.saturating_add(1)),
                    self.zone.format(stamp)
                ),
                format!("Ask from that window's start to its end. {has_seen}"),
            ],
        }
    }

    fn pending(&self, Pending { at, count, cause }: &Pending) -> Vec<String> {
        let (why, next) = match cause {
            Uncommitted::CheckpointingOff => {
                ("checkpointing is off", "Set execution.checkpointing.interval.")
            }
            Uncommitted::NoCheckpointSince if self.answer.run_state == RunState::Running => (
                "none has completed since",
                "Wait for the next, or see in Flink's UI why checkpoints fail.",
            ),
            Uncommitted::NoCheckpointSince => {
                ("the job stopped before another completed", "Restore it from its last checkpoint.")
            }
        };
        vec![
            format!(
                "{at} has not committed {}: it commits on checkpoints, and {why}.",
                counted(*count, "result")
            ),
            next.into(),
        ]
    }

    pub(super) fn about_late(&self, finding: &Finding) -> Vec<String> {
        let Some(late) = &finding.late else { return vec![] };
        let mut lines = vec![];
        if late.partly > 0 {
            lines.push(format!(
                "{} missed every window, and {} only some",
                grouped(late.wholly),
                grouped(late.partly)
            ));
        }
        lines.extend(late.side_output.as_ref().filter(|_| late.wholly > 0).map(|tag| {
            let unread = if late.side_output_is_read { "" } else { ", which nothing reads" };
            format!("{} went to the side output {tag}{unread}", grouped(late.wholly))
        }));
        let behind = format!("up to {} behind the watermark", format_duration(late.most_behind));
        lines.push(match (&late.outlier, late.bound_needed) {
            (Some(outlier), _) => format!(
                "the timestamp {}, from subtask {} of {}, took the watermark far past the rest; correct or drop such timestamps before watermarks are made",
                self.zone.format(outlier.timestamp), outlier.subtask, outlier.operator
            ),
            (None, Some(bound)) => format!("{behind}; an out-of-orderness bound of {} would have kept them", format_duration(bound)),
            (None, None) => format!("{behind}; {} more out-of-orderness would have kept them", format_duration(late.more_needed)),
        });
        lines
    }

    /// Where there is nothing else to go on.
    pub(super) fn intakes(&mut self) {
        let answer = self.answer;
        if !answer.found_nothing() || answer.is_unsatisfiable || answer.intakes.is_empty() {
            return;
        }
        let is_certain = answer.verdict() == Verdict::Missing && !answer.is_running();
        let has_gaps = answer.findings.iter().any(|finding| !finding.lacks.is_empty());
        let next = match answer.unwatched.is_empty() {
            false => Some("The unwatched operators below lie on the way, so look there first."),
            true if is_certain && !has_gaps && answer.hint.is_none() => Some(
                "Nothing on the way is unwatched: look upstream of Flink, or at the values that the job computes.",
            ),
            true => None,
        };
        let nothing = if is_certain {
            "Nothing compatible was dropped or produced."
        } else {
            "Nothing compatible was seen to be dropped or produced."
        };
        let gave = answer.intakes.iter().map(intake);
        self.labelled(
            "Sources",
            [nothing.into()].into_iter().chain(gave).chain(next.map(String::from)),
        );
    }
}

fn intake(intake: &Intake) -> String {
    let verb = if intake.kind == Kind::Source { "gave" } else { "stamped" };
    let total = grouped(intake.total);
    let count = match intake.in_range {
        Some((least, most)) if least == most => {
            format!("{} in the range, of {total} in all", counted(least, "tuple"))
        }
        Some((least, most)) => format!(
            "{} to {} in the range, of {total} in all",
            grouped(least),
            counted(most, "tuple")
        ),
        None => format!("{} in all", counted(intake.total, "tuple")),
    };
    let partial = if intake.is_partial { ", as far as is known since it last started" } else { "" };
    format!("{} {verb} {count}{partial}.", intake.at)
}
