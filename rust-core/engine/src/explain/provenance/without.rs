//! What would become of tuples had some of the job's inputs never come.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::Caveat;
use super::expression::{Expression, Node, NodeId, Operation};
use super::why::SourceTuple;
use crate::error::{Error, Result};
use crate::explain::answer::{Answer, Row};
use crate::lang::eval::Outcome;
use crate::lang::expr::{self, Purpose};
use crate::lang::predicate::Predicate;
use crate::lang::time::Zone;
use crate::lang::value::Tuple;
use crate::lang::wording::{counted, grouped, timed};
use crate::model::graph::{Graph, Lineage, OperatorId};
use crate::terminal::printable;

const RESULTS_SHOWN: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(super) enum Fate {
    Derivable,
    Vanishes,
    /// It rests on an aggregate that would lose some of its tuples, but not all.
    Changes,
    Unknown,
}

impl Fate {
    const ALL: [Fate; 4] = [Fate::Derivable, Fate::Vanishes, Fate::Changes, Fate::Unknown];

    pub(super) fn phrase(self) -> &'static str {
        match self {
            Fate::Derivable => "would still be derivable",
            Fate::Vanishes => "would vanish",
            Fate::Changes => "would depend on a changed aggregate",
            Fate::Unknown => "may or may not stay",
        }
    }
}

/// The source tuples that are supposed never to have come.
pub struct Removal {
    text: String,
    /// For each source that has the condition's attributes.
    at: BTreeMap<OperatorId, Predicate>,
}

impl Removal {
    /// Reads the condition at each source that has its attributes. It fails if none has.
    pub fn new(graph: &Graph, text: &str, zone: &Zone) -> Result<Removal> {
        let (mut at, mut first_error) = (BTreeMap::new(), None);
        for (id, source) in graph.operators().iter().enumerate() {
            if !source.relations.reads() {
                continue;
            }
            match expr::parse(text, &source.output, zone, Purpose::Question) {
                Ok(expr) => drop(at.insert(id, Predicate::where_true(&expr))),
                Err(error) => {
                    let error = error.within(format!("at the source {}", source.name));
                    first_error = first_error.or(Some(error));
                }
            }
        }
        match at.is_empty() {
            true => Err(first_error.unwrap_or_else(|| Error::input("the job has no source"))),
            false => Ok(Removal { text: text.trim().into(), at }),
        }
    }

    pub(super) fn removes(&self, among: &[OperatorId], tuple: &Tuple) -> Outcome {
        let at = |id| self.at.get(id).map_or(Outcome::No, |own: &Predicate| own.test(tuple));
        let outcomes = among.iter().map(at);
        outcomes.reduce(|a, b| if a == b { a } else { Outcome::Possibly }).unwrap_or(Outcome::No)
    }

    /// One tuple less before a count window would give it other tuples.
    fn shifts_a_window(&self, nodes: &[Node], within: &[NodeId]) -> bool {
        let mut open: Vec<NodeId> =
            within.iter().flat_map(|id| &nodes[*id].context).copied().collect();
        let mut seen = HashSet::new();
        while let Some(node) = open.pop().map(|id| &nodes[id]) {
            if node.has_gap()
                || matches!(&node.operation, Operation::Source(among, record) if self.removes(among, &record.tuple) != Outcome::No)
            {
                return true;
            }
            open.extend(node.parts().iter().chain(&node.context).filter(|id| seen.insert(**id)));
        }
        false
    }

    /// Each is said only if it holds whatever the unknown values and the gaps stand for.
    pub(super) fn fate(
        &self,
        nodes: &[Node],
        within: &[NodeId],
        numbers: &HashMap<NodeId, usize>,
        sources: &[SourceTuple],
        expression: Option<&Expression>,
    ) -> Fate {
        let removed: Vec<Outcome> =
            sources.iter().map(|source| self.removes(&source.among, &source.tuple)).collect();
        let is_kept = |number: usize, hopeful: bool| match removed[number] {
            Outcome::Possibly => hopeful,
            outcome => outcome == Outcome::No,
        };
        let stays_as_it_is = |hopeful: bool| match expression {
            Some(expression) => expression.holds(|number| is_kept(number, hopeful), hopeful),
            None => {
                hopeful
                    || (0..sources.len()).all(|number| is_kept(number, false))
                        && !within.iter().any(|id| nodes[*id].has_gap())
            }
        };
        let stays_in_some_form = |hopeful: bool| {
            let mut stays: HashMap<NodeId, bool> = HashMap::new();
            for id in within {
                let node = &nodes[*id];
                let known = node.parts().iter().map(|part| stays[part]);
                let mut parts = known.chain(node.has_gap().then_some(hopeful));
                let is_tight = node.caveats.iter().all(Caveat::is_gap);
                let own = match node.operation {
                    Operation::Source(..) => is_kept(numbers[id], hopeful),
                    Operation::All(_) => parts.all(|part| part),
                    _ => parts.any(|part| part) && (hopeful || is_tight),
                };
                stays.insert(*id, own);
            }
            within.last().is_some_and(|root| stays[root])
        };
        if stays_as_it_is(false) {
            if self.shifts_a_window(nodes, within) { Fate::Unknown } else { Fate::Derivable }
        } else if !stays_in_some_form(true) {
            Fate::Vanishes
        } else if !stays_as_it_is(true) && stays_in_some_form(false) {
            Fate::Changes
        } else {
            Fate::Unknown
        }
    }
}

