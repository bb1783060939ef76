//! A person's question, checked against a job's graph.

mod by_key;
mod conditions;
mod sink;

use std::collections::BTreeMap;

pub(crate) use conditions::{Condition, fixed_values, subject_of};

use crate::error::{Error, Result};
use crate::lang::expr::{self, Expr, Op, Precedence, Purpose};
use crate::lang::predicate::{Formula, Predicate};
use crate::lang::time::{Span, Zone};
use crate::model::declared::overriding;
use crate::model::graph::{Graph, InputId, Refutation};
use crate::model::request::{Asked, Errand, Narrowing};
use crate::model::translate::{Target, Translated, translate, without_unrecorded};

/// Of [`Question::weight`]: each input holds a translation, in memory that nothing else caps.
pub(crate) const MAX_WEIGHT: usize = 5_000_000;
const MAX_KEY_BYTES: usize = 64 * 1024;
const MAX_MAPPINGS: usize = 100;
const MAX_REFUTED: usize = 10_000;

/// A condition on some results, checked against a job's graph.
#[derive(Debug, Clone)]
pub struct Question {
    text: String,
    target: Target,
    condition: Expr,
    predicate: Predicate,
    conditions: Vec<String>,
    narrowing: Option<(String, BTreeMap<InputId, Formula>)>,
    key: Option<String>,
    range: Span,
    /// Mappings that it does without.
    refuted: Vec<Refutation>,
    /// Those that come with it, each as a line of a mappings file.
    mappings: Vec<String>,
    /// What was chosen for the asker.
    notes: Vec<String>,
}

impl Question {
    /// With no other stream to try, a name may also be a key of the JSON that this one holds.
    fn at_last(graph: &Graph, target: Target, text: &str, zone: &Zone) -> Result<Question> {
        let schema = target.schema(graph);
        let is_document = schema.is_document()
            || schema.resolve("value").is_ok() && graph.gives_json(target.operator(graph));
        Question::parse(
            graph,
            target,
            text,
            zone,
            if is_document { Purpose::Document } else { Purpose::Question },
        )
    }

    fn at(graph: &Graph, target: Target, text: &str, zone: &Zone) -> Result<Question> {
        Question::parse(graph, target, text, zone, Purpose::Question)
    }

    fn parse(
        graph: &Graph,
        target: Target,
        text: &str,
        zone: &Zone,
        purpose: Purpose,
    ) -> Result<Question> {
        let condition = expr::parse(text, target.schema(graph), zone, purpose)?;
        let mut conditions = vec![];
        let predicate = Predicate::of(&Formula::of(&condition, true, &mut conditions));
        let question = Question {
            text: text.trim().into(),
            target,
            condition,
            predicate,
            conditions,
            narrowing: None,
            key: None,
            range: Span::ALL,
            refuted: vec![],
            mappings: vec![],
            notes: vec![],
        };
        question.check_size(graph)?;
        Ok(question)
    }

    /// The parts of its conditions and time ranges, over all the inputs that they may reach.
    pub(crate) fn weight(&self, graph: &Graph) -> usize {
        let narrowing = self.narrowing.iter().flat_map(|(_, at)| at.values());
        let narrowing: usize =
            narrowing.flat_map(Formula::leaves).map(|leaf| leaf.expr.size()).sum();
        self.predicate.size() * graph.inputs().len() + narrowing * self.predicate.terms.len()
    }

