//! Checks an operator's mappings against what it really gave, and does without those that fail.

use serde::{Deserialize, Serialize};

use super::{Graph, Input, InputFile, InputId, Mapping, OperatorFile, Timekeeping};
use crate::lang::eval::{compare, field};
use crate::lang::expr::{Comparison, Expr, Op, Relation};
use crate::lang::predicate::MAX_QUOTED_CHARS;
use crate::lang::value::{Tuple, Value};
use crate::text::shortened;

const MAX_SHOWN_CHARS: usize = 60;
/// The elements of lists that are tried for one output. With more, the mapping is not judged.
const MAX_ELEMENTS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Refutation {
    /// The input.
    pub at: String,
    /// The side output, if it is not the main one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    pub attribute: String,
    pub mapping: String,
    /// What it came to for one tuple, and what the output had.
    pub expected: String,
    pub found: String,
}

impl Refutation {
    pub(crate) fn is_of_the_same(&self, other: &Refutation) -> bool {
        (&self.at, &self.tag, &self.attribute) == (&other.at, &other.tag, &other.attribute)
    }

    pub(crate) fn reason(&self) -> String {
        let [mapping, expected, found] = [&self.mapping, &self.expected, &self.found]
            .map(|text| shortened(text.clone(), MAX_QUOTED_CHARS));
        format!(
            "its mapping {mapping} gave {expected} where the output had {found}, and was dropped"
        )
    }
}

/// Tuples that one input took, for checking the outputs that came of them.
struct Sample<'a> {
    tuples: &'a [Tuple],
    /// Whether those outputs came of no other tuple of this input.
    is_whole: bool,
    /// Whether each of the tuples went into each output.
    all_went_in: bool,
}

impl Sample<'_> {
    fn new(tuples: &[Tuple], known: u32) -> Sample<'_> {
        Sample { tuples, is_whole: known & 1 != 0, all_went_in: known & 2 != 0 }
    }
}

/// What is unknown differs from nothing. Collections may be in any order, so only their sizes count.
fn differ(a: &Value, b: &Value) -> bool {
    let is_nan = |value: &Value| value.as_double().is_some_and(f64::is_nan);
    match (a, b) {
        (Value::Unknown, _) | (_, Value::Unknown) | (Value::Null, Value::Null) => false,
        (Value::Null, _) | (_, Value::Null) => true,
        (Value::List(a), Value::List(b)) => a.len() != b.len(),
        (Value::Struct(a), Value::Struct(b)) => a
            .iter()
            .any(|(name, own)| b.iter().any(|(other, value)| name == other && differ(own, value))),
        _ => !(is_nan(a) && is_nan(b)) && compare(Comparison::Equal, a, b) == Value::Boolean(false),
    }
}

/// Whether `source` may give `found` for the tuple, with some choice for each `element_of`.
fn may_give(source: &Expr, taken: &Tuple, found: &Value, elements_left: &mut usize) -> bool {
    let is_element = |part: &Expr| *part.op() == Op::ElementOf;
    let Some(element) =
        source.find(&mut |part| is_element(part) && !part.args()[0].any(is_element))
    else {
        return !differ(&source.evaluate(taken), found);
    };
    // A list that a lambda's parameter picks has no one value.
    if element.any(|part| matches!(part.op(), Op::Variable(_))) {
        return true;
    }
    let Value::List(items) = element.args()[0].evaluate(taken) else { return true };
    items.iter().any(|item| {
        let Some(left) = elements_left.checked_sub(1) else { return true };
        *elements_left = left;
        let chosen = |_| Expr::new(Op::Literal(item.clone()), vec![], element.ty().clone());
        may_give(&source.replacing(element, 0, &chosen), taken, found, elements_left)
    })
}

/// Whether an output that has `found` breaks what a bound or a list promises of an input's `value`.
fn breaks(relation: Relation, value: &Value, found: &Value) -> bool {
    let holds = |comparison| compare(comparison, found, value) == Value::Boolean(true);
    match (relation, found) {
        (Relation::AtMost, _) => holds(Comparison::Greater),
        (Relation::AtLeast, _) => holds(Comparison::Less),
        (_, Value::List(items)) => {
            !matches!(value, Value::Unknown) && items.iter().all(|item| differ(value, item))
        }
        _ => false,
    }
}

