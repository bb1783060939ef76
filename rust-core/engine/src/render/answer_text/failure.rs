//! Exceptions in words.

use super::{Page, Passage};
use crate::explain::answer::because::Because;
use crate::explain::answer::failure::Failed;
use crate::lang::wording::counted;
use crate::record::channel::Exception;

/// Any more are only in the JSON.
const FAILURES_SHOWN: usize = 3;

impl Page<'_> {
    pub(super) fn failures(&mut self) {
        let lead = if let Some(Because::Failed(lead)) = self.lead { Some(lead) } else { None };
        let others = self
            .answer
            .failures
            .iter()
            .filter(|it| lead.is_none_or(|lead| !std::ptr::eq(lead, *it)));
        for failed in others.take(FAILURES_SHOWN) {
            self.passages.push(Passage::Break);
            let label = if failed.latest.is_fatal { "Failed" } else { "Threw" };
            self.labelled(label, self.failure(failed));
        }
    }

    pub(super) fn failure(&self, failed: &Failed) -> Vec<String> {
        let latest = &failed.latest;
        let thrower = match &failed.at[..] {
            [only] => only.clone(),
            several => format!("the task of {}", several.join(", ")),
        };
        let thrower = if latest.is_in_routing {
            format!("the keyBy or partitioner after {thrower}")
        } else if latest.is_in_serialising {
            format!("Flink's serializer for the output of {thrower}")
        } else {
            thrower
        };
        let location = latest.location.as_ref().map(|at| format!(", at {at},")).unwrap_or_default();
        let mut exceptions = latest.exceptions.iter().map(in_words);
        let threw = format!("{thrower}{location} threw {}", exceptions.next().unwrap_or_default());
        let in_hand = latest.in_hand.as_ref().map(|in_hand| match in_hand.rowtime {
            Some(time) => format!("on the record {}  {}", self.zone.format(time), in_hand.text),
            None => format!("on the record {}", in_hand.text),
        });
        let origin =
            latest.origin.as_ref().map(|origin| format!("   ({origin})")).unwrap_or_default();
        let in_hand = in_hand.map(|line| line + &origin);
        let causes = exceptions.map(|cause| format!("caused by {cause}"));
        let may_have_lost = (latest.is_fatal && failed.has_restarted && !failed.has_rewound).then(|| {
            "Records that were in flight then, or had gone into state since the last checkpoint, are lost unless the source emitted them again.".into()
        });
        let outcome = [self.outcome(failed)].into_iter().chain(may_have_lost);
        [threw].into_iter().chain(causes).chain(in_hand).chain(outcome).collect()
    }

    fn outcome(&self, failed: &Failed) -> String {
        let (subtask, when) = (failed.latest.subtask, self.zone.format(failed.latest.thrown_at));
        if !failed.latest.is_fatal {
            return format!(
                "That was at {when}, in subtask {subtask}. If an earlier function catches such exceptions, the records that caused them are lost."
            );
        }
        let ended = match failed.times {
            1 => format!("That ended subtask {subtask} at {when}"),
            times => format!(
                "That has ended a task {} since {}, most recently subtask {subtask} at {when}",
                counted(times, "time"),
                self.zone.format(failed.first_thrown_at)
            ),
        };
        let restarts = counted(failed.restarts.into(), "restart");
        match (failed.restarts, failed.has_restarted) {
            (0, false) => format!("{ended}, and it has not been restarted."),
            (_, false) => format!("{ended}, after {restarts}."),
            (0, true) => format!("{ended}. It has been restarted."),
            (_, true) => format!("{ended}. It has been restarted ({restarts} in all)."),
        }
    }
}

fn in_words(exception: &Exception) -> String {
    match &exception.message {
        Some(message) => {
            let on_one_line = message.split_whitespace().collect::<Vec<_>>().join(" ");
            format!("{}: {on_one_line}", exception.class)
        }
        None => exception.class.clone(),
    }
}
