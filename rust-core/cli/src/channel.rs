//! The directory channel: one folder per run.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use erebus_engine::channel::{
    Expectation, Files, Run, RunInfo, STARTUP_ID, layout, parse, to_json,
};
use erebus_engine::{Error, Result};

use crate::output::warn;

pub struct Folder(PathBuf);

fn failed(action: &str, path: &Path, error: &io::Error) -> Error {
    Error::input(format!("cannot {action} {}: {error}", path.display()))
}

/// `None` if there is no such file.
fn if_present<T>(action: &str, path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(failed(action, path, &error)),
    }
}

impl Files for Folder {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.0.join(folder);
        let entries =
            if_present("list", &path, fs::read_dir(&path))?.into_iter().flatten().flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(path);
        if_present("read", &path, fs::read(&path))
    }
}

impl Folder {
    /// Through a temporary name, so that no reader sees half of it.
    fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let path = self.0.join(path);
        let temporary = path.with_file_name(format!(".{}.tmp", std::process::id()));
        let written = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(&temporary, content))
            .and_then(|()| fs::rename(&temporary, &path));
        written.map_err(|error| failed("write", &path, &error))
    }

    pub fn put(&self, folder: &str, expectation: &Expectation) -> Result<()> {
        self.write(&layout::expectation(folder, &expectation.id), &to_json(expectation)?)
    }

    pub fn withdraw(&self, id: &str) -> Result<()> {
        if id == STARTUP_ID {
            return self.write(&format!("{}/{}", layout::ACTIVE, layout::STARTUP_WITHDRAWN), &[]);
        }
        let path = self.0.join(layout::expectation(layout::ACTIVE, id));
        // A read-only file system refuses to delete even what is not there.
        let deleted = if path.exists() { fs::remove_file(&path) } else { Ok(()) };
        if_present("delete", &path, deleted).map(drop)
    }

    /// Withdraws a question that nobody will want to see again, and removes its answer.
    pub fn discard(&self, id: &str) -> Result<()> {
        self.withdraw(id)?;
        // A worker may be writing there still; what it leaves is only litter.
        let _ = fs::remove_dir_all(self.0.join(layout::answers(id)));
        Ok(())
    }
}

pub struct Channel {
    root: PathBuf,
    /// Folder names with what their run says of itself, newest first.
    runs: Vec<(String, Result<RunInfo>)>,
}

impl Channel {
    pub fn open(location: &str) -> Result<Channel> {
        let root = local_path(location)?;
        let shown = std::path::absolute(&root).unwrap_or_else(|_| root.clone());
        if !root.is_dir() {
            let fault = if root.exists() { "is not a folder" } else { "does not exist" };
            return Err(Error::input(format!("the channel {} {fault}", shown.display()))
                .help("give --channel, or set EREBUS_CHANNEL, to the folder that the job names when it starts"));
        }
        let folder = Folder(root.clone());
        let mut runs = vec![];
        for name in folder.list("")? {
            let info = folder.read(&format!("{name}/{}", layout::RUN)).transpose();
            runs.extend(info.map(|json| (name, json.and_then(|json| parse(&json)))));
        }
        // A run's id starts with the time of its submission.
        runs.sort_by(|a, b| b.0.cmp(&a.0));
        Ok(Channel { root: shown, runs })
    }

    fn run_in(&self, name: &str) -> Result<Run<Folder>> {
        let path = self.root.join(name);
        Run::open(Folder(path.clone())).map_err(|error| error.within(path.display()))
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
    pub fn with_ancestry(&self, mut run: Run<Folder>) -> Result<Run<Folder>> {
        let (job, id) = (run.info.job.clone(), run.info.run.clone());
        let mut ancestors = self
            .matching(Some(&job))
            .filter(|name| **name < *id)
            .flat_map(|name| self.run_in(name));
        let mut was_restored = run.was_restored(&run.snapshot()?);
        while was_restored && let Some(earlier) = ancestors.next() {
            let snapshot = earlier.snapshot()?;
            run.inherit(&earlier.graph, &snapshot);
            was_restored = earlier.was_restored(&snapshot);
        }
        Ok(run)
    }

    /// The newest run that `--job` selects. If it is damaged, an older one is no substitute.
    pub fn newest(&self, job: Option<&str>) -> Result<Run<Folder>> {
        if let Some(name) = self.matching(job).next() {
            return self.with_ancestry(self.run_in(name)?);
        }
        let mut jobs: Vec<&str> =
            self.runs.iter().flat_map(|(_, info)| info).map(|info| info.job.as_str()).collect();
        jobs.sort_unstable();
        jobs.dedup();
        let root = self.root.display();
        Err(match job {
            Some(job) if !jobs.is_empty() => {
                Error::input(format!("the channel {root} has no job or run named {job}"))
                    .help(format!("its jobs are {}; erebus jobs lists their runs", jobs.join(", ")))
            }
            _ => Error::input(format!("the channel {root} holds no job"))
                .help("start one that calls Erebus.attach(env), or give another --channel"),
        })
    }
}

fn local_path(location: &str) -> Result<PathBuf> {
    if let Some(path) = location.strip_prefix("file:") {
        return Ok(format!("/{}", path.trim_start_matches('/')).into());
    }
    match location.split_once("://") {
        Some((scheme, _)) => {
            Err(Error::input(format!("this command cannot read a channel on {scheme}"))
                .help("give a local or mounted folder, or a file: URI"))
        }
        None => Ok(location.into()),
    }
}
