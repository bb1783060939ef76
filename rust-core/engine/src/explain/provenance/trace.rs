//! `erebus trace`: the tuples of a source that satisfy a condition, and where each ended.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::Caveat;
use super::forward::{End, Ending, Ends, Forward};
use super::record::Record;
use super::records::{Records, all, fetch, settle};
use crate::error::{Error, Result};
use crate::explain::answer::Fetch;
use crate::lang::eval::Outcome;
use crate::lang::expr::{self, Purpose};
use crate::lang::predicate::Predicate;
use crate::lang::time::{Span, Zone};
use crate::lang::wording::{counted, grouped, timed};
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::model::lookup::{By, Lookup, Rows};
use crate::record::channel::Files;
use crate::terminal::printable;

const TUPLES_SHOWN: usize = 5;
const ENDS_SHOWN: usize = 8;

/// Where each of some source tuples ended.
pub struct Trace<'a> {
    graph: &'a Graph,
    source: OperatorId,
    condition: String,
    range: Span,
    /// Of all that match, followed or not.
    count: u64,
    caveats: BTreeSet<Caveat>,
    traced: Vec<Traced>,
}

struct Traced {
    record: Rc<Record>,
    /// Equal tuples cannot be told apart, so they are followed together.
    copies: u64,
    ends: Ends,
}

