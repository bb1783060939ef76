//! Manifests: the lists of each worker's segments, by which nobody has to list the archive itself.
//!
//! A worker's manifest comes in pages, and it rewrites only the last. Each page's segments have a
//! folder of their own. Segments expire from the oldest on, so the first folder that is not empty
//! tells which are left.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Head, Segment};
use crate::error::{Error, Result};
use crate::lang::time::Span;
use crate::record::channel::{Archived, Damage, Files, ProbeId, layout, records};
use crate::version::FORMAT_VERSION;

const PAGE_SEGMENTS: u64 = 128;
/// How many of the oldest segments are tried, for one that tells what has expired.
const HEADS_TO_TRY: usize = 8;

/// A page of one worker's manifest.
#[derive(Serialize, Deserialize)]
pub(crate) struct Page {
    version: u32,
    pub(crate) segments: Vec<Listed>,
}

/// A segment, as a manifest lists it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) worker: String,
    pub(crate) number: u64,
    pub(crate) written_at: i64,
    pub(crate) bytes: u64,
    /// Covers its timestamps.
    pub(crate) span: Span,
    head_bytes: u32,
    head_checksum: u32,
}

impl Page {
    pub(crate) fn new() -> Page {
        Page { version: FORMAT_VERSION, segments: vec![] }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.segments.len() as u64 >= PAGE_SEGMENTS
    }

    /// The pages of a run by their names, but for those that cannot be trusted.
    pub(super) fn read_all(
        run: &impl Files,
        damage: &mut Vec<Damage>,
    ) -> Result<BTreeMap<String, Page>> {
        let mut pages = records::latest::<Page>(run, layout::MANIFESTS, damage)?;
        pages.retain(|name, page| {
            let fits = page.segments.iter().all(|segment| segment.page() == *name);
            if !fits {
                let file = format!("{}/{name}.*", layout::MANIFESTS);
                damage.push(Damage {
                    file,
                    problem: "it lists segments that are not its own".into(),
                });
            }
            fits
        });
        Ok(pages)
    }
}

impl Listed {
    pub(crate) fn of(segment: &Segment, worker: &str, number: u64, written_at: i64) -> Listed {
        Listed {
            worker: worker.into(),
            number,
            written_at,
            bytes: segment.bytes() as u64,
            span: segment.span,
            head_bytes: segment.content[0].len() as u32,
            head_checksum: crc32fast::hash(&segment.content[0]),
        }
    }

    /// The name of its page, which is also that of its folder.
    pub(crate) fn page(&self) -> String {
        format!("{}-{}", self.worker, self.number / PAGE_SEGMENTS)
    }

    pub(super) fn folder(&self) -> String {
        format!("{}/{}", layout::ARCHIVE, self.page())
    }

    pub(super) fn name(&self) -> String {
        format!("{}.segment", self.number)
    }

    /// Within the run's folder.
    pub(crate) fn path(&self) -> String {
        format!("{}/{}", self.folder(), self.name())
    }

    pub(crate) fn damage(&self, error: &Error) -> Damage {
        Damage { file: self.path(), problem: error.message().into() }
    }

    /// `None` if the segment has gone. The outer error is the channel's, and the inner the file's.
    pub(crate) fn read_head(&self, run: &dyn Files) -> Result<Option<Result<Head>>> {
        let head = 0..self.head_bytes.into();
        Ok(run.read_ranges(&self.path(), &[head])?.map(|parts| {
            let line = parts.concat();
            layout::verify(&line, Some(self.head_checksum))?;
            Head::parse(&line)
        }))
    }

    /// Ranges that count from the end of its head. `None` if the segment has gone.
    pub(crate) fn read_body(
        &self,
        run: &dyn Files,
        ranges: &[Range<u64>],
    ) -> Result<Option<Vec<Vec<u8>>>> {
        let start = u64::from(self.head_bytes);
        let ranges: Vec<_> = ranges.iter().map(|it| start + it.start..start + it.end).collect();
        run.read_ranges(&self.path(), &ranges)
    }
}

/// What the archive of a run still holds, by worker.
pub(crate) struct Manifests(BTreeMap<String, Remaining>);

/// One worker's segments that have not expired.
struct Remaining {
    segments: Vec<Listed>,
    /// If some have expired: the first that could be read, which tells what those held.
    oldest: Option<(u64, Head)>,
}

impl Manifests {
    /// Those of the workers that are `wanted`.
    pub(crate) fn read(
        run: &impl Files,
        is_wanted: impl Fn(&str) -> bool,
        damage: &mut Vec<Damage>,
    ) -> Result<Manifests> {
        let mut by_worker: BTreeMap<String, Vec<Listed>> = BTreeMap::new();
        for segment in Page::read_all(run, damage)?.into_values().flat_map(|page| page.segments) {
            by_worker.entry(segment.worker.clone()).or_default().push(segment);
        }
        by_worker.retain(|worker, _| is_wanted(worker));
        let (workers, listed): (Vec<_>, Vec<_>) = by_worker.into_iter().unzip();
        let remaining = run.each(&listed, |run, listed| Remaining::of(run, listed.clone()));
        let all = workers.into_iter().zip(remaining).map(|(worker, it)| Ok((worker, it?)));
        all.collect::<Result<_>>().map(Manifests)
    }

    pub(crate) fn bytes(&self) -> u64 {
        let segments = self.0.values().flat_map(|remaining| &remaining.segments);
        segments.fold(0, |sum, segment| sum.saturating_add(segment.bytes))
    }

    /// In the order of their numbers.
    pub(crate) fn segments(&self, worker: &str) -> &[Listed] {
        self.0.get(worker).map_or(&[], |remaining| &remaining.segments)
    }

    /// Of a segment that has gone: whether all before it have too, as they would by expiring.
    pub(crate) fn may_have_expired(&self, run: &impl Files, gone: &Listed) -> Result<bool> {
        let oldest = self.segments(&gone.worker).first().unwrap_or(gone);
        Ok(oldest.read_head(run)?.is_none())
    }

    /// The first segment of the probe that has not expired, and the time that those before it cover.
    pub(crate) fn start(
        &self,
        probe: ProbeId,
        archived: &Archived,
        with_links: bool,
    ) -> (u64, Option<Span>) {
        let all_gone = (archived.until, archived.cover(with_links));
        let Some(Remaining { segments, oldest }) = self.0.get(&archived.worker) else {
            return all_gone;
        };
        match (segments.first(), oldest) {
            (Some(first), _) if first.number <= archived.first => (archived.first, None),
            (_, Some((number, head))) if *number < archived.until => {
                (*number, head.earlier(probe, with_links))
            }
            _ => all_gone,
        }
    }
}

impl Remaining {
    fn of(run: &dyn Files, mut segments: Vec<Listed>) -> Result<Remaining> {
        segments.sort_by_key(|segment| segment.number);
        let mut expired = 0;
        for page in segments.chunk_by(|a, b| a.number / PAGE_SEGMENTS == b.number / PAGE_SEGMENTS) {
            let names = run.list(&page[0].folder())?;
            let gone = page.iter().take_while(|segment| !names.contains(&segment.name())).count();
            expired += gone;
            if gone < page.len() {
                break;
            }
        }
        segments.drain(..expired);
        let mut oldest = None;
        for segment in segments.iter().take(HEADS_TO_TRY).take_while(|segment| segment.number > 0) {
            if let Some(Ok(head)) = segment.read_head(run)? {
                oldest = Some((segment.number, head));
                break;
            }
        }
        Ok(Remaining { segments, oldest })
    }
}
