//! What holds a result back, in words, with advice that fits the job.

use super::Page;
use crate::explain::answer::open::{Open, OpenKind};
use crate::explain::answer::waiting::{Cause, Holder, Making, Waiting};
use crate::lang::time::{END_OF_TIME, format_duration};
use crate::lang::wording::{capitalised, counted};
use crate::record::channel::{Activity, Awaited, RunState};

const GIVE_A_STRATEGY: &str = "Give it a strategy such as WatermarkStrategy.forBoundedOutOfOrderness(...), with a timestamp assigner. If it is mostly silent, add withIdleness(...) too.";

impl Holder {
    fn subtask_in_words(&self) -> String {
        format!("subtask {} of {}", self.subtask, self.operator)
    }

    fn in_words(&self) -> String {
        match &self.split {
            Some(split) => format!("split {split} in {}", self.subtask_in_words()),
            None => self.subtask_in_words(),
        }
    }
}

impl Making {
    /// How to keep it from holding others back while it is silent.
    fn idleness(self) -> &'static str {
        match self.strategy {
            Some(strategy) if strategy.has_idleness => {
                "wait until its withIdleness(...) marks it idle"
            }
            Some(strategy) if !strategy.generates => "have it marked idle while it is silent",
            _ => "add withIdleness(...) to its WatermarkStrategy",
        }
    }

    /// How to get a first watermark from it.
    fn first_watermark(self) -> &'static str {
        match self.strategy {
            Some(strategy) if !strategy.generates => GIVE_A_STRATEGY,
            None => {
                "Check that it has a WatermarkStrategy that emits them, with a timestamp assigner."
            }
            Some(_) if self.lacks_timestamps => {
                "Its records have no timestamps: add withTimestampAssigner(...) to its strategy."
            }
            Some(_) if self.lacks_interval => {
                "Periodic watermarks are switched off: set pipeline.auto-watermark-interval above 0."
            }
            Some(_) => "Its strategy has emitted none: see when its generator calls emitWatermark.",
        }
    }
}