/// The fates of a question's results, added up.
pub struct Without<'a> {
    removal: &'a Removal,
    graph: &'a Graph,
    /// Each with its count and its first results.
    fates: BTreeMap<Fate, (u64, Vec<Tuple>)>,
}

impl<'a> Without<'a> {
    /// Starts with no result counted.
    pub fn new(graph: &'a Graph, removal: &'a Removal) -> Without<'a> {
        Without { removal, graph, fates: BTreeMap::new() }
    }

    /// Counts a result by its fate.
    pub fn add(&mut self, result: &Row) {
        let Some(fate) = result.why.as_ref().and_then(|why| why.fate) else { return };
        let (count, samples) = self.fates.entry(fate).or_default();
        *count += 1;
        samples.push(result.tuple.clone());
        samples.sort_by_key(|tuple| tuple.rowtime);
        samples.truncate(RESULTS_SHOWN);
    }

    fn count(&self, fate: Fate) -> u64 {
        self.fates.get(&fate).map_or(0, |(count, _)| *count)
    }

    fn unexamined(&self, answer: &Answer) -> u64 {
        let results: u64 = answer.witnesses().map(|witness| witness.count).sum();
        results.saturating_sub(Fate::ALL.iter().map(|fate| self.count(*fate)).sum())
    }

    fn sources(&self) -> Vec<&str> {
        self.removal.at.keys().map(|id| self.graph.operators()[*id].name.as_str()).collect()
    }

    /// What the fates leave out.
    fn notes(&self, answer: &Answer) -> Vec<String> {
        let graph = self.graph;
        let on_the_way =
            graph.leading_to(answer.witnesses().map(|it| graph.inputs()[it.input].operator));
        let pattern =
            on_the_way.iter().map(|id| graph.details(*id)).find(|it| it.pattern.is_some());
        let of_pattern = pattern.map(|it| format!("a match vanishes with any of its events, but {} might then have made other matches, which is not followed", it.name));
        of_pattern.into_iter().chain(self.note(answer)).collect()
    }

    /// Provenance knows what was in a window, and not what a changed tuple would have gone into.
    fn note(&self, answer: &Answer) -> Option<String> {
        let graph = self.graph;
        let on_the_way =
            graph.leading_to(answer.witnesses().map(|it| graph.inputs()[it.input].operator));
        let aggregates = |id: OperatorId| {
            if graph.details(id).links == Some(Lineage::Rows) {
                return on_the_way.contains(&id) && super::sql::may_give_other_rows(graph, id);
            }
            graph
                .details(id)
                .links
                .is_some_and(|links| !matches!(links, Lineage::Call | Lineage::Interval))
                && (!graph.operators()[id].relations.joins()
                    || graph.details(id).pairs == Some(false))
        };
        let mut first_before: Vec<Option<OperatorId>> = vec![None; graph.operators().len()];
        for input in graph.inputs() {
            let before = |from: OperatorId| first_before[from].or(aggregates(from).then_some(from));
            let Some(earlier) = input.edges.iter().find_map(|edge| before(edge.from)) else {
                continue;
            };
            if aggregates(input.operator) {
                let [earlier, later] =
                    [earlier, input.operator].map(|id| &graph.operators()[id].name);
                return Some(format!(
                    "a changed record of {earlier} could also go into a group of {later} that it is not in now, which is not followed"
                ));
            }
            first_before[input.operator] = Some(earlier);
        }
        super::sql::note_on_new_rows(graph, &on_the_way)
    }

    /// The counts by fate, with the answer's results that were not examined.
    pub(crate) fn to_json(&self, answer: &Answer) -> WithoutJson<'_> {
        WithoutJson {
            condition: &self.removal.text,
            sources: self.sources(),
            derivable: self.count(Fate::Derivable),
            vanishes: self.count(Fate::Vanishes),
            changes: self.count(Fate::Changes),
            unknown: self.count(Fate::Unknown),
            unexamined: self.unexamined(answer),
            notes: self.notes(answer),
        }
    }

    /// The same in words.
    pub fn to_text(&self, answer: &Answer, zone: &Zone) -> String {
        let (sources, condition) = (self.sources().join(", "), &self.removal.text);
        let mut lines =
            vec![String::new(), format!("Without the records of {sources} with {condition}")];
        for (fate, (count, samples)) in &self.fates {
            lines.push(format!("    {} {}", counted(*count, "result"), fate.phrase()));
            lines.extend(samples.iter().map(|tuple| format!("      {}", timed(tuple, zone))));
        }
        let remarks = match self.unexamined(answer) {
            0 if self.fates.is_empty() => Some("there is no result to follow".into()),
            0 => None,
            more => Some(format!("{} more were not kept; ask with --limit all", grouped(more))),
        };
        lines.extend(
            remarks.into_iter().chain(self.notes(answer)).map(|remark| format!("    {remark}")),
        );
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

/// The results, counted by what would become of them without some source records.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Without"))]
pub(crate) struct WithoutJson<'a> {
    condition: &'a str,
    /// The sources that the condition applied to.
    sources: Vec<&'a str>,
    derivable: u64,
    vanishes: u64,
    changes: u64,
    unknown: u64,
    /// Those past `--limit`.
    unexamined: u64,
    notes: Vec<String>,
}
