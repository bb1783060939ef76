//! Takes back what has been inferred of each attribute that some code of the job may change.
//!
//! An operator's mappings describe its output as its readers get it. So they also answer for what
//! happens to a tuple after it has been given: in a key selector or a partitioner, and with object
//! reuse, in another reader that got the same object first.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use erebus_engine::identifier;
use erebus_engine::model::graph::{Derivation, Graph, Inferred, Kept, Losses, OperatorId};

use super::Analyser;
use crate::effects::changes::{Changes, Reach};
use crate::jvm::class::Classes;
use crate::jvm::shape::Shape;
use crate::{Name, OperatorCode};

/// By attribute that may change after it has been given, the reader that is to blame.
type Unsteady<'a> = BTreeMap<Name, &'a str>;

struct Job<'a> {
    classes: &'a Classes<'a>,
    graph: &'a Graph,
    operator_codes: &'a [Option<OperatorCode>],
    reaches: &'a [Reach],
    /// By operator, each of its readers with the side output that it reads.
    readers: Vec<Vec<(OperatorId, Option<&'a str>)>>,
}

/// All the lists are by operator.
pub fn settle(
    analyser: &Analyser,
    graph: &Graph,
    operator_codes: &[Option<OperatorCode>],
    reaches: &[Reach],
    inferred: &mut [Inferred],
) {
    let mut readers = vec![vec![]; graph.operators().len()];
    for (reader, from, tag) in graph.connections() {
        readers[from].push((reader, tag));
    }
    let job = Job { classes: analyser.classes(), graph, operator_codes, reaches, readers };
    for (id, (operator_code, inferred)) in operator_codes.iter().zip(inferred).enumerate() {
        if let Some(operator_code) = operator_code {
            job.settle(id, operator_code, inferred);
        }
    }
}

impl<'a> Job<'a> {
    fn settle(&self, id: OperatorId, operator_code: &OperatorCode, inferred: &mut Inferred) {
        let Reach { in_operator, on_the_way, .. } = &self.reaches[id];
        let changed_by = |changes: &Changes| -> BTreeSet<Name> {
            operator_code
                .inputs
                .iter()
                .flat_map(|tuple| changes.attributes(self.classes, tuple))
                .collect()
        };
        let (by_itself, on_its_way) = (changed_by(in_operator), changed_by(on_the_way));
        inferred.leaves_input = by_itself.is_empty() && on_its_way.is_empty();

        // Those of the tuples that it passes on, as a filter does, or a window those that are late.
        let mut changed = on_its_way;
        // A tuple that goes to only some outputs is recorded after their readers have had it.
        let may_divert = !operator_code.side_outputs.is_empty();
        inferred.leaves_input &= !(may_divert && operator_code.reuses_objects);
        if let Some(tuple) = &operator_code.output {
            let unsteady = self.unsteady(id, operator_code, None, tuple);
            inferred.leaves_input &= !may_divert || unsteady.is_empty();
            inferred.inputs.iter_mut().for_each(|derivations| take_back(derivations, &unsteady));
            if self.graph.details(id).passes_tuples_on() {
                changed.extend(by_itself.into_iter().chain(unsteady.into_keys()));
            }
        }
        for (tag, tuple) in &operator_code.side_outputs {
            let unsteady = self.unsteady(id, operator_code, Some(tag), tuple);
            inferred.leaves_input &= unsteady.is_empty();
            match inferred.side_outputs.get_mut(&**tag) {
                Some(derivations) if !self.graph.details(id).is_for_late_tuples(tag) => {
                    take_back(derivations, &unsteady)
                }
                _ => changed.extend(unsteady.into_keys()),
            }
        }
        if changed.is_empty() {
            inferred.kept = Kept::All;
        } else {
            let all = operator_code.inputs.iter().flat_map(|tuple| tuple.attributes());
            let kept = all.filter(|attribute| !changed.contains(&attribute.name));
            inferred.kept = Kept::Only(kept.map(|own| own.name.to_string()).collect());
        }
    }

    fn unsteady(
        &self,
        id: OperatorId,
        operator_code: &OperatorCode,
        tag: Option<&str>,
        tuple: &Shape,
    ) -> Unsteady<'a> {
        let relations = self.graph.operators()[id].relations;
        let gives_one_at_most = relations.keeps_attributes()
            || relations.computes() && relations.losses == Losses::None;
        let gives_objects_once = self.reaches[id].gives_objects_once || gives_one_at_most;
        let is_shared =
            operator_code.reuses_objects && (self.readers[id].len() > 1 || !gives_objects_once);
        let mut unsteady = Unsteady::new();
        for (reader, _) in self.readers[id].iter().filter(|(_, own)| *own == tag) {
            let changes = match is_shared {
                true => self.down_the_chain(id, *reader, tuple),
                false => self.reaches[*reader].on_the_way.clone(),
            };
            let name = &*self.graph.operators()[*reader].name;
            unsteady
                .extend(changes.attributes(self.classes, tuple).into_iter().map(|own| (own, name)));
        }
        unsteady
    }

    /// What `reader`, and all that it may pass the same object to, may change.
    fn down_the_chain(&self, from: OperatorId, reader: OperatorId, tuple: &Shape) -> Changes {
        let mut changes = Changes::default();
        let (mut open, mut seen) = (vec![(from, reader)], BTreeSet::new());
        while let Some((from, reader)) = open.pop() {
            changes.include(&self.reaches[reader].on_the_way);
            // A tuple that is sent to another task is copied.
            if !self.graph.may_be_chained(from, reader) || !seen.insert(reader) {
                continue;
            }
            changes.include(&self.reaches[reader].in_operator);
            let may_pass_it_on = self.operator_codes[reader].as_ref().is_none_or(|operator_code| {
                let mut outputs =
                    operator_code.output.iter().chain(operator_code.side_outputs.values());
                outputs.any(|output: &Rc<Shape>| output.may_share_an_object_with(tuple))
            });
            if may_pass_it_on {
                open.extend(self.readers[reader].iter().map(|(next, _)| (reader, *next)));
            }
        }
        changes
    }
}

fn take_back(derivations: &mut [Derivation], unsteady: &Unsteady) {
    for (name, reader) in unsteady {
        let name = identifier(name);
        for derivation in derivations.iter_mut().filter(|own| own.expression.is_ok()) {
            let rest = derivation.attribute.strip_prefix(&*name);
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
                derivation.expression =
                    Err(format!("the code of {reader} may change it afterwards"));
            }
        }
    }
}
