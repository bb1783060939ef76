//! What is not known, and how much was consulted.

use super::{Audience, Page, counted, grouped, names};
use crate::explain::answer::{Finding, Lack, Marker};
use crate::lang::time::{Span, Zone};
use crate::lang::wording::quoted;

/// What the words for a lack depend on.
pub(in crate::render) struct Wording<'a> {
    pub(in crate::render) zone: &'a Zone,
    pub(in crate::render) audience: Audience,
    pub(in crate::render) has_archive: bool,
    /// Whether the range has an end.
    pub(in crate::render) has_end: bool,
}

impl Wording<'_> {
    pub(in crate::render) fn lack(&self, lack: &Lack) -> String {
        let during = |span: Span| self.zone.format_span(span);
        match *lack {
            Lack::Unarchived(span) => format!(
                "records left memory before they could be archived ({}); see erebus.history.memory",
                during(span)
            ),
            Lack::Evicted(span) => {
                format!(
                    "records have left history ({}); erebus.history.archive.enabled would keep them",
                    during(span)
                )
            }
            Lack::Expired(span) => format!(
                "records have left the archive ({}); see erebus.history.archive.age and .size",
                during(span)
            ),
            Lack::Paused(span) => format!("recording was paused ({})", during(span)),
            Lack::Costly(_) => format!(
                "the job has not evaluated all its records, because the question is costly; simplify the question{}",
                match self.audience {
                    Audience::Command => ", narrow its range, or give a longer --timeout",
                    Audience::Page => ", or narrow its range",
                }
            ),
            Lack::BeforeRestore(span) => format!(
                "the job was restored, and what came before is not recorded ({}){}",
                during(span),
                if self.has_archive { "" } else { "; see erebus.history.archive.enabled" }
            ),
            Lack::Unrecorded(span) => {
                format!("some records could not be recorded ({})", during(span))
            }
            Lack::Silent { subtask } => format!("subtask {subtask} is not answering"),
            Lack::Stopped { .. } if !self.has_end => {
                "the job stopped while a result could still have come".into()
            }
            Lack::Stopped { watermark: Some(at) } => {
                format!(
                    "the job stopped with its watermark at {}, before the end of the range",
                    self.zone.format(at)
                )
            }
            Lack::Stopped { watermark: None } => "the job stopped before it reached the end of the range".into(),
            Lack::Withdrawn => {
                "the question was withdrawn before the range had passed; ask again".into()
            }
            Lack::Failover => "records from just before a failover are not counted, and not all of them were seen to come again".into(),
            Lack::Mapping => "the records were checked with a mapping that turned out to be wrong; ask again".into(),
            Lack::Damaged => "a file in the channel is damaged".into(),
        }
    }
}

