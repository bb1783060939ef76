//! A segment: a file of packed blocks, which is read by range.
//!
//! It starts with its head, a line of JSON. The blocks are grouped in stripes, and the head says
//! where each column of each stripe lies, and what times and values it holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_buffer::Buffer;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::lang::batch::{Block, Bounds, Label, PackedColumn, Reason};
use crate::lang::time::Span;
use crate::lang::types::Schema;
use crate::record::channel::{ProbeId, layout};
use crate::version::{STORE_VERSION, parse_store, to_json};

/// A stripe is closed at either of these.
const STRIPE_ROWS: usize = 1 << 16;
const STRIPE_BYTES: usize = 1 << 20;
/// Far above what a worker writes, and a bound on what a forged chunk can expand to.
const MAX_CHUNK_BYTES: usize = 256 << 20;
const ZSTD_LEVEL: i32 = 1;

/// One probe's part of a segment that is being made.
pub(crate) struct Share {
    pub(crate) probe: ProbeId,
    /// Covers what it has in earlier segments: its tuples, and its rows for provenance.
    pub(crate) earlier: [Option<Span>; 2],
    pub(crate) blocks: Vec<Arc<Block>>,
}

/// A segment that is ready to be written.
pub(crate) struct Segment {
    /// The head, and then the rest.
    pub(crate) content: Vec<Buffer>,
    pub(crate) span: Span,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    version: u32,
    /// Once earlier segments have expired, this tells what was lost with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier: Vec<(ProbeId, [Option<Span>; 2])>,
    pub(crate) stripes: Vec<Stripe>,
}

/// Successive blocks of one probe, with one schema.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stripe {
    pub(crate) probe: ProbeId,
    pub(crate) reason: Reason,
    pub(crate) span: Span,
    /// Of each: its rows, and its label's epoch, sequence number and outputs.
    blocks: Vec<(usize, u64, u64, u32)>,
    /// The timestamps, and then each attribute.
    chunks: Vec<Chunk>,
}

/// One column of all the blocks of a stripe, each after its length.
#[derive(Serialize, Deserialize)]
struct Chunk {
    /// From the end of the head.
    start: u32,
    bytes: u32,
    checksum: u32,
    /// If it is compressed, the size that it had before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    expands_to: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bounds: Option<Bounds>,
}

impl Segment {
    pub(crate) fn bytes(&self) -> usize {
        self.content.iter().map(Buffer::len).sum()
    }

    /// At least one share has a block.
    pub(crate) fn encode(shares: &[Share]) -> Result<Segment> {
        let mut head = Head { version: STORE_VERSION, earlier: vec![], stripes: vec![] };
        let blocks = shares.iter().flat_map(|share| &share.blocks);
        let mut body = Vec::with_capacity(blocks.map(|block| block.bytes()).sum());
        for Share { probe, earlier, blocks } in shares {
            head.earlier.extend((*earlier != [None; 2]).then_some((*probe, *earlier)));
            let mut by_schema: BTreeMap<_, Vec<&Block>> = BTreeMap::new();
            for block in blocks {
                by_schema
                    .entry((block.label.reason, block.label.output()))
                    .or_default()
                    .push(block);
            }
            for blocks in by_schema.values() {
                head.stripes.extend(write_stripes(*probe, blocks, &mut body)?);
            }
        }
        let span = hull(head.stripes.iter().map(|stripe| stripe.span));
        let line = [to_json(&head)?, vec![b'\n']].concat();
        Ok(Segment { content: vec![line.into(), body.into()], span })
    }

    /// All the blocks of a segment that is at hand, and whose checksum is known to be right.
    pub(crate) fn decode(
        content: &[u8],
        schema_of: impl Fn(Label) -> Schema,
    ) -> Result<Vec<Block>> {
        let line = content.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
        let (mut blocks, body) = (vec![], &content[line.len()..]);
        for stripe in Head::parse(line)?.stripes {
            let schema = schema_of(stripe.label()?);
            let chunks = stripe.chunks.iter().map(|chunk| {
                let bytes =
                    body.get(chunk.start as usize..).and_then(|it| it.get(..chunk.bytes as usize));
                chunk.expand(bytes.ok_or_else(cut_short)?.to_vec())
            });
            blocks.extend(stripe.split(&schema, chunks.collect::<Result<_>>()?)?);
        }
        Ok(blocks)
    }
}

/// The chunks of one column lie together, so that a reader of that column needs one range.
fn write_stripes(probe: ProbeId, blocks: &[&Block], body: &mut Vec<u8>) -> Result<Vec<Stripe>> {
    let (mut rows, mut bytes) = (0, 0);
    let closes_stripe = |block: &&Block| {
        (rows, bytes) = (rows + block.rows, bytes + block.bytes());
        let is_full = rows >= STRIPE_ROWS || bytes >= STRIPE_BYTES;
        if is_full {
            (rows, bytes) = (0, 0);
        }
        is_full
    };
    let groups: Vec<&[&Block]> = blocks.split_inclusive(closes_stripe).collect();
    let mut stripes: Vec<Stripe> = groups.iter().map(|group| Stripe::of(probe, group)).collect();
    let has_text = blocks[0].schema.fields().iter().map(|(_, ty)| ty.has_text());
    for (at, has_text) in [false].into_iter().chain(has_text).enumerate() {
        for (stripe, group) in stripes.iter_mut().zip(&groups) {
            let columns: Vec<_> = group.iter().map(|block| &block.columns[at]).collect();
            stripe.chunks.push(Chunk::write(&columns, has_text, body)?);
        }
    }
    Ok(stripes)
}

