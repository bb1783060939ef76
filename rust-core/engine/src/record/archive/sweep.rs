//! Finds what is to be deleted from a channel, so that a job stays within its limits.
//!
//! All that the job's runs have written is put in the order of time, and is cut where the rest fits.
//! Any worker comes to the same result, so none needs to know of the others.

use std::collections::{BTreeMap, BTreeSet};

use super::Page;
use super::stock::{Questions, Workers, outdated_segments, superseded_records};
use crate::error::Result;
use crate::model::run::{Limits, RunInfo};
use crate::record::channel::{Files, Within, layout};

/// A job takes at most one part in this many of a disk's free space.
const DISK_SHARE: u64 = 10;
/// One part in this many of the size is left free, for what is written until the next sweep.
const MARGIN: u64 = 20;
/// What a worker's statuses, manifests, end records and reports are taken to weigh.
const WORKER_BYTES: u64 = 32 << 10;
/// A worker that has written a segment this recently is taken to go on writing.
const WRITER_MILLIS: i64 = 300_000;

/// Sweeps for one run.
pub(crate) struct Sweeper {
    own: RunInfo,
    limits: Limits,
    /// What the runs in the channel say of themselves, which never changes.
    known: BTreeMap<String, RunInfo>,
}

#[derive(Default)]
pub(crate) struct Swept {
    /// The paths to delete, in order. That of a folder ends in `/`.
    pub(crate) doomed: Vec<String>,
    /// How many workers share the archive.
    pub(crate) writers: usize,
    /// Whether the answers that are still being written have used up their half of the size.
    pub(crate) are_answers_full: bool,
}

/// One of the job's runs.
struct OwnRun<'a, F> {
    files: Within<'a, F>,
    workers: Workers,
    pages: BTreeMap<String, Page>,
    questions: Questions,
    /// All that it wrote up to then is too old.
    expiry: i64,
    has_ended: bool,
}

impl Sweeper {
    pub(crate) fn new(own: RunInfo, limits: Limits) -> Sweeper {
        Sweeper { own, limits, known: BTreeMap::new() }
    }

    /// How much may be written before the next sweep. `free` is the free space of the channel's disk.
    pub(crate) fn margin(&self, free: Option<u64>) -> u64 {
        self.size(free, 0) / MARGIN
    }

    /// What the job has taken counts as free, or the size would shrink as it is used.
    fn size(&self, free: Option<u64>, taken: u64) -> u64 {
        self.limits.bytes.min(free.map_or(u64::MAX, |free| free.saturating_add(taken) / DISK_SHARE))
    }

    /// Runs of other jobs are only deleted whole, at their own age. Those of format 1 stay.
    pub(crate) fn sweep(
        &mut self,
        channel: &impl Files,
        free: Option<u64>,
        now: i64,
    ) -> Result<Swept> {
        self.learn_runs(channel)?;
        let (mut swept, mut runs) = (Swept::default(), vec![]);
        for (name, info) in &self.known {
            let Some(Limits { age_millis, .. }) = info.limits else { continue };
            let files = Within::new(channel, name);
            if info.is_of_the_job_of(&self.own) {
                let expiry = now.saturating_sub(age_millis.min(self.limits.age_millis));
                match OwnRun::read(files, info, *name != self.own.run, expiry, now) {
                    Ok(run) => runs.push(run),
                    Err(error) if *name == self.own.run => return Err(error),
                    // One that is closed to us must not keep us from our own limits.
                    Err(_) => {}
                }
            } else if has_outlived(&files, info, now.saturating_sub(age_millis), now) {
                swept.doomed.extend(whole(&files));
            }
        }
        let segments =
            || runs.iter().flat_map(|run| run.pages.values()).flat_map(|it| &it.segments);
        let recent = segments().filter(|segment| segment.written_at > now - WRITER_MILLIS);
        swept.writers = recent.map(|segment| &segment.worker).collect::<BTreeSet<_>>().len();

        let mut dated: Vec<(i64, u64)> = runs.iter().flat_map(OwnRun::dated).collect();
        dated.sort_unstable_by(|a, b| b.cmp(a));
        let being_written = total(runs.iter().map(OwnRun::bytes_being_written));
        let size = self.size_for(free, &runs, being_written)?;
        swept.are_answers_full = being_written > size / 2;
        let mut room = (size - size / MARGIN).checked_sub(being_written);
        let first_too_many = dated.into_iter().find(|(_, bytes)| {
            room = room.and_then(|room| room.checked_sub(*bytes));
            room.is_none()
        });
        let cut = first_too_many.map_or(i64::MIN, |(written_at, _)| written_at);
        for run in &runs {
            swept.doomed.extend(run.outdated(cut, now)?);
        }
        Ok(swept)
    }

    /// A manifest still lists segments that have been deleted, so the disk's share takes a closer look.
    fn size_for<F: Files>(
        &self,
        free: Option<u64>,
        runs: &[OwnRun<F>],
        answers: u64,
    ) -> Result<u64> {
        if self.size(free, 0) == self.limits.bytes {
            return Ok(self.limits.bytes);
        }
        let archives =
            runs.iter().map(|run| super::Manifests::read(&run.files, |_| true, &mut vec![]));
        let archived = archives.map(|read| Ok(read?.bytes())).collect::<Result<Vec<_>>>()?;
        Ok(self.size(free, total(archived.into_iter().chain([answers]))))
    }

