//! Attribute types, and how the graph file spells them.

mod exact;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use exact::ExactType;
use serde_json::Value as Json;

use crate::error::{Error, Result};

const MAX_NESTING: usize = 32;

/// The type of an attribute.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// Java's `boolean`.
    Boolean,
    /// A 32-bit integer.
    Int,
    /// A 64-bit integer.
    Long,
    /// Java's `float`.
    Float,
    /// Java's `double`.
    Double,
    /// Text.
    String,
    /// A big number, a date or a time.
    Exact(ExactType),
    /// A list of elements of this type.
    List(Arc<Type>),
    /// A map, with the types of its keys and of its values.
    Map(Arc<Type>, Arc<Type>),
    /// An object with named fields.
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

    /// Whether it is a map that is recorded whole, as a list in which keys and values alternate.
    pub(crate) fn is_taped(&self) -> bool {
        matches!(self, Type::Map(key, value)
            if matches!(**key, Type::String | Type::Dynamic) && **value == Type::Dynamic)
    }

    /// Whether it, or any part of it, is recorded as text.
    pub(crate) fn has_text(&self) -> bool {
        match self {
            Type::String | Type::Dynamic => true,
            Type::Exact(exact) => !exact.is_time(),
            Type::List(element) => element.has_text(),
            Type::Map(key, value) => key.has_text() || value.has_text(),
            Type::Struct(schema) => schema.fields().iter().any(|(_, ty)| ty.has_text()),
            _ => false,
        }
    }

    /// Whether it, or any part of it, is redacted.
    pub(crate) fn holds_redacted(&self) -> bool {
        match self {
            Type::List(element) => element.holds_redacted(),
            Type::Map(key, value) => key.holds_redacted() || value.holds_redacted(),
            Type::Struct(schema) => schema.fields().iter().any(|(_, ty)| ty.holds_redacted()),
            other => *other == Type::Redacted,
        }
    }

    /// Whether it fits wherever any other type is wanted.
    pub(crate) fn is_open(&self) -> bool {
        self.is_unrecorded() || matches!(self, Type::Null | Type::Dynamic)
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Type::Int | Type::Long)
    }

    /// Whether it is one of Java's four types of primitive number.
    pub(crate) fn is_primitive_number(&self) -> bool {
        self.is_integer() || matches!(self, Type::Float | Type::Double)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is_primitive_number() || matches!(self, Type::Exact(ty) if ty.is_number())
    }

    /// Whether functions on strings take it. A date or a time of day is its text in ISO 8601.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Type::String | Type::Exact(ExactType::Date | ExactType::Time))
    }

    pub(crate) fn is_exact(&self) -> bool {
        matches!(self, Type::Exact(_))
    }

    /// Whether Flink's timestamp can be kept in it as it is.
    pub(crate) fn can_hold_timestamp(&self) -> bool {
        use ExactType::{DateTime, Instant};
        matches!(self, Type::Long | Type::Dynamic | Type::Exact(Instant | DateTime))
    }

    /// The type that it has beside an exact value.
    pub(crate) fn as_exact(&self) -> Option<ExactType> {
        match self {
            Type::Int | Type::Long => Some(ExactType::BigInteger),
            Type::Float | Type::Double => Some(ExactType::Decimal),
            Type::Exact(ty) => Some(*ty),
            _ => None,
        }
    }

    /// Whether a mapping may give it for an attribute of another type. A fraction becomes a whole
    /// number only by saying how.
    pub(crate) fn converts_to(&self, other: &Type) -> bool {
        let drops_fraction = self.as_exact() == Some(ExactType::Decimal)
            && other.as_exact() == Some(ExactType::BigInteger);
        self.is_number() && other.is_number() && !drops_fraction
            || self.is_text() && other.is_text()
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
            (Type::Exact(ty), Type::String) | (Type::String, Type::Exact(ty)) => {
                ty.is_zoneless().then_some(Type::Exact(*ty))
            }
            (a, b) if a.is_exact() || b.is_exact() => {
                a.as_exact()?.common(b.as_exact()?).map(Type::Exact)
            }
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
            Json::String(name) => {
                TextClass::named(name).map(|_| Type::String).or(Type::named(name))
            }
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
                "types are boolean, int, long, float, double, string, decimal, biginteger, instant, \
                 duration, datetime, date, time, json, an object of fields, [element] for a list \
                 and [key, value] for a map",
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
            other => Type::Exact(ExactType::named(other)?),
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
            Type::Exact(ty) => ty.name(),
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

/// A Java class whose values are recorded as strings.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum TextClass {
    /// With its constants in order, as in `enum(LOW,HIGH)`.
    Enum(Vec<Arc<str>>),
    Uuid,
}

