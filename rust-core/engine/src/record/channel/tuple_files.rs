//! A folder of files of tuples, which each probe numbers from 0.

use std::sync::Arc;

use super::records::{self, Listing};
use super::{Damage, Files, ProbeId, Run, layout};
use crate::error::Result;
use crate::lang::batch::{self, Batch, Block};
use crate::model::graph::Graph;
use crate::record::archive::Segment;

pub(crate) struct TupleFiles<'a> {
    graph: &'a Graph,
    has_format1: bool,
    folder: String,
    listed: Listing,
}

impl<F: Files> Run<F> {
    pub(crate) fn tuple_files(&self, folder: String) -> Result<TupleFiles<'_>> {
        let listed = records::series(&self.files, &folder)?;
        Ok(TupleFiles { graph: &self.graph, has_format1: self.info.has_format1(), folder, listed })
    }
}

impl TupleFiles<'_> {
    pub(crate) fn read(
        &self,
        run: &dyn Files,
        probe: ProbeId,
        number: u64,
    ) -> Result<Vec<Arc<Batch>>, Damage> {
        let schema = |label| self.graph.recorded_schema(probe.input, label);
        let decode = |bytes: &[u8]| match self.has_format1 {
            true => batch::decode_format1(bytes, schema),
            false => Segment::decode(bytes, schema)?.iter().map(Block::unpack).collect(),
        };
        let series = layout::probe_series(probe);
        let name = self.listed.get(&series).and_then(|files| files.get(&number));
        name.and_then(|name| records::read_checked(run, &self.folder, name, decode)).unwrap_or_else(
            || {
                let file = format!("{}/{series}.{number}.*", self.folder);
                Err(Damage { file, problem: "it is missing".into() })
            },
        )
    }

    /// Of a probe that has `count` files, the number of the one to read after that. A run of missing
    /// files is thus one fault, however long it is said to be.
    pub(crate) fn next_after(&self, probe: ProbeId, number: u64, count: u64) -> u64 {
        let files = self.listed.get(&layout::probe_series(probe));
        match files.and_then(|files| files.range(number..).next()) {
            Some((found, _)) => count.min(number.saturating_add(1).max(*found)),
            None => count,
        }
    }
}
