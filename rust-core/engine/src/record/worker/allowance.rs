//! The CPU time that all the questions in a JVM share, and who gets it when it is short.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::lock;

/// Questions get one part in this many of a core.
const SHARE: u32 = 5;
/// How much they can save up.
const SAVINGS: Duration = Duration::from_secs(3);
/// A question must leave as much of the savings as it has lately spent, up to this. What costly
/// questions leave is thus there for cheap ones.
const MOST_TO_LEAVE: Duration = Duration::from_millis(2_500);
/// What a question has spent counts half as much after this long.
const HALF_LIFE: Duration = Duration::from_secs(60);

/// What one question has lately spent, at all its inputs.
#[derive(Default)]
pub(super) struct Account(Mutex<Option<(Duration, Instant)>>);

impl Account {
    pub(super) fn spent(&self, now: Instant) -> Duration {
        faded(*lock(&self.0), now)
    }
}

fn faded(spent: Option<(Duration, Instant)>, now: Instant) -> Duration {
    spent.map_or(Duration::ZERO, |(cost, at)| {
        cost.mul_f64(0.5f64.powf(now.saturating_duration_since(at).div_duration_f64(HALF_LIFE)))
    })
}

/// A worker's view of the allowance. The adapter adds up the debts of all the workers in its JVM.
pub(super) struct SharedAllowance(Mutex<Debt>);

struct Debt {
    /// When all that has been spent will have been earned.
    earned_at: Instant,
    /// This worker's part that the others have yet to hear of, as the time that it takes to earn.
    untold: Duration,
}

impl SharedAllowance {
    pub(super) fn new(now: Instant) -> SharedAllowance {
        SharedAllowance(Mutex::new(Debt { earned_at: now, untold: Duration::ZERO }))
    }

    pub(super) fn affords(&self, account: &Account, now: Instant) -> bool {
        let owed = lock(&self.0).earned_at.saturating_duration_since(now) / SHARE;
        owed + account.spent(now).min(MOST_TO_LEAVE) < SAVINGS
    }

    /// Does the work, and charges for the time that it takes.
    pub(super) fn charge<T>(&self, account: &Account, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let done = work();
        self.add(account, start, start.elapsed());
        done
    }

    pub(super) fn add(&self, account: &Account, start: Instant, cost: Duration) {
        let mut debt = lock(&self.0);
        debt.earned_at = debt.earned_at.max(start) + cost * SHARE;
        debt.untold += cost * SHARE;
        let mut spent = lock(&account.0);
        *spent = Some((faded(*spent, start) + cost, start));
    }

    pub(super) fn take_debt(&self) -> Duration {
        std::mem::take(&mut lock(&self.0).untold)
    }

    /// `all` is what every worker owes, this one's told debts included.
    pub(super) fn note_debt(&self, all: Duration, now: Instant) {
        let mut debt = lock(&self.0);
        debt.earned_at = now + all + debt.untold;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: Duration = Duration::from_millis(10);

    /// Lets questions that always have work take what they may for a while, on one thread. Returns
    /// what each has spent.
    fn run(
        allowance: &SharedAllowance,
        accounts: &[Account],
        now: &mut Instant,
        seconds: u64,
    ) -> Vec<Duration> {
        let end = *now + Duration::from_secs(seconds);
        let mut spent = vec![Duration::ZERO; accounts.len()];
        while *now < end {
            let next = (0..accounts.len()).min_by_key(|at| accounts[*at].spent(*now)).unwrap();
            if allowance.affords(&accounts[next], *now) {
                allowance.add(&accounts[next], *now, SLICE);
                spent[next] += SLICE;
            }
            *now += SLICE;
        }
        spent
    }

    #[test]
    fn however_many_questions_there_are_they_get_one_share_and_leave_some_for_a_newcomer() {
        for count in [1, 3, 40] {
            let mut now = Instant::now();
            let allowance = SharedAllowance::new(now);
            let accounts: Vec<_> = (0..count).map(|_| Account::default()).collect();
            let total: Duration = run(&allowance, &accounts, &mut now, 100).iter().sum();
            let earned = Duration::from_secs(100) / SHARE;
            assert!(total >= earned && total <= earned + SAVINGS, "{count}: {total:?}");

            let newcomer = Account::default();
            for _ in 0..10 {
                assert!(allowance.affords(&newcomer, now), "{count}");
                allowance.add(&newcomer, now, SLICE);
            }
        }
    }

    #[test]
    fn what_another_worker_has_spent_counts_here() {
        let mut now = Instant::now();
        let [one, other] = [(); 2].map(|()| SharedAllowance::new(now));
        let costly = Account::default();
        other.add(&costly, now, SAVINGS / 3);
        one.add(&Account::default(), now, SAVINGS / 2);
        assert!(other.affords(&costly, now));

        other.note_debt(one.take_debt() + other.take_debt(), now);
        assert!(!other.affords(&costly, now) && other.affords(&Account::default(), now));
        assert_eq!(one.take_debt(), Duration::ZERO);
        now += SAVINGS * SHARE;
        assert!(other.affords(&costly, now));
    }
}
