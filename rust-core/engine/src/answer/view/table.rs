//! Tuples as tables of text.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::spelt_out;
use crate::answer::Row;
use crate::answer::text::remarks;
use crate::graph::InputId;
use crate::provenance::Why;
use crate::text::shortened;
use crate::time::Zone;
use crate::value::{Tuple, Value};
use crate::wording::{attributes, grouped, in_full};

const MAX_CELL_CHARS: usize = 1_000;

/// The first tuples that are read for each input. A tuple keeps its number as more come.
pub struct Tables {
    rows: BTreeMap<InputId, Vec<Row>>,
    most: usize,
}

impl Tables {
    pub fn new(most: usize) -> Tables {
        Tables { rows: BTreeMap::new(), most }
    }

    pub fn add(&mut self, row: &Row) {
        let rows = self.rows.entry(row.input).or_default();
        if rows.len() < self.most && row.reason.has_tuple() {
            rows.push(row.clone());
        }
    }

    pub(super) fn len(&self, input: InputId) -> usize {
        self.rows.get(&input).map_or(0, Vec::len)
    }

    pub fn row(&self, input: InputId, number: usize) -> Option<&Row> {
        self.rows.get(&input)?.get(number)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.rows.values_mut().flatten()
    }

    /// In order of time. A tuple that has been explained comes with `most_sources` of its sources.
    pub fn table(&self, input: InputId, most_sources: usize, zone: &Zone) -> Json {
        let mut rows: Vec<_> = self.rows.get(&input).into_iter().flatten().enumerate().collect();
        rows.sort_by_key(|(_, row)| row.tuple.rowtime);
        let columns = columns(rows.iter().map(|(_, row)| &row.tuple));
        let rows = rows.iter().map(|(number, row)| {
            let winner = row.winner.as_ref().map(|won| format!("lost to {}", attributes(won)));
            json!({
                "number": number,
                "cells": cells(&row.tuple, &columns, zone),
                "reason": row.reason,
                "remarks": remarks(row).into_iter().chain(winner).collect::<Vec<_>>().join("; "),
                "why": row.why.as_ref().map(|found| why(found, most_sources, zone)),
            })
        });
        spelt_out(json!({"rows": rows.collect::<Vec<_>>(), "columns": columns}))
    }
}

/// A table of up to `most` tuples for each source, and the command's remarks on them.
pub fn why(why: &Why, most: usize, zone: &Zone) -> Json {
    let all: Vec<_> = why.sources().collect();
    let sources = all.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let shown = &group[..group.len().min(most)];
        let columns = columns(shown.iter().map(|(_, tuple, _)| *tuple));
        let rows = shown.iter().map(
            |(_, tuple, copies)| json!({"cells": cells(tuple, &columns, zone), "copies": copies}),
        );
        json!({
            "source": group[0].0,
            "count": grouped(group.iter().map(|(_, _, copies)| *copies as u64).sum()),
            "omitted": group.len() - shown.len(),
            "rows": rows.collect::<Vec<_>>(),
            "columns": columns,
        })
    });
    spelt_out(json!({"sources": sources.collect::<Vec<_>>(), "notes": why.remarks()}))
}

fn fields(tuple: &Tuple) -> &[(std::sync::Arc<str>, Value)] {
    if let Value::Struct(fields) = &tuple.attributes { fields } else { &[] }
}

/// An earlier run of the job may have had other attributes.
fn columns<'a>(tuples: impl Iterator<Item = &'a Tuple>) -> Vec<&'a str> {
    let mut columns: Vec<&str> = vec![];
    for (at, (name, _)) in tuples.flat_map(|tuple| fields(tuple).iter().enumerate()) {
        if columns.get(at) != Some(&&**name) && !columns.contains(&&**name) {
            columns.push(name);
        }
    }
    columns
}

/// The timestamp comes first.
fn cells(tuple: &Tuple, columns: &[&str], zone: &Zone) -> Vec<String> {
    let time = tuple.rowtime.map_or("(no timestamp)".into(), |time| zone.format(time));
    let values = columns.iter().map(|column| {
        let value = fields(tuple).iter().find(|(name, _)| **name == **column);
        value.map_or(String::new(), |(_, value)| shortened(in_full(value), MAX_CELL_CHARS))
    });
    [time].into_iter().chain(values).collect()
}
