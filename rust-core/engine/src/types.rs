//! Attribute types, and how the graph file spells them.

use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::error::{Error, Result};

const MAX_NESTING: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Boolean,
    Int,
    Long,
    Float,
    Double,
    String,
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Struct(Schema),
    /// The literal NULL.
    Null,
    /// Read from JSON, so each value has a type of its own.
    Dynamic,
    /// The adapter cannot read it.
    Unknown,
    /// Never recorded, on the user's request.
    Redacted,
}

impl Type {
    /// Whether values of this type are absent from what probes record.
    pub(crate) fn is_unrecorded(&self) -> bool {
        matches!(self, Type::Unknown | Type::Redacted)
    }

    /// Whether it fits wherever any other type is wanted.
    pub(crate) fn is_open(&self) -> bool {
        self.is_unrecorded() || matches!(self, Type::Null | Type::Dynamic)
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Type::Int | Type::Long)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is_integer() || matches!(self, Type::Float | Type::Double)
    }

    pub(crate) fn is_scalar(&self) -> bool {
        !matches!(self, Type::List(_) | Type::Map(..) | Type::Struct(_))
    }

    /// The type in which two values meet: for numbers, Java's binary numeric promotion.
    pub(crate) fn common(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            (Type::Null, ty) | (ty, Type::Null) if !ty.is_unrecorded() => Some(ty.clone()),
            (a, b) if a.is_open() || b.is_open() => Some(Type::Dynamic),
            (a, b) if a == b => Some(a.clone()),
            (a, b) if a.is_number() && b.is_number() => {
                [Type::Double, Type::Float, Type::Long].into_iter().find(|ty| ty == a || ty == b)
            }
            _ => None,
        }
    }

    pub(crate) fn from_json(json: &Json, depth: usize) -> Result<Type> {
        if depth > MAX_NESTING {
            return Err(Error::input(format!("types nest more than {MAX_NESTING} deep")));
        }
        let inner = |json| Type::from_json(json, depth + 1).map(Arc::new);
        let found = match json {
            Json::String(name) => Type::named(name),
            Json::Object(_) => Some(Type::Struct(Schema::nested(json, depth + 1)?)),
            Json::Array(parts) => match parts.as_slice() {
                [element] => Some(Type::List(inner(element)?)),
                [key, value] => Some(Type::Map(inner(key)?, inner(value)?)),
                _ => None,
            },
            _ => None,
        };
        found.ok_or_else(|| {
            Error::input(format!("{json} is not a type")).help(
                "types are boolean, int, long, float, double, string, json, an object of fields, \
                 [element] for a list and [key, value] for a map",
            )
        })
    }

    fn named(name: &str) -> Option<Type> {
        Some(match name.trim().to_ascii_lowercase().as_str() {
            "boolean" | "bool" => Type::Boolean,
            "int" | "integer" | "short" | "byte" => Type::Int,
            "long" | "bigint" => Type::Long,
            "float" => Type::Float,
            "double" => Type::Double,
            "string" => Type::String,
            "json" => Type::Dynamic,
            "unknown" => Type::Unknown,
            "redacted" => Type::Redacted,
            _ => return None,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Boolean => "boolean",
            Type::Int => "int",
            Type::Long => "long",
            Type::Float => "float",
            Type::Double => "double",
            Type::String => "string",
            Type::List(element) => return write!(f, "list of {element}"),
            Type::Map(key, value) => return write!(f, "map of {key} to {value}"),
            Type::Struct(fields) => return write!(f, "{{{fields}}}"),
            Type::Null => "NULL",
            Type::Dynamic => "JSON value",
            Type::Unknown => "unknown",
            Type::Redacted => "redacted",
        })
    }
}

/// Named, typed fields in order: a stream's attributes, or those of a nested object.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Schema(Arc<[(Arc<str>, Type)]>);

impl Schema {
    pub fn from_json(json: &Json) -> Result<Schema> {
        Schema::nested(json, 0)
    }

    fn nested(json: &Json, depth: usize) -> Result<Schema> {
        let Json::Object(fields) = json else {
            return Err(Error::input(format!("{json} is not a set of attributes"))
                .help(r#"write an object such as {"house": "int", "usage": "double"}"#));
        };
        let field = |(name, ty): (&String, &Json)| {
            let ty = Type::from_json(ty, depth).map_err(|error| error.within(name))?;
            Ok((Arc::from(name.as_str()), ty))
        };
        fields.iter().map(field).collect::<Result<_>>().map(Schema)
    }

    pub fn fields(&self) -> &[(Arc<str>, Type)] {
        &self.0
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(field, _)| **field == *name)
    }

    /// Finds a field as a person spelt it: exactly, or in another case if that is unambiguous.
    pub fn resolve(&self, name: &str) -> Result<&(Arc<str>, Type)> {
        if let Some(at) = self.position(name) {
            return Ok(&self.0[at]);
        }
        let lower = name.to_lowercase();
        let alike: Vec<_> = self.0.iter().filter(|(n, _)| n.to_lowercase() == lower).collect();
        match alike.as_slice() {
            [only] => Ok(only),
            [] => {
                let names: Vec<&str> = self.0.iter().map(|(n, _)| &**n).collect();
                Err(Error::input(format!("no attribute is named {name}")).among(
                    name,
                    "attributes",
                    &names,
                ))
            }
            [first, second, ..] => Err(Error::input(format!("{name} is ambiguous"))
                .help(format!("write {} or {}", first.0, second.0))),
        }
    }

    /// Whether a tuple is one JSON value or one map, whose keys are known only as tuples come.
    pub(crate) fn is_document(&self) -> bool {
        match &*self.0 {
            [(name, Type::Map(key, _))] => &**name == "value" && **key == Type::String,
            [(name, ty)] => &**name == "value" && *ty == Type::Dynamic,
            _ => false,
        }
    }

    /// Whether a tuple is nothing but text or bytes, as it is once serialised.
    pub(crate) fn is_serialised(&self) -> bool {
        matches!(&*self.0, [(name, Type::String | Type::Unknown | Type::Redacted)] if &**name == "value")
    }
}

impl FromIterator<(Arc<str>, Type)> for Schema {
    fn from_iter<I: IntoIterator<Item = (Arc<str>, Type)>>(fields: I) -> Schema {
        Schema(fields.into_iter().collect())
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> = self.0.iter().map(|(name, ty)| format!("{name} {ty}")).collect();
        f.write_str(&fields.join(", "))
    }
}