impl Page<'_> {
    /// The cause, what is open, where the watermark stands, and what to do.
    pub(super) fn waiting(&self, waiting: &Waiting) -> Vec<String> {
        if let Some(awaited) = &waiting.held_by.awaits {
            return self.unanswered(waiting, awaited);
        }
        let open = waiting.open.as_ref().map(|open| self.open(open));
        let (cause, next) = self.cause(waiting);
        let is_sql = self.answer.findings.iter().all(|finding| finding.sql.is_some());
        let next = super::sql::advice(waiting.cause).filter(|_| is_sql).map_or(next, Into::into);
        let lines = match waiting.cause {
            Cause::StillOpen | Cause::InProgress if open.is_some() => [open, None],
            Cause::AtMaximum => [Some(cause), None],
            _ => [Some(cause), open.map(|open| format!("That holds back {open}."))],
        };
        lines.into_iter().flatten().chain(self.standing(waiting)).chain([next]).collect()
    }

    fn unanswered(
        &self,
        waiting: &Waiting,
        Awaited { in_hand, since, behind }: &Awaited,
    ) -> Vec<String> {
        let (holder, since) =
            (waiting.held_by.subtask_in_words(), self.zone.format(since - since % 1000));
        let time = in_hand.rowtime.map(|time| format!("{}  ", self.zone.format(time)));
        let mut lines = vec![
            format!("{holder} has had no answer since {since} to its call for this record:"),
            format!("  {}{}", time.unwrap_or_default(), in_hand.text),
        ];
        if *behind > 0 {
            lines.push(format!(
                "That call holds back {}, which may not overtake it.",
                counted(*behind, "later record")
            ));
        }
        let is_sql = self.answer.findings.iter().all(|finding| finding.sql.is_some());
        lines.push(match is_sql {
            true => "If no call should take so long, look at the system that is being called.".into(),
            false => "If no call should take so long, look for a path of the function that never completes its ResultFuture.".into(),
        });
        lines
    }

    fn open(&self, Open { at, kind, due, .. }: &Open) -> String {
        let until = |words: &str| {
            let due = due.filter(|due| *due != END_OF_TIME);
            due.map(|due| format!(", {words} {}", self.zone.format(due))).unwrap_or_default()
        };
        match kind {
            OpenKind::Window => {
                format!("an open window of {at}{}", until("until the watermark reaches"))
            }
            OpenKind::EventTimer => {
                format!("an event-time timer of {at}{}", until("of which the next is due at"))
            }
            OpenKind::ProcessingTimer => {
                format!(
                    "a processing-time window or timer of {at}{}",
                    until("of which the next is due at")
                )
            }
            OpenKind::MiniBatch => format!("a mini-batch of {at} that has not ended"),
            OpenKind::Trigger => format!("any window of {at} that its trigger has yet to fire"),
            OpenKind::Call => format!("an asynchronous call of {at} that has not been answered"),
        }
    }

    fn has_stopped(&self) -> bool {
        self.answer.run_state != RunState::Running
    }

    /// A job that has fallen silent may be in a failover, so it is not said to have ended.
    pub(super) fn stopped_short(&self) -> &'static str {
        match self.answer.run_state {
            RunState::Silent => "the job stopped answering before it got there",
            _ => "the job stopped before it got there",
        }
    }

    fn when_to_ask(&self, when: &str) -> String {
        if self.has_stopped() {
            format!("{}.", capitalised(self.stopped_short()))
        } else if self.answer.request.held && self.answer.is_active {
            "The web page keeps this answer up to date.".into()
        } else {
            format!("Ask again {when}, or {}.", self.option("add --follow", "tick Follow live"))
        }
    }

    /// What is happening, and what to do about it.
    fn cause(&self, waiting: &Waiting) -> (String, String) {
        let Waiting { input, held_by, .. } = waiting;
        let (source, subtask) = (&held_by.operator, held_by.subtask_in_words());
        let (holder, idleness) = (held_by.in_words(), held_by.making.idleness());
        match waiting.cause {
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
                format!("If it is meant to be quiet, {idleness}. If not, find out why it emits nothing."),
            ),
            Cause::AllQuiet => (
                match held_by.activity {
                    Some(_) => "every input is quiet".into(),
                    None => format!("every input is quiet, unless a call chained to {source} does not return. Flink does not report that for a SourceFunction"),
                },
                format!("Event time moves only with new records, so send {source} a later one. Marking an input idle moves the watermark only as far as another input has reached."),
            ),
            Cause::NoWatermarks => (
                format!("{source} emits no watermarks, so no event-time window or timer can fire"),
                held_by.making.first_watermark().into(),
            ),
            Cause::SplitEnded => (
                format!("the last split of {subtask} ended before its watermark went out"),
                "Flink discards a split's generator when the split ends. Emit watermarks in the generator's onEvent, or assign them after the source, with assignTimestampsAndWatermarks.".into(),
            ),
            Cause::AtMaximum => (
                "the watermark went to its maximum while the input continues. Every record since then is late, and no window will emit anything more".into(),
                match held_by.making.is_idle || held_by.making.strategy.is_some_and(|own| own.has_idleness) {
                    true => format!("Flink does that when every input has ended or is idle, and {subtask} was idle. Remove its idleness, or keep the other inputs from ending."),
                    false => format!("See what emitted Long.MAX_VALUE as a watermark, starting at {subtask}."),
                },
            ),
            Cause::NotAdvancing => (
                format!("{holder} emits records, but their timestamps do not move its watermark"),
                "Check its timestamp assigner, and whether one timestamp was far ahead of the rest.".into(),
            ),
            Cause::HeldUp => held_up(held_by),
            Cause::Idle => (
                format!("{subtask} is marked idle, and every active subtask has passed the range"),
                "It holds back no other subtask, but it may become active again with records in the range. Only a later record from it settles the question.".into(),
            ),
            Cause::Batch => (
                "the job runs in BATCH mode, where the only watermark follows the last record".into(),
                self.when_to_ask("when it has ended"),
            ),
            Cause::InProgress | Cause::StillOpen => (self.no_fault(waiting).into(), self.when_to_ask("later")),
        }
    }

    fn no_fault(&self, waiting: &Waiting) -> &'static str {
        let has_end = self.answer.asked.to.is_some();
        if self.has_stopped() {
            "nothing, for as long as the job ran"
        } else if !waiting.is_for_input {
            "nothing: the job is healthy, and has not got there yet"
        } else if has_end {
            "nothing: the input has not reached the end of the range"
        } else {
            "nothing: the input continues, and may still bring the result"
        }
    }

    /// Where the watermark is, if that matters.
    fn standing(&self, waiting: &Waiting) -> Option<String> {
        let (at, zone) = (&waiting.at, self.zone);
        let since = zone.format(waiting.since - waiting.since % 1000);
        let still = format_duration(waiting.still_for - waiting.still_for % 1000);
        match (waiting.cause, waiting.watermark) {
            _ if waiting.is_for_input => None,
            (Cause::AtMaximum, _) => Some(format!("That watermark reached {at} at {since}.")),
            (Cause::Batch | Cause::StillOpen, _) | (_, Some(END_OF_TIME)) => None,
            (Cause::InProgress | Cause::HeldUp, None) => None,
            (Cause::InProgress, Some(watermark)) => {
                Some(format!("The watermark at {at} is {}.", zone.format(watermark)))
            }
            (_, Some(watermark)) => Some(format!(
                "The watermark at {at} has stood at {} since {since} ({still}).",
                zone.format(watermark)
            )),
            (_, None) => Some(format!("{at} has had no watermark since {since} ({still}).")),
        }
    }
}

fn held_up(holder: &Holder) -> (String, String) {
    let (what, next) = match holder.activity {
        Some(Activity::Backpressured) => (
            "is under backpressure, and passes nothing on",
            "Look for a slow or hung operator downstream of it, on any branch.",
        ),
        Some(Activity::Idle) => (
            "has not passed on a watermark that has reached it",
            "Look for a call of its own that has not been answered.",
        ),
        Some(Activity::Busy) | None if holder.is_source => (
            "is in a call to its reader, which has not returned",
            "The reader may be waiting there for data. If there is data, look for what hangs in it.",
        ),
        Some(Activity::Busy) | None => (
            "is busy, and passes nothing on",
            "Look in it, and in what is chained to it, for a call that is slow or does not return.",
        ),
    };
    (format!("{} {what}", holder.subtask_in_words()), next.into())
}
