//! What the sources gave, for an answer that has nothing else to go on.

use super::{Page, counted, grouped, with_endpoint};
use crate::explain::answer::because::Because;
use crate::explain::answer::{Answer, Intake, Verdict};
use crate::record::channel::RunState;

impl Page<'_> {
    pub(super) fn intakes(&mut self) {
        let answer = self.answer;
        let has_a_lead = matches!(
            self.lead,
            Some(
                Because::NeverCame
                    | Because::Never(_)
                    | Because::Near(_)
                    | Because::Kept(_)
                    | Because::Upstream(..)
            )
        );
        if answer.found_nothing()
            && !answer.is_unsatisfiable
            && !answer.intakes.is_empty()
            && !has_a_lead
        {
            let nothing = format!("N{}.", &self.nothing_compatible()[1..]);
            self.labelled("Sources", [vec![nothing], self.what_came()].concat());
        }
    }

    /// Whether all that could have led to the result has come in, and none did.
    fn is_settled(&self) -> bool {
        let answer = self.answer;
        let is_all_in =
            !answer.is_running() || answer.outlook.is_past && !answer.outlook.is_in_flight;
        answer.verdict() == Verdict::Missing && is_all_in
    }

    pub(super) fn nothing_compatible(&self) -> &'static str {
        match self.is_settled() && self.answer.ranked().is_empty() {
            true => "nothing that fits the question was dropped or produced",
            false => "nothing that fits the question was seen to be dropped or produced",
        }
    }

    /// A line for each source, and one on where to look next.
    pub(super) fn what_came(&self) -> Vec<String> {
        let answer = self.answer;
        let has_gaps = answer.findings.iter().any(|finding| !finding.lacks.is_empty());
        let next = if !answer.failures.is_empty() {
            Some("Look first at the exception above.".into())
        } else if answer.waiting.is_some() {
            None
        } else if answer.untraced().any(|operator| operator.may_have_lost()) {
            Some("The unwatched operators below lie on the way, so look there first.".into())
        } else {
            // A search rules nothing out, and neither do counts.
            let is_proven = answer.unwatched.is_empty() && answer.ranked().is_empty();
            (self.is_settled() && is_proven && !has_gaps && answer.hint.is_none())
                .then(|| beyond(answer))
        };
        answer.intakes.iter().map(|intake| self.intake(intake)).chain(next).collect()
    }

    fn intake(&self, intake: &Intake) -> String {
        let verb = if intake.is_source { "emitted" } else { "assigned timestamps to" };
        let total = grouped(intake.total);
        let count = match intake.in_range {
            Some((least, most)) if least == most => {
                format!("{} in the range, of {total} in all", counted(least, "record"))
            }
            Some((least, most)) => {
                format!(
                    "{} to {} in the range, of {total} in all",
                    grouped(least),
                    counted(most, "record")
                )
            }
            None => format!("{} in all", counted(intake.total, "record")),
        };
        let partial =
            if intake.is_partial { ", as far as is known since it last started" } else { "" };
        let skips = (intake.skipped > 0).then(|| {
            let read =
                intake.read.map(|read| format!("It read {}, and its", counted(read, "message")));
            format!(
                " {} decoder skipped {}.",
                read.as_deref().unwrap_or("Its"),
                grouped(intake.skipped)
            )
        });
        let times = intake.seen.map(|seen| {
            let hole = intake.hole.map(|hole| {
                let [from, to] = [hole.first - 1, hole.last + 1].map(|time| self.zone.format(time));
                format!(", but there are none between {from} and {to}")
            });
            let [first, last] = [seen.first, seen.last].map(|time| self.zone.format(time));
            format!(" Their times are from {first} to {last}{}.", hole.unwrap_or_default())
        });
        let name = with_endpoint(&intake.at, &intake.endpoint);
        format!(
            "{name} {verb} {count}{partial}.{}{}",
            skips.unwrap_or_default(),
            times.unwrap_or_default()
        )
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
            format!("The job was stopped before the input of {stopped} ended, so that source may not have read that far.")
        }
        _ if is_short && !behind.is_empty() => {
            format!("{behind} is still reading, and may not have got that far. Ask again once it has caught up.")
        }
        _ if !computing.is_empty() => format!(
            "No operator on the way is unwatched, but other values may come out of {} than go in. Ask with fewer conditions, and see what the job did emit.",
            computing.join(", ")
        ),
        (_, untold) if !untold.is_empty() => format!(
            "No operator on the way is unwatched. Either {untold} never read the record, or skipped it while decoding, or the job computes other values."
        ),
        _ => "No operator on the way is unwatched. Look upstream of Flink, or at the values that the job computes.".into(),
    }
}