/// What the mapping came to, if the sample shows that to be wrong. With `fits_every_tuple`, any
/// part of a group will do to judge it.
fn contradiction(
    mapping: &Mapping,
    fits_every_tuple: bool,
    sample: &Sample,
    given: &Tuple,
    found: &Value,
) -> Option<Value> {
    let Mapping { relation, source, .. } = mapping;
    match relation {
        Relation::Stamp => Some(source.evaluate(given)).filter(|stamp| differ(stamp, found)),
        Relation::Equals if sample.is_whole || fits_every_tuple => {
            let mut elements_left = MAX_ELEMENTS;
            let mut tuples = sample.tuples.iter();
            let is_explained = tuples.any(|own| may_give(source, own, found, &mut elements_left));
            sample.tuples.first().filter(|_| !is_explained).map(|first| source.evaluate(first))
        }
        Relation::Equals => None,
        _ if sample.all_went_in => (sample.tuples.iter())
            .map(|taken| source.evaluate(taken))
            .find(|value| breaks(*relation, value, found)),
        _ => None,
    }
}

/// As the graph file has it.
fn spelt(mapping: &Mapping) -> String {
    let source = &mapping.source;
    match mapping.relation {
        Relation::Equals | Relation::Stamp => source.to_string(),
        Relation::AtMost => format!("at_most({source})"),
        Relation::AtLeast => format!("at_least({source})"),
        Relation::Contains => format!("contains({source})"),
        Relation::Collects => format!("collect({source})"),
    }
}

fn shown(value: &Value) -> String {
    match value {
        // Only a mapping with an element_of is refuted with no one value of its own.
        Value::Unknown => "other values".into(),
        _ => value.to_json().to_string().chars().take(MAX_SHOWN_CHARS).collect(),
    }
}

fn is_declared(operator: &OperatorFile, tag: Option<&String>, attribute: &String) -> bool {
    let at_input = |input: &InputFile| {
        input.maps.contains_key(attribute) && !input.inferred.contains(attribute)
    };
    match tag {
        Some(tag) => !operator.side_inferred.get(tag).is_some_and(|own| own.contains(attribute)),
        None => operator.inputs.iter().any(at_input),
    }
}

impl Graph {
    /// The mappings from an input to an output, which is 0 or a side output's number, that `given`
    /// shows to be wrong. `known` has the bits with which the adapter's `Samples` describes `taken`.
    pub(crate) fn refute(
        &self,
        input: InputId,
        output: usize,
        taken: &[Tuple],
        known: u32,
        given: &Tuple,
    ) -> Vec<Refutation> {
        let sample = &Sample::new(taken, known);
        let Input { name, operator, edges, side_mappings, .. } = &self.inputs()[input];
        let (details, side_output) = (self.details(*operator), output.checked_sub(1));
        let tag = side_output.and_then(|at| self.operators()[*operator].tags.get(at));
        let mappings = match side_output {
            Some(at) => side_mappings.get(at),
            None => edges.first().map(|edge| &edge.mappings),
        };
        let has_stamps = self.timekeeping() == Timekeeping::Event
            && !details.processing_time
            && !details.timeless;
        let refute = |mapping: &Mapping| {
            let found = (mapping.attribute.iter())
                .fold(given.attributes.clone(), |holder, name| field(holder, name));
            // A declared mapping may speak of one tuple of a group, as a pair's does.
            let fits_every_tuple =
                !details.makes_pairs() && !is_declared(details, tag, &mapping.name);
            let expected = contradiction(mapping, fits_every_tuple, sample, given, &found)?;
            Some(Refutation {
                at: name.clone(),
                tag: tag.cloned(),
                attribute: mapping.name.clone(),
                mapping: spelt(mapping),
                expected: shown(&expected),
                found: shown(&found),
            })
        };
        (mappings.into_iter().flat_map(|mappings| &mappings.all))
            .filter(|mapping| has_stamps || mapping.relation != Relation::Stamp)
            .filter_map(refute)
            .collect()
    }

    /// `None` if there is nothing to leave out.
    pub fn without(&self, refuted: &[Refutation]) -> Option<Graph> {
        let mut file = (!refuted.is_empty()).then(|| self.file.clone())?;
        for refutation in refuted {
            if let Some(input) = self.inputs().iter().find(|input| input.name == refutation.at) {
                drop_mapping(&mut file.operators[input.operator], refutation);
            }
        }
        Graph::new(file).ok()
    }
}

/// From every input, since a join's two sides lend each other the mappings of their keys.
fn drop_mapping(operator: &mut OperatorFile, refutation: &Refutation) {
    let attribute = &refutation.attribute;
    let Some(tag) = &refutation.tag else {
        for edge in &mut operator.inputs {
            edge.maps.shift_remove(attribute);
            edge.inferred.retain(|own| own != attribute);
            edge.unmapped.insert(attribute.clone(), refutation.reason());
        }
        return;
    };
    if let Some(maps) = operator.side_maps.get_mut(tag) {
        maps.shift_remove(attribute);
    }
    if let Some(inferred) = operator.side_inferred.get_mut(tag) {
        inferred.retain(|own| own != attribute);
    }
}