    fn learn_runs(&mut self, channel: &impl Files) -> Result<()> {
        let names: BTreeSet<String> = channel.list("")?.into_iter().collect();
        self.known.retain(|name, _| names.contains(name));
        for name in names.into_iter().filter(|name| layout::is_id(name)) {
            if self.known.contains_key(&name) {
                continue;
            }
            // Others' folders may be closed to us, and one under another name is somebody's copy.
            let json = Within::new(channel, &name).read(layout::RUN).ok().flatten();
            let info = json.and_then(|json| RunInfo::parse(&json).ok()).filter(|it| it.run == name);
            self.known
                .extend(info.map(|it| (name, RunInfo { startup: None, expected: vec![], ..it })));
        }
        Ok(())
    }
}

fn has_outlived(run: &impl Files, info: &RunInfo, expiry: i64, now: i64) -> bool {
    info.submitted_at <= expiry
        && Workers::read(run, info.submitted_at)
            .is_ok_and(|workers| workers.heard_at() <= expiry && workers.are_all_gone(now))
}

/// The bulk goes first, so that a deletion that is cut short leaves a run to be found again.
fn whole<F>(run: &Within<F>) -> [String; 3] {
    [&format!("{}/", layout::ARCHIVE), &format!("{}/", layout::ANSWERS), ""].map(|it| run.path(it))
}

fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

impl<'a, F: Files> OwnRun<'a, F> {
    fn read(
        files: Within<'a, F>,
        info: &RunInfo,
        may_have_ended: bool,
        expiry: i64,
        now: i64,
    ) -> Result<Self> {
        let workers = Workers::read(&files, info.submitted_at)?;
        Ok(OwnRun {
            has_ended: may_have_ended && workers.are_all_gone(now),
            pages: Page::read_all(&files, &mut vec![])?,
            questions: Questions::read(&files, expiry, now)?,
            files,
            workers,
            expiry,
        })
    }

    /// By the id of its question, when each large answer was last written to, and its size.
    fn answers(&self) -> BTreeMap<&str, (i64, u64)> {
        let mut answers: BTreeMap<&str, (i64, u64)> = BTreeMap::new();
        for (id, written) in self.workers.statuses.values().flat_map(|status| &status.answers) {
            let (at, bytes) = answers.entry(id).or_insert((i64::MIN, 0));
            (*at, *bytes) = (written.at.max(*at), written.bytes.saturating_add(*bytes));
        }
        answers.retain(|id, _| {
            self.questions.active.contains(*id) || self.questions.past.contains(*id)
        });
        answers
    }

    fn is_being_written(&self, answer: &str) -> bool {
        !self.has_ended && self.questions.active.contains(answer)
    }

    fn bytes_being_written(&self) -> u64 {
        let answers = self.answers().into_iter().filter(|(id, _)| self.is_being_written(id));
        total(answers.map(|(_, (_, bytes))| bytes))
    }

    /// When each thing that can be deleted was written, and its size.
    fn dated(&self) -> Vec<(i64, u64)> {
        let segments = self.pages.values().flat_map(|page| &page.segments);
        let answers = self.answers().into_iter().filter(|(id, _)| !self.is_being_written(id));
        let answers = answers.map(|(id, (at, bytes))| match self.questions.past.contains(id) {
            true => (at, bytes),
            false => (self.workers.heard_at(), bytes),
        });
        let newest = self.workers.heard_at();
        // Those of the workers that are running cannot be deleted, and do not grow.
        let records = self.workers.statuses.values().filter(|status| {
            self.has_ended
                || newest.saturating_sub(status.written_at) > status.period.saturating_mul(4)
        });
        (segments.map(|segment| (segment.written_at, segment.bytes)))
            .chain(answers)
            .chain(records.map(|status| (status.written_at, WORKER_BYTES)))
            .collect()
    }

    /// The paths of all that was written up to `cut_by_size`, or is too old.
    fn outdated(&self, cut_by_size: i64, now: i64) -> Result<Vec<String>> {
        let cut = cut_by_size.max(self.expiry);
        let pages = || self.pages.values().filter_map(|page| Some((page, page.segments.last()?)));
        let last_written =
            pages().map(|(_, last)| last.written_at).fold(self.workers.heard_at(), i64::max);
        if self.has_ended && last_written <= cut {
            return Ok(whole(&self.files).into());
        }
        let mut doomed = vec![];
        let mut pages: Vec<_> = pages().collect();
        pages.sort_by_key(|(_, last)| last.number);
        for (page, last) in pages {
            let is_closed = page.is_full() || self.workers.is_gone(&last.worker, now);
            doomed.extend(outdated_segments(&self.files, page, is_closed, cut)?);
        }
        for (id, (at, _)) in self.answers() {
            if at <= cut_by_size && self.questions.past.contains(id) {
                doomed.extend([
                    layout::request(layout::ASKED, id),
                    format!("{}/", layout::answers(id)),
                ]);
            }
        }
        doomed.extend(self.questions.stale.iter().cloned());
        doomed.extend(superseded_records(&self.files, &self.workers, cut, now)?);
        Ok(doomed.iter().map(|path| self.files.path(path)).collect())
    }
}
