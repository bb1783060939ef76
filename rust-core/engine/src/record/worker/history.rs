//! The recorded tuples of every probe of a worker, under one memory cap.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::Handle;
use crate::error::Result;
use crate::lang::batch::Batch;
use crate::lang::time::Span;
use crate::record::channel::Size;

/// A quiet probe seals a few rows per tick, and a batch's fixed cost would then fill the cap.
const SMALL_BATCH_ROWS: usize = 256;
const SMALL_BATCHES_TO_MERGE: usize = 16;
/// However small the cap is, the adapter needs arrays to record in.
const LEAST_ROOM_FOR_OPEN_BATCHES: usize = 2 << 20;

#[derive(Default)]
struct Shelf {
    batches: VecDeque<Arc<Batch>>,
    bytes: usize,
    evicted: Option<Span>,
    /// Apart, since no ordinary answer lacks anything for them.
    evicted_links: Option<Span>,
    /// Tuples before this time are past `erebus.history.age`.
    horizon: Option<i64>,
}

impl Shelf {
    fn note_evicted(&mut self, from: &Batch, span: Span) {
        let is_link = from.label.reason.is_link();
        span.add_to(if is_link { &mut self.evicted_links } else { &mut self.evicted });
    }

    fn evict_oldest(&mut self) -> Option<usize> {
        let oldest = self.batches.pop_front()?;
        self.note_evicted(&oldest, oldest.span());
        self.bytes -= oldest.bytes();
        Some(oldest.bytes())
    }

    fn trim(&mut self) -> Result<()> {
        let Some(horizon) = self.horizon else { return Ok(()) };
        for batch in std::mem::take(&mut self.batches) {
            // Tuples with no timestamp have no age, and stay until memory runs out.
            if batch.span() == Span::ALL || batch.span().first >= horizon {
                self.batches.push_back(batch);
                continue;
            }
            let times = batch.rowtimes();
            let last =
                times.iter().copied().filter(|time| *time < horizon).max().unwrap_or(horizon);
            self.note_evicted(&batch, Span { first: batch.span().first, last });
            let young = BooleanBuffer::collect_bool(times.len(), |row| times[row] >= horizon);
            self.batches.extend(batch.select(&young, usize::MAX)?);
        }
        Ok(())
    }

    /// Epochs before `settled` can no longer be replayed, so they need not be kept apart.
    fn compact(&mut self, settled: u64) -> Result<()> {
        let small =
            self.batches.iter().rev().take_while(|batch| batch.rows() < SMALL_BATCH_ROWS).count();
        if small < SMALL_BATCHES_TO_MERGE {
            return Ok(());
        }
        let mut groups: BTreeMap<_, Vec<Arc<Batch>>> = BTreeMap::new();
        for batch in self.batches.split_off(self.batches.len() - small) {
            let epoch = Some(batch.label.epoch).filter(|epoch| *epoch >= settled);
            groups.entry((epoch, batch.label.reason, batch.label.reached)).or_default().push(batch);
        }
        for group in groups.values() {
            self.batches.push_back(if group.len() == 1 {
                group[0].clone()
            } else {
                Arc::new(Batch::concat(group)?)
            });
        }
        Ok(())
    }
}

/// Whether no request has yet to evaluate it.
fn is_at_rest(batch: &Arc<Batch>) -> bool {
    Arc::weak_count(batch) == 0
}

pub(super) struct History {
    cap: usize,
    shelves: BTreeMap<Handle, Shelf>,
    /// What the shelves hold, and all that is reserved.
    used: usize,
    reserved: [usize; 2],
    /// The adapter's heap arrays, in which tuples wait until their batch is sealed.
    open_batches: usize,
}

/// Memory that is not history but counts against its cap.
#[derive(Debug, Clone, Copy)]
pub(super) enum Use {
    /// Tuples waiting to be written to the channel.
    Outgoing,
    JoinBookkeeping,
}

impl History {
    pub(super) fn new(cap: usize) -> History {
        History { cap, shelves: BTreeMap::new(), used: 0, reserved: [0; 2], open_batches: 0 }
    }

    #[cfg(test)]
    pub(super) fn used(&self) -> usize {
        self.used
    }

    /// What the shelves hold.
    pub(super) fn held(&self) -> usize {
        self.used - self.reserved.iter().sum::<usize>() - self.charge_for_open_batches()
    }

    pub(super) fn bytes(&self, probe: Handle) -> usize {
        self.shelves.get(&probe).map_or(0, |shelf| shelf.bytes)
    }

    /// What could be [taken](Self::take).
    pub(super) fn bytes_at_rest(&self, probe: Handle) -> usize {
        self.batches(probe).take_while(|batch| is_at_rest(batch)).map(|batch| batch.bytes()).sum()
    }

