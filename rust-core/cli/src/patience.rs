//! Waits for a job to answer a question.

use std::thread::sleep;

use erebus_engine::Result;
use erebus_engine::explain::answer::Replies;
use erebus_engine::record::channel::RunState;

use crate::channel::Folder;
use crate::now;

const SIGN_OF_LIFE_MILLIS: i64 = 2_500;
/// How many times `--timeout` a backlog that shrinks may still need, for it to be waited for.
const MOST_TIMEOUTS: f64 = 6.0;

/// Returns once every subtask has answered for the past, or nothing has come for `timeout`, or the
/// job is so slow to evaluate the question that it would take many times that. Workers that have
/// slowed down for want of questions get that much longer.
pub fn until_answered(replies: &mut Replies<Folder>, timeout: i64) -> Result<()> {
    let started_at = now();
    let (mut least, mut news_at) = ((usize::MAX, usize::MAX), started_at);
    let mut largest_backlog = 0;
    loop {
        replies.refresh(now())?;
        let left = (replies.outstanding(), replies.backlog());
        if left.0 != least.0 || left.1 < least.1 || least.1 == 0 && left.1 > 0 {
            (least, news_at) = (left, now());
        }
        largest_backlog = largest_backlog.max(left.1);
        let waited = now() - started_at;
        let is_done = match replies.state(now()) {
            // It may only have a clock that is behind ours, and then its next status will show it.
            RunState::Silent => waited >= SIGN_OF_LIFE_MILLIS,
            _ => left.0 == 0 || is_hopeless(largest_backlog - left.1, left.1, waited, timeout),
        };
        if is_done || !replies.is_active() || now() - news_at >= timeout + replies.snapshot().doze {
            return Ok(());
        }
        sleep(replies.run().files.poll_period());
    }
}

/// Whether the batches that are `left` would take too long, at the pace of those that are `done`.
fn is_hopeless(done: usize, left: usize, waited: i64, timeout: i64) -> bool {
    waited >= timeout && left as f64 * waited as f64 > done as f64 * timeout as f64 * MOST_TIMEOUTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_is_waited_for_unless_it_would_take_many_timeouts() {
        assert!(!is_hopeless(0, 250, 9_000, 10_000));
        assert!(!is_hopeless(50, 200, 10_000, 10_000));
        assert!(is_hopeless(5, 245, 10_000, 10_000));
        assert!(!is_hopeless(0, 0, 10_000, 10_000));
    }
}
