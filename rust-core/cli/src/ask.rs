//! `erebus ask`: settles the time range, and puts the question to the job.

use erebus_engine::Result;
use erebus_engine::explain::answer::{Answer, AnswerBuilder, Bounds, Verdict};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::graph::Graph;
use erebus_engine::model::question::Question;
use erebus_engine::model::request::{Errand, Request};
use erebus_engine::record::channel::{Run, layout};
use serde_json::json;

use crate::arguments::{Ask, Common, Format, Subject};
use crate::channel::{Channel, Folder, lease};
use crate::output::{Output, warn};
use crate::provenance::Explainer;
use crate::publish::{LINGER_MILLIS, ask_once, new_id, publish};
use crate::{now, patience};

impl Subject {
    pub fn narrowed(&self, mut question: Question, graph: &Graph, zone: &Zone) -> Result<Question> {
        if let Some(text) = &self.narrowing {
            question.narrow(graph, text, zone).map_err(|error| error.within("--where"))?;
        }
        Ok(question)
    }
}

impl Ask {
    fn goes_on(&self) -> bool {
        self.detach || self.patience.follow
    }

    fn question(&self, graph: &Graph, zone: &Zone) -> Result<Question> {
        let of = self.subject.of.as_deref();
        let question = match (self.predicate.as_deref(), self.key.as_deref()) {
            (None, Some(key)) => Question::by_key(graph, key, of, zone)?,
            (Some(text), Some(key)) => {
                Question::new(graph, text, of, zone)?.with_key(graph, key)?
            }
            (text, None) => Question::new(graph, text.unwrap_or("TRUE"), of, zone)?,
        };
        self.subject.narrowed(question, graph, zone)
    }
}

/// No verdict for `--detach`.
pub fn ask(common: &Common, ask: &Ask, output: &mut Output) -> Result<Option<Verdict>> {
    // A fault in the range is told even if there is no job.
    ask.subject.period.check()?;
    let run = Channel::open(&common.channel)?.newest(common.job.as_deref())?;
    let asker = Asker::new(&run, ask, false)?;
    let explainer = Explainer::new(&run, &ask.explaining, &asker.zone, ask.patience.timeout)?;
    if ask.detach {
        let request = asker.publish()?;
        asker.record(&request);
        return print_id(&run, &request, output).map(|()| None);
    }
    let (mut builder, answer) = asker.ask_and_wait()?;
    let id = &answer.request.id;
    if !ask.patience.follow && answer.verdict() != Verdict::Waiting {
        run.files.withdraw(id)?;
        builder.replies.note_withdrawn();
    }
    let verdict =
        crate::print::print(&mut builder, explainer.as_ref(), ask.patience, &asker.zone, output);
    if ask.patience.follow && !builder.answer(now()).is_interrupted() {
        run.files.withdraw(id)?;
    }
    lease::let_outlive(&run.files, id)?;
    verdict.map(Some)
}

fn print_id(run: &Run<Folder>, request: &Request, output: &mut Output) -> Result<()> {
    let id = &request.id;
    if output.format != Format::Text {
        return output.json(&json!({"id": id, "job": run.info.job, "run": run.info.run}));
    }
    eprintln!(
        "Left with run {}. Next: erebus show {id}, erebus cancel {id}",
        run.info.run.escape_debug()
    );
    output.line(id)
}

/// A question that has been checked against a run, for the command or for the web page.
pub struct Asker<'a> {
    run: &'a Run<Folder>,
    ask: &'a Ask,
    zone: Zone,
    question: Question,
    bounds: Bounds,
    /// Whether a page watches it. The job then lets it go in time, even if we are killed.
    is_held: bool,
}

impl<'a> Asker<'a> {
    pub fn new(run: &'a Run<Folder>, ask: &'a Ask, is_held: bool) -> Result<Asker<'a>> {
        let (period, graph) = (&ask.subject.period, &run.graph);
        let zone = period.zone()?;
        let scale = run.snapshot()?.scale(graph);
        let bounds = Bounds { last: ask.last, ..period.bounds(&zone, scale)? };
        let question = ask.question(graph, &zone)?;
        question.require_some_time()?;
        Ok(Asker { run, ask, zone, question, bounds, is_held })
    }

    /// Asks, and waits until the past is answered for. The question is left with the job.
    pub fn ask_and_wait(&self) -> Result<(AnswerBuilder<'a, Folder>, Answer)> {
        let request = self.publish()?;
        // It must be there to cancel, even if we are interrupted before it is answered.
        let outlives_us = request.stands() && !self.is_held;
        if outlives_us {
            self.record(&request);
        }
        let mut builder = AnswerBuilder::new(self.run, request.clone())?;
        let answered = patience::until_answered(&mut builder.replies, self.ask.patience.timeout);
        answered.inspect_err(|_| drop(self.forget(&request.id)))?;
        if !outlives_us {
            self.record(&request);
        }
        let answer = builder.answer(now());
        Ok((builder, answer))
    }

    fn forget(&self, id: &str) -> Result<()> {
        self.run.files.discard(id)?;
        self.run.files.delete(&layout::request(layout::ASKED, id))
    }

    fn publish(&self) -> Result<Request> {
        let request = self.request()?;
        publish(self.run, &request, self.ask.patience.timeout).map(|()| request)
    }

    fn request(&self) -> Result<Request> {
        let own = self.question.time_range();
        let range = self.bounds.resolve(own, &self.zone, |last| self.newest_time(last))?;
        let question = self.question.clone().within(range).without(self.run.snapshot()?.refuted);
        Ok(Request {
            limit: self.ask.limit.0,
            expires_at: (!self.ask.goes_on()).then(|| now() + LINGER_MILLIS),
            held: self.is_held,
            ..Request::new(new_id(), now(), question.errand(&self.run.graph, &self.zone))
        })
    }

    /// The newest event time, as every subtask tells it at this moment.
    fn newest_time(&self, tolerance: i64) -> Result<Option<i64>> {
        // The question itself will wait for the silent; they are not waited for twice.
        let patience = self.ask.patience.timeout.min(2_000);
        ask_once(self.run, Errand::Clock, Some(0), patience, |replies| {
            Ok(replies.snapshot().newest_time(&self.run.graph, self.question.target(), tolerance))
        })
    }

    /// Keeps it for `erebus show`. A copy of an ended job's channel may well be read-only.
    fn record(&self, request: &Request) {
        if let Err(error) = self.run.files.put(layout::ASKED, request) {
            warn(format!("erebus show will not find this question: {}", error.message()));
        }
    }
}
