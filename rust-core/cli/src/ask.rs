//! `erebus ask`: settles the time range, and puts the question to the job.

use erebus_engine::explain::answer::{Answer, AnswerBuilder, Bounds, Sharpness, Verdict};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::graph::Graph;
use erebus_engine::model::question::Question;
use erebus_engine::model::request::Request;
use erebus_engine::record::channel::{Run, Snapshot, layout};
use erebus_engine::{Error, Result};
use serde_json::json;

use crate::arguments::{Ask, Common, Format, Subject};
use crate::channel::{Channel, Folder, lease};
use crate::job::newest_time;
use crate::output::{Output, warn};
use crate::provenance::Explainer;
use crate::publish::{LINGER_MILLIS, new_id, note_verdict, publish};
use crate::trail::look_closer;
use crate::{now, patience};

/// Of the sinks that a question fits, so many get a cause before one has been chosen.
const SINKS_TRIED: usize = 4;

impl Subject {
    pub fn narrowed(&self, mut question: Question, graph: &Graph, zone: &Zone) -> Result<Question> {
        if let Some(text) = &self.narrowing {
            question.narrow(graph, text, zone).map_err(|error| error.within("--where"))?;
        }
        question.with_mappings(graph, &self.mappings)
    }
}

impl Ask {
    fn goes_on(&self) -> bool {
        self.detach || self.patience.follow
    }

    fn question(
        &self,
        graph: &Graph,
        snapshot: &Snapshot,
        of: Option<&str>,
        zone: &Zone,
    ) -> Result<Question> {
        let about =
            |text| Question::of_a_run(graph, text, of, zone, &|input| snapshot.keys_at(input));
        let question = match (self.predicate.as_deref(), self.key.as_deref()) {
            (None, Some(key)) => Question::by_key(graph, key, of, zone)?,
            (Some(text), Some(key)) => about(text)?.with_key(graph, key)?,
            (text, None) => about(text.unwrap_or("TRUE"))?,
        };
        self.subject.narrowed(question, graph, zone)
    }
}

/// No verdict for `--detach`.
pub fn ask(common: &Common, ask: &Ask, output: &mut Output) -> Result<Option<Verdict>> {
    // A fault in the range is told even if there is no job.
    ask.subject.period.check()?;
    let run = Channel::open(&common.channel)?.newest(common.job.as_deref())?;
    let asker = match Asker::new(&run, ask, false) {
        Err(error) if !error.sinks().is_empty() && !ask.goes_on() => {
            at_the_likeliest_sink(&run, ask, error, output)?
        }
        Err(error) if error.lacks_a_field() && common.job.is_none() => {
            return Err(naming_the_job(error, &run.info.job));
        }
        asker => asker?,
    };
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
    verdict.inspect(|verdict| note_verdict(&run, id, *verdict)).map(Some)
}

/// The newest run is not the one that was meant if a job has only just been submitted.
fn naming_the_job(error: Error, job: &str) -> Error {
    let fields = error.advice().map(|advice| format!("{advice}. ")).unwrap_or_default();
    error.help(format!(
        "{fields}This asked the newest job in the channel, {job}. --job chooses another, once its tasks have started."
    ))
}

