//! A request that looks for a record by what it contains, where no mapping says where to look.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};
use serde::{Deserialize, Serialize};

use super::graph::{Graph, InputId, condition};
use super::question::Question;
use super::request::Asked;
use super::translate::{Role, Translated};
use crate::error::{Error, Result};
use crate::lang::batch::column::{KEY, ORDER};
use crate::lang::batch::{Batch, Class, Needle, Reason, is_tap_column};
use crate::lang::eval::Row as _;
use crate::lang::eval::{Fuel, Matches, bulk};
use crate::lang::expr::{self, Expr, Purpose};
use crate::lang::likeness::{
    Likeness, Sought, is_positional, is_same_name, name_before, spelt, visit,
};
use crate::lang::predicate::{Formula, Predicate, Term};
use crate::lang::time::{Span, TimeSet, Zone};
use crate::lang::types::{Schema, Type};
use crate::lang::value::{Tuple, Value};

/// Of one input.
pub(crate) const MAX_CLUES: usize = 8;
/// Of one clue: its names, and its values.
pub(crate) const MAX_ALTERNATIVES: usize = 16;
/// The longest value that is looked for.
pub(crate) const MAX_VALUE_BYTES: usize = 1024;
/// What a clue's `test` calls the value.
pub(crate) const SUBJECT: &str = "it";

/// What is looked for, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub(crate) manner: Manner,
    /// The inputs to look at. A row must show its input's first clue, and contradict no other.
    pub(crate) clues: Vec<(InputId, Vec<Clue>)>,
}

/// Which rows are looked at, and how strictly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Manner {
    /// The drops and the facts that fit all that is proven of a question.
    Lead(Asked),
    /// Every tuple of the time that bears on a question. A value that is alike will do.
    Near(Asked),
    /// The same, of a range of time.
    Anywhere(Span),
    /// What a join had, by a key that is alike.
    Partner,
    /// The tuples that a function passed over, in whole or in part, or whose calls are open. They fit
    /// as with `Lead`.
    Parts(Asked),
    /// All that was taken, done, given and held for the keys that have one of a clue's values.
    Keys,
    /// The rows of one tap that those keys have within a range of time.
    Tap(Reason, Span),
    /// The rows that an SQL operator took, dropped or wrote, and that fit a question.
    Changes(Asked),
    /// The same rows, by a condition on all their columns.
    Rows(String),
}

/// One condition of a question, without the place of its attribute.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Clue {
    /// What the attribute may be called. With none, any name is as good as another.
    pub(crate) names: Vec<String>,
    /// It is one of these.
    pub(crate) values: Vec<String>,
    /// With no values, a condition on it.
    pub(crate) test: Option<String>,
    /// Whether a value also counts under another name.
    pub(crate) by_value: bool,
}

/// How a row shows a clue, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shown {
    /// It has such a name, with another value.
    Contradicted,
    /// It has neither the name nor the value.
    Absent,
    /// Under such a name, in another case or with blanks.
    Alike,
    /// Under another name, or as a word in text.
    ByValue,
    /// Under such a name, or as its key.
    ByName,
}

/// A [`Clue`], ready to be looked for.
#[derive(Debug)]
pub(crate) struct Probing {
    names: Vec<String>,
    values: Vec<Sought>,
    needles: Vec<Needle>,
    test: Option<Expr>,
    by_value: bool,
}

impl Clue {
    /// For a value under any name.
    pub(crate) fn of_value(text: &str) -> Clue {
        Clue { values: vec![text.into()], by_value: true, ..Clue::default() }
    }

