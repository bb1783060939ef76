//! The bytes exchanged with `dev.erebus.internal.translate`, which has no JSON reader. Numbers are
//! big-endian, and text and lists follow their length. Both sides ship in one jar, so the format
//! has no version.

use erebus_engine::lang::types::{Schema, Type};
use erebus_engine::lang::value::{Tuple, Value};
use erebus_engine::model::graph::Graph;
use erebus_engine::model::translate::Precision;
use erebus_engine::{Error, Result};

use super::AtInput;

/// The byte before each value, as in `TupleEncoder`; any other means that the value follows.
const NULL: u8 = 0;
const UNKNOWN: u8 = 1;

pub(crate) fn input_names(graph: &Graph) -> Vec<u8> {
    let mut out = Writer::default();
    out.length(graph.true_inputs().count());
    graph.true_inputs().for_each(|input| out.text(&graph.inputs()[input].name));
    out.0
}

/// In the order in which `TranslatedPredicate` reads it.
pub(crate) fn description(AtInput { input, translated }: AtInput) -> Vec<u8> {
    let mut out = Writer::default();
    out.text(&input.name);
    out.text(&translated.predicate.to_string());
    out.text(match translated.precision {
        Precision::Exact => "EXACT",
        Precision::Partial => "PARTIAL",
        Precision::None => "NONE",
    });
    let range = translated.predicate.time_range();
    out.0.push(range.is_some().into());
    out.bound(range.map_or(Some(0), |range| range.from()));
    out.bound(range.map_or(Some(0), |range| range.to()));
    out.length(translated.ignored.len());
    for ignored in &translated.ignored {
        out.text(&ignored.condition);
        out.text(&ignored.why);
    }
    out.ty(&Type::Struct(input.schema.clone()));
    out.0
}

pub(crate) fn tuple(rowtime: Option<i64>, attributes: &[u8], schema: &Schema) -> Result<Tuple> {
    Ok(Tuple { rowtime, attributes: Reader(attributes).fields(schema)? })
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn length(&mut self, length: usize) {
        self.0.extend((length as u32).to_be_bytes());
    }

    fn text(&mut self, text: &str) {
        self.length(text.len());
        self.0.extend(text.as_bytes());
    }

    fn bound(&mut self, millis: Option<i64>) {
        self.0.push(millis.is_some().into());
        self.0.extend(millis.map(i64::to_be_bytes).into_iter().flatten());
    }

    /// The names are those of `ValueType.Kind`.
    fn ty(&mut self, ty: &Type) {
        match ty {
            Type::Boolean => self.text("BOOLEAN"),
            Type::Int => self.text("INT"),
            Type::Long => self.text("LONG"),
            Type::Float => self.text("FLOAT"),
            Type::Double => self.text("DOUBLE"),
            Type::String => self.text("STRING"),
            Type::Exact(ty) => self.text(&ty.name().to_uppercase()),
            Type::List(element) => {
                self.text("LIST");
                self.ty(element);
            }
            Type::Map(key, value) => {
                self.text("MAP");
                self.ty(key);
                self.ty(value);
            }
            Type::Struct(schema) => {
                self.text("OBJECT");
                self.length(schema.fields().len());
                for (name, ty) in schema.fields() {
                    self.text(name);
                    self.ty(ty);
                }
            }
            _ => self.text("UNREAD"),
        }
    }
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
            _ => return Err(Error::internal(format!("a tuple holds a value of type {ty}"))),
        })
    }
}

fn cut_short() -> Error {
    Error::internal("a tuple's bytes end too soon")
}
