//! Reads single tuples back out of a batch.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};

use super::Batch;
use crate::lang::eval::Row;
use crate::lang::time::NO_TIME;
use crate::lang::types::Type;
use crate::lang::value::{Exact, Tuple, Value};

struct BatchRow<'a> {
    batch: &'a Batch,
    row: usize,
}

impl Row for BatchRow<'_> {
    fn rowtime(&self) -> Option<i64> {
        Some(self.batch.rowtimes[self.row]).filter(|time| *time != NO_TIME)
    }

    fn attribute(&self, name: &str) -> Value {
        self.batch.schema.position(name).map_or(Value::Unknown, |at| self.batch.value(at, self.row))
    }
}

impl Batch {
    /// Reads only the attributes that are asked for.
    pub(crate) fn row(&self, row: usize) -> impl Row {
        BatchRow { batch: self, row }
    }

    /// Its rows, one by one.
    pub fn tuples(&self) -> impl Iterator<Item = Tuple> {
        (0..self.rows()).map(|row| self.tuple(row, |_| true))
    }

    /// With the attributes whose names are `chosen`.
    pub(crate) fn tuple(&self, row: usize, chosen: impl Fn(&str) -> bool) -> Tuple {
        let fields = self.schema.fields().iter().enumerate().filter(|(_, (name, _))| chosen(name));
        let fields = fields.map(|(at, (name, _))| (name.clone(), self.value(at, row)));
        Tuple { rowtime: self.row(row).rowtime(), attributes: Value::Struct(fields.collect()) }
    }

    fn value(&self, at: usize, row: usize) -> Value {
        let column = &self.columns[at];
        match &column.unknown {
            Some(unknown) if unknown.value(row) => Value::Unknown,
            _ => read(&column.values, &self.schema.fields()[at].1, row),
        }
    }
}

fn read(array: &dyn Array, ty: &Type, row: usize) -> Value {
    let items = || {
        let list = array.as_list::<i32>();
        (list.values(), list.offsets()[row] as usize..list.offsets()[row + 1] as usize)
    };
    let text = || {
        let strings = array.as_dictionary::<Int32Type>();
        strings.values().as_string::<i32>().value(strings.keys().value(row) as usize)
    };
    match ty {
        Type::Null | Type::Unknown | Type::Redacted => Value::Unknown,
        _ if array.is_null(row) => Value::Null,
        Type::Boolean => Value::Boolean(array.as_boolean().value(row)),
        Type::Int => Value::Int(array.as_primitive::<Int32Type>().value(row)),
        Type::Long => Value::Long(array.as_primitive::<Int64Type>().value(row)),
        Type::Float => Value::Float(array.as_primitive::<Float32Type>().value(row)),
        Type::Double => Value::Double(array.as_primitive::<Float64Type>().value(row)),
        Type::String => Value::text(text()),
        Type::Exact(ty) if ty.is_time() => {
            Exact::from_nanos(*ty, array.as_primitive::<Decimal128Type>().value(row)).into()
        }
        Type::Exact(ty) => Exact::from_digits(*ty, text()).map_or(Value::Unknown, Value::Exact),
        Type::Dynamic => Value::from_recorded(text()),
        Type::List(element) => {
            let (values, range) = items();
            Value::List(range.map(|at| read(values, element, at)).collect())
        }
        // In format 1 no map is text.
        Type::Map(..) if array.as_any_dictionary_opt().is_some() => {
            match Value::from_recorded(text()) {
                Value::List(parts) => Value::Map(
                    parts
                        .as_chunks()
                        .0
                        .iter()
                        .map(|[key, value]| (key.clone(), value.clone()))
                        .collect(),
                ),
                _ => Value::Unknown,
            }
        }
        Type::Map(key, value) => {
            let (entries, range) = items();
            let parts = entries.as_struct().columns();
            Value::Map(
                range.map(|at| (read(&parts[0], key, at), read(&parts[1], value, at))).collect(),
            )
        }
        Type::Struct(schema) => {
            let fields = schema.fields().iter().zip(array.as_struct().columns());
            Value::Struct(
                fields.map(|((name, ty), part)| (name.clone(), read(part, ty, row))).collect(),
            )
        }
    }
}