    fn check_size(&self, graph: &Graph) -> Result<()> {
        if self.key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
            return Err(Error::input(format!("a key may be {} KB at most", MAX_KEY_BYTES / 1024)));
        }
        if self.refuted.len() > MAX_REFUTED {
            return Err(Error::input(format!(
                "a question may leave out {MAX_REFUTED} mappings at most"
            )));
        }
        if self.weight(graph) > MAX_WEIGHT {
            return Err(Error::input(format!(
                "this condition is too large for a job with {} inputs: it may have {MAX_WEIGHT} parts at most, counted over all inputs",
                graph.inputs().len()
            ))
            .help("x IN (1, 2, 3) has two parts, however long its list"));
        }
        Ok(())
    }

    /// The question that a request holds, checked again since anyone may have written it.
    pub fn restore(graph: &Graph, asked: &Asked, key: Option<&str>) -> Result<Question> {
        let target = match asked.of_input {
            true => Target::Input(graph.find_input(&asked.of)?),
            false => Target::Output(graph.find_operator(&asked.of)?),
        };
        let mut question = Question::at(graph, target, &asked.predicate, &Zone::default())?;
        question.text = asked.asked_as.clone();
        question.key = key.map(Into::into);
        question.refuted = asked.refuted.clone();
        question = question.with_mappings(graph, &asked.mappings)?;
        if let Some(Narrowing { text, at }) = &asked.narrowing {
            let at = at.iter().map(|(input, text)| {
                let input = graph.find_input(input)?;
                Ok((input, narrowing_at(graph, input, text, &Zone::default())?.1))
            });
            question.narrowing = Some((text.clone(), at.collect::<Result<_>>()?));
        }
        question.check_size(graph)?;
        let range = Span::from_to(asked.from, asked.to);
        Ok(question.within(range.ok_or_else(|| Error::input("its time range is empty"))?))
    }

    /// The form in which it travels. Dates are resolved here, so a job needs no time zone data.
    pub fn errand(&self, graph: &Graph, zone: &Zone) -> Errand {
        let range = if self.range == Span::ALL {
            self.time_range().unwrap_or(Span::ALL)
        } else {
            self.range
        };
        let narrowing = self.narrowing.as_ref().map(|(text, at)| Narrowing {
            text: text.clone(),
            at: at
                .iter()
                .map(|(input, f)| (graph.inputs()[*input].name.clone(), f.text_at(Precedence::Or)))
                .collect(),
        });
        let asked = Asked {
            asked_as: self.text.clone(),
            predicate: self.condition.to_string(),
            of: graph.operators()[self.target.operator(graph)].name.clone(),
            of_input: matches!(self.target, Target::Input(_)),
            from: range.from(),
            to: range.to(),
            zone: zone.name().into(),
            narrowing,
            refuted: self.refuted.clone(),
            mappings: self.mappings.clone(),
            notes: self.notes.clone(),
        };
        match self.key.clone() {
            Some(key) => Errand::ByKey { key, asked },
            None => Errand::Explain(asked),
        }
    }

    /// The stream that it is about.
    pub fn target(&self) -> Target {
        self.target
    }

    pub(crate) fn condition(&self) -> &Expr {
        &self.condition
    }

    /// `None` if nothing can satisfy it.
    pub fn time_range(&self) -> Option<Span> {
        self.predicate.time_range()
    }

    /// The same, about a range of time only.
    pub fn within(mut self, range: Span) -> Question {
        self.predicate = self.predicate.limited_to(range);
        self.range = range;
        self
    }

    /// Has the answer say this too.
    pub fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// The same, translated without mappings that have failed their check.
    pub fn without(self, refuted: Vec<Refutation>) -> Question {
        Question { refuted, ..self }
    }

    /// The same, translated with more mappings, which take the place of the job's own.
    pub fn with_mappings(mut self, graph: &Graph, lines: &[String]) -> Result<Question> {
        if lines.len() > MAX_MAPPINGS {
            return Err(Error::input(format!(
                "a question may have {MAX_MAPPINGS} mappings at most"
            )));
        }
        overriding(graph, lines)?;
        self.notes.extend(
            lines
                .iter()
                .map(|line| format!("This rests on your mapping, which is not checked: {line}")),
        );
        Ok(Question { mappings: lines.to_vec(), ..self })
    }

    /// The graph without mappings that have failed, and with its own. `None` if that is no change.
    pub(crate) fn own_graph(&self, graph: &Graph, refuted: &[Refutation]) -> Option<Graph> {
        let reduced = graph.without(refuted);
        overriding(reduced.as_ref().unwrap_or(graph), &self.mappings).ok().flatten().or(reduced)
    }

    /// The text of each path that it names into JSON or a map.
    pub(crate) fn open_paths(&self) -> impl Iterator<Item = String> {
        self.predicate.open_paths().into_keys()
    }

    /// Refuses `rowtime` comparisons that leave no time at all, which is surely a slip.
    pub fn require_some_time(&self) -> Result<()> {
        let time_only =
            Formula::of(&self.condition, true, &mut vec![]).map_leaves(&mut |leaf| match leaf
                .expr
                .any(|e| *e.op() == Op::Rowtime)
            {
                true => Formula::Leaf(leaf.clone()),
                false => Formula::TRUE,
            });
        if time_only != Formula::FALSE && Predicate::of(&time_only).is_unsatisfiable() {
            return Err(Error::input(
                "the time range is empty: no rowtime satisfies these comparisons",
            )
            .help("the earlier bound comes first, as in rowtime >= 100 AND rowtime < 200"));
        }
        Ok(())
    }

    /// Adds the user's own condition at every watched input, as far as its attributes exist there.
    pub fn narrow(&mut self, graph: &Graph, text: &str, zone: &Zone) -> Result<()> {
        let (mut found, mut first_error) = (vec![], None);
        for input in graph.watched_inputs() {
            match narrowing_at(graph, input, text, zone) {
                Ok((expr, formula)) => found.push((input, expr, formula)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let schema_at = |input: &InputId| &graph.inputs()[*input].schema;
        let exists =
            |name: &str| found.iter().any(|(input, ..)| schema_at(input).resolve(name).is_ok());
        let absent = found.first().and_then(|(_, expr, _)| {
            expr.find(&mut |e| matches!(e.op(), Op::Attribute(path) if !exists(&path[0])))
        });
        match (absent.map(Expr::op), first_error) {
            (Some(_), Some(error)) => return Err(error),
            (None, Some(error)) if found.is_empty() => return Err(error),
            (Some(Op::Attribute(path)), None) => {
                let mut names: Vec<&str> = found
                    .iter()
                    .flat_map(|(input, ..)| schema_at(input).fields())
                    .map(|(n, _)| &**n)
                    .collect();
                names.sort_unstable();
                names.dedup();
                let error = Error::input(format!("no watched input has a field named {}", path[0]));
                return Err(error.among(&path[0], "fields", &names));
            }
            _ => {}
        }
        let applied = found.into_iter().filter(|(.., formula)| *formula != Formula::TRUE);
        self.narrowing =
            Some((text.trim().into(), applied.map(|(input, _, f)| (input, f)).collect()));
        self.check_size(graph)
    }

    /// One translation per input of the graph.
    pub fn translate(&self, graph: &Graph) -> Vec<Translated> {
        let reduced = self.own_graph(graph, &self.refuted);
        let mut translated = translate(
            reduced.as_ref().unwrap_or(graph),
            self.target,
            &self.predicate,
            &self.conditions,
        );
        for (input, formula) in self.narrowing.iter().flat_map(|(_, at)| at) {
            translated[*input].predicate = translated[*input].predicate.and(formula);
        }
        if let Some(key) = &self.key {
            self.look_up(graph, key, &mut translated);
        }
        translated
    }
}

fn narrowing_at(graph: &Graph, input: InputId, text: &str, zone: &Zone) -> Result<(Expr, Formula)> {
    let expr = expr::parse(text, &graph.inputs()[input].schema, zone, Purpose::Narrowing)?;
    let formula = without_unrecorded(&Formula::of(&expr, true, &mut vec![]));
    Ok((expr, formula))
}
