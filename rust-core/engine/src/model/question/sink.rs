//! Finds the stream that a question is about.

use std::convert::Infallible;

use super::Question;
use crate::error::{Error, Result};
use crate::lang::expr::{self, Expr, Op, Purpose};
use crate::lang::time::Zone;
use crate::lang::types::Schema;
use crate::lang::wording::quoted;
use crate::model::graph::{Graph, InputId, Medium, OperatorId};
use crate::model::translate::Target;

/// For an input of text, the paths into JSON that it was seen to have. `None` if it is not JSON.
pub type KeysSeen<'a> = &'a dyn Fn(InputId) -> Option<Vec<String>>;

type Attempt = (OperatorId, Result<Question>);

impl Question {
    /// `of` refers to an operator. Without it, the question is about the one sink that it fits.
    pub fn new(graph: &Graph, text: &str, of: Option<&str>, zone: &Zone) -> Result<Question> {
        Question::of_a_run(graph, text, of, zone, &|_| None)
    }

    /// The same, where a name may also be a key of the JSON text that a sink takes.
    pub fn of_a_run(
        graph: &Graph,
        text: &str,
        of: Option<&str>,
        zone: &Zone,
        keys: KeysSeen,
    ) -> Result<Question> {
        let is_sink = |id: &OperatorId| graph.operators()[*id].relations.is_sink;
        let candidates: Vec<OperatorId> = match of {
            Some(reference) => vec![graph.find_operator(reference)?],
            None => (0..graph.operators().len()).filter(is_sink).collect(),
        };
        let mut attempts: Vec<Attempt> =
            candidates.iter().map(|id| (*id, Question::about(graph, *id, text, zone))).collect();
        // Text fits any name, so it is tried only if nothing else does, or only what is printed.
        if attempts.iter().all(|(id, attempt)| attempt.is_err() || prints(graph, *id)) {
            let as_keys = |sink: OperatorId| {
                let input = *graph.operators()[sink].inputs.first().filter(|_| is_sink(&sink))?;
                let seen = keys(input).filter(|_| has_only_text(graph, input))?;
                let question =
                    Question::parse(graph, Target::Input(input), text, zone, Purpose::Document)
                        .ok()?;
                let has_them = question.open_paths().all(|path| seen.contains(&path));
                Some((has_them, question))
            };
            let is_needed = attempts.iter().all(|(_, attempt)| attempt.is_err());
            let failed = attempts
                .iter_mut()
                .filter(|(id, it)| it.is_err() && (is_needed || !prints(graph, *id)));
            let fits: Vec<_> = failed.filter_map(|(id, it)| Some((it, as_keys(*id)?))).collect();
            let takes_any = is_needed && fits.iter().all(|(_, (has_them, _))| !has_them);
            for (attempt, (has_them, question)) in fits {
                if has_them || takes_any {
                    *attempt = Ok(question);
                }
            }
        }
        choose(graph, attempts)
    }

    /// About a stream whose columns the question calls by these names, in their order.
    fn by_other_names(
        graph: &Graph,
        sink: InputId,
        names: &[String],
        text: &str,
        zone: &Zone,
    ) -> Result<Question> {
        let columns = || names.iter().zip(graph.inputs()[sink].schema.fields());
        let schema: Schema =
            columns().map(|(name, (_, ty))| (name.as_str().into(), ty.clone())).collect();
        let Ok(renamed) = expr::parse(text, &schema, zone, Purpose::Question)?
            .substitute::<Infallible>(&mut |part| {
                let Op::Attribute(path) = part.op() else { return Ok(part.clone()) };
                let own = columns()
                    .filter(|(name, _)| ***name == *path[0])
                    .map(|(_, (own, _))| own.clone());
                Ok(Expr::attribute(
                    own.take(1).chain(path[1..].iter().cloned()).collect(),
                    part.ty().clone(),
                ))
            });
        let question =
            Question::at(graph, Target::Input(sink), &renamed.to_string(), &Zone::default())?;
        let differing = columns().filter(|(name, (own, _))| ***name != **own);
        let pairs: Vec<String> =
            differing.map(|(name, (own, _))| format!("{own} for {name}")).collect();
        let note = format!(
            "Another table receives the same rows, and they are shown with its names: {}.",
            pairs.join(", ")
        );
        Ok(Question { text: text.trim().into(), notes: vec![note], ..question })
    }

