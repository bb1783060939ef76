//! Causes in words, each with what to do next.

use super::{Page, Passage, counted, grouped};
use crate::explain::answer::Answer;
use crate::explain::answer::ends::{Intake, Pending, Uncommitted};
use crate::explain::answer::hints::{Hint, Slip};
use crate::explain::answer::{Finding, Verdict};
use crate::lang::time::format_duration;
use crate::record::channel::RunState;

impl Page<'_> {
    pub(super) fn advice(&mut self) {
        let answer = self.answer;
        let absent = answer.absent_paths.iter().map(|path| {
            format!("No tuple had a value at {path}. Check its spelling and its case.")
        });
        let never = answer.never.as_ref().filter(|_| !answer.is_unsatisfiable).map(|never| {
            let opening = "The job cannot give such a result, whatever its input. These conflict:";
            [vec![opening.to_owned()], never.lines()].concat()
        });
        let held_by = if answer.outlook.is_open { "Held by" } else { "Watermark" };
        let sections = [
            ("Never", never),
            ("Warning", Some(absent.collect::<Vec<_>>()).filter(|lines| !lines.is_empty())),
            (held_by, answer.waiting.as_ref().map(|waiting| self.waiting(waiting))),
            ("Hint", answer.hint.as_ref().map(|hint| self.hint(hint))),
            ("Not visible", answer.pending.as_ref().map(|pending| self.pending(pending))),
        ];
        for (label, lines) in sections {
            self.passages.extend(lines.as_ref().map(|_| Passage::Break));
            self.labelled(label, lines.unwrap_or_default());
        }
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
        let results = counted(*count, "result");
        let (why, next) = match cause {
            Uncommitted::OpenFile => {
                return vec![
                    format!(
                        "{at} may not have committed {results}: it leaves its last file in progress when its input ends."
                    ),
                    "Use FileSink, or OnCheckpointRollingPolicy.".into(),
                ];
            }
            Uncommitted::NotEnded => {
                return vec![
                    format!(
                        "{at} has not committed {results}: in BATCH mode it commits when its input ends."
                    ),
                    "Let the job run to its end.".into(),
                ];
            }
            Uncommitted::Batch => (
                "BATCH mode has none",
                "Use a sink on Flink's Sink API, such as FileSink or KafkaSink.",
            ),
            Uncommitted::NoFinalCheckpoint => (
                "none is taken after the input ends",
                "Enable execution.checkpointing.checkpoints-after-tasks-finish.",
            ),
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
            format!("{at} has not committed {results}: it commits on checkpoints, and {why}."),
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
        if late.is_after_maximum {
            lines.push(
                "the watermark had gone to its maximum, so no bound would have kept them".into(),
            );
            return lines;
        }
        let behind = format!("up to {} behind the watermark", format_duration(late.most_behind));
        lines.extend(late.outlier.as_ref().map(|outlier| format!(
            "the timestamp {}, from subtask {} of {}, took the watermark far past the rest; correct or drop such timestamps before watermarks are made",
            self.zone.format(outlier.timestamp), outlier.subtask, outlier.operator
        )));
        lines.extend(match (late.is_bound_plausible, late.bound_needed) {
            (true, Some(bound)) => Some(format!("{behind}; an out-of-orderness bound of {} would have kept them", rounded_up(bound))),
            (true, None) => Some(format!("{behind}; {} more out-of-orderness would have kept them", rounded_up(late.more_needed))),
            (false, _) if late.outlier.is_some() => None,
            (false, _) => Some(format!("{behind}, which is too far to wait for; check their timestamps, and those that moved the watermark")),
        });
        lines
    }

    /// Where there is nothing else to go on.
    pub(super) fn intakes(&mut self) {
        let answer = self.answer;
        if !answer.found_nothing() || answer.is_unsatisfiable || answer.intakes.is_empty() {
            return;
        }
        let is_all_in =
            !answer.is_running() || answer.outlook.is_past && !answer.outlook.is_in_flight;
        let is_certain = answer.verdict() == Verdict::Missing && is_all_in;
        let has_gaps = answer.findings.iter().any(|finding| !finding.lacks.is_empty());
        let next = if !answer.failures.is_empty() {
            Some("Look first at the exception above.".into())
        } else if answer.waiting.is_some() {
            None
        } else if !answer.unwatched.is_empty() {
            Some("The unwatched operators below lie on the way, so look there first.".into())
        } else {
            (is_certain && !has_gaps && answer.hint.is_none()).then(|| beyond(answer))
        };
        let nothing = if is_certain {
            "Nothing compatible was dropped or produced."
        } else {
            "Nothing compatible was seen to be dropped or produced."
        };
        let gave = answer.intakes.iter().map(intake);
        self.labelled("Sources", [nothing.into()].into_iter().chain(gave).chain(next));
    }
}

/// Where to look if nothing between the sources and the results can have lost a tuple unseen.
fn beyond(Answer { intakes, computing, outlook, run_state, .. }: &Answer) -> String {
    let names = |test: fn(&Intake) -> bool| {
        let chosen = intakes.iter().filter(|intake| test(intake));
        chosen.map(|intake| intake.at.as_str()).collect::<Vec<_>>().join(", ")
    };
    // Once the watermark has passed the range, what a source has yet to read does not matter.
    let is_short = outlook.is_past && *run_state != RunState::Finished;
    let (stopped, behind) = (names(|intake| intake.was_stopped), names(|intake| intake.is_behind));
    match (names(|intake| intake.skipped > 0), names(|intake| !intake.gave_all_it_read())) {
        (skipping, _) if !skipping.is_empty() => {
            format!("Look first at what the decoder of {skipping} skips.")
        }
        _ if is_short && !stopped.is_empty() => {
            format!("The job was stopped before the input of {stopped} ended, so that may not have read so far.")
        }
        _ if is_short && !behind.is_empty() => {
            format!("{behind} is still reading, and may not have got so far. Ask again once it has caught up.")
        }
        _ if !computing.is_empty() => format!(
            "Nothing on the way is unwatched, but other values may come out of {} than go in. Ask with fewer conditions, and see what the job did give.",
            computing.join(", ")
        ),
        (_, untold) if !untold.is_empty() => format!(
            "Nothing on the way is unwatched. Either {untold} never read it, or skipped it while decoding, or the job computes other values."
        ),
        _ => "Nothing on the way is unwatched: look upstream of Flink, or at the values that the job computes.".into(),
    }
}

/// Up to a whole number of the unit that a person would give it in.
fn rounded_up(millis: i64) -> String {
    let units =
        [(2 * 86_400_000, 86_400_000), (7_200_000, 3_600_000), (60_000, 60_000), (1000, 1000)];
    let unit = units.into_iter().find(|(from, _)| millis > *from).map_or(1, |(_, unit)| unit);
    format_duration(millis.saturating_add((unit - millis % unit) % unit))
}

fn intake(intake: &Intake) -> String {
    let verb = if intake.is_source { "gave" } else { "stamped" };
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
    let skips = intake.read.filter(|_| intake.skipped > 0).map(|read| {
        let (read, skipped) = (grouped(read), grouped(intake.skipped));
        format!(" It read {read} and gave {total}: its decoder skipped {skipped}.")
    });
    format!("{} {verb} {count}{partial}.{}", intake.at, skips.unwrap_or_default())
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
