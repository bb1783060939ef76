//! The source tuples behind one tuple, for people and for programs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use serde_json::Value as Json;

use super::expression::{Expression, Node, NodeId, Operation, below};
use super::records::Records;
use super::sql::{Marks, Standing};
use super::without::Fate;
use super::{Caveat, Removal};
use crate::lang::time::Zone;
use crate::lang::value::Tuple;
use crate::lang::wording::{attributes, counted, grouped, timed};
use crate::model::graph::{InputId, OperatorId};

const MAX_DERIVATIONS: usize = 100;
const SOURCES_SHOWN: usize = 2;
const DELETIONS_SHOWN: usize = 5;

/// The source tuples behind one recorded tuple, and the ways in which it follows from them.
#[derive(Debug, Clone)]
pub struct Why {
    /// By source, and then by time.
    sources: Vec<SourceTuple>,
    /// Where there is more than one, the least sets of `sources` that are each enough.
    derivations: Vec<Vec<usize>>,
    may_have_more_derivations: bool,
    /// If it has gone, the source tuples whose deletions took its derivations, in their order.
    deletions: Vec<SourceTuple>,
    caveats: BTreeSet<Caveat>,
    pub(super) fate: Option<Fate>,
}

#[derive(Debug, Clone)]
pub(super) struct SourceTuple {
    /// More than one where they are united before anything records their tuples.
    pub(super) among: Vec<OperatorId>,
    source: String,
    pub(super) tuple: Tuple,
    /// Equal tuples cannot be told apart, so they are listed once.
    copies: usize,
}

/// The source records behind one record.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Why"))]
pub(crate) struct WhyJson<'a> {
    /// False if some may be lacking, or some may have had no part.
    exact: bool,
    /// False if some may be lacking.
    complete: bool,
    /// Why it is not exact.
    notes: Vec<String>,
    /// What would become of the record without those that `--without` describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    without: Option<Fate>,
    sources: Vec<SourceTupleJson<'a>>,
    /// For a row of SQL that has gone, the source rows whose deletions took it, in their order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deletions: Vec<SourceTupleJson<'a>>,
    /// If there is more than one: up to 100 least sets, as places in `sources`, that are each enough.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    derivations: Vec<Vec<usize>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "SourceRecord"))]
struct SourceTupleJson<'a> {
    source: &'a str,
    rowtime: Option<i64>,
    tuple: Json,
    /// How many equal records it stands for.
    copies: usize,
}

impl<'a> WhyJson<'a> {
    pub(crate) fn of(why: &'a Why) -> Self {
        let one = |SourceTuple { source, tuple, copies, .. }: &'a SourceTuple| SourceTupleJson {
            source,
            rowtime: tuple.rowtime,
            tuple: tuple.attributes.to_json(),
            copies: *copies,
        };
        WhyJson {
            exact: why.caveats.is_empty(),
            complete: !why.caveats.iter().any(Caveat::is_gap),
            notes: why.caveats.iter().map(Caveat::line).collect(),
            without: why.fate,
            sources: why.sources.iter().map(one).collect(),
            deletions: why.deletions.iter().map(one).collect(),
            derivations: why.derivations.clone(),
        }
    }
}

impl Why {
    pub(super) fn new(
        records: &Records,
        (nodes, marks): (&[Node], &Marks),
        (root, standing): (NodeId, Standing),
        removal: Option<&Removal>,
    ) -> Why {
        let within = below(nodes, root, |_| true);
        let mut caveats: BTreeSet<Caveat> =
            within.iter().flat_map(|id| nodes[*id].caveats.iter().cloned()).collect();
        let (sources, numbers) = source_tuples(records, nodes, &within);
        // Absorption by a set that is too large could lose a tuple that had a part.
        let is_tight = caveats.iter().all(Caveat::is_gap);
        let expression = is_tight.then(|| Expression::new(nodes, root, &numbers)).flatten();
        if is_tight && expression.is_none() {
            caveats.insert(Caveat::Superset("it has too many derivations to compare".into()));
        }
        let fate = removal
            .map(|removal| removal.fate(nodes, &within, &numbers, &sources, expression.as_ref()));
        let fate = removal.zip(fate).map(|(it, fate)| marks.with_rivals(fate, nodes, root, it));
        let exact = expression.as_ref().filter(|_| caveats.is_empty());
        let deleted =
            (standing == Standing::Gone).then(|| marks.deletions(nodes, root, &numbers, exact));
        let deletions =
            deleted.into_iter().flatten().map(|number| sources[number].clone()).collect();
        let (kept, (mut derivations, may_have_more_derivations)) = match expression {
            Some(expression) => (expression.sources(), expression.derivations(MAX_DERIVATIONS)),
            None => ((0..sources.len()).collect(), (vec![], false)),
        };
        let kept: Vec<usize> = kept.into_iter().collect();
        derivations.truncate(if derivations.len() > 1 { MAX_DERIVATIONS } else { 0 });
        for number in derivations.iter_mut().flatten() {
            *number = kept.partition_point(|other| other < number);
        }
        let sources: Vec<_> = kept.iter().map(|number| sources[*number].clone()).collect();
        caveats.extend(sources.iter().filter(|source| source.among.len() > 1).map(|source| {
            Caveat::Superset(format!(
                "Erebus cannot tell whether a record came from {}",
                source.source
            ))
        }));
        caveats.extend((standing != Standing::Gone).then(|| marks.outlived(nodes, root)).flatten());
        Why { sources, derivations, may_have_more_derivations, deletions, caveats, fate }
    }