    fn about(graph: &Graph, operator: OperatorId, text: &str, zone: &Zone) -> Result<Question> {
        let described = &graph.operators()[operator];
        if !described.relations.is_sink {
            return Question::at_last(graph, Target::Output(operator), text, zone);
        }
        let sink = described.inputs[0];
        if let Some(sql) = graph.details(operator).sql.as_ref().filter(|it| !it.columns.is_empty())
        {
            return Question::by_other_names(graph, sink, &sql.columns, text, zone);
        }
        match (Question::at(graph, Target::Input(sink), text, zone), graph.structured_before(sink))
        {
            (Err(_), Some(input)) => Question::at_last(graph, Target::Input(input), text, zone),
            (Err(_), None) => Question::at_last(graph, Target::Input(sink), text, zone),
            (at_sink, _) => at_sink,
        }
    }
}

fn prints(graph: &Graph, sink: OperatorId) -> bool {
    !graph.details(sink).names_of(Medium::Console).is_empty()
}

fn has_only_text(graph: &Graph, sink: InputId) -> bool {
    graph.inputs()[sink].schema.is_serialised() && graph.structured_before(sink).is_none()
}

/// Whether a sink prints what another takes too, or goes on to work on, or else what was put aside.
fn is_for_debugging(graph: &Graph, sink: OperatorId, others: &[OperatorId]) -> bool {
    let is_aside = |id: OperatorId| graph.edges_into(id).all(|(_, edge)| edge.output > 0);
    let feeders = |id: OperatorId| graph.edges_into(id).map(|(_, edge)| edge.from);
    let gives_way_to = |other: &OperatorId| {
        let before = graph.leading_to([*other].into_iter());
        let goes_further =
            !feeders(*other).eq(feeders(sink)) || is_aside(sink) && !is_aside(*other);
        feeders(sink).all(|from| before.contains(&from)) && (goes_further || !prints(graph, *other))
    };
    prints(graph, sink) && others.iter().filter(|other| **other != sink).any(gives_way_to)
}

fn choose(graph: &Graph, mut attempts: Vec<Attempt>) -> Result<Question> {
    let names = |ids: &[OperatorId]| {
        ids.iter().map(|id| graph.operators()[*id].name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let all: Vec<OperatorId> = attempts.iter().map(|(id, _)| *id).collect();
    let fitting: Vec<_> = attempts.iter().filter(|(_, it)| it.is_ok()).map(|(id, _)| *id).collect();
    let (printing, meant): (Vec<OperatorId>, Vec<OperatorId>) =
        fitting.iter().partition(|id| is_for_debugging(graph, **id, &fitting));
    let mut take = |id| attempts.swap_remove(all.iter().position(|own| own == id).unwrap_or(0)).1;
    match (&meant[..], &all[..]) {
        (_, []) => Err(Error::input("the job has no sink").help("name an operator with --of")),
        ([only], _) => take(only).map(|question| Question {
            notes: Vec::from_iter((!printing.is_empty()).then(|| {
                format!("The question also fits {}, which only prints.", names(&printing))
            })),
            ..question
        }),
        (_, [only]) => take(only),
        (_, [first, ..]) if fitting.is_empty() => take(first).map_err(|error| {
            error.within(format!(
                "this fits none of the sinks {}; at {}",
                names(&all),
                names(&all[..1])
            ))
        }),
        _ => {
            let meant = if meant.is_empty() { &fitting } else { &meant };
            let first = names(&meant[..1]);
            Err(Error::input(format!("this could be about any of the sinks {}", names(&fitting)))
                .until_one_is_chosen(meant.iter().map(|id| names(&[*id])).collect())
                .help(format!(
                    "choose one with --of {}, or erebus.ask-of in a job, or .of({first:?}) in a test",
                    quoted(&first)
                )))
        }
    }
}