    pub(super) fn size(&self) -> Size {
        let batches = self.shelves.values().flat_map(|shelf| &shelf.batches);
        Size { tuples: batches.map(|batch| batch.rows() as u64).sum(), bytes: self.held() as u64 }
    }

    pub(super) fn append(&mut self, probe: Handle, batch: Arc<Batch>) {
        let shelf = self.shelves.entry(probe).or_default();
        shelf.bytes += batch.bytes();
        self.used += batch.bytes();
        shelf.batches.push_back(batch);
        self.make_room();
    }

    /// Evicts from whichever probe holds most, so a busy one cannot take a quiet one's share.
    fn make_room(&mut self) {
        while self.used > self.cap {
            let fullest = self.shelves.values_mut().max_by_key(|shelf| shelf.bytes);
            let Some(freed) = fullest.and_then(Shelf::evict_oldest) else { return };
            self.used -= freed;
        }
    }

    /// Whether that use can have `bytes` more: each may take a quarter of the cap.
    pub(super) fn has_room(&self, purpose: Use, bytes: usize) -> bool {
        self.reserved[purpose as usize].saturating_add(bytes) <= self.cap / 4
    }

    pub(super) fn reserve(&mut self, purpose: Use, bytes: usize) {
        self.reserved[purpose as usize] += bytes;
        self.used += bytes;
        self.make_room();
    }

    pub(super) fn release(&mut self, purpose: Use, bytes: usize) {
        let bytes = bytes.min(self.reserved[purpose as usize]);
        self.reserved[purpose as usize] -= bytes;
        self.used -= bytes;
    }

    /// Grants an open batch `bytes` more, if there is room. `held` is what it has already, or 0 if
    /// it cannot do without them. One that only grows gets less the larger it is, so that a busy
    /// input leaves room for the others.
    pub(super) fn reserve_batch(&mut self, bytes: usize, held: usize) -> bool {
        let share = (self.cap / 2).max(LEAST_ROOM_FOR_OPEN_BATCHES);
        let spare = if held == 0 { 0 } else { share / 2 + 4 * held };
        let granted = self.open_batches + bytes + spare <= share;
        if granted {
            self.set_open_batches(self.open_batches + bytes);
        }
        granted
    }

    pub(super) fn release_batch(&mut self, bytes: usize) {
        self.set_open_batches(self.open_batches.saturating_sub(bytes));
    }

    fn set_open_batches(&mut self, bytes: usize) {
        self.used -= self.charge_for_open_batches();
        self.open_batches = bytes;
        self.used += self.charge_for_open_batches();
        self.make_room();
    }

    fn charge_for_open_batches(&self) -> usize {
        self.open_batches.min(self.cap / 2)
    }

    pub(super) fn set_horizon(&mut self, probe: Handle, horizon: i64) {
        self.shelves.entry(probe).or_default().horizon = Some(horizon);
    }

    /// Rewrites batches, so it must not run while a scan still refers to them.
    pub(super) fn tidy(&mut self, probe: Handle, settled: u64) -> Result<()> {
        let Some(shelf) = self.shelves.get_mut(&probe) else { return Ok(()) };
        shelf.trim()?;
        shelf.compact(settled)?;
        let before = std::mem::replace(
            &mut shelf.bytes,
            shelf.batches.iter().map(|batch| batch.bytes()).sum(),
        );
        self.used = self.used - before + shelf.bytes;
        self.make_room();
        Ok(())
    }

    pub(super) fn evicted(&self, probe: Handle) -> Option<Span> {
        self.shelves.get(&probe)?.evicted
    }

    pub(super) fn evicted_links(&self, probe: Handle) -> Option<Span> {
        self.shelves.get(&probe)?.evicted_links
    }

    pub(super) fn take_evicted(&mut self, probe: Handle) -> Option<Span> {
        self.shelves.get_mut(&probe)?.evicted.take()
    }

    pub(super) fn batches(&self, probe: Handle) -> impl Iterator<Item = &Arc<Batch>> {
        self.shelves.get(&probe).into_iter().flat_map(|shelf| &shelf.batches)
    }

    /// Removes the oldest batches, about `bytes` of them, for writing.
    pub(super) fn take(&mut self, probe: Handle, bytes: usize) -> Vec<Arc<Batch>> {
        let Some(shelf) = self.shelves.get_mut(&probe) else { return vec![] };
        let (mut taken, keep) = (vec![], shelf.bytes.saturating_sub(bytes));
        while shelf.bytes > keep
            && shelf.batches.front().is_some_and(is_at_rest)
            && let Some(batch) = shelf.batches.pop_front()
        {
            shelf.bytes -= batch.bytes();
            self.used -= batch.bytes();
            taken.push(batch);
        }
        taken
    }

    /// Forgets a probe whose history has all been taken, and says what it had evicted.
    pub(super) fn remove(&mut self, probe: Handle) -> Option<Span> {
        self.shelves.remove(&probe)?.evicted
    }
}
