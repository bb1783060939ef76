//! An exception that came out of one of the job's operators.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::lang::value::Tuple;
use crate::lang::wording::attributes;
use crate::model::graph::{OperatorId, names_a_secret, without_credentials};

const MAX_MESSAGE_CHARS: usize = 500;

/// An exception that came out of one of the job's operators.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// The operator that threw. If that cannot be told, all those of its task that may have.
    pub operators: Vec<OperatorId>,
    /// The subtask that it was thrown in, counted from 0.
    pub subtask: u32,
    /// That subtask's attempt.
    pub attempt: u32,
    /// The wall clock when its task started.
    pub started_at: i64,
    /// The wall clock when it was thrown.
    pub thrown_at: i64,
    /// Whether it has ended the task. A function upstream in the chain may catch it instead.
    pub is_fatal: bool,
    /// The exception, and then its root cause if it has one.
    pub exceptions: Vec<Exception>,
    /// The file and line of the user's code that it came through first.
    pub location: Option<String>,
    /// Whether it came from the `keyBy` or the partitioner that the operator's output goes through.
    pub is_in_routing: bool,
    /// Whether it came as Flink serialised that output, to send it to another task.
    pub is_in_serialising: bool,
    /// The tuple that the operator was working on, if any.
    pub in_hand: Option<InHand>,
    /// The Kafka message that this tuple came of, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The strings in its messages that the job holds. They are never written.
    #[serde(skip_serializing)]
    pub held: Vec<Held>,
}

/// Where a message lies in Kafka.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Origin {
    /// Its topic.
    pub topic: String,
    /// The partition of that topic.
    pub partition: i64,
    /// Its offset in that partition.
    pub offset: i64,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "topic {}, partition {}, offset {}", self.topic, self.partition, self.offset)
    }
}

/// A string that the job holds.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Held {
    text: String,
    /// The name of the field or the key that it is under, if it is a literal of some code.
    constant: Option<String>,
}

/// One exception in a chain of causes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Exception {
    /// The full name of its class.
    pub class: String,
    /// Left out while anything is redacted, since it may quote any value.
    pub message: Option<String>,
}

/// A tuple that an operator was working on, when an exception came out or as it waits for an answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct InHand {
    /// Its timestamp, if it has one.
    pub rowtime: Option<i64>,
    /// Its attributes.
    pub tuple: Json,
    /// Its attributes, as an answer shows them.
    pub text: String,
}

impl InHand {
    pub(crate) fn of(tuple: &Tuple) -> InHand {
        InHand {
            rowtime: tuple.rowtime,
            text: attributes(&tuple.attributes),
            tuple: tuple.attributes.to_json(),
        }
    }
}

impl Failure {
    /// Takes out of its messages what may be a credential, unless the tuple in hand shows it anyway,
    /// and cuts them short.
    pub(crate) fn hide_credentials(&mut self) {
        let shown = self.in_hand.as_ref().map(|own| own.tuple.to_string()).unwrap_or_default();
        let mut held: Vec<String> = (self.held.drain(..))
            .filter(|held| held.constant.as_deref().is_none_or(names_a_secret))
            .map(|held| held.text)
            .collect();
        held.sort_by_key(|text| std::cmp::Reverse(text.len()));
        for message in self.exceptions.iter_mut().filter_map(|own| own.message.as_mut()) {
            let words = message.split(|c: char| !c.is_ascii_alphanumeric() && !"+_-".contains(c));
            let keys: Vec<String> = words.filter(|it| is_like_a_key(it)).map(Into::into).collect();
            for secret in held.iter().chain(&keys).filter(|text| !shown.contains(*text)) {
                *message = message.replace(secret, "***");
            }
            *message = without_credentials(message);
            if let Some((cut, _)) = message.char_indices().nth(MAX_MESSAGE_CHARS) {
                message.replace_range(cut.., "...");
            }
        }
    }

    /// Whether both tell of one throw: first as it left the operator, and then as it ended the task.
    pub(crate) fn is_same_throw(&self, other: &Failure) -> bool {
        let throw = |of: &Failure| (of.subtask, of.attempt, of.started_at, of.thrown_at);
        self.operators == other.operators && throw(self) == throw(other)
    }
}

/// Whether a word mixes letters and digits at the length of a password or a key.
fn is_like_a_key(word: &str) -> bool {
    word.len() >= 8 && word.contains(char::is_alphabetic) && word.contains(char::is_numeric)
}