    /// It fails if it is past a limit, or its test is no condition.
    pub(crate) fn prepare(&self) -> Result<Probing> {
        let mut texts = self.names.iter().chain(&self.values).chain(&self.test);
        if texts.any(|text| text.len() > MAX_VALUE_BYTES) {
            return Err(Error::input(format!(
                "a value to look for may be {MAX_VALUE_BYTES} bytes at most"
            )));
        }
        if self.names.len().max(self.values.len()) > MAX_ALTERNATIVES {
            return Err(Error::input(format!("{MAX_ALTERNATIVES} values are looked for at most")));
        }
        let schema: Schema = [(SUBJECT.into(), Type::Dynamic)].into_iter().collect();
        let parse = |text: &String| expr::parse(text, &schema, &Zone::default(), Purpose::Question);
        let values: Vec<Sought> = self.values.iter().map(|text| Sought::new(text)).collect();
        Ok(Probing {
            names: self.names.clone(),
            needles: values.iter().map(Needle::new).collect(),
            values,
            test: self.test.as_ref().map(parse).transpose()?,
            by_value: self.by_value,
        })
    }
}

impl Probing {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|own| is_same_name(own, name))
    }

    pub(crate) fn is_distinctive(&self) -> bool {
        self.values.iter().all(Sought::is_distinctive)
    }

    fn likeness(&self, value: &Value, fuel: &Fuel) -> Option<Likeness> {
        let Some(test) = &self.test else {
            return self.values.iter().filter_map(|sought| sought.likeness(value)).max();
        };
        let attributes = Value::Struct([(SUBJECT.into(), value.clone())].into());
        let holds = test.evaluate_with(&Tuple { rowtime: None, attributes }, fuel);
        (holds == Value::Boolean(true)).then_some(Likeness::Same)
    }

    /// As a word in text that is not JSON.
    fn within(&self, value: &Value) -> Shown {
        let Value::String(text) = value else { return Shown::Absent };
        let places = self.values.iter().flat_map(|sought| sought.places_in(text));
        let shown = places.map(|at| match name_before(text, at) {
            Some(name) if self.is_named(name) => Shown::ByName,
            Some(_) if !self.is_distinctive() => Shown::Absent,
            _ if self.names.is_empty() => Shown::ByName,
            _ => Shown::ByValue,
        });
        shown.max().unwrap_or(Shown::Absent)
    }

    /// How a tuple shows it. Its key is the attribute of that column's name.
    pub(crate) fn shown_by(&self, attributes: &Value, fuel: &Fuel) -> Shown {
        let (mut best, mut is_contradicted) = (Shown::Absent, false);
        visit(attributes, &mut |part| {
            let is_named = self.is_named(part.name());
            // Any small number may happen to be a key.
            let is_key = self.by_value && part.path.first().is_some_and(|it| **it == *KEY.name);
            if !is_named && self.test.is_some() {
                return;
            }
            let shown = match self.likeness(part.value, fuel) {
                Some(Likeness::Same) if is_named => Shown::ByName,
                Some(Likeness::Same) if is_key && !is_contradicted => Shown::ByName,
                Some(Likeness::Same) => Shown::ByValue,
                Some(Likeness::Alike) if is_named || is_key => Shown::Alike,
                _ => self.within(part.value),
            };
            is_contradicted |=
                is_named && !is_positional(part.name()) && *part.value != Value::Unknown;
            best = best.max(
                Some(shown).filter(|it| *it != Shown::ByValue || self.by_value).unwrap_or(best),
            );
        });
        match best {
            Shown::ByValue if is_contradicted && !self.is_distinctive() => Shown::Contradicted,
            Shown::Absent if is_contradicted => Shown::Contradicted,
            shown => shown,
        }
    }
}

/// What one input is searched for.
#[derive(Debug)]
pub(crate) struct Seeker {
    clues: Vec<Probing>,
    /// The weakest that counts.
    least: Shown,
    is_of_the_kind: fn(Reason) -> bool,
    /// The one tap whose rows count, if only one does.
    tap: Option<Reason>,
    /// Whether only a row's key counts.
    goes_by_key: bool,
}

impl Seeker {
    pub(crate) fn takes(&self, reason: Reason) -> bool {
        (self.is_of_the_kind)(reason) && self.tap.is_none_or(|tap| tap == reason)
    }

    /// The keys, as text, for which the operator is to tell what it holds now. None stands for all.
    pub(crate) fn keys(&self) -> Option<Vec<String>> {
        let values = self.clues.iter().flat_map(|clue| &clue.values);
        (self.goes_by_key && self.tap.is_none())
            .then(|| values.map(|value| value.text.clone()).collect())
    }

