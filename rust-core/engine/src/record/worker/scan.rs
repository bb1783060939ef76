//! Works off the batches that tasks have left unevaluated, a slice at a time and within the
//! allowance, so that no question keeps the channel's thread from its other work.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use arrow_buffer::BooleanBuffer;

use super::allowance::Account;
use super::history::Use;
use super::matching::packed;
use super::probe::Probe;
use super::publish::{FILE_BYTES, OpenProbes};
use super::{Handle, Worker, lock};
use crate::error::Result;
use crate::lang::batch::Batch;
use crate::lang::eval::Fuel;

/// How long one step may go on scanning.
const SCAN_TIME: Duration = Duration::from_millis(50);
/// How many steps the end of a probe waits for a backlog.
const STEPS_AFTER_END: u32 = 3;

/// A request, and the probes at which it has a backlog.
struct Arrears<'a> {
    id: Arc<str>,
    account: Arc<Account>,
    probes: VecDeque<&'a Mutex<Probe>>,
}

/// The request that has lately cost least comes first.
fn arrears(probes: &OpenProbes) -> Vec<Arrears<'_>> {
    let mut all = BTreeMap::new();
    for (_, probe) in probes {
        for (id, matching) in
            lock(probe).matchings.iter().filter(|(_, matching)| matching.has_backlog())
        {
            let fresh = || Arrears {
                id: id.clone(),
                account: matching.account.clone(),
                probes: VecDeque::new(),
            };
            all.entry(id.clone()).or_insert_with(fresh).probes.push_back(&**probe);
        }
    }
    let now = Instant::now();
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by_cached_key(|arrears| arrears.account.spent(now));
    all
}

fn slice(batch: &Arc<Batch>, rows: &Range<usize>) -> Result<Option<Arc<Batch>>> {
    batch.select(&BooleanBuffer::collect_bool(batch.rows(), |row| rows.contains(&row)), usize::MAX)
}

impl Worker {
    pub(super) fn scan(&self, probes: &OpenProbes) -> Result<()> {
        let start = Instant::now();
        let mut room = FILE_BYTES.min(self.retention.memory_bytes / 8).max(1);
        for Arrears { id, account, mut probes } in arrears(probes) {
            while room > 0
                && start.elapsed() < SCAN_TIME
                && self.allowance.affords(&account, Instant::now())
                && let Some(probe) = probes.pop_front()
            {
                let found = self.allowance.charge(&account, || scan_slice(probe, &id))?;
                if let Some(bytes) = found {
                    room = room.saturating_sub(bytes);
                    probes.push_back(probe);
                }
            }
        }
        Ok(())
    }

    /// Gives up the backlogs that would hold up a probe's end, or keep history from the archive
    /// until it is evicted. Returns whether any is left that could be scanned at once.
    pub(super) fn shed_backlogs(&self, handle: Handle, probe: &mut Probe) -> bool {
        let mut can_go_on = false;
        let state = &probe.state;
        for matching in probe.matchings.values_mut().filter(|matching| matching.has_backlog()) {
            let is_afforded = self.allowance.affords(&matching.account, Instant::now());
            let mut history = lock(&self.history);
            matching.steps_since_end += u32::from(state.ended);
            if state.ended && (!is_afforded || matching.steps_since_end > STEPS_AFTER_END) {
                let is_history_whole = history.evicted(handle).is_none()
                    && state.archived.iter().all(|archived| archived.gaps.is_empty());
                if is_history_whole || !matching.has_caught_up() {
                    history.release(Use::Outgoing, matching.unsent_bytes());
                    matching.leave_to_reader();
                } else {
                    matching.give_up_backlog();
                }
            } else if !is_afforded && self.does_archive_lag(&history) {
                matching.give_up_backlog();
            } else {
                can_go_on |= is_afforded;
            }
        }
        can_go_on
    }
}

/// Evaluates a request's next rows, with the probe unlocked. Returns the bytes of the tuples
/// that it kept, or `None` if there was nothing to evaluate.
fn scan_slice(probe: &Mutex<Probe>, id: &str) -> Result<Option<usize>> {
    let next = (lock(probe).matchings.get_mut(id))
        .and_then(|matching| Some((matching.next_rows()?, matching.matcher.clone())));
    let Some(((block, rows), matcher)) = next else { return Ok(None) };
    let batch = block.unpack()?;
    let Some(part) = slice(&batch, &rows)? else { return Ok(None) };
    let is_divisible = rows.len() > 1;
    let fuel = Fuel::new(if is_divisible { Fuel::SLICE } else { Fuel::LONE_TUPLE });
    let matches = matcher.matches_with(&part, &fuel);

    let probe = &mut *lock(probe);
    let Some(matching) = probe.matchings.get_mut(id) else { return Ok(None) };
    if is_divisible && fuel.is_spent() {
        matching.narrow(rows.len());
        return Ok(Some(0));
    }
    if fuel.burnt() < Fuel::SLICE / 4 {
        matching.widen(batch.rows());
    }
    matching.done_until(rows.end, batch.rows());
    let Some(matches) = matches else { return Ok(Some(0)) };
    probe.figures.explained += matches.count() as u64;
    // Not charged to the cap: that would evict the very history being scanned.
    let kept = matching.count.add(&matcher, &part, &matches)?.map(|kept| packed(&kept, &block));
    let bytes = kept.as_ref().map_or(0, |kept| kept.bytes());
    matching.scanned.extend(kept);
    Ok(Some(bytes))
}