impl TextClass {
    fn named(name: &str) -> Option<TextClass> {
        if name == "uuid" {
            return Some(TextClass::Uuid);
        }
        let constants = name.strip_prefix("enum(")?.strip_suffix(')')?;
        Some(TextClass::Enum(constants.split(',').map(|name| name.trim().into()).collect()))
    }
}

/// Named, typed fields in order: a stream's attributes, or those of a nested object.
#[derive(Debug, Clone, Default)]
pub struct Schema {
    fields: Arc<[(Arc<str>, Type)]>,
    /// Of the strings that have one, by their position. It makes no difference to the type.
    classes: Arc<[(usize, TextClass)]>,
}

impl PartialEq for Schema {
    fn eq(&self, other: &Schema) -> bool {
        self.fields == other.fields
    }
}

impl Eq for Schema {}

impl Hash for Schema {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fields.hash(state);
    }
}

impl Schema {
    /// Reads it as the graph file spells it. It fails on a type that it does not know.
    pub fn from_json(json: &Json) -> Result<Schema> {
        Schema::nested(json, 0)
    }

    fn nested(json: &Json, depth: usize) -> Result<Schema> {
        let Json::Object(fields) = json else {
            return Err(Error::input(format!("{json} is not a set of fields"))
                .help(r#"write an object such as {"house": "int", "usage": "double"}"#));
        };
        let field = |(name, ty): (&String, &Json)| {
            let ty = Type::from_json(ty, depth).map_err(|error| error.within(name))?;
            Ok((Arc::from(name.as_str()), ty))
        };
        let class = |(at, ty): (usize, &Json)| Some((at, TextClass::named(ty.as_str()?)?));
        Ok(Schema {
            fields: fields.iter().map(field).collect::<Result<_>>()?,
            classes: fields.values().enumerate().filter_map(class).collect(),
        })
    }

    pub(crate) fn class_at(&self, path: &[Arc<str>]) -> Option<&TextClass> {
        let (name, rest) = path.split_first()?;
        let at = self.position(name)?;
        match &self.fields[at].1 {
            Type::Struct(nested) => nested.class_at(rest),
            _ => self.classes.iter().find(|(own, _)| *own == at).map(|(_, class)| class),
        }
    }

    /// The attributes' names and types, in order.
    pub fn fields(&self) -> &[(Arc<str>, Type)] {
        &self.fields
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|(field, _)| **field == *name)
    }

    /// Finds a field as a person spelt it: exactly, or in another case if that is unambiguous.
    pub fn resolve(&self, name: &str) -> Result<&(Arc<str>, Type)> {
        if let Some(at) = self.position(name) {
            return Ok(&self.fields[at]);
        }
        let lower = name.to_lowercase();
        let alike: Vec<_> = self.fields.iter().filter(|(n, _)| n.to_lowercase() == lower).collect();
        match alike.as_slice() {
            [only] => Ok(only),
            [] => {
                let names: Vec<&str> = self.fields.iter().map(|(n, _)| &**n).collect();
                let error = Error::input(format!("no field is named {name}"));
                Err(error.for_lack_of_a_field().among(name, "fields", &names))
            }
            [first, second, ..] => Err(Error::input(format!("{name} is ambiguous"))
                .help(format!("write {} or {}", first.0, second.0))),
        }
    }

    /// The paths of the fields of nested objects that have such a name, in any case.
    pub(crate) fn nested_like(&self, name: &str) -> Vec<Vec<Arc<str>>> {
        let below = self.fields.iter().flat_map(|(own, ty)| {
            let Type::Struct(inner) = ty else { return vec![] };
            let direct = inner.resolve(name).map(|(found, _)| vec![found.clone()]);
            let paths = direct.into_iter().chain(inner.nested_like(name));
            paths.map(|path| [vec![own.clone()], path].concat()).collect()
        });
        below.collect()
    }

    /// Whether a tuple is one JSON value or one map, whose keys are known only as tuples come.
    pub(crate) fn is_document(&self) -> bool {
        match &*self.fields {
            [(name, Type::Map(key, _))] => &**name == "value" && **key == Type::String,
            [(name, ty)] => &**name == "value" && *ty == Type::Dynamic,
            _ => false,
        }
    }

    /// Whether a tuple is nothing but text or bytes, as it is once serialised.
    pub(crate) fn is_serialised(&self) -> bool {
        matches!(&*self.fields, [(name, Type::String | Type::Unknown | Type::Redacted)] if &**name == "value")
    }
}

impl FromIterator<(Arc<str>, Type)> for Schema {
    fn from_iter<I: IntoIterator<Item = (Arc<str>, Type)>>(fields: I) -> Schema {
        Schema { fields: fields.into_iter().collect(), classes: Arc::default() }
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> = self.fields.iter().map(|(name, ty)| format!("{name} {ty}")).collect();
        f.write_str(&fields.join(", "))
    }
}
