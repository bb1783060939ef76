//! Works out all that `erebus.redact` has to cover: the attributes that it names, those that they
//! are made from, and those that are made from either. `README.md` gives the rules.

mod credentials;
mod place;
mod spread;
mod streams;

use std::collections::BTreeSet;

pub use credentials::{SECRET_WORDS, names_a_secret, without_credentials};
use place::{Content, Part, Place, Step, keys, overlap};
use spread::{Grade, Secret, Spread, leaves};
use streams::{Stream, families, streams};

use super::{Graph, OperatorId};
use crate::error::{Error, Result};

/// An attribute that is not to be recorded.
#[derive(Debug)]
pub struct Redacted {
    /// The operator that gives the stream.
    pub operator: OperatorId,
    /// 0 for the main one, and then the side outputs by tag.
    pub output: usize,
    /// With dots. What is in a list or a map has the path of that.
    pub path: String,
}

/// What the names in `erebus.redact` cover in one job.
#[derive(Debug, Default)]
pub struct Redaction {
    /// Each attribute of each stream that is not to be recorded.
    pub attributes: Vec<Redacted>,
    /// Keys of a map, or of JSON in a string, whose values are not recorded wherever they are.
    pub keys: Vec<String>,
    /// A sentence for each thing that the names do not make plain.
    pub notes: Vec<String>,
}

impl Redaction {
    /// `graphs` are one job with nothing redacted, under each set of mappings that may hold. A name
    /// that starts with `!` clears an attribute of suspicion, and one with `?` may be in no stream.
    pub(crate) fn of(graphs: &[&Graph], names: &[String]) -> Result<Redaction> {
        let streams = streams(graphs);
        let (cleared, names): (Vec<&str>, Vec<&str>) =
            names.iter().map(String::as_str).partition(|name| name.starts_with('!'));
        let optional: Vec<&str> = names.iter().filter_map(|name| name.strip_prefix('?')).collect();
        let names: Vec<&str> = names.iter().map(|name| name.trim_start_matches('?')).collect();
        let cleared = cleared.iter().map(|name| {
            let place = keys(name[1..].split('.'));
            if is_attribute(&streams, &place) { Ok(place) } else { Err(no_such(&streams, name)) }
        });
        let cleared = cleared.collect::<Result<Vec<_>>>()?;
        let mut spread = Spread::new(&streams, &cleared);
        let last_parts = names.iter().filter_map(|name| name.rsplit('.').next());
        let mut redaction =
            Redaction { keys: last_parts.map(String::from).collect(), ..Redaction::default() };
        let mut unseen = vec![];
        for (number, name) in names.iter().enumerate() {
            let place = keys(name.split('.'));
            if !mark_named(&mut spread, &streams, &place, number) && !optional.contains(name) {
                if !may_be_a_key(&streams, &place) {
                    return Err(no_such(&streams, name));
                }
                redaction.notes.push(format!(
                    "{name} is not a field, so it is taken to be a key in JSON or in a map"
                ));
                unseen.push((place, number));
            }
        }
        spread.upstream();
        for (place, number) in unseen {
            mark_in_sources(&mut spread, &streams, &place, number);
        }
        suspect_raw_sources(&mut spread, &streams, &names);
        spread.downstream();
        redaction.collect(graphs[0], &streams, &spread, &names);
        Ok(redaction)
    }

    fn collect(&mut self, graph: &Graph, streams: &[Stream], spread: &Spread, names: &[&str]) {
        let named: Vec<Place> = names.iter().map(|name| keys(name.split('.'))).collect();
        let families = families(streams);
        let mut paths: Vec<BTreeSet<&str>> = vec![BTreeSet::new(); streams.len()];
        for (at, stream) in streams.iter().enumerate() {
            for part in &stream.parts {
                let is_named = named
                    .iter()
                    .any(|name| part.place.windows(name.len()).any(|steps| steps == name));
                if part.content == Content::Bytes && !is_named {
                    continue;
                }
                let held = spread.secrets[at].iter().filter(|(place, secret)| {
                    secret.grade != Grade::Latent && would_show(stream, part, place, &named)
                });
                let Some((_, secret)) = held.max_by_key(|(_, secret)| secret.grade) else {
                    continue;
                };
                if paths[families[at]].insert(&part.path) && !is_named {
                    self.notes.push(explain(
                        graph,
                        stream,
                        &part.path,
                        secret.grade,
                        names[secret.name],
                    ));
                }
            }
        }
        for (Stream { operator, output, .. }, family) in streams.iter().zip(families) {
            let redacted = |path: &&str| Redacted {
                operator: *operator,
                output: *output,
                path: (*path).into(),
            };
            self.attributes.extend(paths[family].iter().map(redacted));
        }
    }
}

fn explain(graph: &Graph, stream: &Stream, path: &str, grade: Grade, name: &str) -> String {
    let operator = &graph.operators()[stream.operator];
    let tag = stream.output.checked_sub(1).map(|side| format!(".{}", operator.tags[side]));
    let subject =
        format!("{path} from {}{} is redacted too", operator.name, tag.unwrap_or_default());
    match grade {
        Grade::Suspected(at) => format!(
            "{subject}: as far as Erebus can tell from {}, it may hold {name}. If it does not, add !{path}",
            graph.operators()[at].name
        ),
        _ => format!("{subject}: it holds {name}, or one is made from the other"),
    }
}

