//! Follows secrets through a job: upstream to what they are made from, and then downstream to what
//! is made from any of that. One pass each way is enough, as a job has no cycle.

use std::collections::BTreeMap;

use super::place::{Content, Part, Place, Step, overlap};
use super::streams::Stream;
use crate::model::graph::OperatorId;

/// Past this many in a stream, a secret stands for its whole top-level attribute.
const MAX_SECRETS: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    /// A key that a string may turn out to have, which the adapter looks for in each tuple.
    Latent,
    /// It may have gone through an operator that has no mapping for it.
    Suspected(OperatorId),
    Proven,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Secret {
    pub(super) grade: Grade,
    /// The position of the name that it goes back to.
    pub(super) name: usize,
    pub(super) is_number: bool,
}

impl Secret {
    fn fits(self, part: &Part) -> bool {
        part.content.may_be_text() || self.is_number && part.content == Content::Number
    }

    fn suspected_at(self, operator: OperatorId) -> Secret {
        Secret { grade: Grade::Suspected(operator), ..self }
    }
}

pub(super) struct Spread<'a> {
    streams: &'a [Stream],
    /// What the user has said to be above suspicion.
    cleared: &'a [Place],
    /// By stream.
    pub(super) secrets: Vec<BTreeMap<Place, Secret>>,
}

impl<'a> Spread<'a> {
    pub(super) fn new(streams: &'a [Stream], cleared: &'a [Place]) -> Self {
        Spread { streams, cleared, secrets: vec![BTreeMap::new(); streams.len()] }
    }

    pub(super) fn mark(&mut self, stream: usize, mut place: Place, secret: Secret) {
        let is_cleared = |name: &Place| place.windows(name.len()).any(|steps| steps == name);
        if secret.grade != Grade::Proven && self.cleared.iter().any(is_cleared) {
            return;
        }
        let is_a_number = |part: &Part| part.place == place && part.content == Content::Number;
        let is_number = secret.is_number || leaves(&self.streams[stream]).any(is_a_number);
        let secret = Secret { is_number, ..secret };
        let secrets = &mut self.secrets[stream];
        if secrets.len() >= MAX_SECRETS && !secrets.contains_key(&place) {
            place.truncate(1);
        }
        let known = secrets.entry(place).or_insert(secret);
        let is_number = known.is_number || secret.is_number;
        *known = Secret { is_number, ..if secret.grade > known.grade { secret } else { *known } };
    }

    pub(super) fn upstream(&mut self) {
        for (at, stream) in self.streams.iter().enumerate().rev() {
            for (place, secret) in self.secrets[at].clone() {
                for link in &stream.links {
                    for flow in link.flows.iter().filter(|flow| overlap(&flow.target, &place)) {
                        let inside = place.strip_prefix(&*flow.target).filter(|_| flow.is_copy);
                        for read in &flow.reads {
                            self.mark(
                                link.from,
                                [read, inside.unwrap_or_default()].concat(),
                                secret,
                            );
                        }
                    }
                }
                for part in leaves(stream).filter(|part| overlap(&part.place, &place)) {
                    let own = if place.len() > part.place.len() { &place } else { &part.place };
                    if !stream.is_mapped(own) {
                        self.suspect_inputs(stream, own.last(), secret);
                    }
                }
            }
        }
    }

    /// An input attribute of the same name is taken to be the source. With none, any may be.
    fn suspect_inputs(&mut self, stream: &Stream, name: Option<&Step>, secret: Secret) {
        let streams = self.streams;
        let inputs = || {
            let links = stream.links.iter();
            links.flat_map(|link| leaves(&streams[link.from]).map(|part| (link.from, part)))
        };
        let is_namesake =
            |part: &Part| part.place.last() == name && !name.is_some_and(is_positional);
        let has_namesake = inputs().any(|(_, part)| is_namesake(part));
        for (from, part) in inputs() {
            if if has_namesake { is_namesake(part) } else { secret.fits(part) } {
                self.mark(from, part.place.clone(), secret.suspected_at(stream.operator));
            }
        }
    }

    pub(super) fn downstream(&mut self) {
        for (at, stream) in self.streams.iter().enumerate() {
            let mut arriving: Option<Secret> = None;
            for link in &stream.links {
                for (place, secret) in self.secrets[link.from].clone() {
                    if arriving.is_none_or(|other| secret.is_number && !other.is_number) {
                        arriving = Some(secret);
                    }
                    for flow in &link.flows {
                        let Some(read) = flow.reads.iter().find(|read| overlap(read, &place))
                        else {
                            continue;
                        };
                        // A number picked out of a text is not the text that is suspected to be in it.
                        let cannot_be_it = || {
                            leaves(stream)
                                .any(|part| part.place == flow.target && !secret.fits(part))
                        };
                        if secret.grade != Grade::Proven
                            && read.len() > place.len()
                            && cannot_be_it()
                        {
                            continue;
                        }
                        let inside = place.strip_prefix(&**read).filter(|_| flow.is_copy);
                        // Once it is no longer under its key, the adapter cannot find it.
                        let is_exposed =
                            secret.grade == Grade::Latent && inside.is_none_or(<[_]>::is_empty);
                        let secret =
                            if is_exposed { secret.suspected_at(stream.operator) } else { secret };
                        self.mark(at, [&flow.target, inside.unwrap_or_default()].concat(), secret);
                    }
                }
            }
            let Some(secret) = arriving else { continue };
            for part in leaves(stream).filter(|p| secret.fits(p) && !stream.is_mapped(&p.place)) {
                self.mark(at, part.place.clone(), secret.suspected_at(stream.operator));
            }
        }
    }
}

/// As `f1` and `_2` are, which say nothing of what they hold.
fn is_positional(step: &Step) -> bool {
    let Step::Key(name) = step else { return true };
    name.strip_prefix(['f', '_']).is_some_and(|number| number.parse::<u32>().is_ok())
}

pub(super) fn leaves(stream: &Stream) -> impl Iterator<Item = &Part> {
    stream.parts.iter().filter(|part| part.content != Content::Fields)
}
