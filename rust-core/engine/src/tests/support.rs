use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::Result;
use crate::lang::batch::{Batch, Label, Reason};
use crate::lang::expr::{self, Purpose};
use crate::lang::predicate::Predicate;
use crate::lang::time::{NO_TIME, Zone};
use crate::lang::types::{Schema, Type};
use crate::lang::value::{Tuple, Value};
use crate::model::graph::Graph;
use crate::model::question::Question;
use crate::model::translate::Translated;
use crate::record::archive::{Segment, Share};
use crate::record::channel::ProbeId;

/// `PROPTEST_RNG_SEED` chooses another seed.
pub fn seeded(cases: u32) -> Config {
    let seed = std::env::var("PROPTEST_RNG_SEED").map_or(2013, |seed| seed.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

pub fn schema(json: Json) -> Schema {
    Schema::from_json(&json).unwrap()
}

pub fn graph(operators: Json) -> Result<Graph> {
    Graph::from_json(&json!({"version": 1, "operators": operators}).to_string())
}

pub fn predicate(text: &str, schema: &Schema) -> Result<Predicate> {
    let expr = expr::parse(text, schema, &Zone::default(), Purpose::Question)?;
    Ok(Predicate::where_true(&expr))
}

pub fn tuple(json: Json, schema: &Schema) -> Tuple {
    Tuple::from_json(&json, schema, &Zone::default()).unwrap()
}

pub fn translated(graph: &Graph, text: &str, at: &str) -> Translated {
    let question = Question::new(graph, text, None, &Zone::default()).unwrap();
    question.translate(graph).swap_remove(graph.find_input(at).unwrap())
}

pub fn batch(schema: &Schema, tuples: &[Tuple]) -> Batch {
    let (buffers, texts) = buffers(schema, tuples);
    let label = Label { reason: Reason::Filtered, epoch: 0, sequence: 0, reached: 0 };
    Batch::import(schema, label, tuples.len(), &mut (buffers.iter(), texts.iter())).unwrap()
}

/// Packs batches into a segment, and reads them back.
pub fn through_a_file(batches: &[&Batch], schema: &Schema) -> Result<Vec<Arc<Batch>>> {
    let blocks = batches.iter().map(|batch| Arc::new(batch.pack())).collect();
    let segment =
        Segment::encode(&[Share { probe: ProbeId::default(), earlier: [None; 2], blocks }])?;
    Segment::decode(&Vec::from_iter(segment.content.iter().flat_map(|part| part.to_vec())), |_| {
        schema.clone()
    })?
    .iter()
    .map(|it| it.unpack())
    .collect()
}

/// Lays tuples out as the adapter does.
pub fn buffers(schema: &Schema, tuples: &[Tuple]) -> (Vec<Vec<u8>>, Vec<Vec<u16>>) {
    let mut texts = vec![];
    let mut out =
        vec![tuples.iter().flat_map(|t| t.rowtime.unwrap_or(NO_TIME).to_ne_bytes()).collect()];
    let objects: Vec<Value> = tuples.iter().map(|tuple| tuple.attributes.clone()).collect();
    for (at, (_, ty)) in
        schema.fields().iter().enumerate().filter(|(_, (_, ty))| !ty.is_unrecorded())
    {
        let values = fields(&objects, at);
        out.push(bits(&values, |value| *value == Value::Unknown));
        write(&values, ty, &mut out, &mut texts);
    }
    (out, texts)
}

fn fields(objects: &[Value], at: usize) -> Vec<Value> {
    let field = |object: &Value| {
        if let Value::Struct(fields) = object { fields[at].1.clone() } else { Value::Null }
    };
    objects.iter().map(field).collect()
}

fn bits(values: &[Value], is_set: impl Fn(&Value) -> bool) -> Vec<u8> {
    values
        .chunks(8)
        .map(|chunk| chunk.iter().rev().fold(0, |byte, v| byte << 1 | u8::from(is_set(v))))
        .collect()
}

/// Pushes the offsets of each value's items, and returns all the items.
fn flattened<T>(
    values: &[Value],
    out: &mut Vec<Vec<u8>>,
    items: impl Fn(&Value) -> Vec<T>,
) -> Vec<T> {
    let (mut all, mut offsets) = (vec![], vec![0; 4]);
    for value in values {
        all.extend(items(value));
        offsets.extend((all.len() as i32).to_ne_bytes());
    }
    out.push(offsets);
    all
}

/// The text that the adapter writes for a value of a type that is kept as text.
fn as_recorded(value: &Value, ty: &Type) -> Value {
    fn tagged(value: &Value) -> Json {
        match value {
            Value::Exact(exact) => json!({format!("$erebus.{}", exact.ty.name()): exact.digits()}),
            Value::Struct(fields) => fields.iter().map(|(k, v)| (&**k, tagged(v))).collect(),
            other => other.to_json(),
        }
    }
    match value {
        Value::Null | Value::Unknown => value.clone(),
        _ if *ty == Type::Dynamic => Value::text(tagged(value).to_string()),
        Value::Map(entries) => {
            let parts = entries.iter().flat_map(|(key, value)| [tagged(key), tagged(value)]);
            Value::text(parts.collect::<Json>().to_string())
        }
        Value::Exact(exact) => Value::text(exact.digits()),
        _ => value.clone(),
    }
}

fn write(values: &[Value], ty: &Type, out: &mut Vec<Vec<u8>>, texts: &mut Vec<Vec<u16>>) {
    if ty.is_unrecorded() {
        return;
    }
    out.push(bits(values, |value| !matches!(value, Value::Null | Value::Unknown)));
    // The adapter leaves stale bytes under a NULL.
    let (integers, reals) = (
        values.iter().map(|v| v.as_integer().unwrap_or(3)),
        values.iter().map(|v| v.as_double().unwrap_or(3.0)),
    );
    match ty {
        Type::Boolean => out.push(bits(values, |value| *value != Value::Boolean(false))),
        Type::Int => out.push(integers.flat_map(|v| (v as i32).to_ne_bytes()).collect()),
        Type::Long => out.push(integers.flat_map(i64::to_ne_bytes).collect()),
        Type::Float => out.push(reals.flat_map(|v| (v as f32).to_ne_bytes()).collect()),
        Type::Double => out.push(reals.flat_map(f64::to_ne_bytes).collect()),
        Type::Exact(ty) if ty.is_time() => {
            let nanos = |value: &Value| {
                if let Value::Exact(time) = value { time.as_nanos().unwrap() } else { 3 }
            };
            let nanos = values.iter().map(nanos);
            let validity = out[out.len() - 1].clone();
            out.push(
                nanos
                    .clone()
                    .flat_map(|v| (v.div_euclid(1_000_000_000) as i64).to_ne_bytes())
                    .collect(),
            );
            out.push(validity);
            out.push(
                nanos.flat_map(|v| (v.rem_euclid(1_000_000_000) as i32).to_ne_bytes()).collect(),
            );
        }
        _ if matches!(ty, Type::String | Type::Exact(_) | Type::Dynamic) || ty.is_taped() => {
            let values: Vec<Value> = values.iter().map(|value| as_recorded(value, ty)).collect();
            let mut entries = vec![Value::text("")];
            let codes = values.iter().map(|value| match value {
                Value::String(_) => {
                    entries.iter().position(|entry| entry == value).unwrap_or_else(|| {
                        entries.push(value.clone());
                        entries.len() - 1
                    })
                }
                _ => 0,
            });
            out.push(codes.flat_map(|code| (code as i32).to_ne_bytes()).collect());
            texts.push(flattened(&entries, out, |v| {
                if let Value::String(s) = v { s.encode_utf16().collect() } else { vec![] }
            }));
        }
        Type::List(element) => {
            let items = flattened(values, out, |v| {
                if let Value::List(items) = v { items.to_vec() } else { vec![] }
            });
            write(&items, element, out, texts);
        }
        Type::Map(key, value) => {
            let entries =
                flattened(
                    values,
                    out,
                    |v| if let Value::Map(all) = v { all.to_vec() } else { vec![] },
                );
            let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
            write(&keys, key, out, texts);
            write(&values, value, out, texts);
        }
        Type::Struct(schema) => {
            for (at, (_, ty)) in schema.fields().iter().enumerate() {
                write(&fields(values, at), ty, out, texts);
            }
        }
        _ => unreachable!(),
    }
}
