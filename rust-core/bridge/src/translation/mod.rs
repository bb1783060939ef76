//! Translation outside a job, as both Java and C see it.

mod natives;
pub(crate) mod open;
pub(crate) mod wire;

use std::sync::Arc;

use erebus_engine::lang::time::Zone;
use erebus_engine::lang::value::Tuple;
use erebus_engine::model::graph::{Graph, Input, InputId, likely_misspellings};
use erebus_engine::model::question::Question;
use erebus_engine::model::translate::Translated;
use erebus_engine::{Error, Outcome, Result};

/// The command warns of a misspelt field. A library has nowhere to warn, so it refuses.
pub(crate) fn read_graph(json: &str) -> Result<Graph> {
    match likely_misspellings(json).first() {
        Some(sentence) => Err(Error::input(sentence.replace(" is ignored;", " is not a field;"))),
        None => Graph::from_json(json),
    }
}

/// One predicate, translated for every input of a graph.
pub(crate) struct Translation {
    graph: Arc<Graph>,
    translated: Vec<Translated>,
}

#[derive(Clone, Copy)]
pub(crate) struct AtInput<'a> {
    pub(crate) input: &'a Input,
    pub(crate) translated: &'a Translated,
}

impl Translation {
    pub(crate) fn new(graph: Arc<Graph>, predicate: &str, of: Option<&str>) -> Result<Translation> {
        let ask = |of| Question::new(&graph, predicate, of, &Zone::default());
        let question = ask(of).map_err(|error| {
            let mut sinks = graph.operators().iter().filter(|o| o.relations.is_sink).peekable();
            let needs_operator = of.is_none()
                && (sinks.peek().is_none() || sinks.any(|sink| ask(Some(&sink.name)).is_ok()));
            // The engine's own advice names an option of the command.
            match needs_operator {
                true => error.help("pass the operator that it is about, after the condition"),
                false => error,
            }
        })?;
        Ok(Translation { translated: question.translate(&graph), graph })
    }

    pub(crate) fn find(&self, reference: &str) -> Result<InputId> {
        self.graph.find_input(reference)
    }

    pub(crate) fn at(&self, input: InputId) -> AtInput<'_> {
        AtInput { input: &self.graph.inputs()[input], translated: &self.translated[input] }
    }
}

impl AtInput<'_> {
    /// What is unknown never excludes a tuple.
    pub(crate) fn may_match(self, tuple: &Tuple) -> bool {
        self.translated.predicate.test(tuple) >= Outcome::Possibly
    }
}
