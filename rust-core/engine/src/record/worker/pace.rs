//! How often a worker looks for questions and writes its status. On a channel whose requests are slow
//! or charged for, it does both ever more rarely while nobody asks.

const LEAST_STATUS_PERIOD_MILLIS: i64 = 1000;
const POLLS_PER_STATUS: i64 = 5;
/// A channel that is polled this rarely is one whose requests are slow, or charged for.
const COSTLY_POLL_MILLIS: i64 = 1000;
/// A worker that dozes waits one part in this many of the time since the last question.
const QUIET_SHARE: i64 = 30;
/// This is also how long the first question after a quiet time may have to wait.
const LONGEST_DOZE_MILLIS: i64 = 8000;
const DOZES_PER_STATUS: i64 = 8;

#[derive(Default)]
pub(super) struct Pace {
    /// When something was last asked of the worker. `None` stands for the next step.
    quiet_since: Option<i64>,
    /// The time between two looks for questions, or 0 for one at every step.
    pub(super) doze: i64,
    pub(super) status_period: i64,
}

impl Pace {
    pub(super) fn wake(&mut self) {
        self.quiet_since = None;
    }

    /// `poll_millis` is how often the channel would have a worker look.
    pub(super) fn update(&mut self, poll_millis: i64, now: i64) {
        let quiet = now.saturating_sub(*self.quiet_since.get_or_insert(now));
        let doze = LONGEST_DOZE_MILLIS.min(quiet / QUIET_SHARE);
        self.doze = if poll_millis >= COSTLY_POLL_MILLIS && doze > poll_millis { doze } else { 0 };
        self.status_period = LEAST_STATUS_PERIOD_MILLIS
            .max(poll_millis * POLLS_PER_STATUS)
            .max(self.doze * DOZES_PER_STATUS);
    }
}
