//! A channel: one folder per run.

pub mod lease;
mod remembered;

use std::sync::Arc;
use std::time::Duration;

use erebus_engine::model::request::{Request, is_startup};
use erebus_engine::model::run::RunInfo;
use erebus_engine::record::channel::{Files, Run, layout};
use erebus_engine::version::{parse, to_json};
use erebus_engine::{Error, Result};

use self::remembered::Remembered;
use crate::output::warn;
use crate::store::{self, Store};

/// One run's files.
pub struct Folder {
    store: Arc<dyn Store>,
    run: String,
    remembered: Remembered,
}

impl Files for Folder {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let names = self.store.list(&self.path(folder))?;
        self.remembered.keep_only(folder, &names);
        Ok(names)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.remembered.or_read(path, || self.store.read(&self.path(path)))
    }
}

impl Folder {
    fn path(&self, within: &str) -> String {
        format!("{}/{within}", self.run)
    }

    /// The same folder, for another thread.
    pub fn another(&self) -> Folder {
        Folder {
            store: self.store.clone(),
            run: self.run.clone(),
            remembered: Remembered::default(),
        }
    }

    pub fn is(&self, other: &Folder) -> bool {
        self.run == other.run
    }

    pub fn is_on_a_server(&self) -> bool {
        self.store.location().contains("://")
    }

    pub fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        self.store.write(&self.path(path), content)
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.store.delete(&self.path(path))
    }

    pub fn poll_period(&self) -> Duration {
        self.store.poll_period()
    }

    pub fn put(&self, folder: &str, request: &Request) -> Result<()> {
        self.write(&layout::request(folder, &request.id), &to_json(request)?)
    }

    pub fn withdraw(&self, id: &str) -> Result<()> {
        if is_startup(id) {
            let path = format!("{}/{}", layout::ACTIVE, layout::withdrawal(id));
            return self.write(&path, &[]);
        }
        lease::forget(self, id);
        self.delete(&layout::request(layout::ACTIVE, id))
    }

    pub fn set_paused(&self, paused: bool) -> Result<()> {
        let path = self.path(&format!("{}/{}", layout::ACTIVE, layout::PAUSED));
        if paused { self.store.write(&path, &[]) } else { self.store.delete(&path) }
    }

    /// Withdraws a question that nobody will want to see again, and removes its answer.
    pub fn discard(&self, id: &str) -> Result<()> {
        self.withdraw(id)?;
        self.delete_answers(id);
        Ok(())
    }

    /// A worker may be writing there still; what it leaves is only litter.
    pub fn delete_answers(&self, id: &str) {
        let _ = self.store.delete_folder(&self.path(&layout::answers(id)));
    }
}

#[derive(Clone)]
pub struct Channel {
    store: Arc<dyn Store>,
    /// Folder names with what their run says of itself, newest first.
    runs: Vec<(String, Result<RunInfo>)>,
}

impl Channel {
    pub fn open(location: &str) -> Result<Channel> {
        Channel { store: store::open(location)?, runs: vec![] }.as_it_is_now()
    }

    /// What a run says of itself is read only once.
    pub fn as_it_is_now(&self) -> Result<Channel> {
        let (store, mut runs) = (self.store.clone(), vec![]);
        for name in store.list("")? {
            if let Some(known) = self.runs.iter().find(|(own, info)| *own == name && info.is_ok()) {
                runs.push(known.clone());
                continue;
            }
            let info = store.read(&format!("{name}/{}", layout::RUN)).transpose();
            runs.extend(info.map(|json| (name, json.and_then(|json| parse(&json)))));
        }
        // A run's id starts with the time of its submission.
        runs.sort_by(|a, b| b.0.cmp(&a.0));
        Ok(Channel { store, runs })
    }

    /// The folder and the job of each run that `--job` selects, newest first.
    #[cfg(feature = "ui")]
    pub fn listing<'a>(&'a self, job: Option<&'a str>) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.matching(job).map(|name| {
            let info = self.runs.iter().find(|(own, _)| own == name).map(|(_, info)| info);
            (name, info.and_then(|info| info.as_ref().ok()).map_or("", |info| info.job.as_str()))
        })
    }

    /// Without its ancestry.
    pub fn run_in(&self, name: &str) -> Result<Run<Folder>> {
        Run::open(Folder {
            store: self.store.clone(),
            run: name.into(),
            remembered: Remembered::default(),
        })
        .map_err(|error| error.within(format!("{}/{name}", self.store.location())))
    }

    /// The runs that `--job` selects, newest first. Those that cannot be read are named and skipped.
    pub fn runs<'a>(&'a self, job: Option<&'a str>) -> impl Iterator<Item = Run<Folder>> + 'a {
        let readable = |name| {
            self.run_in(name).map_err(|error| warn(format!("skipped {}", error.message()))).ok()
        };
        self.matching(job).filter_map(readable)
    }

    fn matching<'a>(&'a self, job: Option<&'a str>) -> impl Iterator<Item = &'a str> {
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
        let earlier = self.matching(Some(&job)).filter(|name| **name < *id);
        run.after(earlier.flat_map(|name| self.run_in(name)))
    }

    /// The newest run that `--job` selects. If it is damaged, an older one is no substitute.
    pub fn newest(&self, job: Option<&str>) -> Result<Run<Folder>> {
        self.with_ancestry(self.run_in(self.newest_name(job)?)?)
    }

    pub fn newest_name<'a>(&'a self, job: Option<&'a str>) -> Result<&'a str> {
        if let Some(name) = self.matching(job).next() {
            return Ok(name);
        }
        let mut jobs: Vec<&str> =
            self.runs.iter().flat_map(|(_, info)| info).map(|info| info.job.as_str()).collect();
        jobs.sort_unstable();
        jobs.dedup();
        let root = self.store.location();
        let error = match job {
            Some(job) if !jobs.is_empty() => {
                Error::input(format!("the channel {root} has no job or run named {job}"))
                    .help(format!("its jobs are {}; erebus jobs lists their runs", jobs.join(", ")))
            }
            _ => Error::input(format!("the channel {root} holds no job"))
                .help("start one that calls Erebus.attach(env), or give another --channel"),
        };
        Err(error.until_a_job_starts())
    }
}
