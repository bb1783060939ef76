//! An answer's tuples as the rows of one flat table, whatever attributes their inputs have.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::explain::answer::{Replies, Row};
use crate::explain::provenance::WhyJson;
use crate::lang::types::{ExactType, Schema, Type};
use crate::lang::value::Value;
use crate::record::channel::Files;

const BEFORE: [(&str, Kind); 4] =
    [("at", Kind::Text), ("reason", Kind::Text), ("rowtime", Kind::Long), ("time", Kind::Instant)];
const AFTER: [(&str, Kind); 7] = [
    ("key", Kind::Text),
    ("late_by", Kind::Long),
    ("partly", Kind::Boolean),
    ("winner", Kind::Text),
    ("went_to", Kind::Text),
    ("unknown", Kind::Text),
    ("why", Kind::Text),
];
/// The years 1 to 9999 in any zone, which is what readers' dates can hold.
const DATES: std::ops::Range<i64> = -62_135_000_000_000..253_402_000_000_000;

/// The type of an exported column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A truth value.
    Boolean,
    /// A 32-bit integer.
    Int,
    /// A 64-bit integer.
    Long,
    /// A 32-bit floating-point number.
    Float,
    /// A 64-bit floating-point number.
    Double,
    /// Text, which also holds whatever fits no other type.
    Text,
    /// Epoch milliseconds, in a [`Value::Long`].
    Instant,
    /// Milliseconds to the nanosecond, in a [`Value::Exact`].
    Millis,
}

impl Kind {
    /// `None` if no value of the type is ever known.
    fn of(ty: &Type) -> Option<Kind> {
        Some(match ty {
            Type::Null | Type::Unknown | Type::Redacted => return None,
            Type::Boolean => Kind::Boolean,
            Type::Int => Kind::Int,
            Type::Long => Kind::Long,
            Type::Float => Kind::Float,
            Type::Double => Kind::Double,
            Type::Exact(ExactType::Instant | ExactType::Duration) => Kind::Millis,
            _ => Kind::Text,
        })
    }

    /// The one that holds the values of both. A double cannot hold every long.
    fn widened(self, other: Kind) -> Kind {
        use Kind::*;
        match (self, other) {
            _ if self == other => self,
            (Int | Long, Int | Long) => Long,
            (Int | Float | Double, Int | Float | Double) => Double,
            _ => Text,
        }
    }

    fn cell(self, value: &Value) -> Value {
        match (self, value) {
            (_, Value::Null | Value::Unknown) => Value::Null,
            (Kind::Long, Value::Int(v)) => Value::Long((*v).into()),
            (Kind::Double, Value::Int(v)) => Value::Double((*v).into()),
            (Kind::Double, Value::Float(v)) => Value::Double(v.to_string().parse().unwrap_or(0.0)),
            (Kind::Text, _) => Value::text(cell_text(value)),
            _ => value.clone(),
        }
    }
}

/// As JSON has it, but a string has no quotes.
pub fn cell_text(value: &Value) -> String {
    match value.to_json() {
        Json::String(text) => text,
        other => other.to_string(),
    }
}

/// One column of an export.
#[derive(Debug)]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// Its type.
    pub kind: Kind,
}

/// The attributes of all inputs, merged by name.
#[derive(Default)]
struct Attribute {
    column: Option<usize>,
    fields: HashMap<Arc<str>, Attribute>,
}

impl Attribute {
    fn add(&mut self, schema: &Schema, prefix: &str, leaves: &mut Vec<(String, Option<Kind>)>) {
        for (name, ty) in schema.fields() {
            let field = self.fields.entry(name.clone()).or_default();
            if let Type::Struct(nested) = ty {
                field.add(nested, &format!("{prefix}{name}."), leaves);
                continue;
            }
            let column = *field.column.get_or_insert_with(|| {
                leaves.push((format!("{prefix}{name}"), None));
                BEFORE.len() + leaves.len() - 1
            });
            let kind = &mut leaves[column - BEFORE.len()].1;
            *kind = kind.iter().copied().chain(Kind::of(ty)).reduce(Kind::widened);
        }
    }
}

