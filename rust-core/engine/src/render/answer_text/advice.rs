//! Causes in words, each with what to do next.

use super::{Page, Passage, counted};
use crate::explain::answer::because::Because;
use crate::explain::answer::ends::{Pending, Uncommitted};
use crate::explain::answer::hints::{Hint, Slip};
use crate::explain::check::Never;
use crate::record::channel::RunState;

pub(super) fn never(never: &Never) -> Vec<String> {
    let opening =
        "the job cannot emit such a result, whatever its input. These conditions conflict:";
    [vec![opening.to_owned()], never.lines()].concat()
}

impl Page<'_> {
    pub(super) fn advice(&mut self) {
        let (answer, lead) = (self.answer, self.lead);
        let absent = answer.absent_paths.iter().map(|path| {
            format!("No record had a value at {path}. Check its spelling and its case.")
        });
        let proof = answer
            .never
            .as_ref()
            .filter(|_| !matches!(lead, Some(Because::Never(_) | Because::Unsatisfiable)));
        let waiting =
            answer.waiting.as_ref().filter(|_| !matches!(lead, Some(Because::Waiting(_))));
        let hint = answer.hint.as_ref().filter(|_| !matches!(lead, Some(Because::Hint(_))));
        let held_by = if answer.outlook.is_open { "Held by" } else { "Watermark" };
        let sections = [
            ("Never", proof.map(never)),
            ("Warning", Some(absent.collect::<Vec<_>>()).filter(|lines| !lines.is_empty())),
            (held_by, waiting.map(|waiting| self.waiting(waiting))),
            ("Hint", hint.map(|hint| self.hint(hint))),
        ];
        for (label, lines) in sections {
            self.passages.extend(lines.as_ref().map(|_| Passage::Break));
            self.labelled(label, lines.unwrap_or_default());
        }
    }

    pub(super) fn hint(&self, Hint { slip, seen }: &Hint) -> Vec<String> {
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
                vec!["The range looks like seconds. Give milliseconds, or dates.".into(), has_seen]
            }
            Slip::OutsideSeen => vec![
                format!(
                    "The range lies outside all the timestamps that the job has seen. Check its date and {}.",
                    self.option("--tz", "Dates in")
                ),
                has_seen,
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

    pub(super) fn pending(&self, Pending { at, count, cause }: &Pending) -> Vec<String> {
        let results = counted(*count, "result");
        let (why, next) = match cause {
            Uncommitted::OpenFile => {
                return vec![
                    format!(
                        "{at} may not have committed {results}. It leaves its last file in progress when its input ends."
                    ),
                    "Use FileSink, or OnCheckpointRollingPolicy.".into(),
                ];
            }
            Uncommitted::NeverFlushed => {
                let next = match self.answer.run.checkpointing {
                    true => {
                        "Wait for the first checkpoint, or see in Flink's UI why there is none."
                    }
                    false => {
                        "Flink flushes a sink at each checkpoint: set execution.checkpointing.interval."
                    }
                };
                return vec![
                    format!(
                        "{results} reached {at}, a sink that has never been flushed. If the sink buffers its output, nobody can see that output yet."
                    ),
                    next.into(),
                ];
            }
            Uncommitted::NotEnded => {
                return vec![
                    format!(
                        "{at} has not committed {results}. In BATCH mode it commits when its input ends."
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
                "none has completed since then",
                "Wait for the next checkpoint, or see in Flink's UI why checkpoints fail.",
            ),
            Uncommitted::NoCheckpointSince => (
                "the job stopped before another completed",
                "Restore the job from its last checkpoint.",
            ),
        };
        vec![
            format!("{at} has not committed {results}. It commits on checkpoints, and {why}."),
            next.into(),
        ]
    }
}