    /// The deletions that took its last derivations, as a sentence with no capital or full stop.
    pub(crate) fn deletions_in_words(&self) -> Option<String> {
        let hidden = self.deletions.len().saturating_sub(DELETIONS_SHOWN);
        let each = self.deletions[hidden..].chunk_by(|a, b| a.among == b.among).map(|group| {
            let rows: Vec<_> = group.iter().map(|it| attributes(&it.tuple.attributes)).collect();
            format!("{} took back ({})", group[0].source, rows.join("), then ("))
        });
        let named =
            Some(each.collect::<Vec<_>>().join(", and then ")).filter(|it| !it.is_empty())?;
        let earlier =
            (hidden > 0).then(|| format!(", after {}", counted(hidden as u64, "earlier deletion")));
        let doubt = self.caveats.first().map(|caveat| format!(" ({})", caveat.line()));
        let rest = earlier.unwrap_or_default() + &doubt.unwrap_or_default();
        Some(format!("its last derivations were lost when {named}{rest}"))
    }

    /// Each with the name of its source, and the number of equal copies.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (&str, &Tuple, usize)> {
        self.sources.iter().map(|each| (each.source.as_str(), &each.tuple, each.copies))
    }

    pub(crate) fn lines(&self, zone: &Zone) -> Vec<String> {
        let mut lines = vec![];
        for group in self.sources.chunk_by(|a, b| a.among == b.among) {
            let count = counted(group.iter().map(|source| source.copies as u64).sum(), "record");
            lines.push(format!("from {count} of {}:", group[0].source));
            let shown = |source: &SourceTuple| format!("  {}", timed(&source.tuple, zone));
            lines.extend(group.first().map(shown));
            let between = group.len().saturating_sub(SOURCES_SHOWN) as u64;
            lines.extend((between > 0).then(|| format!("  ... {} more", grouped(between))));
            lines.extend(group[1..].last().map(shown));
        }
        [lines, self.remarks()].concat()
    }

    /// All that there is to say besides which the tuples are.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut lines = vec![];
        lines.extend(self.derivations.first().map(|least| {
            let more = if self.may_have_more_derivations { " or more" } else { "" };
            format!(
                "it can be derived in {}{more} ways; the shortest uses {}",
                self.derivations.len(),
                counted(least.len() as u64, "record")
            )
        }));
        lines.extend(self.deletions_in_words());
        lines.extend(self.caveats.iter().map(Caveat::line));
        lines.extend(self.fate.map(|fate| format!("without those inputs it {}", fate.phrase())));
        lines
    }
}

/// The distinct ones among the nodes `within`, and the number of each node's.
fn source_tuples(
    records: &Records,
    nodes: &[Node],
    within: &[NodeId],
) -> (Vec<SourceTuple>, HashMap<NodeId, usize>) {
    let mut equal: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &id in within {
        if let Operation::Source(among, record) = &nodes[id].operation {
            let time = record.tuple.rowtime.filter(|_| !records.by_arrival);
            equal.entry((among, time, record.fingerprint)).or_default().push((id, record));
        }
    }
    let mut equal: Vec<_> = equal.into_iter().collect();
    equal.sort_by_key(|((among, ..), nodes)| (*among, nodes[0].1.time(), nodes[0].1.position));
    let (mut sources, mut numbers) = (vec![], HashMap::new());
    for ((among, ..), nodes) in equal {
        // One tuple is recorded once on each path that it takes.
        let mut by_input: BTreeMap<InputId, usize> = BTreeMap::new();
        for (id, record) in &nodes {
            *by_input.entry(record.input).or_default() += 1;
            numbers.insert(*id, sources.len());
        }
        let names: Vec<&str> =
            among.iter().map(|source| records.graph.operators()[*source].name.as_str()).collect();
        sources.push(SourceTuple {
            among: among.clone(),
            source: names.join(" or "),
            tuple: nodes[0].1.tuple.clone(),
            copies: by_input.into_values().max().unwrap_or(1),
        });
    }
    (sources, numbers)
}
