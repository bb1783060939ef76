//! One question that a page has open. A thread keeps its answer, so that each look reads only what
//! is new, and withdraws it when the page has gone.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use erebus_engine::explain::answer::{Answer, AnswerBuilder};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::graph::InputId;
use erebus_engine::model::request::DEFAULT_LIMIT;
use erebus_engine::model::request::Request;
use erebus_engine::record::channel::Run;
use erebus_engine::render::Audience;
use erebus_engine::render::view::{self, Tables};
use erebus_engine::{Error, Result};
use serde::Deserialize;
use serde_json::Value as Json;

use super::lapse;
use super::leases::Leases;
use crate::arguments::{Ask, Explaining};
use crate::ask::Asker;
use crate::channel::Folder;
use crate::output::warn;
use crate::provenance::Explainer;
use crate::publish::note_verdict;
use crate::trail::look_closer;
use crate::{now, patience};

const TUPLES_PER_SOURCE: usize = 1_000;
const SEARCH_PERIOD_MILLIS: i64 = 5_000;

pub enum Opening {
    New(Box<Ask>),
    /// By its id. It is not ours to withdraw, unless we ask it again.
    Earlier(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Wanted {
    Answer,
    Edition,
    Tuples {
        input: InputId,
    },
    Why {
        input: InputId,
        number: usize,
        edition: i64,
    },
    Leave,
    /// The server is stopping.
    #[serde(skip)]
    End,
}

/// From a tab.
type Errand = (String, Wanted, Sender<Result<Json>>);

#[derive(Clone)]
pub struct Session {
    errands: Sender<Errand>,
    thread: Arc<JoinHandle<()>>,
}

impl Session {
    /// Returns with the question's id once it has been asked or found.
    pub fn start(
        run: Run<Folder>,
        opening: Opening,
        zone: Zone,
        timeout: i64,
    ) -> Result<(String, Session)> {
        let ((errands, inbox), (tell, told)) = (channel(), channel());
        let work = move || match Keeper::open(&run, &opening, zone, timeout) {
            Ok(keeper) => {
                let _ = tell.send(Ok(keeper.question.id.clone()));
                keeper.serve(&inbox);
            }
            Err(error) => drop(tell.send(Err(error))),
        };
        // As much as the command has, on which the limits of a predicate's depth were set.
        let thread = thread::Builder::new().stack_size(8 << 20).spawn(work);
        let thread = Arc::new(thread.map_err(Error::internal)?);
        Ok((told.recv().map_err(Error::internal)??, Session { errands, thread }))
    }

    /// `None` if it has ended.
    pub fn look(&self, tab: &str, wanted: Wanted) -> Option<Result<Json>> {
        let (reply, replied) = channel();
        self.errands.send((tab.into(), wanted, reply)).ok()?;
        replied.recv().ok()
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }
}

struct Keeper<'a> {
    /// As the page knows it.
    question: Request,
    /// The id of the asking that `builder` reads: the question's, or that of a repeat.
    asking: String,
    builder: AnswerBuilder<'a, Folder>,
    tables: Tables,
    /// Another session, or another asking, may number the same tuples in another order.
    edition: i64,
    /// The last, for what was searched for it.
    earlier: Option<Answer>,
    /// When that was, and the findings' counts then.
    searched: (i64, Vec<u64>),
    /// Whether we asked it, and have yet to withdraw it.
    is_held: bool,
    /// Whether the answer was settled when it was last given.
    was_settled: bool,
    /// Whether it had found a result that has since left history, so that a repeat would tell less.
    is_irreplaceable: bool,
    zone: Zone,
    timeout: i64,
}

impl Drop for Keeper<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

impl<'a> Keeper<'a> {
    fn open(run: &'a Run<Folder>, opening: &'a Opening, zone: Zone, timeout: i64) -> Result<Self> {
        let (question, asking, builder) = match opening {
            Opening::New(ask) => {
                let (builder, answer) = Asker::new(run, ask, true)?.ask_and_wait()?;
                (answer.request.clone(), answer.request.id, builder)
            }
            Opening::Earlier(id) => {
                let (first, latest) = lapse::first_and_latest(run, id)?;
                let mut builder = AnswerBuilder::new(run, latest.clone())?;
                patience::until_answered(&mut builder.replies, timeout)?;
                (first, latest.id, builder)
            }
        };
        Ok(Keeper {
            question,
            asking,
            builder,
            tables: Tables::new(DEFAULT_LIMIT as usize),
            edition: now(),
            earlier: None,
            searched: (0, vec![]),
            is_held: matches!(opening, Opening::New(_)),
            was_settled: false,
            is_irreplaceable: false,
            zone,
            timeout,
        })
    }

    fn serve(mut self, inbox: &Receiver<Errand>) {
        let mut leases = Leases::default();
        while let Ok((tab, wanted, reply)) = inbox.recv_timeout(leases.left(Instant::now())) {
            leases.renew(tab, wanted == Wanted::Leave, Instant::now());
            let _ = reply.send(match wanted {
                Wanted::Answer => self.answer(),
                Wanted::Tuples { input } => self.tuples(input),
                Wanted::Why { input, number, edition } => self.why(input, number, edition),
                Wanted::Edition => Ok(self.edition.into()),
                Wanted::Leave => Ok(Json::Null),
                Wanted::End => return self.release(),
            });
        }
    }