impl Page<'_> {
    pub(super) fn lack(&self, lack: &Lack) -> String {
        self.answer.lack_in_words(lack, self.zone, self.audience)
    }

    /// Each kind of lack once, with the inputs that have it and the time that it spans at any.
    fn gaps(&self) -> Vec<String> {
        let mut merged: Vec<(Lack, Vec<&Finding>)> = vec![];
        for finding in &self.answer.findings {
            for &lack in &finding.lacks {
                match merged.iter_mut().find_map(|entry| Some((combined(entry.0, lack)?, entry))) {
                    Some((wider, entry)) => {
                        entry.0 = wider;
                        entry.1.push(finding);
                        entry.1.dedup_by(|a, b| a.at == b.at);
                    }
                    None => merged.push((lack, vec![finding])),
                }
            }
        }
        let unsent = self.answer.findings.iter().filter(|finding| finding.dropped > 0).map(|finding| {
            let dropped = counted(finding.dropped, "record");
            format!("{} counted {dropped} that it did not send, because the channel was slow or full; see erebus.overflow and erebus.history.archive.size", finding.at)
        });
        merged
            .into_iter()
            .map(|(lack, at)| format!("{}: {}", names(at), self.lack(&lack)))
            .chain(unsent)
            .collect()
    }

    pub(super) fn coverage(&mut self) {
        let answer = self.answer;
        let (losing, even): (Vec<_>, Vec<_>) =
            answer.untraced().partition(|it| it.may_have_lost() || it.refusal.is_some());
        let unwatched = losing.iter().map(|operator| {
            let counts = operator
                .counts
                .map(|(taken, given)| format!(" ({} in, {} out)", grouped(taken), grouped(given)));
            format!(
                "{}{} may drop {}{}",
                operator.name,
                counts.unwrap_or_default(),
                operator.may_drop,
                operator
                    .refusal
                    .as_ref()
                    .map(|why| format!("; it is not fully traced, because {why}"))
                    .unwrap_or_default()
            )
        });
        let even = even.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        let even = (!even.is_empty())
            .then(|| format!("{even}: the counts show no loss, because at least as many records came out as went in"));
        self.labelled("Unwatched", unwatched.chain(even));
        self.labelled(
            "Untraced",
            answer.refusals.iter().map(|(name, why)| format!("{name}, because {why}")),
        );
        self.labelled(
            "Mapping",
            answer.refuted.iter().map(|refuted| {
                format!("{} at {}: {}", refuted.attribute, refuted.at, refuted.reason())
            }),
        );
        self.labelled("Gaps", self.gaps());
        self.labelled(
            "Damaged",
            answer.damage.iter().map(|d| format!("{} was skipped: {}", d.file, d.problem)),
        );

        let consulted =
            || answer.findings.iter().filter(|finding| finding.marker != Marker::Unsatisfiable);
        let subtasks: usize = consulted().map(|finding| finding.subtasks).sum();
        let silent = consulted()
            .flat_map(|f| &f.lacks)
            .filter(|lack| matches!(lack, Lack::Silent { .. }))
            .count();
        let answered = match (subtasks, silent) {
            (1, 0) => "the one subtask answered".into(),
            (_, 0) => format!("all {subtasks} subtasks answered"),
            _ => format!("{} of {subtasks} subtasks answered", subtasks - silent),
        };
        let history = match consulted().filter_map(|finding| finding.history_start).max() {
            None if silent == subtasks => String::new(),
            None => "; history reaches back to the start".into(),
            Some(i64::MAX) => "; history has gaps at unknown times".into(),
            // An outlier that has left history takes the end of the gap with it.
            Some(start) if start > answer.request.asked_at => {
                format!(
                    "; some records with times up to {} have left history",
                    self.zone.format(start)
                )
            }
            Some(start) => format!("; history reaches back to {}", self.zone.format(start)),
        };
        self.labelled("Coverage", (subtasks > 0).then(|| answered + &history));

        let id = &answer.request.id;
        let mut notes = answer.asked.notes.clone();
        notes.extend(answer.witnesses().find(|it| it.relations.computes()).map(|witness| {
            format!("Results are seen before {} turns them into the sink's text.", witness.at)
        }));
        if answer.uses_arrival_time {
            notes.push(
                "The job has no event time, so times are when records arrived, by its wall clock."
                    .into(),
            );
        }
        if answer.is_paused {
            notes.push("Recording is paused; erebus resume starts it again.".into());
        }
        if let Some(run) = &answer.earlier_run {
            notes.push(format!(
                "An earlier run may cover this time: {} {}",
                self.option("ask with --job", "choose the run"),
                quoted(run)
            ));
        }
        if answer.is_active && answer.is_awaited() {
            // A page that holds the question keeps it up to date, and withdraws it too.
            let note = format!(
                "The job keeps watching. See the answer with erebus show {id}, or stop it with erebus cancel {id}"
            );
            notes.extend((!answer.request.held).then_some(note));
        } else if answer.is_awaited() {
            notes.push(
                "The job no longer watches for this. Ask again for what has happened since.".into(),
            );
        }
        self.labelled("Note", notes);
        let run = format!(
            "{}, run {} ({}); question {id}",
            answer.run.job,
            answer.run.run,
            answer.run_state.name()
        );
        self.labelled("Job", [run]);
    }
}

fn combined(a: Lack, b: Lack) -> Option<Lack> {
    match (a, b) {
        (Lack::Evicted(a), Lack::Evicted(b)) => Some(Lack::Evicted(a.hull(b))),
        (Lack::BeforeRestore(a), Lack::BeforeRestore(b)) => Some(Lack::BeforeRestore(a.hull(b))),
        (Lack::Unrecorded(a), Lack::Unrecorded(b)) => Some(Lack::Unrecorded(a.hull(b))),
        (Lack::Expired(a), Lack::Expired(b)) => Some(Lack::Expired(a.hull(b))),
        (Lack::Unarchived(a), Lack::Unarchived(b)) => Some(Lack::Unarchived(a.hull(b))),
        (Lack::Costly(a), Lack::Costly(b)) => Some(Lack::Costly(a.hull(b))),
        (Lack::Paused(a), Lack::Paused(b)) => Some(Lack::Paused(a.hull(b))),
        (Lack::Stopped { watermark: a }, Lack::Stopped { watermark: b }) => {
            Some(Lack::Stopped { watermark: a.min(b) })
        }
        _ => (a == b).then_some(a),
    }
}
