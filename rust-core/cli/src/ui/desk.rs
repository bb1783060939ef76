//! Answers the page's requests, and keeps a session for each question that a page has open.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use erebus_engine::answer::view;
use erebus_engine::channel::{Run, layout};
use erebus_engine::terminal::printable;
use erebus_engine::time::Zone;
use erebus_engine::{Error, Result};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::form::Form;
use super::session::{Opening, Session, Wanted};
use crate::arguments::{Common, Ui};
use crate::channel::{Channel, Folder};
use crate::now;
use crate::store::{self, Store};

const MAX_SESSIONS: usize = 32;
const QUESTIONS_LISTED: usize = 50;

pub struct Desk {
    location: String,
    /// A folder is not there until its first job starts, which may be after we have.
    store: OnceLock<Arc<dyn Store>>,
    job: Option<String>,
    /// As it was given, and as it is understood.
    tz: String,
    zone: Zone,
    timeout: i64,
    /// By run and question.
    sessions: Mutex<BTreeMap<(String, String), Session>>,
}

#[derive(Deserialize)]
pub struct Choice {
    /// `None` for the newest.
    run: Option<String>,
}

#[derive(Deserialize)]
pub struct Look {
    run: String,
    id: String,
    wanted: Wanted,
}

impl Desk {
    pub fn new(common: &Common, ui: &Ui) -> Result<Desk> {
        let desk = Desk {
            location: common.channel.clone(),
            store: OnceLock::new(),
            job: common.job.clone(),
            tz: ui.tz.clone(),
            zone: Zone::named(&ui.tz).map_err(|error| error.within("--tz"))?,
            timeout: ui.timeout,
            sessions: Mutex::default(),
        };
        if desk.location.contains("://") {
            desk.channel()?;
        }
        Ok(desk)
    }

    fn channel(&self) -> Result<Channel> {
        if let Some(store) = self.store.get() {
            return Channel::read(store.clone());
        }
        let store = store::open(&self.location)?;
        Channel::read(self.store.get_or_init(|| store).clone())
    }

    /// A page cannot choose one that `--job` leaves out.
    fn run(&self, channel: &Channel, chosen: Option<&str>) -> Result<Run<Folder>> {
        let mut listed = channel.listing(self.job.as_deref());
        match chosen {
            Some(chosen) if !listed.any(|(run, _)| run == chosen) => {
                Err(Error::input(format!("the channel has no run {chosen}")))
            }
            _ => channel.newest(chosen.or(self.job.as_deref())),
        }
    }

    pub fn overview(&self, choice: Choice) -> Result<Json> {
        let channel = self.channel()?;
        let run = self.run(&channel, choice.run.as_deref())?;
        let runs = channel.listing(self.job.as_deref());
        let runs = runs.map(|(run, job)| json!({"run": run, "name": printable(job)}));
        let snapshot = run.snapshot()?;
        let asked = run.expectations(layout::ASKED, &mut vec![])?;
        let asked = asked.iter().rev().take(QUESTIONS_LISTED);
        Ok(json!({
            "runs": runs.collect::<Vec<_>>(),
            "job": view::job(&run, &snapshot, snapshot.state(&run.graph, now()), &self.zone),
            "questions": asked.map(|asked| view::question(&run.graph, asked, &self.zone)).collect::<Vec<_>>(),
        }))
    }

    /// Gives the question's id.
    pub fn ask(&self, form: Form) -> Result<Json> {
        let name = form.run.clone();
        let ask = form.into_ask(self.tz.clone(), self.timeout)?;
        let (id, _) = self.open(&name, Opening::New(Box::new(ask)))?;
        Ok(id.into())
    }

    pub fn look(&self, Look { run, id, wanted }: Look) -> Result<Json> {
        let open = self.sessions().get(&(run.clone(), id.clone())).cloned();
        match open.and_then(|session| session.look(wanted)) {
            Some(reply) => reply,
            None if wanted == Wanted::Leave => Ok(Json::Null),
            None => {
                let (_, session) = self.open(&run, Opening::Earlier(id))?;
                session.look(wanted).ok_or_else(|| Error::internal("the answer was lost"))?
            }
        }
    }

    fn open(&self, name: &str, opening: Opening) -> Result<(String, Session)> {
        if self.sessions().len() >= MAX_SESSIONS {
            return Err(Error::input(format!(
                "{MAX_SESSIONS} questions are open, which is the limit"
            ))
            .help("close some tabs, and try again"));
        }
        let run = self.run(&self.channel()?, Some(name))?;
        let (id, session) = Session::start(run, opening, self.zone.clone(), self.timeout)?;
        self.sessions().insert((name.into(), id.clone()), session.clone());
        Ok((id, session))
    }

    /// Those that have not ended.
    fn sessions(&self) -> MutexGuard<'_, BTreeMap<(String, String), Session>> {
        let mut sessions = self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        sessions.retain(|_, session| !session.has_ended());
        sessions
    }
}
