//! Batches as an Arrow IPC stream: `$rowtime`, each attribute, then `NAME$unknown` for each
//! attribute that has unknown values. The schema's metadata holds the version and the labels.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BooleanArray, Int64Array, RecordBatch};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamEncoder;
use arrow_schema::{DataType, Field};

use super::import::arrow_type;
use super::{Batch, Column, Label};
use crate::error::{Error, Result};
use crate::lang::types::Schema;
use crate::version::{FORMAT_VERSION, check_version};

const VERSION_KEY: &str = "erebus.version";
const LABELS_KEY: &str = "erebus.batches";
/// Ten times what the adapter records of one attribute of one tuple.
const MAX_ELEMENTS: usize = 100_000;

fn unknown_column(attribute: &str) -> String {
    format!("{attribute}$unknown")
}

/// `batches` are of one probe and schema, and there is at least one. The file comes in parts, which share the
/// batches' memory.
pub(crate) fn encode(batches: &[Arc<Batch>]) -> Result<Vec<Buffer>> {
    let attributes = batches[0].schema.fields();
    let with_unknowns: Vec<usize> = (0..attributes.len())
        .filter(|at| batches.iter().any(|batch| batch.columns[*at].unknown.is_some()))
        .collect();
    let mut fields = vec![Field::new("$rowtime", DataType::Int64, false)];
    fields.extend(attributes.iter().map(|(name, ty)| Field::new(&**name, arrow_type(ty), true)));
    fields.extend(
        with_unknowns
            .iter()
            .map(|at| Field::new(unknown_column(&attributes[*at].0), DataType::Boolean, false)),
    );
    let labels: Vec<Label> = batches.iter().map(|batch| batch.label).collect();
    let metadata = HashMap::from([
        (VERSION_KEY.to_owned(), FORMAT_VERSION.to_string()),
        (LABELS_KEY.to_owned(), serde_json::to_string(&labels).map_err(Error::internal)?),
    ]);
    let schema = Arc::new(arrow_schema::Schema::new_with_metadata(fields, metadata));
    let (mut encoder, mut parts) = (StreamEncoder::try_new(&schema)?, vec![]);
    for batch in batches {
        let mut arrays: Vec<ArrayRef> =
            vec![Arc::new(Int64Array::new(batch.rowtimes.clone(), None))];
        arrays.extend(batch.columns.iter().map(|column| column.values.clone()));
        for at in &with_unknowns {
            let bits = batch.columns[*at].unknown.clone();
            let bits = bits.unwrap_or_else(|| BooleanBuffer::new_unset(batch.rows()));
            arrays.push(Arc::new(BooleanArray::new(bits, None)));
        }
        parts.extend(encoder.encode(&RecordBatch::try_new(schema.clone(), arrays)?)?);
    }
    parts.extend(encoder.finish()?);
    Ok(parts)
}

pub(crate) fn decode(bytes: &[u8], schema_of: impl Fn(Label) -> Schema) -> Result<Vec<Arc<Batch>>> {
    let reader = StreamReader::try_new(bytes, None)?;
    let stored = reader.schema();
    let metadata = |key| stored.metadata().get(key).map_or("", |value| value.as_str());
    check_version(metadata(VERSION_KEY).parse().unwrap_or(0))?;
    let labels: Vec<Label> = serde_json::from_str(metadata(LABELS_KEY)).map_err(Error::internal)?;
    let records = reader.collect::<std::result::Result<Vec<_>, _>>()?;
    let batches = records
        .iter()
        .zip(&labels)
        .map(|(record, label)| from_record(record, *label, &schema_of(*label)));
    let batches = batches.collect::<Option<_>>().filter(|_| records.len() == labels.len());
    batches.ok_or_else(|| Error::internal("its tuples do not fit the job's graph"))
}

fn from_record(record: &RecordBatch, label: Label, schema: &Schema) -> Option<Arc<Batch>> {
    let rowtimes = record.columns().first()?.as_primitive_opt::<Int64Type>()?.values().clone();
    let columns = schema.fields().iter().enumerate().map(|(at, (name, ty))| {
        let values =
            record.columns().get(at + 1).filter(|array| *array.data_type() == arrow_type(ty))?;
        let unknown =
            record.column_by_name(&unknown_column(name)).and_then(|bits| bits.as_boolean_opt());
        Some(Column { values: values.clone(), unknown: unknown.map(|bits| bits.values().clone()) })
    });
    let columns: Vec<Column> = columns.collect::<Option<_>>()?;
    let is_plausible = |column: &Column| longest_run(&column.values) <= MAX_ELEMENTS;
    columns.iter().all(is_plausible).then_some(())?;
    (!rowtimes.is_empty()).then(|| Arc::new(Batch::new(label, schema.clone(), rowtimes, columns)))
}

/// The most elements that one row has at any level. Those of an unread type take no bytes, so the
/// size of the file does not bound them.
fn longest_run(array: &ArrayRef) -> usize {
    fn within(array: &ArrayRef, bounds: &[usize]) -> usize {
        match array.data_type() {
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                let bounds: Vec<usize> =
                    bounds.iter().map(|at| list.offsets()[*at] as usize).collect();
                let longest = bounds.windows(2).map(|pair| pair[1] - pair[0]).max();
                longest.unwrap_or(0).max(within(list.values(), &bounds))
            }
            DataType::Struct(_) => array
                .as_struct()
                .columns()
                .iter()
                .map(|part| within(part, bounds))
                .max()
                .unwrap_or(0),
            _ => 0,
        }
    }
    if array.data_type().is_nested() { within(array, &Vec::from_iter(0..=array.len())) } else { 0 }
}
