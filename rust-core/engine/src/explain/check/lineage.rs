//! What an operator or an attribute affects, and the paths that produce it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::paths::{Paths, Step};
use super::streams::{Passage, Stream, attributes, stream_of};
use crate::error::{Error, Result};
use crate::lang::expr::{Expr, Op, Path, Relation, path_text};
use crate::model::graph::{Graph, OperatorId, attribute_path};

/// An operator, an attribute of its output, or an attribute wherever it is.
pub struct Subject {
    name: String,
    places: Vec<(Stream, Option<Path>)>,
}

impl Subject {
    /// Finds an operator, or an attribute, by what a person typed. It fails if there is none.
    pub fn find(graph: &Graph, reference: &str) -> Result<Subject> {
        let subject = |places| Ok(Subject { name: reference.into(), places });
        let no_operator = match graph.find_operator(reference) {
            Ok(id) => return subject(streams_of(graph, id).map(|own| (own, None)).collect()),
            Err(error) => error,
        };
        let having = |id: OperatorId, name: &str| -> Vec<_> {
            let path = |stream| attribute_path(name, graph.schema_of(stream)).ok();
            streams_of(graph, id).filter_map(|own| Some((own, Some(path(own)?.0)))).collect()
        };
        let anywhere = || graph.in_order().into_iter().flat_map(|id| having(id, reference));
        for (dot, _) in reference.match_indices('.') {
            let Ok(id) = graph.find_operator(&reference[..dot]) else { continue };
            let (name, places) = (&reference[dot + 1..], having(id, &reference[dot + 1..]));
            if !places.is_empty() {
                return subject(places);
            } else if anywhere().next().is_none() {
                attribute_path(name, graph.schema_of((id, 0)))
                    .map_err(|e| e.within(graph.name_of(id)))?;
            }
        }
        let places: Vec<_> = anywhere().collect();
        if places.is_empty() && !no_operator.message().starts_with("no operator") {
            return Err(no_operator);
        } else if places.is_empty() {
            let fields = graph.operators().iter().flat_map(|operator| operator.output.fields());
            let names = graph.operators().iter().map(|operator| operator.name.as_str());
            let names: BTreeSet<&str> = names.chain(fields.map(|(name, _)| &**name)).collect();
            return Err(Error::input(format!("no operator or field is named {reference}")).among(
                reference,
                "operators and fields",
                &Vec::from_iter(names),
            ));
        }
        subject(places)
    }

    /// Those that no other place is upstream of, or downstream of.
    fn outermost(&self, graph: &Graph, upstream: bool) -> Vec<&(Stream, Option<Path>)> {
        let own: BTreeSet<OperatorId> = self.places.iter().map(|((id, _), _)| *id).collect();
        let mut inner = BTreeSet::new();
        if upstream {
            for id in graph.in_order() {
                let mut feeders = graph.edges_into(id).map(|(_, edge)| edge.from);
                if feeders.any(|from| own.contains(&from) || inner.contains(&from)) {
                    inner.insert(id);
                }
            }
        } else {
            inner = graph
                .leading_to(own.iter().flat_map(|id| graph.edges_into(*id)).map(|(_, e)| e.from));
        }
        self.places.iter().filter(|((id, _), _)| !inner.contains(id)).collect()
    }
}

fn streams_of(graph: &Graph, id: OperatorId) -> impl Iterator<Item = Stream> + use<> {
    (0..=graph.operators()[id].tags.len()).map(move |output| (id, output))
}

fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

fn named_in(expr: &Expr) -> Vec<Path> {
    let mut paths = vec![];
    expr.any(|part| {
        if let Op::Attribute(path) = part.op() {
            paths.extend((!paths.contains(path)).then(|| path.clone()));
        }
        false
    });
    paths
}

/// For each stream that an attribute can come from, those of its attributes that it is made of, or
/// `None` if that is not known.
fn makings(graph: &Graph, stream: Stream, attribute: &Path) -> Vec<(Stream, Option<Vec<Path>>)> {
    let ways = graph.ways_to(stream).map(|(input, edge, passage)| {
        let Passage::Mapped(mappings) = passage else {
            return (input, stream_of(edge), Some(vec![attribute.clone()]));
        };
        let covering = mappings.iter().filter(|mapping| attribute.starts_with(&mapping.attribute));
        let made_of =
            covering.max_by_key(|mapping| mapping.attribute.len()).map(|mapping| {
                match (mapping.source.op(), mapping.relation) {
                    (Op::Attribute(whole), Relation::Equals) => {
                        vec![[whole, &attribute[mapping.attribute.len()..]].concat()]
                    }
                    _ => named_in(&mapping.source),
                }
            });
        (input, stream_of(edge), made_of)
    });
    let ways: Vec<_> = ways.collect();
    // What one side of a pair accounts for does not come from the other.
    let is_accounted_for = |side| {
        graph.makes_pairs(stream.0)
            && ways.iter().any(|(input, ..)| *input != side)
            && ways.iter().all(|(input, _, made_of)| *input == side || made_of.is_some())
    };
    let kept =
        ways.iter().filter(|(side, _, made_of)| made_of.is_some() || !is_accounted_for(*side));
    kept.map(|(_, from, made_of)| (*from, made_of.clone())).collect()
}

/// By stream, each attribute that may be made from the subject, and whether it surely is.
type Marks = BTreeMap<Stream, Vec<(Path, bool)>>;

/// An operator that something affects.
#[derive(Debug, Serialize)]
pub(crate) struct Affected {
    pub(crate) at: String,
    #[serde(rename = "kind")]
    pub(crate) kind_name: &'static str,
    pub(crate) location: Option<String>,
    /// Those of its output that are made from it.
    pub(crate) attributes: BTreeSet<String>,
    /// Those that may be, as there is no mapping to tell.
    pub(crate) possibly: BTreeSet<String>,
    /// Whether its condition tests it; `None` if that cannot be told.
    pub(crate) tests: Option<bool>,
}

