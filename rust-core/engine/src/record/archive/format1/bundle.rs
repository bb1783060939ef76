//! A bundle: what all the probes of one worker recorded since its last one.
//!
//! It is a line of JSON, and then an LZ4 frame for each section, which holds an Arrow stream.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use lz4_flex::frame::FrameDecoder;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::lang::batch::{self, Batch};
use crate::lang::time::Span;
use crate::model::graph::Graph;
use crate::record::channel::{ProbeId, layout};
use crate::version::parse;

/// Far above what a worker writes, and a bound on what a forged file can unpack to.
const MAX_SECTION_BYTES: u64 = 512 << 20;

/// It tells enough to skip a file without reading it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct BundleName {
    pub(crate) worker: String,
    pub(crate) number: u64,
    written_at: i64,
    pub(crate) bytes: u64,
    pub(crate) span: Span,
    checksum: u32,
}

impl BundleName {
    pub(crate) fn parse(name: &str) -> Option<BundleName> {
        let [worker, number, written_at, bytes, first, last, checksum, "bundle"] =
            name.split('.').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        layout::is_id(worker).then_some(BundleName {
            worker: worker.into(),
            number: number.parse().ok()?,
            written_at: written_at.parse().ok()?,
            bytes: bytes.parse().ok()?,
            span: Span::new(first.parse().ok()?, last.parse().ok()?)?,
            checksum: u32::from_str_radix(checksum, 16).ok()?,
        })
    }

    /// Within the run's folder.
    pub(crate) fn path(&self) -> String {
        format!("{}/{self}", layout::ARCHIVE)
    }
}

impl fmt::Display for BundleName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let BundleName { worker, number, written_at, bytes, span: Span { first, last }, checksum } =
            self;
        write!(f, "{worker}.{number}.{written_at}.{bytes}.{first}.{last}.{checksum:08x}.bundle")
    }
}

#[derive(Deserialize)]
struct Header {
    /// Once earlier bundles have expired, this tells what was lost with them.
    earlier: Vec<Extent>,
    #[serde(default)]
    earlier_links: Vec<Extent>,
    sections: Vec<Section>,
}

#[derive(Deserialize)]
struct Extent {
    probe: ProbeId,
    span: Span,
}

#[derive(Deserialize)]
struct Section {
    #[serde(flatten)]
    extent: Extent,
    bytes: usize,
}

pub(crate) struct Bundle {
    header: Header,
    frames: Vec<u8>,
}

impl Bundle {
    pub(crate) fn decode(name: &BundleName, mut content: Vec<u8>) -> Result<Bundle> {
        layout::verify(&content, Some(name.checksum))?;
        let line = content.iter().position(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let header = parse(&content[..line])?;
        content.drain(..line);
        Ok(Bundle { header, frames: content })
    }

    pub(crate) fn earlier(&self, probe: ProbeId, with_links: bool) -> Option<Span> {
        let links = self.header.earlier_links.iter().filter(|_| with_links);
        let own = self.header.earlier.iter().chain(links).filter(|extent| extent.probe == probe);
        own.map(|extent| extent.span).reduce(Span::hull)
    }

    /// The probe's batches, from the sections whose time is wanted.
    pub(crate) fn batches(
        &self,
        graph: &Graph,
        probe: ProbeId,
        is_wanted: impl Fn(Span) -> bool,
    ) -> Result<Vec<Arc<Batch>>> {
        let (mut rest, mut batches) = (&self.frames[..], vec![]);
        for Section { extent, bytes } in &self.header.sections {
            let frame = rest.split_off(..*bytes).ok_or_else(|| Error::input("it is cut short"))?;
            if extent.probe == probe && is_wanted(extent.span) {
                let mut stream = vec![];
                FrameDecoder::new(frame)
                    .take(MAX_SECTION_BYTES)
                    .read_to_end(&mut stream)
                    .map_err(|error| Error::input(format!("it cannot be unpacked: {error}")))?;
                let schema = |label| graph.recorded_schema(probe.input, label);
                batches.extend(batch::decode_format1(&stream, schema)?);
            }
        }
        Ok(batches)
    }
}
