//! Batches as format 1 has them, in an Arrow IPC stream: `$rowtime`, each attribute, then `NAME$unknown` for each
//! attribute that has unknown values. The schema's metadata holds the version and the labels.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_ipc::reader::StreamReader;

use super::import::arrow_type_with;
use super::{Batch, Column, Label, MAX_ELEMENTS, longest_run};
use crate::error::{Error, Result};
use crate::lang::types::Schema;
use crate::version::{FORMAT_VERSION, check_version};

const VERSION_KEY: &str = "erebus.version";
const LABELS_KEY: &str = "erebus.batches";

fn unknown_column(attribute: &str) -> String {
    format!("{attribute}$unknown")
}

pub(crate) fn decode_format1(
    bytes: &[u8],
    schema_of: impl Fn(Label) -> Schema,
) -> Result<Vec<Arc<Batch>>> {
    let reader = StreamReader::try_new(bytes, None)?;
    let stored = reader.schema();
    let metadata = |key| stored.metadata().get(key).map_or("", |value| value.as_str());
    check_version(metadata(VERSION_KEY).parse().unwrap_or(0), FORMAT_VERSION)?;
    let labels: Vec<Label> = serde_json::from_str(metadata(LABELS_KEY)).map_err(Error::internal)?;
    let records = reader.collect::<std::result::Result<Vec<_>, _>>()?;
    let batches = records
        .iter()
        .zip(&labels)
        .map(|(record, label)| from_record(record, *label, &schema_of(*label)));
    let batches = batches.collect::<Option<_>>().filter(|_| records.len() == labels.len());
    batches.ok_or_else(|| Error::internal("its records do not fit the job's graph"))
}

fn from_record(record: &RecordBatch, label: Label, schema: &Schema) -> Option<Arc<Batch>> {
    let rowtimes = record.columns().first()?.as_primitive_opt::<Int64Type>()?.values().clone();
    let columns = schema.fields().iter().enumerate().map(|(at, (name, ty))| {
        let values = record
            .columns()
            .get(at + 1)
            .filter(|array| *array.data_type() == arrow_type_with(|_| false, ty))?;
        let unknown =
            record.column_by_name(&unknown_column(name)).and_then(|bits| bits.as_boolean_opt());
        Some(Column { values: values.clone(), unknown: unknown.map(|bits| bits.values().clone()) })
    });
    let columns: Vec<Column> = columns.collect::<Option<_>>()?;
    let is_plausible = |column: &Column| longest_run(&column.values) <= MAX_ELEMENTS;
    columns.iter().all(is_plausible).then_some(())?;
    (!rowtimes.is_empty()).then(|| Arc::new(Batch::new(label, schema.clone(), rowtimes, columns)))
}
