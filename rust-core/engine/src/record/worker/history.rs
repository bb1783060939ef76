//! The recorded tuples of every probe of a worker, under one memory cap.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::Handle;
use crate::error::Result;
use crate::lang::batch::{Batch, Block};
use crate::lang::time::Span;
use crate::record::channel::Size;

/// A quiet probe seals a few rows per tick, and a block's fixed cost would then fill the cap.
const SMALL_BLOCK_ROWS: usize = 256;
const SMALL_BLOCK_BYTES: usize = 16 << 10;
const SMALL_BLOCKS_TO_MERGE: usize = 16;
/// However small the cap is, the adapter needs arrays to record in.
const LEAST_ROOM_FOR_OPEN_BATCHES: usize = 2 << 20;

#[derive(Default)]
struct Shelf {
    blocks: VecDeque<Arc<Block>>,
    bytes: usize,
    evicted: Option<Span>,
    /// Apart, since no ordinary answer lacks anything for them.
    evicted_links: Option<Span>,
    /// Tuples before this time are past `erebus.history.age`.
    horizon: Option<i64>,
}

impl Shelf {
    fn note_evicted(&mut self, from: &Block, span: Span) {
        let is_link = from.label.reason.is_link();
        span.add_to(if is_link { &mut self.evicted_links } else { &mut self.evicted });
    }

    fn evict_oldest(&mut self) -> Option<usize> {
        let oldest = self.blocks.pop_front()?;
        self.note_evicted(&oldest, oldest.span);
        self.bytes -= oldest.bytes();
        Some(oldest.bytes())
    }

    fn trim(&mut self) -> Result<()> {
        let Some(horizon) = self.horizon else { return Ok(()) };
        for block in std::mem::take(&mut self.blocks) {
            // Tuples with no timestamp have no age, and stay until memory runs out.
            if block.span == Span::ALL || block.span.first >= horizon {
                self.blocks.push_back(block);
                continue;
            }
            let tuples = block.unpack()?;
            let times = tuples.rowtimes();
            let last =
                times.iter().copied().filter(|time| *time < horizon).max().unwrap_or(horizon);
            self.note_evicted(&block, Span { first: block.span.first, last });
            let young = BooleanBuffer::collect_bool(times.len(), |row| times[row] >= horizon);
            self.blocks.extend(tuples.select(&young, usize::MAX)?.map(|it| Arc::new(it.pack())));
        }
        Ok(())
    }

    /// Epochs before `settled` can no longer be replayed, so they need not be kept apart.
    fn compact(&mut self, settled: u64) -> Result<()> {
        let is_small = |block: &&Arc<Block>| {
            block.rows < SMALL_BLOCK_ROWS && block.bytes() < SMALL_BLOCK_BYTES
        };
        let small = self.blocks.iter().rev().take_while(is_small).count();
        if small < SMALL_BLOCKS_TO_MERGE {
            return Ok(());
        }
        let mut groups: BTreeMap<_, Vec<Arc<Block>>> = BTreeMap::new();
        for block in self.blocks.split_off(self.blocks.len() - small) {
            let epoch = Some(block.label.epoch).filter(|epoch| *epoch >= settled);
            groups.entry((epoch, block.label.reason, block.label.reached)).or_default().push(block);
        }
        for group in groups.values() {
            self.blocks.push_back(if group.len() == 1 {
                group[0].clone()
            } else {
                let parts = group.iter().map(|block| block.unpack()).collect::<Result<Vec<_>>>()?;
                Arc::new(Batch::concat(&parts)?.pack())
            });
        }
        Ok(())
    }
}

/// Whether no request has yet to evaluate it.
fn is_at_rest(block: &Arc<Block>) -> bool {
    Arc::weak_count(block) == 0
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
        self.blocks(probe).take_while(|block| is_at_rest(block)).map(|block| block.bytes()).sum()
    }

    pub(super) fn size(&self) -> Size {
        let blocks = self.shelves.values().flat_map(|shelf| &shelf.blocks);
        Size { tuples: blocks.map(|block| block.rows as u64).sum(), bytes: self.held() as u64 }
    }

    pub(super) fn append(&mut self, probe: Handle, block: Arc<Block>) {
        let shelf = self.shelves.entry(probe).or_default();
        shelf.bytes += block.bytes();
        self.used += block.bytes();
        shelf.blocks.push_back(block);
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

    /// Rewrites blocks, so it must not run while a scan still refers to them.
    pub(super) fn tidy(&mut self, probe: Handle, settled: u64) -> Result<()> {
        let Some(shelf) = self.shelves.get_mut(&probe) else { return Ok(()) };
        shelf.trim()?;
        shelf.compact(settled)?;
        let before = std::mem::replace(
            &mut shelf.bytes,
            shelf.blocks.iter().map(|block| block.bytes()).sum(),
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

    pub(super) fn blocks(&self, probe: Handle) -> impl Iterator<Item = &Arc<Block>> {
        self.shelves.get(&probe).into_iter().flat_map(|shelf| &shelf.blocks)
    }

    /// Removes the oldest blocks, about `bytes` of them, for writing.
    pub(super) fn take(&mut self, probe: Handle, bytes: usize) -> Vec<Arc<Block>> {
        let Some(shelf) = self.shelves.get_mut(&probe) else { return vec![] };
        let (mut taken, keep) = (vec![], shelf.bytes.saturating_sub(bytes));
        while shelf.bytes > keep
            && shelf.blocks.front().is_some_and(is_at_rest)
            && let Some(block) = shelf.blocks.pop_front()
        {
            shelf.bytes -= block.bytes();
            self.used -= block.bytes();
            taken.push(block);
        }
        taken
    }

    /// Forgets a probe whose history has all been taken, and says what it had evicted.
    pub(super) fn remove(&mut self, probe: Handle) -> Option<Span> {
        self.shelves.remove(&probe)?.evicted
    }
}
