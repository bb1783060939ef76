//! An exception that came out of one of the job's operators.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::graph::OperatorId;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// The operator that threw. If that cannot be told, all those of its task that may have.
    pub operators: Vec<OperatorId>,
    pub subtask: u32,
    pub attempt: u32,
    /// The wall clock when its task started, and when it was thrown.
    pub started_at: i64,
    pub thrown_at: i64,
    /// Whether it has ended the task. A function upstream in the chain may catch it instead.
    pub is_fatal: bool,
    /// The exception, and then its root cause if it has one.
    pub exceptions: Vec<Exception>,
    /// The file and line of the user's code that it came through first.
    pub location: Option<String>,
    pub in_hand: Option<InHand>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exception {
    pub class: String,
    /// Left out while anything is redacted, since it may quote any value.
    pub message: Option<String>,
}

/// The tuple that the operator was working on, as it stood when the exception came out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InHand {
    pub rowtime: Option<i64>,
    pub tuple: Json,
    /// Its attributes, as an answer shows them.
    pub text: String,
}

impl Failure {
    /// Whether both tell of one throw: first as it left the operator, and then as it ended the task.
    pub(crate) fn is_same_throw(&self, other: &Failure) -> bool {
        let throw = |of: &Failure| (of.subtask, of.attempt, of.started_at, of.thrown_at);
        self.operators == other.operators && throw(self) == throw(other)
    }
}