/// Tries a question at each sink that it fits. If none has the result, and the record was lost on the
/// way to one, the question is about that. Otherwise it gives the cause at each, and the error stands.
fn at_the_likeliest_sink<'a>(
    run: &'a Run<Folder>,
    ask: &'a Ask,
    error: Error,
    output: &mut Output,
) -> Result<Asker<'a>> {
    let (sinks, mut tried) = (error.sinks(), vec![]);
    for sink in sinks.iter().take(SINKS_TRIED) {
        let asker = Asker::about(run, ask, Some(sink), false)?;
        let mut builder = AnswerBuilder::new(run, asker.publish()?)?;
        patience::until_answered(&mut builder.replies, ask.patience.timeout)?;
        builder.replies.read_tuples(None)?;
        let mut answer = builder.answer(now());
        run.files.discard(&answer.request.id).ok();
        builder.add_fixes(&mut answer);
        look_closer(&builder, &mut answer, ask.patience.timeout);
        tried.push((sink, asker, answer));
    }
    tried.sort_by_key(|(.., answer)| (answer.sharpness(), answer.never.is_some()));
    let table = |sink: &String| run.graph.table_written_by(sink);
    if let Some(name) = table(&sinks[0]).filter(|_| sinks.len() == tried.len())
        && sinks.iter().all(|sink| table(sink) == Some(name))
    {
        // The table has the row if any statement gave it, and may yet if any is not done.
        let order = [Verdict::Met, Verdict::Unknown, Verdict::Waiting];
        tried.sort_by_key(|(.., it)| {
            order.iter().position(|own| *own == it.verdict()).unwrap_or(order.len())
        });
        let (sink, mut asker, _) = tried.remove(0);
        asker.question.add_note(format!(
            "{} statements write to {name}, and this answer is about the one that came nearest, {sink}. Choose another with --of.",
            sinks.len()
        ));
        return Ok(asker);
    }
    let is_nowhere =
        sinks.len() == tried.len() && tried.iter().all(|(.., it)| it.verdict() != Verdict::Met);
    if is_nowhere && tried[0].2.sharpness() == Sharpness::RecordLost {
        let (_, mut asker, _) = tried.remove(0);
        let others: Vec<&str> = tried.iter().map(|(sink, ..)| sink.as_str()).collect();
        asker.question.add_note(format!(
            "The question also fits {}, where no such result was seen either.",
            others.join(", ")
        ));
        return Ok(asker);
    }
    if output.format == Format::Text {
        for (_, asker, answer) in &tried {
            output.lines(&format!("{}\n", answer.to_brief_text(&asker.zone)))?;
        }
    }
    Err(error)
}

fn print_id(run: &Run<Folder>, request: &Request, output: &mut Output) -> Result<()> {
    let id = &request.id;
    if output.format != Format::Text {
        return output.json(&json!({"id": id, "job": run.info.job, "run": run.info.run}));
    }
    eprintln!(
        "Run {} now has the question. See the answer with erebus show {id}, or withdraw it with erebus cancel {id}",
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
        Asker::about(run, ask, ask.subject.of.as_deref(), is_held)
    }

    fn about(
        run: &'a Run<Folder>,
        ask: &'a Ask,
        of: Option<&str>,
        is_held: bool,
    ) -> Result<Asker<'a>> {
        let (period, graph) = (&ask.subject.period, &run.graph);
        let zone = period.zone()?;
        let snapshot = run.snapshot()?;
        let scale = snapshot.scale(graph);
        let bounds = Bounds { last: ask.last, ..period.bounds(&zone, scale)? };
        if !ask.subject.mappings.is_empty()
            && run.info.has_format1()
            && !snapshot.state(graph, now()).has_ended()
        {
            return Err(Error::input(
                "--mapping: this job runs with Erebus 0.1.0, which takes no mappings in a question",
            ));
        }
        let question = ask.question(graph, &snapshot, of, &zone)?;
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
        let range = self.bounds.resolve(own, &self.zone, |last| {
            newest_time(self.run, Some(self.question.target()), last, self.ask.patience.timeout)
        })?;
        let question = self.question.clone().within(range).without(self.run.snapshot()?.refuted);
        Ok(Request {
            limit: self.ask.limit.0,
            expires_at: (!self.ask.goes_on()).then(|| now() + LINGER_MILLIS),
            held: self.is_held,
            ..Request::new(new_id(), now(), question.errand(&self.run.graph, &self.zone))
        })
    }

    /// Keeps it for `erebus show`. A copy of an ended job's channel may well be read-only.
    fn record(&self, request: &Request) {
        if let Err(error) = self.run.files.put(layout::ASKED, request) {
            warn(format!("erebus show will not find this question: {}", error.message()));
        }
    }
}