/// Whether recording `part` would give away a secret at `place`.
fn would_show(stream: &Stream, part: &Part, place: &[Step], named: &[Place]) -> bool {
    if part.content == Content::Fields {
        return part.place.starts_with(place);
    }
    // The adapter blanks such keys. A condition on one would still have its constants published.
    let is_blanked = || {
        let inside = place.get(part.place.len()..).unwrap_or_default();
        inside.iter().any(|step| named.iter().any(|name| name.last() == Some(step)))
            && !stream.tested.iter().any(|tested| overlap(tested, place))
    };
    overlap(&part.place, place) && !(part.content == Content::Json && is_blanked())
}

fn is_attribute(streams: &[Stream], name: &[Step]) -> bool {
    streams.iter().flat_map(|stream| &stream.parts).any(|part| part.place.ends_with(name))
}

/// Marks each attribute that has the name, and each such key that the job's code reads or writes.
/// Returns whether there was any.
fn mark_named(spread: &mut Spread, streams: &[Stream], name: &[Step], number: usize) -> bool {
    let is_attribute = is_attribute(streams, name);
    let mut is_found = is_attribute;
    let secret = |is_number| Secret { grade: Grade::Proven, name: number, is_number };
    for (at, stream) in streams.iter().enumerate() {
        for part in stream.parts.iter().filter(|part| part.place.ends_with(name)) {
            let is_number = leaves(stream)
                .any(|own| own.content == Content::Number && own.place.starts_with(&part.place));
            spread.mark(at, part.place.clone(), secret(is_number));
        }
        let texts =
            leaves(stream).filter(|part| part.content.may_be_text()).map(|part| &part.place);
        let own = texts.chain(&stream.tested).map(|place| (at, place));
        let mapped = stream.links.iter().flat_map(|link| {
            link.flows.iter().flat_map(move |flow| {
                flow.reads.iter().map(|read| (link.from, read)).chain([(at, &flow.target)])
            })
        });
        for (at, place) in own.chain(mapped) {
            let whole = place.windows(name.len()).position(|steps| steps == name);
            let whole = whole.map(|start| place[..start + name.len()].to_vec());
            // The name may go on into a string, as payload.email does.
            let begun = (1..name.len()).find(|end| !is_attribute && place.ends_with(&name[..*end]));
            let begun = begun.map(|end| [place, &name[end..]].concat()).filter(|place| {
                leaves(&streams[at]).any(|p| p.content.may_be_text() && place.starts_with(&p.place))
            });
            if let Some(place) = whole.or(begun) {
                spread.mark(at, place, secret(false));
                is_found = true;
            }
        }
    }
    is_found
}

fn is_bare(stream: &Stream) -> bool {
    matches!(&stream.parts[..], [only] if only.path == "value" && only.content.may_be_text())
}

fn mark_in_sources(spread: &mut Spread, streams: &[Stream], name: &[Step], number: usize) {
    for (at, source) in streams.iter().enumerate().filter(|(_, stream)| stream.links.is_empty()) {
        let grade = if is_bare(source) { Grade::Proven } else { Grade::Latent };
        for part in leaves(source).filter(|part| part.content.may_be_text()) {
            let secret = Secret { grade, name: number, is_number: false };
            spread.mark(at, [&part.place, name].concat(), secret);
        }
    }
}

/// That one source has the attribute does not mean that another's raw text lacks such a key.
fn suspect_raw_sources(spread: &mut Spread, streams: &[Stream], names: &[&str]) {
    for (at, source) in streams.iter().enumerate() {
        if source.links.is_empty() && is_bare(source) && spread.secrets[at].is_empty() {
            for (number, name) in names.iter().enumerate() {
                let secret = Secret {
                    grade: Grade::Suspected(source.operator),
                    name: number,
                    is_number: false,
                };
                spread.mark(
                    at,
                    [source.parts[0].place.clone(), keys(name.split('.'))].concat(),
                    secret,
                );
            }
        }
    }
}

/// A misspelt name would let the real attribute be recorded, so one that is near any is no key.
fn may_be_a_key(streams: &[Stream], name: &[Step]) -> bool {
    let spelt = |steps: &[Step]| {
        let keys = steps
            .iter()
            .filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None });
        keys.collect::<Vec<_>>().join(".")
    };
    let given = spelt(name);
    let is_near = |part: &Part| {
        let end = spelt(&part.place[part.place.len().saturating_sub(name.len())..]);
        strsim::damerau_levenshtein(&given, &end) <= 1 + usize::from(given.len() > 5)
    };
    let has_keys = |part: &Part| match part.content {
        Content::Json | Content::Map => true,
        other => other.may_be_text() && name.len() > 1,
    };
    let parts = || streams.iter().flat_map(|stream| &stream.parts);
    (streams.iter().any(|stream| stream.links.is_empty() && is_bare(stream))
        || parts().any(has_keys))
        && !parts().any(is_near)
}

fn no_such(streams: &[Stream], name: &str) -> Error {
    let mut paths: Vec<&str> =
        streams.iter().flat_map(|s| &s.parts).map(|part| &*part.path).collect();
    paths.sort_unstable();
    paths.dedup();
    Error::input(format!(
        "erebus.redact names {name}, which is not a field. A key within JSON or a map can be written as FIELD.KEY"
    ))
    .among(name, "job's fields", &paths)
}
