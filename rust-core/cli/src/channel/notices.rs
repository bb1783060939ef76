//! The notices that jobs leave when Erebus is off for them. The jar's `OffNotice` writes them.

use erebus_engine::Result;
use serde::Deserialize;

use super::Channel;

const FOLDER: &str = "off";
/// What a notice has for the name of a job, if that may hold a secret.
const HIDDEN_NAME: &str = "***";

/// Why Erebus is off for a job.
#[derive(Deserialize)]
pub struct Notice {
    pub job: String,
    #[serde(rename = "where")]
    pub place: Place,
    pub why: String,
    pub written_at: i64,
}

/// The process that met the fault.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Client,
    TaskManager,
}

impl Notice {
    fn may_be_of(&self, job: &str) -> bool {
        self.job == HIDDEN_NAME || self.job.eq_ignore_ascii_case(job)
    }
}

impl Channel {
    /// Those of the jobs that `--job` selects, newest first, unless the job has been submitted again.
    pub fn notices(&self, job: Option<&str>) -> Result<Vec<Notice>> {
        let infos = || self.runs.iter().flat_map(|(_, info)| info);
        let name = job.map(|job| infos().find(|it| it.run == job).map_or(job, |it| &it.job));
        let mut notices = vec![];
        for file in self.connection.source.list(FOLDER)? {
            let json = self.connection.source.read(&format!("{FOLDER}/{file}"))?;
            notices.extend(json.and_then(|json| serde_json::from_slice::<Notice>(&json).ok()));
        }
        notices.retain(|notice| {
            name.is_none_or(|name| notice.may_be_of(name))
                && !infos()
                    .any(|it| notice.may_be_of(&it.job) && it.submitted_at > notice.written_at)
        });
        notices.sort_by_key(|notice| std::cmp::Reverse(notice.written_at));
        Ok(notices)
    }

    pub fn delete_notices(&self) -> Result<()> {
        match self.connection.source.list(FOLDER)?.is_empty() {
            true => Ok(()),
            false => self.connection.store.delete_folder(FOLDER),
        }
    }
}
