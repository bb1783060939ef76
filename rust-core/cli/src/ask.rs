//! `erebus ask`: settles the time range, and puts the question to the job.

use erebus_engine::Result;
use erebus_engine::answer::{Answer, Bounds, Clock, Inquiry, Lack, Verdict};
use erebus_engine::channel::{Expectation, Run, layout};
use erebus_engine::graph::Graph;
use erebus_engine::question::Question;
use erebus_engine::time::Zone;
use serde_json::json;

use crate::arguments::{Ask, Common, Format, Period, Subject};
use crate::channel::{Channel, Folder};
use crate::output::{Output, warn};
use crate::provenance::Explainer;
use crate::publish::{LINGER_MILLIS, new_id, publish};
use crate::{now, watch};

const TRIES_AT_HISTORY_START: usize = 3;

impl Period {
    pub fn zone(&self) -> Result<Zone> {
        Zone::named(&self.tz).map_err(|error| error.within("--tz"))
    }

    pub fn bounds(&self, zone: &Zone) -> Result<Bounds> {
        let bound = |option: &str, text: &Option<String>| {
            text.as_ref()
                .map(|text| zone.parse(text).map_err(|error| error.within(option)))
                .transpose()
        };
        let bounds = Bounds {
            from: bound("--from", &self.from)?,
            to: bound("--to", &self.to)?,
            ..Bounds::default()
        };
        bounds.explicit(None, zone).map(|_| bounds)
    }
}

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
            (None, Some(key)) if of.is_none() => Question::by_key(graph, key, zone)?,
            (text, Some(key)) => {
                Question::new(graph, text.unwrap_or("TRUE"), of, zone)?.with_key(graph, key)?
            }
            (text, None) => Question::new(graph, text.unwrap_or("TRUE"), of, zone)?,
        };
        self.subject.narrowed(question, graph, zone)
    }
}

/// No verdict for `--detach`.
pub fn ask(common: &Common, ask: &Ask, output: &mut Output) -> Result<Option<Verdict>> {
    let zone = ask.subject.period.zone()?;

    // What was given for a key counts whenever it was.
    let open_ended = ask.goes_on() || ask.predicate.is_none();
    let bounds = Bounds { last: ask.last, open_ended, ..ask.subject.period.bounds(&zone)? };
    let run = Channel::open(&common.channel)?.newest(common.job.as_deref())?;
    let question = ask.question(&run.graph, &zone)?;
    question.require_some_time()?;
    let explainer = Explainer::new(&run, &ask.explaining, &zone, ask.patience.timeout)?;
    let asker = Asker { run: &run, ask, zone, question, bounds };

    let explicit = bounds.explicit(asker.question.time_range(), &asker.zone)?;
    let mut clock =
        if bounds.needs_clock(explicit) { asker.read_clock()? } else { Clock::default() };
    let mut tries_left =
        if explicit.from().is_none() && ask.last.is_none() { TRIES_AT_HISTORY_START } else { 0 };
    loop {
        let expectation = asker.expectation(&clock)?;
        publish(&run, &expectation, ask.patience.timeout)?;
        if ask.detach {
            asker.record(&expectation);
            return print_id(&run, &expectation, output).map(|()| None);
        }
        let mut inquiry = Inquiry::new(&run, expectation.clone())?;
        let answered = watch::until_answered(&mut inquiry, ask.patience.timeout);
        answered.inspect_err(|_| drop(run.files.discard(&expectation.id)))?;
        let answer = inquiry.answer(now());
        if let Some(start) = later_start(&answer).filter(|_| tries_left > 0 && !open_ended) {
            (clock.history_start, tries_left) = (Some(start), tries_left - 1);
            run.files.discard(&expectation.id)?;
            continue;
        }
        asker.record(&expectation);
        if !ask.patience.follow && answer.verdict() != Verdict::Waiting {
            run.files.withdraw(&expectation.id)?;
            inquiry.note_withdrawn();
        }
        let verdict =
            watch::print(&mut inquiry, explainer.as_ref(), ask.patience, &asker.zone, output);
        if ask.patience.follow && !inquiry.answer(now()).is_interrupted() {
            run.files.withdraw(&expectation.id)?;
        }
        return verdict.map(Some);
    }
}

/// A busy job evicts more between our reading where its history starts and its scanning it. This
/// gives a start that leaves it some room.
fn later_start(answer: &Answer) -> Option<i64> {
    let evicted =
        answer.witnesses().flat_map(|witness| &witness.lacks).filter_map(|lack| match lack {
            Lack::Evicted(span) => span.to(),
            _ => None,
        });
    let (start, end) = (evicted.max()?, answer.expectation.to?);
    (start < end && answer.verdict() != Verdict::Met).then(|| start + end.saturating_sub(start) / 4)
}

fn print_id(run: &Run<Folder>, expectation: &Expectation, output: &mut Output) -> Result<()> {
    let id = &expectation.id;
    if output.format != Format::Text {
        return output.json(&json!({"id": id, "job": run.info.job, "run": run.info.run}));
    }
    eprintln!(
        "Left with run {}. Next: erebus show {id}, erebus cancel {id}",
        run.info.run.escape_debug()
    );
    output.line(id)
}

struct Asker<'a> {
    run: &'a Run<Folder>,
    ask: &'a Ask,
    zone: Zone,
    question: Question,
    bounds: Bounds,
}

impl Asker<'_> {
    fn expectation(&self, clock: &Clock) -> Result<Expectation> {
        let (range, notes) = self.bounds.resolve(self.question.time_range(), clock, &self.zone)?;
        Ok(Expectation {
            from: range.from(),
            to: range.to(),
            limit: self.ask.limit.0,
            refuted: self.run.snapshot()?.refuted,
            expires_at: (!self.ask.goes_on()).then(|| now() + LINGER_MILLIS),
            notes,
            ..self.question.expectation(&self.run.graph, new_id(), now(), &self.zone)
        })
    }

    /// Asks for nothing, only so that every subtask says where it stands at this moment.
    fn read_clock(&self) -> Result<Clock> {
        let nothing = Expectation {
            predicate: "FALSE".into(),
            narrowing: None,
            key: None,
            expires_at: Some(now() + LINGER_MILLIS),
            ..self.question.expectation(&self.run.graph, new_id(), now(), &self.zone)
        };
        publish(self.run, &nothing, self.ask.patience.timeout)?;
        let mut inquiry = Inquiry::new(self.run, nothing.clone())?;
        // The question itself will wait for the silent; they are not waited for twice.
        let answered = watch::until_answered(&mut inquiry, self.ask.patience.timeout.min(2_000));
        self.run.files.discard(&nothing.id)?;
        answered?;
        Ok(Clock::read(
            &self.run.graph,
            self.question.target(),
            &inquiry.answer(now()),
            inquiry.snapshot(),
            now(),
        ))
    }

    /// Keeps it for `erebus show`. A copy of an ended job's channel may well be read-only.
    fn record(&self, expectation: &Expectation) {
        if let Err(error) = self.run.files.put(layout::ASKED, expectation) {
            warn(format!("erebus show will not find this question: {}", error.message()));
        }
    }
}