    /// A row with no key, such as the one that ends what a subtask holds, is of them all.
    fn rows_by_key(&self, clue: &Probing, batch: &Batch, candidates: &BooleanBuffer) -> Matches {
        Matches::exactly(BooleanBuffer::collect_bool(batch.rows(), |row| {
            candidates.value(row) && {
                let mut fits = false;
                visit(&batch.tuple(row, |name| name == KEY.name).attributes, &mut |part| {
                    let is_it = |text: String| clue.values.iter().any(|it| it.text == text);
                    fits |= spelt(part.value).is_some_and(is_it);
                });
                fits || batch.row(row).attribute(KEY.name) == Value::Null
            }
        }))
    }

    /// Those of the `open` rows that show its clues. The ones that do so by name are certain.
    pub(crate) fn rows(&self, batch: &Batch, open: &BooleanBuffer, fuel: &Fuel) -> Matches {
        let Some((first, others)) = self.clues.split_first() else {
            return Matches::exactly(open.clone());
        };
        let holding = first.needles.iter().map(|needle| batch.may_hold(needle, fuel));
        let candidates = holding.reduce(|a, b| &a | &b).map_or(open.clone(), |rows| &rows & open);
        if self.goes_by_key {
            let rows = if batch.label.reason == Reason::Held { open } else { &candidates };
            return self.rows_by_key(first, batch, rows);
        }
        let [mut found, mut by_name] = [(); 2].map(|()| BooleanBufferBuilder::new(batch.rows()));
        found.append_n(batch.rows(), false);
        by_name.append_n(batch.rows(), false);
        for row in candidates.set_indices().take_while(|_| !fuel.is_spent()) {
            let tuple = batch.tuple(row, |name| name == KEY.name || !is_tap_column(name));
            fuel.burn(WORK_PER_BYTE * self.clues.len() * bulk(&tuple.attributes));
            let shown = first.shown_by(&tuple.attributes, fuel);
            let agrees = |clue: &Probing| {
                !matches!(
                    clue.shown_by(&tuple.attributes, fuel),
                    Shown::Contradicted | Shown::Alike
                )
            };
            if shown >= self.least && others.iter().all(agrees) {
                found.set_bit(row, true);
                by_name.set_bit(row, shown == Shown::ByName);
            }
        }
        Matches::graded(found.finish(), by_name.finish())
    }
}

/// Reading a tuple's JSON takes about this many passes over it.
const WORK_PER_BYTE: usize = 8;

/// A [`Search`] that fits a graph.
#[derive(Debug, Clone)]
pub(crate) struct Sweep {
    manner: Manner,
    question: Option<Box<Question>>,
    test: Option<Predicate>,
    seekers: BTreeMap<InputId, Arc<Seeker>>,
}