impl Chunk {
    fn write(columns: &[&PackedColumn], has_text: bool, body: &mut Vec<u8>) -> Result<Chunk> {
        let start = body.len();
        for column in columns {
            body.extend((column.bytes.len() as u32).to_le_bytes());
            body.extend_from_slice(&column.bytes);
        }
        let expands_to = has_text.then_some((body.len() - start) as u32);
        if has_text {
            let smaller =
                zstd::bulk::compress(&body[start..], ZSTD_LEVEL).map_err(Error::internal)?;
            body.truncate(start);
            body.extend(smaller);
        }
        let both = |a: Option<Bounds>, b: Option<Bounds>| Some((a?.0.min(b?.0), a?.1.max(b?.1)));
        Ok(Chunk {
            start: start as u32,
            bytes: (body.len() - start) as u32,
            checksum: crc32fast::hash(&body[start..]),
            expands_to,
            bounds: columns.iter().map(|column| column.bounds).reduce(both).flatten(),
        })
    }

    fn expand(&self, bytes: Vec<u8>) -> Result<Buffer> {
        let Some(size) = self.expands_to else { return Ok(bytes.into()) };
        zstd::bulk::decompress(&bytes, MAX_CHUNK_BYTES.min(size as usize))
            .map(Buffer::from)
            .map_err(|error| Error::input(format!("it cannot be unpacked: {error}")))
    }
}

impl Head {
    pub(crate) fn parse(line: &[u8]) -> Result<Head> {
        parse_store(line)
    }

    /// Covers what the probe has in the worker's earlier segments.
    pub(crate) fn earlier(&self, probe: ProbeId, with_links: bool) -> Option<Span> {
        let (_, [tuples, links]) = self.earlier.iter().find(|(own, _)| *own == probe)?;
        tuples.iter().copied().chain(links.filter(|_| with_links)).reduce(Span::hull)
    }
}

impl Stripe {
    fn of(probe: ProbeId, blocks: &[&Block]) -> Stripe {
        let entry = |block: &&Block| {
            let Label { epoch, sequence, reached, .. } = block.label;
            (block.rows, epoch, sequence, reached)
        };
        Stripe {
            probe,
            reason: blocks[0].label.reason,
            span: hull(blocks.iter().map(|block| block.span)),
            blocks: blocks.iter().map(entry).collect(),
            chunks: vec![],
        }
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = Label> {
        let reason = self.reason;
        self.blocks.iter().map(move |&(_, epoch, sequence, reached)| Label {
            reason,
            epoch,
            sequence,
            reached,
        })
    }

    /// That of its first block, which has the schema of them all.
    pub(crate) fn label(&self) -> Result<Label> {
        self.labels().next().ok_or_else(cut_short)
    }

    /// Of the attribute at that position in its schema.
    pub(crate) fn bounds(&self, attribute: usize) -> Option<Bounds> {
        self.chunks.get(attribute + 1)?.bounds
    }

    /// Roughly, the memory that one of its rows takes once it is unpacked.
    pub(crate) fn bytes_per_row(&self) -> usize {
        let rows = self.blocks.iter().fold(1, |sum: usize, block| sum.saturating_add(block.0));
        let packed =
            self.chunks.iter().map(|chunk| chunk.expands_to.unwrap_or(chunk.bytes) as usize);
        packed.sum::<usize>() / rows + self.chunks.len() * size_of::<i64>()
    }

    /// The chunks of the timestamps, and of the attributes at those positions.
    fn chunks_of(&self, attributes: &[usize]) -> Result<Vec<&Chunk>> {
        let positions = [0].into_iter().chain(attributes.iter().map(|at| at + 1));
        positions.map(|at| self.chunks.get(at).ok_or_else(cut_short)).collect()
    }

    /// Where the timestamps and those attributes lie, from the end of the head.
    pub(crate) fn ranges(&self, attributes: &[usize]) -> Result<Vec<Range<u64>>> {
        let range =
            |chunk: &Chunk| chunk.start.into()..u64::from(chunk.start) + u64::from(chunk.bytes);
        Ok(self.chunks_of(attributes)?.into_iter().map(range).collect())
    }

    /// Its blocks with those attributes alone. `fetched` has the bytes of their [ranges](Self::ranges).
    pub(crate) fn blocks(
        &self,
        schema: &Schema,
        attributes: &[usize],
        fetched: impl Iterator<Item = Vec<u8>>,
    ) -> Result<Vec<Block>> {
        let chunks = self.chunks_of(attributes)?.into_iter().zip(fetched).map(|(chunk, bytes)| {
            layout::verify(&bytes, Some(chunk.checksum))?;
            chunk.expand(bytes)
        });
        let schema = attributes.iter().map(|at| schema.fields()[*at].clone()).collect();
        self.split(&schema, chunks.collect::<Result<_>>()?)
    }

    fn split(&self, schema: &Schema, mut chunks: Vec<Buffer>) -> Result<Vec<Block>> {
        let blocks = self.labels().zip(&self.blocks).map(|(label, &(rows, ..))| {
            let columns = chunks.iter_mut().map(|rest| next_column(rest).ok_or_else(cut_short));
            let columns = columns.collect::<Result<_>>()?;
            Ok(Block { label, rows, span: self.span, schema: schema.clone(), columns })
        });
        blocks.collect()
    }
}

/// Takes one block's column off the front of a chunk.
fn next_column(rest: &mut Buffer) -> Option<PackedColumn> {
    let (length, after) = rest.split_first_chunk::<4>()?;
    let length = after.get(..u32::from_le_bytes(*length) as usize)?.len();
    let bytes = rest.slice_with_length(4, length);
    rest.advance(4 + length);
    Some(PackedColumn { bytes, bounds: None })
}

fn cut_short() -> Error {
    Error::input("it is cut short")
}

fn hull(spans: impl Iterator<Item = Span>) -> Span {
    spans.reduce(Span::hull).unwrap_or(Span::ALL)
}
