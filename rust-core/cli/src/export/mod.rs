//! The formats that give an answer's tuples, as they are read, in place of its findings.

mod csv;
#[cfg(feature = "parquet")]
mod parquet;

use erebus_engine::Result;
use erebus_engine::explain::answer::Row;
use erebus_engine::lang::time::Zone;
use erebus_engine::render::table::Table;
use erebus_engine::render::tuple_json;

use crate::arguments::Format;
use crate::output::Output;

pub trait Export {
    fn write(&mut self, at: &str, row: &Row, output: &mut Output) -> Result<()>;

    fn finish(self: Box<Self>, _output: &mut Output) -> Result<()> {
        Ok(())
    }
}

/// `None` if the output's format is not one of them.
pub fn start(
    table: impl FnOnce() -> Table,
    zone: &Zone,
    output: &mut Output,
) -> Result<Option<Box<dyn Export>>> {
    Ok(Some(match output.format {
        Format::Jsonl => Box::new(JsonLines),
        Format::Csv => Box::new(csv::Csv::start(table(), zone.clone(), output)?),
        #[cfg(feature = "parquet")]
        Format::Parquet => Box::new(parquet::Parquet::start(table())?),
        _ => return Ok(None),
    }))
}

struct JsonLines;

impl Export for JsonLines {
    fn write(&mut self, at: &str, row: &Row, output: &mut Output) -> Result<()> {
        output.json(&tuple_json(at, row))
    }
}