/// The operators and attributes downstream that a subject affects.
pub struct Impact {
    pub(super) of: String,
    pub(crate) starts: Vec<Step>,
    pub(crate) affected: Vec<Affected>,
}

impl Impact {
    /// Every operator downstream is listed: a key, or a condition that is not known, may let the
    /// subject decide which tuples it gets.
    pub fn of(graph: &Graph, subject: &Subject) -> Impact {
        let starts = subject.outermost(graph, true);
        let mut marked = Marks::new();
        for (stream, path) in &starts {
            marked.insert(*stream, path.iter().map(|path| (path.clone(), true)).collect());
        }
        let mut affected = vec![];
        for id in graph.in_order() {
            let is_reached = |stream: &Stream| {
                graph.ways_to(*stream).any(|(_, edge, _)| marked.contains_key(&stream_of(edge)))
            };
            let reached: Vec<Stream> = streams_of(graph, id).filter(is_reached).collect();
            if reached.is_empty() {
                continue;
            }
            let mut own = Affected {
                at: graph.name_of(id).into(),
                kind_name: graph.operators()[id].kind_name,
                location: graph.details(id).location.clone(),
                attributes: BTreeSet::new(),
                possibly: BTreeSet::new(),
                tests: tests(graph, id, &marked),
            };
            for stream in reached {
                let marks = marks_on(graph, stream, &marked);
                for (path, is_sure) in &marks {
                    let tag =
                        graph.tag_of(stream).map(|tag| format!("[{tag}].")).unwrap_or_default();
                    let names = if *is_sure { &mut own.attributes } else { &mut own.possibly };
                    names.insert(tag + &path_text(path));
                }
                marked.insert(stream, marks);
            }
            affected.push(own);
        }
        let starts =
            starts.iter().map(|(at, path)| graph.step(*at, path.as_deref().map(path_text)));
        Impact { of: subject.name.clone(), starts: starts.collect(), affected }
    }

    /// As `erebus check --affects` gives it.
    pub fn to_json(&self) -> Json {
        json!({"of": self.of, "from": self.starts, "affects": self.affected})
    }
}

fn tests(graph: &Graph, id: OperatorId, marked: &Marks) -> Option<bool> {
    let condition = graph.operators()[id].condition.as_ref();
    let tested = condition.map(named_in).unwrap_or_default();
    let is_known_in_full = graph.details(id).condition_lacks.is_none()
        && (condition.is_some() || !graph.relations_of(id).rejects());
    let arriving = graph.edges_into(id).flat_map(|(_, edge)| marked.get(&stream_of(edge)));
    let surely = arriving.flatten().filter_map(|(path, is_sure)| {
        let is_tested = tested.iter().any(|other| overlap(path, other));
        (is_tested || !is_known_in_full).then_some(is_tested && *is_sure)
    });
    surely.max().map_or(Some(false), |is_sure| is_sure.then_some(true))
}

fn marks_on(graph: &Graph, stream: Stream, marked: &Marks) -> Vec<(Path, bool)> {
    let marks = attributes(graph.schema_of(stream)).into_iter().filter_map(|(attribute, _)| {
        let each = makings(graph, stream, &attribute).into_iter().filter_map(|(from, made_of)| {
            let bears = |(path, is_sure): &(Path, bool)| match &made_of {
                Some(parts) => parts.iter().any(|part| overlap(part, path)).then_some(*is_sure),
                None => Some(false),
            };
            marked.get(&from)?.iter().filter_map(bears).max()
        });
        each.max().map(|is_sure| (attribute, is_sure))
    });
    marks.collect()
}

/// The paths from the sources by which a subject is made.
pub struct Origins {
    pub(crate) of: String,
    pub(crate) is_attribute: bool,
    pub(crate) paths: Paths<Step>,
}

impl Origins {
    /// Counts the paths, and lists up to `limit` of them.
    pub fn of(graph: &Graph, subject: &Subject, limit: usize) -> Origins {
        let ranks = graph.ranks();
        let node = |stream: Stream, path: Option<Path>| (ranks[stream.0], stream, path);
        let is_attribute = subject.places.iter().any(|(_, path)| path.is_some());
        let ends =
            subject.outermost(graph, false).into_iter().flat_map(|(stream, path)| match path {
                Some(whole) => (attributes(graph.schema_of(*stream)).into_iter())
                    .filter(|(part, _)| overlap(part, whole))
                    .map(|(part, _)| node(*stream, Some(part)))
                    .collect(),
                None => Vec::from_iter((stream.1 == 0).then(|| node(*stream, None))),
            });
        let before = |(_, stream, path): &(usize, Stream, Option<Path>)| match path {
            None => {
                graph.ways_to(*stream).map(|(_, edge, _)| node(stream_of(edge), None)).collect()
            }
            Some(path) => (makings(graph, *stream, path).into_iter())
                .flat_map(|(from, made_of)| match made_of {
                    Some(parts) if !parts.is_empty() => {
                        parts.into_iter().map(|part| node(from, Some(part))).collect()
                    }
                    _ => vec![node(from, None)],
                })
                .collect(),
        };
        let step = |(_, stream, path): &(usize, Stream, Option<Path>)| {
            graph.step(*stream, path.as_deref().map(path_text))
        };
        let paths = Paths::to(&ends.collect::<Vec<_>>(), before, limit, step);
        Origins { of: subject.name.clone(), is_attribute, paths }
    }

    /// As `erebus check --paths` gives it.
    pub fn to_json(&self) -> Json {
        json!({"of": self.of, "paths": self.paths})
    }
}
