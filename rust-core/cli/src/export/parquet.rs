//! `--format parquet`, written a row group at a time.

use std::mem;
use std::sync::Arc;

use erebus_engine::explain::answer::Row;
use erebus_engine::lang::value::{Exact, Value};
use erebus_engine::render::table::{Column, Kind, Table};
use erebus_engine::{Error, Result};
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{DataType, FixedLenByteArray};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::Export;
use crate::output::Output;

/// Bounds what is held in memory.
const GROUP_BYTES: usize = 32 << 20;
const I128_DIGITS: i32 = 38;
const NANO_DIGITS: i32 = Exact::NANO_DIGITS as i32;

pub struct Parquet {
    table: Table,
    writer: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Vec<Value>>,
    held_bytes: usize,
}

impl Parquet {
    pub fn start(table: Table) -> Result<Parquet> {
        let fields = table.columns().iter().map(field).collect::<Result<_>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build();
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer =
            SerializedFileWriter::new(vec![], schema.map_err(failed)?.into(), properties.into());
        let columns = vec![vec![]; table.columns().len()];
        Ok(Parquet { table, writer: writer.map_err(failed)?, columns, held_bytes: 0 })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.writer.next_row_group()?;
        for cells in &mut self.columns {
            let Some(mut column) = group.next_column()? else { break };
            write_column(column.untyped(), &mem::take(cells))?;
            column.close()?;
        }
        self.held_bytes = 0;
        group.close().map(drop)
    }
}

impl Export for Parquet {
    fn write(&mut self, at: &str, row: &Row, output: &mut Output) -> Result<()> {
        for (column, cell) in self.columns.iter_mut().zip(self.table.cells(at, row)) {
            let text = if let Value::String(text) = &cell { text.len() } else { 0 };
            self.held_bytes += size_of::<Value>() + text;
            column.push(cell);
        }
        if self.held_bytes >= GROUP_BYTES {
            self.write_group().map_err(failed)?;
            output.bytes(&mem::take(self.writer.inner_mut()))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, output: &mut Output) -> Result<()> {
        if self.held_bytes > 0 {
            self.write_group().map_err(failed)?;
        }
        output.bytes(&self.writer.into_inner().map_err(failed)?)
    }
}

fn field(column: &Column) -> Result<Arc<Type>> {
    let (physical, logical) = match column.kind {
        Kind::Boolean => (Physical::BOOLEAN, None),
        Kind::Int => (Physical::INT32, None),
        Kind::Long => (Physical::INT64, None),
        Kind::Float => (Physical::FLOAT, None),
        Kind::Double => (Physical::DOUBLE, None),
        Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Kind::Instant => (Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MILLIS))),
        Kind::Millis => {
            (Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::decimal(NANO_DIGITS, I128_DIGITS)))
        }
    };
    let mut builder = Type::primitive_type_builder(&column.name, physical);
    if column.kind == Kind::Millis {
        builder = builder.with_length(size_of::<i128>() as i32);
        builder = builder.with_precision(I128_DIGITS).with_scale(NANO_DIGITS);
    }
    let builder = builder.with_repetition(Repetition::OPTIONAL).with_logical_type(logical);
    builder.build().map(Arc::new).map_err(failed)
}

fn write_column(writer: &mut ColumnWriter, cells: &[Value]) -> Result<(), ParquetError> {
    macro_rules! write_as {
        ($writer:ident, $pattern:pat => $value:expr) => {
            write_values(
                $writer,
                cells,
                |cell| if let $pattern = cell { Some($value) } else { None },
            )
        };
    }
    match writer {
        ColumnWriter::BoolColumnWriter(to) => write_as!(to, Value::Boolean(v) => *v),
        ColumnWriter::Int32ColumnWriter(to) => write_as!(to, Value::Int(v) => *v),
        ColumnWriter::Int64ColumnWriter(to) => write_as!(to, Value::Long(v) => *v),
        ColumnWriter::FloatColumnWriter(to) => write_as!(to, Value::Float(v) => *v),
        ColumnWriter::DoubleColumnWriter(to) => write_as!(to, Value::Double(v) => *v),
        ColumnWriter::ByteArrayColumnWriter(to) => {
            write_as!(to, Value::String(v) => (**v).as_bytes().into())
        }
        ColumnWriter::FixedLenByteArrayColumnWriter(to) => {
            write_as!(to, Value::Exact(v) => FixedLenByteArray::from(v.as_nanos()?.to_be_bytes().to_vec()))
        }
        _ => Err(ParquetError::General("a column has a type that no field has".into())),
    }
}

fn write_values<T: DataType>(
    writer: &mut ColumnWriterImpl<T>,
    cells: &[Value],
    convert: fn(&Value) -> Option<T::T>,
) -> Result<(), ParquetError> {
    let levels: Vec<i16> = cells.iter().map(|cell| (*cell != Value::Null).into()).collect();
    let values: Vec<T::T> = cells.iter().filter_map(convert).collect();
    // The writer refuses if a cell was of another type, as there are then too few values.
    writer.write_batch(&values, Some(&levels), None).map(drop)
}

fn failed(error: ParquetError) -> Error {
    Error::internal(format!("cannot write Parquet: {error}"))
}
