//! What a user's test expects of a job, as it is checked at submission.

use serde::Deserialize;

use super::graph::Graph;
use super::plan::Draft;
use super::request::{MAX_ACTIVE, Request, expected_id};
use crate::error::{Error, Result};
use crate::text::shortened;

const QUOTED_CHARS: usize = 80;

#[derive(Debug, Deserialize)]
pub struct Expected {
    predicate: String,
    of: Option<String>,
    /// An earlier job of the same environment had it, so it need not fit this one.
    #[serde(default)]
    is_inherited: bool,
}

pub(crate) fn settle(draft: &Draft, graph: &Graph) -> Result<Vec<Request>> {
    let mut settled = vec![];
    for (index, expected) in draft.expected.iter().enumerate() {
        let Expected { predicate, of, is_inherited } = expected;
        match draft.startup(graph, expected_id(index), predicate, of.as_deref()) {
            Ok(request) => settled.push(request),
            Err(_) if *is_inherited => {}
            Err(error) => {
                let quoted = shortened(predicate.clone(), QUOTED_CHARS);
                return Err(error.within(format!("expect({quoted:?})")));
            }
        }
        if settled.len() + usize::from(draft.ask.is_some()) > MAX_ACTIVE {
            return Err(Error::input(format!("a job may have {MAX_ACTIVE} expectations at most"))
                .help("the expectations of earlier jobs in the same environment count too"));
        }
    }
    Ok(settled)
}
