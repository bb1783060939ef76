//! A channel: one folder per run.

mod connection;
mod folder;
pub mod lease;
pub mod notices;
mod progress;
mod remembered;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use erebus_engine::model::run::RunInfo;
use erebus_engine::record::channel::{Run, layout};
use erebus_engine::{Error, Result};

use self::connection::Connection;
pub use self::folder::Folder;
use crate::output::warn;
use crate::store::{self, Frozen};

/// How many earlier runs are read side by side.
const EARLIER_AT_ONCE: usize = 8;

#[derive(Clone)]
pub struct Channel {
    connection: Arc<Connection>,
    /// Folder names with what their run says of itself, newest first.
    runs: Vec<(String, Result<RunInfo>)>,
}

impl Channel {
    pub fn open(location: &str) -> Result<Channel> {
        let store = store::open(location)?;
        Channel { connection: Connection::new(store.clone(), store), runs: vec![] }.as_it_is_now()
    }

    /// As it is shown to people.
    pub fn location(&self) -> &str {
        self.connection.store.location()
    }

    /// Writes a small file, and deletes it again.
    pub fn try_writing(&self) -> Result<()> {
        let path = format!("doctor-{}", std::process::id());
        self.connection.store.write(&path, b"\n")?;
        self.connection.store.delete(&path)
    }

    /// The channel that a run is in.
    pub fn around(run: &Folder) -> Result<Channel> {
        Channel { connection: run.connection(), runs: vec![] }.as_it_is_now()
    }

    /// The newest run of each job but that of `own`, up to so many. They have no ancestry yet.
    pub fn other_jobs(&self, own: &RunInfo, most: usize) -> Vec<Run<Folder>> {
        let mut known = vec![own];
        let mut newest = vec![];
        for (name, info) in &self.runs {
            if let Some(info) =
                info.as_ref().ok().filter(|it| !known.iter().any(|job| it.is_of_the_job_of(job)))
                && newest.len() < most
            {
                known.push(info);
                newest.extend(self.run_in(name).map_err(warn_of_skipping));
            }
        }
        newest
    }

    /// Each file and folder is read once, so later changes may not be seen.
    pub fn open_frozen(location: &str) -> Result<Channel> {
        let store = store::open(location)?;
        let frozen = Arc::new(Frozen::new(store.clone()));
        Channel { connection: Connection::new(store, frozen), runs: vec![] }.as_it_is_now()
    }

    /// What a run says of itself is read only once.
    pub fn as_it_is_now(&self) -> Result<Channel> {
        let known: HashMap<&String, &RunInfo> =
            self.runs.iter().filter_map(|(name, info)| Some((name, info.as_ref().ok()?))).collect();
        let (source, names) = (&self.connection.source, self.connection.source.list("")?);
        let infos = self.connection.each(&names, |name| match known.get(name) {
            Some(info) => Some(Ok(RunInfo::clone(info))),
            None => {
                let json = source.read(&format!("{name}/{}", layout::RUN)).transpose()?;
                Some(json.and_then(|json| RunInfo::parse(&json)))
            }
        });
        let mut runs: Vec<_> =
            names.into_iter().zip(infos).filter_map(|(name, it)| Some((name, it?))).collect();
        // A run's id starts with the time of its submission. A copy under another name follows it.
        runs.sort_by_cached_key(|(name, info)| {
            let id = info.as_ref().map_or(name, |info| &info.run);
            Reverse((id.clone(), id == name, name.clone()))
        });
        Ok(Channel { connection: self.connection.clone(), runs })
    }

    /// The folder and the job of each run that `--job` selects, newest first.
    #[cfg(feature = "ui")]
    pub fn listing<'a>(&'a self, job: Option<&'a str>) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.names(job).map(|name| {
            let info = self.runs.iter().find(|(own, _)| own == name).map(|(_, info)| info);
            (name, info.and_then(|info| info.as_ref().ok()).map_or("", |info| info.job.as_str()))
        })
    }

    /// Without its ancestry.
    pub fn run_in(&self, name: &str) -> Result<Run<Folder>> {
        Run::open(Folder::new(self.connection.clone(), name))
            .map_err(|error| error.within(format!("{}/{name}", self.connection.store.location())))
    }

    /// Does some work on each run that `--job` selects, newest first. Those that cannot be read are
    /// named and skipped.
    pub fn each_run<R: Send>(
        &self,
        job: Option<&str>,
        work: impl Fn(Run<Folder>) -> R + Sync,
    ) -> Vec<R> {
        let names: Vec<&str> = self.names(job).collect();
        let done = self.connection.each(&names, |name| self.run_in(name).map(&work));
        done.into_iter().filter_map(|it| it.map_err(warn_of_skipping).ok()).collect()
    }

    /// Deletes a run's folder, and returns the bytes that it held.
    pub fn delete_run(&self, name: &str) -> Result<u64> {
        let store = &self.connection.store;
        let bytes = store.size(name)?;
        store.delete_folder(name).map(|()| bytes)
    }

    /// The runs that `--job` selects, newest first. Those that cannot be read are named and skipped.
    pub fn runs<'a>(&'a self, job: Option<&'a str>) -> impl Iterator<Item = Run<Folder>> + 'a {
        self.names(job).filter_map(|name| self.run_in(name).map_err(warn_of_skipping).ok())
    }

    /// The folders of the runs that `--job` selects, newest first.
    pub fn names<'a>(&'a self, job: Option<&'a str>) -> impl Iterator<Item = &'a str> {
        let fits = move |(name, info): &&(String, Result<RunInfo>)| {
            job.is_none_or(|job| {
                name == job || info.as_ref().is_ok_and(|info| info.job.eq_ignore_ascii_case(job))
            })
        };
        self.runs.iter().filter(fits).map(|(name, _)| name.as_str())
    }

    /// Tells a restored run what the runs of the same job before it saw.
    pub fn with_ancestry(&self, run: Run<Folder>) -> Result<Run<Folder>> {
        let (job, id) = (run.info.job.clone(), run.info.run.clone());
        let earlier: Vec<&str> = self.names(Some(&job)).filter(|name| **name < *id).collect();
        let read = |name: &&str| {
            let run = self.run_in(name).ok()?;
            Some(run.snapshot().map(|snapshot| (run, snapshot)))
        };
        let groups = earlier.chunks(EARLIER_AT_ONCE);
        run.after(groups.flat_map(|names| self.connection.each(names, read)).flatten())
    }

    /// The newest run that `--job` selects. If it is damaged, an older one is no substitute.
    pub fn newest(&self, job: Option<&str>) -> Result<Run<Folder>> {
        self.with_ancestry(self.run_in(self.newest_name(job)?)?)
    }

    pub fn newest_name<'a>(&'a self, job: Option<&'a str>) -> Result<&'a str> {
        if let Some(name) = self.names(job).next() {
            return Ok(name);
        }
        let mut jobs: Vec<&str> =
            self.runs.iter().flat_map(|(_, info)| info).map(|info| info.job.as_str()).collect();
        jobs.sort_unstable();
        jobs.dedup();
        let root = self.connection.store.location();
        let error = match job {
            Some(job) if !jobs.is_empty() => {
                Error::input(format!("the channel {root} has no job or run named {job}"))
                    .help(format!("its jobs are {}; erebus jobs lists their runs", jobs.join(", ")))
            }
            _ => Error::input(format!("the channel {root} holds no job"))
                .help("if a job should be there, erebus doctor tells why it is not"),
        };
        Err(error.until_a_job_starts())
    }
}

fn warn_of_skipping(error: Error) {
    warn(format!("skipped {}", error.message()));
}
