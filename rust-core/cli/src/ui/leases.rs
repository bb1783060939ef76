//! How long a question is kept for the tabs that have it open.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A tab in the background may be let to look only once a minute.
const LEASE: Duration = Duration::from_secs(150);
/// Long enough for a page to be loaded again.
const LEASE_AFTER_LEAVING: Duration = Duration::from_secs(5);

/// When each tab's ends.
#[derive(Default)]
pub struct Leases(BTreeMap<String, Instant>);

impl Leases {
    pub fn renew(&mut self, tab: String, is_leaving: bool, now: Instant) {
        self.0.retain(|_, end| *end > now);
        self.0.insert(tab, now + if is_leaving { LEASE_AFTER_LEAVING } else { LEASE });
    }

    /// Until the last ends. The tab that asked has a whole lease in which to look.
    pub fn left(&self, now: Instant) -> Duration {
        self.0.values().max().map_or(LEASE, |end| end.saturating_duration_since(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_kept_until_its_last_tab_leaves() {
        let (mut leases, now) = (Leases::default(), Instant::now());
        leases.renew("behind".into(), false, now);
        leases.renew("in front".into(), true, now);
        assert_eq!(leases.left(now), LEASE);
        leases.renew("behind".into(), true, now);
        assert_eq!(leases.left(now), LEASE_AFTER_LEAVING);
    }
}
