//! The bytes exchanged with `dev.erebus.internal.translate`: an input's description, and a tuple.

use erebus_engine::lang::types::{Schema, Type};
use erebus_engine::lang::value::{Tuple, Value, read_json};
use erebus_engine::model::translate::Precision;
use erebus_engine::{Error, Result};

use super::AtInput;
use crate::output::Output;

// The byte before each value, as in `TupleEncoder`. Any other means that the value follows.
const NULL: u8 = 0;
const UNKNOWN: u8 = 1;
const AS_JSON: u8 = 2;

/// In the order in which `TranslatedPredicate` reads it.
pub(crate) fn describe(out: &mut Output, AtInput { input, translated }: AtInput) {
    out.text(&input.name);
    out.text(&translated.predicate.to_string());
    out.text(match translated.precision {
        Precision::Exact => "EXACT",
        Precision::Partial => "PARTIAL",
        Precision::None => "NONE",
    });
    let range = translated.predicate.time_range();
    out.flag(range.is_some());
    for bound in range.map_or([Some(0); 2], |range| [range.from(), range.to()]) {
        out.flag(bound.is_some());
        bound.into_iter().for_each(|millis| out.long(millis));
    }
    out.list(&translated.ignored, |out, ignored| {
        out.text(&ignored.condition);
        out.text(&ignored.why);
    });
    write_type(out, &Type::Struct(input.schema.clone()));
}

/// The names are those of `ValueType.Kind`.
fn write_type(out: &mut Output, ty: &Type) {
    match ty {
        Type::Boolean => out.text("BOOLEAN"),
        Type::Int => out.text("INT"),
        Type::Long => out.text("LONG"),
        Type::Float => out.text("FLOAT"),
        Type::Double => out.text("DOUBLE"),
        Type::String => out.text("STRING"),
        Type::Exact(ty) => out.text(&ty.name().to_uppercase()),
        Type::List(element) => {
            out.text("LIST");
            write_type(out, element);
        }
        Type::Map(key, value) => {
            out.text("MAP");
            write_type(out, key);
            write_type(out, value);
        }
        Type::Struct(schema) => {
            out.text("OBJECT");
            out.list(schema.fields(), |out, (name, ty)| {
                out.text(name);
                write_type(out, ty);
            });
        }
        Type::Dynamic => out.text("JSON"),
        Type::Null | Type::Unknown | Type::Redacted => out.text("UNREAD"),
    }
}

pub(crate) fn tuple(rowtime: Option<i64>, attributes: &[u8], schema: &Schema) -> Result<Tuple> {
    Ok(Tuple { rowtime, attributes: Reader(attributes).fields(schema)? })
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*taken)
    }

    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_be_bytes(self.take()?) as usize)
    }

    fn text(&mut self) -> Result<String> {
        let length = self.length()?;
        Ok(String::from_utf8_lossy(self.0.split_off(..length).ok_or_else(cut_short)?).into())
    }

    fn fields(&mut self, schema: &Schema) -> Result<Value> {
        let fields = schema.fields().iter().map(|(name, ty)| Ok((name.clone(), self.value(ty)?)));
        fields.collect::<Result<_>>().map(Value::Struct)
    }

    fn value(&mut self, ty: &Type) -> Result<Value> {
        Ok(match (self.take()?, ty) {
            ([NULL], _) => Value::Null,
            ([UNKNOWN], _) => Value::Unknown,
            ([AS_JSON], _) => match read_json(&self.text()?) {
                Ok(json) => Value::from_json(&json, ty)?,
                Err(_) => Value::Unknown,
            },
            (_, Type::Boolean) => Value::Boolean(self.take()? != [0]),
            (_, Type::Int) => Value::Int(i32::from_be_bytes(self.take()?)),
            (_, Type::Long) => Value::Long(i64::from_be_bytes(self.take()?)),
            (_, Type::Float) => Value::Float(f32::from_be_bytes(self.take()?)),
            (_, Type::Double) => Value::Double(f64::from_be_bytes(self.take()?)),
            (_, Type::String) => Value::String(self.text()?.into()),
            (_, Type::Exact(_)) => Value::from_json(&self.text()?.into(), ty)?,
            (_, Type::List(element)) => Value::List(
                (0..self.length()?).map(|_| self.value(element)).collect::<Result<_>>()?,
            ),
            (_, Type::Map(key, value)) => {
                let entries =
                    (0..self.length()?).map(|_| Ok((self.value(key)?, self.value(value)?)));
                Value::Map(entries.collect::<Result<_>>()?)
            }
            (_, Type::Struct(schema)) => self.fields(schema)?,
            _ => return Err(Error::internal(format!("a record holds a value of type {ty}"))),
        })
    }
}

fn cut_short() -> Error {
    Error::internal("a record's bytes end too soon")
}
