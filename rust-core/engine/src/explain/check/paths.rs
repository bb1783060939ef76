//! Counts the paths through a graph without going along them, and lists the first few.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Paths<T> {
    /// It stops at the greatest `u64`.
    pub(crate) count: u64,
    /// Each from its start.
    pub(crate) listed: Vec<Vec<T>>,
}

impl<T> Paths<T> {
    /// `before` gives the nodes that lead to one, which all sort before it; none at a path's start.
    pub(super) fn to<N: Ord + Clone>(
        ends: &[N],
        before: impl Fn(&N) -> Vec<N>,
        limit: usize,
        step: impl Fn(&N) -> T,
    ) -> Paths<T> {
        // A stream that an operator reads twice is one way to it.
        let before = |node: &N| Vec::from_iter(BTreeSet::from_iter(before(node)));
        let mut onward: BTreeMap<N, u64> = ends.iter().map(|end| (end.clone(), 1)).collect();
        let mut count = 0_u64;
        while let Some((node, ways)) = onward.pop_last() {
            let earlier = before(&node);
            count = count.saturating_add(if earlier.is_empty() { ways } else { 0 });
            for node in earlier {
                let own = onward.entry(node).or_default();
                *own = own.saturating_add(ways);
            }
        }
        let (mut listed, mut path) = (vec![], vec![]);
        let mut open: Vec<(N, usize)> = ends.iter().rev().map(|end| (end.clone(), 0)).collect();
        while let Some((node, depth)) = open.pop().filter(|_| listed.len() < limit) {
            path.truncate(depth);
            let earlier = before(&node);
            path.push(node);
            if earlier.is_empty() {
                listed.push(path.iter().rev().map(&step).collect());
            }
            open.extend(earlier.into_iter().rev().map(|node| (node, depth + 1)));
        }
        Paths { count, listed }
    }
}

/// A stream on a path, and the attribute that is followed there.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Step {
    pub(crate) at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) attribute: Option<String>,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.at)?;
        self.tag.iter().try_for_each(|tag| write!(f, "[{tag}]"))?;
        self.attribute.iter().try_for_each(|attribute| write!(f, ".{attribute}"))
    }
}
