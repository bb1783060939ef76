//! Places within a tuple: an attribute, and what a mapping may pick out of it.

use crate::lang::expr::{Expr, Function, Op};
use crate::lang::types::{Schema, Type};
use crate::lang::value::Value;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    /// A field, or a key of JSON or of a map, in lower case.
    Key(String),
    /// What `split_part` gives for a separator and a position.
    Piece(String, i64),
    /// The side of a map that is no object, where its other side is one.
    Rest,
}

/// The elements of a list are where the list is.
pub(super) type Place = Vec<Step>;

pub(super) fn keys<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Place {
    names.into_iter().map(|name| Step::Key(name.as_ref().to_lowercase())).collect()
}

/// Whether the two may have anything in common.
pub(super) fn overlap(a: &[Step], b: &[Step]) -> bool {
    match a.iter().zip(b).find(|(a, b)| a != b) {
        None => true,
        Some((Step::Piece(own, _), Step::Piece(other, _))) => own != other,
        Some(steps) => matches!(steps, (Step::Piece(..), _) | (_, Step::Piece(..))),
    }
}

/// The place that `expr` is a plain copy of.
pub(super) fn copied_by(expr: &Expr) -> Option<Place> {
    let below = |holder: &Expr, steps: Place| Some([copied_by(holder)?, steps].concat());
    match (expr.op(), expr.args()) {
        (Op::Attribute(path), _) => Some(keys(path)),
        (Op::Field(name), [holder]) => below(holder, keys([name])),
        (Op::ElementOf | Op::Call(Function::ParseJson), [holder]) => copied_by(holder),
        (Op::Index, [holder, key]) => match key.as_literal()? {
            Value::String(key) if fields_within(expr.ty()).is_none() => below(holder, keys([key])),
            _ => copied_by(holder),
        },
        (Op::Call(Function::SplitPart), [text, separator, position]) => {
            let Value::String(separator) = separator.as_literal()? else { return None };
            let position = position.as_literal()?.as_integer().filter(|at| *at > 0)?;
            below(text, vec![Step::Piece(separator.to_string(), position)])
        }
        _ => None,
    }
}

/// The places whose content `expr` depends on. Whether something is there is not its content.
pub(super) fn read_by(expr: &Expr) -> Vec<Place> {
    match (copied_by(expr), expr.op(), expr.args()) {
        (Some(place), ..) => vec![place],
        (_, Op::IsNull, _) => vec![],
        (_, Op::Call(Function::HasKey), [_, key]) => read_by(key),
        (_, _, args) => args.iter().flat_map(read_by).collect(),
    }
}

fn fields_within(ty: &Type) -> Option<&Schema> {
    match ty {
        Type::Struct(fields) => Some(fields),
        Type::List(inner) => fields_within(inner),
        Type::Map(key, value) => fields_within(value).or_else(|| fields_within(key)),
        _ => None,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Fields,
    Flag,
    Number,
    Text,
    Map,
    Json,
    /// Never recorded, though a function may take anything from it.
    Bytes,
}

impl Content {
    pub(super) fn may_be_text(self) -> bool {
        matches!(self, Content::Text | Content::Map | Content::Json | Content::Bytes)
    }

    fn of(ty: &Type) -> Content {
        match ty {
            Type::Boolean => Content::Flag,
            _ if ty.is_text() => Content::Text,
            Type::Dynamic => Content::Json,
            Type::Map(..) => Content::Map,
            Type::List(element) => Content::of(element),
            _ if ty.is_number() => Content::Number,
            _ => Content::Bytes,
        }
    }
}

/// An attribute at any depth.
pub(super) struct Part {
    pub(super) place: Place,
    /// With dots, as the adapter spells it.
    pub(super) path: String,
    pub(super) content: Content,
}

/// Each object comes before its fields.
pub(super) fn parts(schema: &Schema) -> Vec<Part> {
    let mut all = vec![];
    add_fields(schema, &[], "", &mut all);
    all
}

fn add_fields(schema: &Schema, above: &[Step], prefix: &str, all: &mut Vec<Part>) {
    for (name, ty) in schema.fields() {
        let (place, path) = ([above, &keys([name])].concat(), format!("{prefix}{name}"));
        let has_fields = fields_within(ty).is_some();
        let content = if has_fields { Content::Fields } else { Content::of(ty) };
        all.push(Part { place: place.clone(), path: path.clone(), content });
        if has_fields {
            add_within(ty, &place, &path, all);
        }
    }
}

fn add_within(ty: &Type, place: &[Step], path: &str, all: &mut Vec<Part>) {
    match ty {
        Type::Struct(fields) => add_fields(fields, place, &format!("{path}."), all),
        Type::List(element) => add_within(element, place, path, all),
        Type::Map(key, value) => {
            [key, value].iter().for_each(|ty| add_within(ty, place, path, all))
        }
        _ => all.push(Part {
            place: [place, &[Step::Rest]].concat(),
            path: path.into(),
            content: Content::of(ty),
        }),
    }
}