impl Sweep {
    pub(crate) fn new(graph: &Graph, search: &Search) -> Result<Sweep> {
        use Reason::*;
        let (least, is_of_the_kind): (_, fn(Reason) -> bool) = match search.manner {
            Manner::Lead(_) => (Shown::ByValue, |it| {
                it.class() == Class::Drop || matches!(it, Seen | Emitted | Aside)
            }),
            Manner::Near(_) | Manner::Anywhere(_) => (Shown::Alike, |it| {
                it.class() == Class::Drop || matches!(it, Result | Seen | Emitted)
            }),
            Manner::Parts(_) => (Shown::ByValue, |it| matches!(it, PassedOver | Unanswered)),
            Manner::Keys => (Shown::ByName, |it| {
                matches!(it, Seen | Emitted | Aside | Acted | Held | Abandoned)
            }),
            Manner::Tap(..) => (Shown::ByName, |_| true),
            Manner::Partner => (Shown::Alike, |it| matches!(it, Unmatched | Paired | Late | Seen)),
            Manner::Changes(_) | Manner::Rows(_) => {
                (Shown::ByName, |it| it.class() == Class::Drop || matches!(it, Result | Seen))
            }
        };
        let seekers = search.clues.iter().map(|(input, clues)| {
            if *input >= graph.inputs().len() || clues.len() > MAX_CLUES {
                return Err(Error::input(
                    "it searches an input that the job lacks, or it searches for too much",
                ));
            }
            // A row that an SQL operator took is no sign of a loss.
            let is_of_the_kind = match search.manner {
                Manner::Lead(_) | Manner::Near(_)
                    if graph.details(graph.inputs()[*input].operator).records_rows() =>
                {
                    |it: Reason| it.class() == Class::Drop
                }
                _ => is_of_the_kind,
            };
            let clues = clues.iter().map(Clue::prepare).collect::<crate::Result<_>>()?;
            Ok((
                *input,
                Arc::new(Seeker {
                    clues,
                    least,
                    is_of_the_kind,
                    tap: if let Manner::Tap(tap, _) = search.manner { Some(tap) } else { None },
                    goes_by_key: matches!(search.manner, Manner::Keys | Manner::Tap(..)),
                }),
            ))
        });
        let question = match &search.manner {
            Manner::Lead(asked)
            | Manner::Near(asked)
            | Manner::Parts(asked)
            | Manner::Changes(asked) => Some(Question::restore(graph, asked, None)?.into()),
            Manner::Anywhere(_)
            | Manner::Partner
            | Manner::Keys
            | Manner::Tap(..)
            | Manner::Rows(_) => None,
        };
        let seekers: BTreeMap<_, _> = seekers.collect::<crate::Result<_>>()?;
        let test = match (&search.manner, Vec::from_iter(seekers.keys()).as_slice()) {
            (Manner::Rows(text), [input]) => {
                let order = (ORDER.name.into(), Type::Long);
                let columns =
                    graph.inputs()[**input].schema.fields().iter().cloned().chain([order]);
                Some(Predicate::where_true(&condition(text, &columns.collect())?))
            }
            _ => None,
        };
        Ok(Sweep { manner: search.manner.clone(), question, test, seekers })
    }

    /// A measure of the memory that it takes.
    pub(crate) fn weight(&self, graph: &Graph) -> usize {
        let clues = self.seekers.values().flat_map(|seeker| &seeker.clues);
        let sizes = clues
            .map(|it| it.names.len() + it.values.len() + it.test.as_ref().map_or(0, Expr::size));
        sizes.sum::<usize>()
            + self.test.as_ref().map_or(0, Predicate::size)
            + self.question.as_ref().map_or(0, |question| question.weight(graph))
    }

    /// What each input of the graph is to look for.
    pub(crate) fn translate(&self, graph: &Graph) -> Vec<Translated> {
        let proven = self.question.as_ref().map(|question| question.translate(graph));
        let during = |time: TimeSet| Translated {
            predicate: Predicate::new([Term { time, formula: Formula::TRUE }]),
            ..Translated::elsewhere()
        };
        let mut translated = vec![Translated::elsewhere(); graph.inputs().len()];
        for (input, seeker) in &self.seekers {
            let proven =
                proven.as_ref().map(|all| &all[*input]).filter(|it| it.role != Role::Elsewhere);
            let own = match (&self.manner, proven) {
                (Manner::Lead(_) | Manner::Parts(_) | Manner::Changes(_), Some(proven)) => {
                    proven.clone()
                }
                (Manner::Rows(_), _) => Translated {
                    predicate: self.test.clone().unwrap_or_default(),
                    ..Translated::elsewhere()
                },
                (Manner::Near(_), Some(proven)) => Translated {
                    leads: proven.leads,
                    ..during(TimeSet::of(proven.predicate.times()))
                },
                (Manner::Anywhere(range) | Manner::Tap(_, range), _) => {
                    during(TimeSet::of(Span::new(range.first, range.last)))
                }
                _ => during(TimeSet::all()),
            };
            translated[*input] =
                Translated { role: Role::Sought, seeker: Some(seeker.clone()), ..own };
        }
        translated
    }
}