/// The columns that fit the tuples of all the inputs in an answer.
pub struct Table {
    columns: Vec<Column>,
    attributes: Attribute,
    leaves: usize,
}

impl<F: Files> Replies<'_, F> {
    /// The columns are settled before any tuple is read, so that rows can be streamed. A run that
    /// this one was restored from may have had other attributes.
    pub fn table(&self, has_why: bool) -> Table {
        let runs = std::iter::successors(Some(self), |replies| replies.parent.as_deref());
        let schemas =
            runs.flat_map(|each| each.inputs().map(|input| &each.run.graph.inputs()[input].schema));
        Table::new(schemas, has_why)
    }
}

impl Table {
    fn new<'a>(schemas: impl Iterator<Item = &'a Schema>, has_why: bool) -> Table {
        let (mut attributes, mut leaves) = (Attribute::default(), vec![]);
        schemas.for_each(|schema| attributes.add(schema, "", &mut leaves));

        // Most readers take names in any case for the same.
        let mut taken: HashSet<String> =
            BEFORE.iter().chain(&AFTER).map(|(name, _)| (*name).into()).collect();
        let own = taken.clone();
        let named = leaves.iter().map(|(path, kind)| {
            let prefix = if own.contains(&path.to_lowercase()) { "tuple." } else { "" };
            let (mut name, mut number) = (format!("{prefix}{path}"), 1);
            while !taken.insert(name.to_lowercase()) {
                number += 1;
                name = format!("{prefix}{path}#{number}");
            }
            Column { name, kind: kind.unwrap_or(Kind::Text) }
        });
        let fixed = |(name, kind): &(&str, Kind)| Column { name: (*name).into(), kind: *kind };
        let after = AFTER.iter().filter(|(name, _)| has_why || *name != "why");
        let columns = BEFORE.iter().map(fixed).chain(named).chain(after.map(fixed)).collect();
        Table { columns, attributes, leaves: leaves.len() }
    }

    /// In the order in which they are written.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// One for each column: NULL, or a scalar of its kind.
    pub fn cells(&self, at: &str, row: &Row) -> Vec<Value> {
        let long = |value: Option<i64>| value.map_or(Value::Null, Value::Long);
        let text = |json: Option<Json>| json.map_or(Value::Null, |j| Value::text(j.to_string()));
        let detail =
            |value: &Option<Value>| Kind::Text.cell(value.as_ref().unwrap_or(&Value::Null));
        let rowtime = row.tuple.rowtime;
        let mut cells = vec![
            Value::text(at),
            Value::text(if row.is_retraction() { "retraction".into() } else { row.reason.name() }),
            long(rowtime),
            long(rowtime.filter(|time| DATES.contains(time))),
        ];
        cells.resize(BEFORE.len() + self.leaves, Value::Null);
        let mut unknown = vec![];
        if row.reason.has_tuple() {
            self.fill(&self.attributes, &row.tuple.attributes, &mut cells, &mut unknown);
        }
        unknown.sort_unstable();
        let unknown: Vec<&str> = unknown.iter().map(|at| &*self.columns[*at].name).collect();
        cells.extend([
            detail(&row.key),
            long(row.late_by),
            row.late_by.map_or(Value::Null, |_| Value::Boolean(row.is_partly_late)),
            detail(&row.winner),
            text((!row.went_to.is_empty()).then(|| json!(row.went_to))),
            text((!unknown.is_empty()).then(|| json!(unknown))),
            text(row.why.as_ref().map(|why| json!(WhyJson::of(why)))),
        ]);
        cells.truncate(self.columns.len());
        cells
    }

    fn fill(&self, at: &Attribute, value: &Value, cells: &mut [Value], unknown: &mut Vec<usize>) {
        match (value, at.column) {
            (Value::Unknown, _) => {
                unknown.extend(at.column);
                at.fields.values().for_each(|field| self.fill(field, value, cells, unknown));
            }
            (Value::Struct(fields), _)
                if fields.iter().all(|(name, _)| at.fields.contains_key(name))
                    && !fields.is_empty() =>
            {
                for (name, value) in fields.iter() {
                    self.fill(&at.fields[name], value, cells, unknown);
                }
            }
            (_, Some(column)) => cells[column] = self.columns[column].kind.cell(value),
            (_, None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::batch::Reason;
    use crate::lang::time::Zone;
    use crate::lang::value::Tuple;

    /// The table of one tuple at each input, as its header and the cells that are not NULL.
    fn table(inputs: &[(Json, Json)]) -> (String, Vec<Json>) {
        let schemas: Vec<_> = inputs.iter().map(|(of, _)| Schema::from_json(of).unwrap()).collect();
        let table = Table::new(schemas.iter(), false);
        let rows = inputs.iter().zip(&schemas).map(|((_, tuple), schema)| {
            let tuple = Tuple::from_json(tuple, schema, &Zone::default()).unwrap();
            let row = Row::bare(Reason::Filtered, tuple);
            let cells = table.columns().iter().zip(table.cells("F", &row)).skip(2);
            let known = cells.filter(|(_, cell)| *cell != Value::Null);
            known.map(|(column, cell)| (column.name.clone(), cell.to_json())).collect()
        });
        let header = table.columns()[BEFORE.len()..][..table.leaves].iter();
        let header: Vec<_> = header.map(|c| format!("{} {:?}", c.name, c.kind)).collect();
        (header.join(", "), rows.collect())
    }

    #[test]
    fn a_name_with_two_types_gets_one_that_loses_nothing() {
        let (header, rows) = table(&[
            (
                json!({"a": "int", "b": "float", "c": "long", "d": "redacted"}),
                json!({"a": -1, "b": 0.1, "c": i64::MAX}),
            ),
            (
                json!({"a": "long", "b": "int", "c": "double", "d": "boolean"}),
                json!({"a": i64::MIN, "b": 2, "c": "NaN", "d": true}),
            ),
        ]);
        assert_eq!(header, "a Long, b Double, c Text, d Boolean");
        assert_eq!(
            rows[0],
            json!({"a": -1, "b": 0.1, "c": "9223372036854775807", "unknown": r#"["d"]"#})
        );
        assert_eq!(rows[1], json!({"a": i64::MIN, "b": 2.0, "c": "NaN", "d": true}));
    }

    #[test]
    fn no_two_columns_have_one_name() {
        let schema =
            json!({"Time": "int", "id": "int", "ID": "int", "p": {"x": "int"}, "p.x": "int"});
        let (_, rows) =
            table(&[(schema, json!({"Time": 1, "id": 2, "ID": 3, "p": {"x": 4}, "p.x": 5}))]);
        assert_eq!(rows[0], json!({"tuple.Time": 1, "id": 2, "ID#2": 3, "p.x": 4, "p.x#2": 5}));
    }

    #[test]
    fn objects_are_flattened_and_collections_are_json() {
        let schema = json!({"p": {"x": "int", "y": "string"}, "l": ["int"], "j": "json"});
        let (_, rows) = table(&[
            (schema.clone(), json!({"p": {"y": ""}, "l": [1, null], "j": {"a": {}}})),
            (schema, json!({"p": {"$unknown": true}, "l": [{"$unknown": true}], "j": {}})),
        ]);
        assert_eq!(rows[0], json!({"p.y": "", "l": "[1,null]", "j": r#"{"a":{}}"#}));
        assert_eq!(
            rows[1],
            json!({"l": r#"[{"$unknown":true}]"#, "j": "{}", "unknown": r#"["p.x","p.y"]"#})
        );
    }

    #[test]
    fn a_timestamp_that_is_no_date_has_no_time() {
        let at = |rowtime: i64| (json!({}), json!({"rowtime": rowtime}));
        let (_, rows) = table(&[at(-1), at(i64::MAX)]);
        assert_eq!(rows, [json!({"rowtime": -1, "time": -1}), json!({"rowtime": i64::MAX})]);
    }
}
