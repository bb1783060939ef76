//! The facts that a proof can rest on, and how they are put to a person.

use serde::Serialize;

use crate::explain::check::streams::Passage;
use crate::lang::expr::{Expr, Op, Precedence, Relation};
use crate::lang::predicate::MAX_QUOTED_CHARS;
use crate::lang::time::format_duration;
use crate::model::graph::{Graph, InputId, Interval, OperatorId};
use crate::text::shortened;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Premise {
    /// One of the mappings from an edge into `input` to an output.
    Maps {
        input: InputId,
        edge: usize,
        output: usize,
        at: usize,
    },
    /// Its windows or its interval.
    Time(OperatorId),
    Key(OperatorId),
    /// One of the conjuncts of its condition.
    Keeps {
        operator: OperatorId,
        part: usize,
    },
    /// One of the question's.
    Asked(usize),
}

/// What one line of a proof rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// The condition that was asked.
    Predicate,
    /// The condition of a filter or a flatMap.
    Filter,
    /// A mapping that was read from the code.
    Mapping,
    /// One that the user declared, which may be wrong.
    DeclaredMapping,
    /// The bounds of a window or of an interval.
    Window,
    /// The equality of a join's keys.
    Key,
}

/// One of the conditions that cannot all hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Conflict {
    /// What it rests on.
    pub kind: Ground,
    /// `None` for the predicate.
    pub at: Option<String>,
    /// The file and line of its operator's function.
    pub location: Option<String>,
    /// What it demands, in words.
    pub condition: String,
}

pub(super) fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition.op() {
        Op::And => condition.args().iter().flat_map(conjuncts).collect(),
        _ => vec![condition],
    }
}

impl Premise {
    pub(super) fn operator(self, graph: &Graph) -> Option<OperatorId> {
        match self {
            Premise::Maps { input, .. } => Some(graph.inputs()[input].operator),
            Premise::Time(operator) | Premise::Key(operator) | Premise::Keeps { operator, .. } => {
                Some(operator)
            }
            Premise::Asked(_) => None,
        }
    }

    pub(super) fn describe(self, graph: &Graph, asked: Option<&Expr>) -> Option<Conflict> {
        let part_of = |whole: Option<&Expr>, part: usize| {
            Some(conjuncts(whole?).get(part)?.text_at(Precedence::Or))
        };
        let details = self.operator(graph).map(|id| graph.details(id));
        let mut place = details.map(|details| details.name.clone());
        let (kind, condition) = match self {
            Premise::Asked(part) => (Ground::Predicate, part_of(asked, part)?),
            Premise::Keeps { operator, part } => {
                (Ground::Filter, part_of(graph.operators()[operator].condition.as_ref(), part)?)
            }
            Premise::Time(operator) => (Ground::Window, timing(graph, operator)),
            Premise::Key(_) => {
                let mut keys: Vec<_> = details?.inputs.iter().map(|i| i.key.join(", ")).collect();
                keys.dedup();
                (Ground::Key, keys.join(" = "))
            }
            Premise::Maps { input, edge, output, at } => {
                let side = &graph.inputs()[input];
                let Passage::Mapped(all) = graph.passage(input, &side.edges[edge], output)? else {
                    return None;
                };
                let (name, source) = (&all[at].name, &all[at].source);
                let written = details?.inputs.iter().filter(|i| i.side == side.side).nth(edge)?;
                place = Some(side.name.clone());
                let text = match all[at].relation {
                    Relation::AtMost => format!("{name} = at_most({source})"),
                    Relation::AtLeast => format!("{name} = at_least({source})"),
                    _ => format!("{name} = {source}"),
                };
                let is_inferred = match graph.tag_of((side.operator, output)) {
                    Some(tag) => {
                        details?.side_inferred.get(tag).is_some_and(|own| own.contains(name))
                    }
                    None => written.inferred.contains(name),
                };
                (if is_inferred { Ground::Mapping } else { Ground::DeclaredMapping }, text)
            }
        };
        Some(Conflict {
            kind,
            at: place,
            location: details.and_then(|details| details.location.clone()),
            condition: shortened(condition, MAX_QUOTED_CHARS),
        })
    }
}

fn timing(graph: &Graph, id: OperatorId) -> String {
    let operator = &graph.operators()[id];
    if let Some(Interval { lower, upper }) = graph.details(id).interval {
        let [lower, upper] = [lower, upper].map(format_duration);
        return format!("pairs a right record from {lower} to {upper} after a left one");
    }
    let Some(window) = operator.window else {
        return "stamps a result no earlier than its window ends".into();
    };
    let [size, slide, offset] = [window.size, window.slide, window.offset].map(format_duration);
    format!(
        "{} windows of {size}{}{}, and stamps a result with its window's end minus 1 ms",
        if operator.relations.joins() { "joins within" } else { "has" },
        if window.slide == window.size { String::new() } else { format!(" every {slide}") },
        if window.offset == 0 { String::new() } else { format!(", offset by {offset}") },
    )
}