    fn release(&mut self) {
        if !std::mem::take(&mut self.is_held) || !self.builder.replies.is_active() {
            return;
        }
        match self.builder.replies.run().files.withdraw(&self.asking) {
            Ok(()) => self.builder.replies.note_withdrawn(),
            Err(error) => warn(format!("{} was not withdrawn: {}", self.asking, error.message())),
        }
    }

    fn read(&mut self) -> Result<()> {
        self.builder.replies.read_tuples(Some(&mut |_, row| {
            self.tables.add(&row);
            Ok(())
        }))
    }

    fn start_new_edition(&mut self) {
        (self.tables, self.earlier) = (Tables::new(DEFAULT_LIMIT as usize), None);
        self.edition = now().max(self.edition + 1);
    }

    fn repeat_if_lapsed(&mut self) -> Result<()> {
        let answer = self.builder.answer(now());
        if self.is_irreplaceable
            || !lapse::needs_repeating(&self.builder, &answer, self.was_settled)
        {
            return Ok(());
        }
        self.release();
        match lapse::repeat(self.builder.replies.run(), &self.question.id, &answer, self.timeout)? {
            Some((builder, asking)) => {
                (self.builder, self.asking, self.is_held) = (builder, asking, true);
                self.start_new_edition();
            }
            None => self.is_irreplaceable = true,
        }
        Ok(())
    }

    fn answer(&mut self) -> Result<Json> {
        self.builder.replies.refresh(now())?;
        if self.builder.replies.start_again_if_replayed(now())? {
            self.start_new_edition();
        }
        let lapse = self.repeat_if_lapsed().err();
        self.read()?;
        let so_far = self.builder.answer(now());
        let is_settled =
            self.is_irreplaceable || lapse.is_none() && lapse::is_settled(&self.builder, &so_far);
        self.was_settled = is_settled;
        if is_settled {
            self.release();
        }
        let mut answer = self.builder.answer(now());
        self.builder.add_fixes(&mut answer);
        self.look_closer(&mut answer);
        self.tables.add_samples(&answer);
        if self.earlier.as_ref().map(Answer::verdict) != Some(answer.verdict()) {
            note_verdict(self.builder.replies.run(), &self.question.id, answer.verdict());
        }
        let graph = &self.builder.replies.run().graph;
        let mut view = view::answer(graph, &answer, &self.tables, &self.zone, Audience::Page);
        view["question"] = view::question(graph, &self.question, &self.zone);
        view["edition"] = self.edition.into();
        view["settled"] = is_settled.into();
        view["snapshot"] = (is_settled && lapse::may_be_overtaken(&answer)).into();
        view["live"] = (answer.is_active && !is_settled).into();
        view["lapse"] = lapse.map(|error| view::error(&error.within("cannot ask again"))).into();
        self.earlier = Some(answer);
        Ok(view)
    }

    /// Each search is a request to the job, so it is made again only once the counts have changed: at
    /// once if the answer has settled or has new samples, and else now and then.
    fn look_closer(&mut self, answer: &mut Answer) {
        let state = |answer: &Answer| -> (bool, Vec<_>) {
            let rows = answer.findings.iter().flat_map(|finding| &finding.samples);
            (answer.has_more_to_come(), rows.map(|row| (row.input, row.tuple.clone())).collect())
        };
        let counts: Vec<u64> = answer.findings.iter().map(|finding| finding.count).collect();
        let is_due = self.searched.1 != counts && now() - self.searched.0 >= SEARCH_PERIOD_MILLIS;
        // What a closer look finds of SQL shows in no count, so there only time makes it due.
        let is_recent = now() - self.searched.0 < SEARCH_PERIOD_MILLIS;
        let is_unchanged = |earlier: &&Answer| match answer.has_sql() {
            true => is_recent && earlier.has_more_to_come() && answer.has_more_to_come(),
            false => !is_due && state(earlier) == state(answer),
        };
        match self.earlier.as_ref().filter(is_unchanged) {
            Some(earlier) if answer.has_sql() => answer.clone_from(earlier),
            Some(earlier) => {
                for (finding, earlier) in answer.findings.iter_mut().zip(&earlier.findings) {
                    finding.samples.clone_from(&earlier.samples);
                }
                answer.trail.clone_from(&earlier.trail);
            }
            None => {
                look_closer(&self.builder, answer, self.timeout);
                self.searched = (now(), counts);
            }
        }
    }

    fn tuples(&mut self, input: InputId) -> Result<Json> {
        self.read()?;
        let mut table = self.tables.table(input, 0, &self.zone);
        table["edition"] = self.edition.into();
        Ok(table)
    }

    fn why(&mut self, input: InputId, number: usize, edition: i64) -> Result<Json> {
        let gone =
            || Error::input("that record is no longer available").help("load the page again");
        let row = self.tables.row(input, number).filter(|_| edition == self.edition);
        let mut row = row.ok_or_else(gone)?.clone();
        let asked = Explaining { why: true, without: None };
        let explainer =
            Explainer::new(self.builder.replies.run(), &asked, &self.zone, self.timeout)?;
        explainer.map_or(Ok(()), |explainer| explainer.explain([&mut row].into_iter()))?;
        let why =
            row.why.ok_or_else(|| Error::input("this record's provenance is not recorded"))?;
        Ok(view::why(&why, TUPLES_PER_SOURCE, &self.zone))
    }
}
