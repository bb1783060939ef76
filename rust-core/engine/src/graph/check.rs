//! Checks a map's mappings against what it really gave, and does without those that fail.

use serde::{Deserialize, Serialize};

use super::{Graph, InputId};
use crate::eval::{compare, field};
use crate::expr::{Comparison, Relation};
use crate::predicate::MAX_QUOTED_CHARS;
use crate::text::shortened;
use crate::value::{Tuple, Value};

const MAX_SHOWN_CHARS: usize = 60;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Refutation {
    pub at: String,
    pub attribute: String,
    pub mapping: String,
    /// What it came to for one tuple, and what the output had.
    pub expected: String,
    pub found: String,
}

impl Refutation {
    pub(crate) fn is_of_the_same(&self, other: &Refutation) -> bool {
        (&self.at, &self.attribute) == (&other.at, &other.attribute)
    }

    pub(crate) fn reason(&self) -> String {
        let [mapping, expected, found] = [&self.mapping, &self.expected, &self.found]
            .map(|text| shortened(text.clone(), MAX_QUOTED_CHARS));
        format!(
            "its mapping {mapping} gave {expected} where the output had {found}, and was dropped"
        )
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

impl Graph {
    pub(crate) fn refute(&self, input: InputId, taken: &Tuple, given: &Tuple) -> Vec<Refutation> {
        let input = &self.inputs()[input];
        let mappings = input.edges.iter().take(1).flat_map(|edge| &edge.mappings.all);
        let shown =
            |value: &Value| value.to_json().to_string().chars().take(MAX_SHOWN_CHARS).collect();
        let refuted =
            mappings.filter(|mapping| mapping.relation == Relation::Equals).filter_map(|mapping| {
                let found = mapping
                    .attribute
                    .iter()
                    .fold(given.attributes.clone(), |holder, name| field(holder, name));
                let expected = mapping.source.evaluate(taken);
                differ(&expected, &found).then(|| Refutation {
                    at: input.name.clone(),
                    attribute: mapping.name.clone(),
                    mapping: mapping.source.to_string(),
                    expected: shown(&expected),
                    found: shown(&found),
                })
            });
        refuted.collect()
    }

    /// `None` if there is nothing to leave out.
    pub fn without(&self, refuted: &[Refutation]) -> Option<Graph> {
        let mut file = (!refuted.is_empty()).then(|| self.file.clone())?;
        for refutation in refuted {
            for edge in file
                .operators
                .iter_mut()
                .filter(|operator| operator.name == refutation.at)
                .flat_map(|operator| &mut operator.inputs)
            {
                edge.maps.shift_remove(&refutation.attribute);
                edge.inferred.retain(|attribute| *attribute != refutation.attribute);
                edge.unmapped.insert(refutation.attribute.clone(), refutation.reason());
            }
        }
        Graph::new(file).ok()
    }
}
