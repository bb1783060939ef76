//! The part of a question that asks what was taken and given for one key.

use super::Question;
use crate::error::{Error, Result};
use crate::lang::predicate::{Formula, Predicate, Term};
use crate::lang::time::{Span, TimeSet, Zone};
use crate::lang::types::Type;
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::model::key;
use crate::model::translate::{Precision, Role, Target, Translated};

impl Question {
    /// Whether the last keyed operator that can have such a key gave anything for it. `of` leaves out
    /// those that are not on the way to that operator.
    pub fn by_key(graph: &Graph, key: &str, of: Option<&str>, zone: &Zone) -> Result<Question> {
        let towards = of.map(|of| Question::new(graph, "TRUE", Some(of), zone)).transpose()?;
        let translated = towards.map(|question| question.translate(graph));
        let is_on_the_way = |input: &InputId| {
            translated.as_ref().is_none_or(|all| all[*input].role != Role::Elsewhere)
        };
        let last = takers(graph, key, graph.true_inputs().filter(is_on_the_way))?
            .pop()
            .unwrap_or_default();
        Question::at(graph, Target::Output(last), "TRUE", zone)?.with_key(graph, key)
    }

    /// Also asks what the keyed operators on the way took and gave for a key.
    pub fn with_key(mut self, graph: &Graph, key: &str) -> Result<Question> {
        let translated = self.translate(graph);
        takers(
            graph,
            key,
            graph.true_inputs().filter(|input| translated[*input].role != Role::Elsewhere),
        )?;
        self.key = Some(key.into());
        self.check_size(graph)?;
        Ok(self)
    }

    pub(super) fn look_up(&self, graph: &Graph, key: &str, translated: &mut [Translated]) {
        let by_key = |translated: &mut Translated, time: Span, formula: Formula| {
            translated.predicate = Predicate::new([Term { time: TimeSet::of([time]), formula }]);
            (translated.role, translated.precision, translated.ignored) =
                (Role::Keyed, Precision::Exact, vec![]);
        };
        // Only the search for a partner asks about a join's input.
        if let Target::Input(input) = self.target
            && graph.operator_at(input).relations.joins()
        {
            let join = graph.inputs()[input].operator;
            let formula = key::condition(graph, join, key).unwrap_or(Formula::FALSE);
            return by_key(&mut translated[input], neighbourhood(graph, join, self.range), formula);
        }
        for (id, operator) in graph.operators().iter().enumerate() {
            let is_asked = operator.relations.is_recorded_by_key()
                && operator.inputs.iter().any(|input| translated[*input].role != Role::Elsewhere);
            let Some(formula) = key::condition(graph, id, key).filter(|_| is_asked) else {
                continue;
            };
            for &input in &operator.inputs {
                let own = &mut translated[input];
                match own.role {
                    Role::Witness => own.predicate = own.predicate.and(&formula),
                    _ if graph.inputs()[input].is_broadcast => {
                        by_key(own, Span::ALL, Formula::TRUE)
                    }
                    _ => by_key(own, Span::ALL, formula.clone()),
                }
            }
        }
    }
}

/// The watched keyed operators at `inputs` that can have this key, upstream first. There is one at least.
fn takers(
    graph: &Graph,
    key: &str,
    inputs: impl Iterator<Item = InputId>,
) -> Result<Vec<OperatorId>> {
    let mut keyed: Vec<OperatorId> = inputs.map(|input| graph.inputs()[input].operator).collect();
    keyed.dedup();
    keyed.retain(|id| {
        graph.operators()[*id].relations.is_recorded_by_key() && graph.operators()[*id].watched
    });
    let types = keyed.iter().map(|id| &graph.operators()[*id]).map(|operator| {
        format!(
            "the key of {} is {}",
            operator.name,
            operator.key_type.as_ref().unwrap_or(&Type::Unknown)
        )
    });
    let help = match keyed.is_empty() {
        true => "--key is for keyed process functions and co-functions; elsewhere, name the key's field in a condition".into(),
        false => types.collect::<Vec<_>>().join("; "),
    };
    keyed.retain(|id| key::condition(graph, *id, key).is_some());
    match keyed.is_empty() {
        true => Err(Error::input(format!("no watched operator on the way can have the key {key}"))
            .help(help)),
        false => Ok(keyed),
    }
}

/// From a window, or an interval, before the time in which a partner would have had to be to one after.
fn neighbourhood(graph: &Graph, join: OperatorId, partners: Span) -> Span {
    let slide = graph.operators()[join].window.map_or(0, |window| window.slide);
    let reach = partners.last.saturating_sub(partners.first).saturating_add(1).max(slide);
    Span { first: partners.first.saturating_sub(reach), last: partners.last.saturating_add(reach) }
}