impl<'a> Trace<'a> {
    /// Follows the first `limit` of them.
    pub fn new<F: Files + 'a>(
        job: &'a impl Fetch<F>,
        source: &str,
        condition: &str,
        (range, zone): (Span, &Zone),
        limit: Option<u64>,
    ) -> Result<Trace<'a>> {
        let (records, graph) = (Records::new(job.run())?, &job.run().graph);
        let source = find_source(graph, source)?;
        let schema = &graph.operators()[source].output;
        let resolved = expr::parse(condition, schema, zone, Purpose::Question)?;
        let Path { inputs, mut caveats } = Path::best(graph, source);
        let recorded: Vec<InputId> =
            inputs.iter().copied().filter(|at| has_probe(graph, *at)).collect();
        let lookups = recorded.iter().map(|&input| Lookup {
            input,
            rows: Rows::Taken,
            by: By::Time,
            marks: vec![0],
            times: vec![range],
            condition: Some(resolved.to_string()),
        });
        let fetched = fetch(job, lookups.collect(), limit, |count| {
            records.admit(limit.map_or(count, |limit| count.min(limit)))
        })?;
        caveats.extend(recorded.iter().filter_map(|at| fetched.statuses.get(at)?.gap(range)));

        let mut matching = fetched.records;
        let all_fetched = matching.len() as u64;
        matching.retain(|record| !record.is_retraction);
        let count = fetched.count - (all_fetched - matching.len() as u64).min(fetched.count);
        let asked = Predicate::where_true(&resolved).limited_to(range);
        if matching.iter().any(|record| asked.test(&record.tuple) != Outcome::Certainly) {
            let why = "some may not match, because they have no timestamp yet or an unknown value";
            caveats.insert(Caveat::Superset(why.into()));
        }
        matching.sort_by_key(|record| (record.time(), record.input, record.position));
        matching.truncate(limit.map_or(usize::MAX, |limit| limit as usize));
        let (mut places, mut distinct) = (HashMap::new(), vec![]);
        for record in matching {
            let id = (record.fingerprint, record.tuple.rowtime.filter(|_| !records.by_arrival));
            let place = *places.entry(id).or_insert_with(|| {
                distinct.push((record, 0));
                distinct.len() - 1
            });
            distinct[place].1 += 1;
        }
        let mut walk = Forward::new(records, fetched.is_running);
        let ends = settle(&mut walk, job, |walk| {
            walk.begin_again();
            all(distinct.iter().map(|(record, _)| {
                let is_restamped = has_new_time(graph, &inputs, record.input);
                walk.leaving((source, 0), record, record.tuple.rowtime.filter(|_| !is_restamped))
            }))
        })?;
        let traced = distinct.into_iter().zip(ends);
        let traced = traced.map(|((record, copies), ends)| Traced { record, copies, ends });
        let condition = condition.trim().into();
        Ok(Trace { graph, source, condition, range, count, caveats, traced: traced.collect() })
    }

    fn name(&self, operator: OperatorId) -> &str {
        &self.graph.operators()[operator].name
    }

    fn followed(&self) -> u64 {
        self.traced.iter().map(|traced| traced.copies).sum()
    }

    /// For each kind of end at each place, how many of the tuples came to one.
    fn summary(&self) -> BTreeMap<(Ending, &str), u64> {
        let mut summary = BTreeMap::new();
        for Traced { copies, ends, .. } in &self.traced {
            let own: BTreeSet<_> = ends.ends.iter().map(|end| (end.ending, &*end.at)).collect();
            own.into_iter().for_each(|end| *summary.entry(end).or_default() += copies);
        }
        summary
    }

    /// What a line of JSON has no room for.
    pub fn warnings(&self) -> Vec<String> {
        let cut = (self.followed() < self.count).then(|| {
            let (followed, count) = (grouped(self.followed()), grouped(self.count));
            format!("{followed} of the {count} records were followed; --limit all follows them all")
        });
        cut.into_iter().chain(self.caveats.iter().map(Caveat::line)).collect()
    }

    /// One object for each tuple, with its ends.
    pub fn tuples_json(&self) -> Vec<Json> {
        let end = |End { ending, at, record, via, .. }: &End| {
            let via: Vec<&str> = via.iter().rev().map(|operator| self.name(*operator)).collect();
            let (rowtime, tuple) = (record.tuple.rowtime, record.tuple.attributes.to_json());
            json!({"at": at, "end": ending, "via": via, "rowtime": rowtime, "tuple": tuple})
        };
        let traced = self.traced.iter().map(|Traced { record, copies, ends }| {
            let head = [
                ("source".into(), json!(self.name(self.source))),
                ("rowtime".into(), json!(record.tuple.rowtime)),
                ("tuple".into(), record.tuple.attributes.to_json()),
                ("copies".into(), json!(copies)),
            ];
            let tail = ("ends".into(), ends.ends.iter().map(end).collect());
            head.into_iter().chain(Caveat::to_json(&ends.caveats)).chain([tail]).collect()
        });
        traced.collect()
    }

    /// `tuples` are those of [`tuples_json`](Self::tuples_json).
    pub fn to_json(&self, tuples: Json) -> Json {
        let summary = self.summary().into_iter();
        let summary =
            summary.map(|((end, at), count)| json!({"at": at, "end": end, "count": count}));
        let head = [
            ("source".into(), json!(self.name(self.source))),
            ("predicate".into(), json!(self.condition)),
            ("from".into(), json!(self.range.from())),
            ("to".into(), json!(self.range.to())),
            ("count".into(), json!(self.count)),
            ("followed".into(), json!(self.followed())),
        ];
        let tail = [("summary".into(), summary.collect()), ("tuples".into(), tuples)];
        head.into_iter().chain(Caveat::to_json(&self.caveats)).chain(tail).collect()
    }

    /// The counts by end, and the first few tuples with their paths.
    pub fn to_text(&self, zone: &Zone) -> String {
        let (count, source) = (counted(self.count, "record"), self.name(self.source));
        let mut lines = vec![
            format!("{count} of {source} with {}", self.condition),
            format!("    {} ({})", zone.format_span(self.range), zone.name()),
        ];
        lines.extend(self.warnings().into_iter().map(|warning| format!("    {warning}")));
        let summary = self.summary();
        let width = summary.values().map(|count| grouped(*count).len()).max().unwrap_or(0);
        lines.extend(summary.first_key_value().map(|_| String::new()));
        lines.extend(summary.iter().map(|((ending, at), count)| {
            let mut loose = self
                .traced
                .iter()
                .map(|traced| &traced.ends)
                .filter(|ends| ends.caveats.iter().any(|caveat| !caveat.is_gap()));
            let is_loose = loose
                .any(|ends| ends.ends.iter().any(|end| (end.ending, &*end.at) == (*ending, *at)));
            let doubt = if is_loose { "   (a superset)" } else { "" };
            format!("    {:>width$} {}{doubt}", grouped(*count), ending.phrase(at))
        }));
        for Traced { record, copies, ends } in self.traced.iter().take(TUPLES_SHOWN) {
            let times = if *copies > 1 { format!("   ({copies} times)") } else { String::new() };
            lines.extend([String::new(), timed(&record.tuple, zone) + &times]);
            for end in ends.ends.iter().take(ENDS_SHOWN) {
                let via: String =
                    end.via.iter().rev().map(|id| format!("{} > ", self.name(*id))).collect();
                lines.push(format!("    {via}{}", end.ending.phrase(&end.at)));
                if end.record.fingerprint != record.fingerprint {
                    lines.push(format!("        as {}", timed(&end.record.tuple, zone)));
                }
            }
            let more = ends.ends.len().saturating_sub(ENDS_SHOWN) as u64;
            lines.extend((more > 0).then(|| format!("    ... {} more", grouped(more))));
            lines.extend(ends.caveats.iter().map(|caveat| format!("    {}", caveat.line())));
        }
        if self.traced.len() > TUPLES_SHOWN {
            lines.extend([
                String::new(),
                "--format jsonl lists every record and where it ended.".into(),
            ]);
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

impl Ending {
    fn phrase(self, at: &str) -> String {
        match self {
            Ending::Result => format!("in a result at {at}"),
            Ending::Filtered => format!("dropped by {at}"),
            Ending::Unmatched => format!("in no pair at {at}"),
            Ending::NoOutput => format!("led to no output at {at}"),
            Ending::TimedOut => format!("timed out at {at}"),
            Ending::Late => format!("late at {at}"),
            Ending::Superseded => format!("lost to another row at {at}"),
            Ending::Excluded => format!("excluded by a match at {at}"),
            Ending::Retracted => format!("taken back at {at}"),
            Ending::Open => format!("in an open window at {at}"),
            Ending::Held => format!("received by {at}, which has emitted nothing for it since"),
            Ending::Unread => format!("emitted by {at} to an output that nothing reads"),
            Ending::InFlight => format!("on the way to {at}"),
            Ending::Unknown => format!("could not be followed at {at}"),
        }
    }
}

fn find_source(graph: &Graph, reference: &str) -> Result<OperatorId> {
    let id = graph.find_operator(reference)?;
    let sources = graph.operators().iter().filter(|operator| operator.relations.reads());
    let names: Vec<&str> = sources.map(|source| source.name.as_str()).collect();
    if graph.operators()[id].relations.reads() {
        return Ok(id);
    }
    Err(Error::input(format!("{reference} is not a source"))
        .help(format!("the job's sources are {}", names.join(", "))))
}

fn has_probe(graph: &Graph, input: InputId) -> bool {
    match graph.operator_at(input) {
        operator if operator.relations.rejects() || operator.relations.is_sink => operator.watched,
        _ => graph.details(graph.inputs()[input].operator).links.is_some(),
    }
}

/// Whether timestamps are assigned on the path before `input`.
fn has_new_time(graph: &Graph, path: &[InputId], input: InputId) -> bool {
    let mut before = path.iter().take_while(|at| **at != input);
    before.any(|at| graph.operator_at(*at).relations.assigns_time())
}

/// Inputs that between them record each tuple of a source once: some filters, and what follows.
#[derive(Clone, Default)]
struct Path {
    inputs: Vec<InputId>,
    caveats: BTreeSet<Caveat>,
}

impl Path {
    fn best(graph: &Graph, source: OperatorId) -> Path {
        let flaws = |path: &Path| (path.caveats.iter().any(Caveat::is_gap), path.caveats.len());
        let best_after = |known: &HashMap<InputId, Path>, operator: OperatorId| {
            let paths = graph.readers(operator, 0).map(|input| &known[&input]);
            paths.min_by_key(|path| flaws(path)).cloned().unwrap_or_else(|| {
                let unread = format!("nothing reads {}", graph.operators()[operator].name);
                Path { caveats: [Caveat::Gap(unread)].into(), ..Path::default() }
            })
        };
        let mut known = HashMap::new();
        for (id, input) in graph.inputs().iter().enumerate().rev() {
            let operator = &graph.operators()[input.operator];
            let mut path = if operator.relations.keeps_attributes() && !operator.relations.is_sink {
                best_after(&known, input.operator)
            } else {
                Path::default()
            };
            let is_recorded = operator.relations.assigns_time() || has_probe(graph, id);
            let at = &input.name;
            path.inputs.insert(0, id);
            path.caveats.extend(
                (!is_recorded).then(|| Caveat::Gap(format!("what ends at {at} is not recorded"))),
            );
            path.caveats.extend((input.edges.len() > 1 || input.is_broadcast).then(|| {
                Caveat::Superset(format!("other records, or further copies, come to {at} as well"))
            }));
            known.insert(id, path);
        }
        best_after(&known, source)
    }
}
