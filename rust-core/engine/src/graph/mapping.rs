//! How an operator's output attributes follow from those of one input.

use serde_json::{Map, Value as Json};

use super::{Input, Kind};
use crate::error::{Error, Result};
use crate::expr::{self, Expr, Op, Path, Purpose, Relation};
use crate::time::Zone;
use crate::types::{Schema, Type};

#[derive(Debug, Clone, Default)]
pub(crate) struct Mappings(Vec<Mapping>);

#[derive(Debug, Clone, PartialEq)]
struct Mapping {
    attribute: Path,
    relation: Relation,
    source: Expr,
}

impl Mappings {
    pub(super) fn parse(
        maps: &Map<String, Json>,
        kind: Kind,
        input: &Schema,
        output: &Schema,
    ) -> Result<Mappings> {
        if kind.preserves_attributes() && !maps.is_empty() {
            return Err(Error::input("it keeps every attribute as it is, and takes no mapping")
                .help(
                    "declare mappings for operators that build new tuples: maps, windows and joins",
                ));
        }
        let parse_one = |(attribute, text): (&String, &Json)| {
            mapping(attribute, text, kind, input, output)
                .map_err(|error| error.within(format!("the mapping of {attribute}")))
        };
        maps.iter().map(parse_one).collect::<Result<_>>().map(Mappings)
    }

    /// What an output attribute is at most, is at least or contains, if that is recorded.
    pub(crate) fn related(&self, path: &Path, relation: Relation) -> Option<&Expr> {
        let implies_it =
            |own| own == relation || (own, relation) == (Relation::Collects, Relation::Contains);
        let mapping = self.0.iter().find(|m| implies_it(m.relation) && m.attribute == *path)?;
        (!mapping.source.any(|part| part.ty().is_unrecorded())).then_some(&mapping.source)
    }

    /// For each attribute that both map exactly, the two expressions. They agree in any joined pair.
    pub(crate) fn shared_with<'a>(
        &'a self,
        other: &'a Mappings,
    ) -> impl Iterator<Item = (&'a Expr, &'a Expr)> {
        let exact =
            |mappings: &'a Mappings| mappings.0.iter().filter(|m| m.relation == Relation::Equals);
        exact(self).filter_map(move |own| {
            Some((&own.source, &exact(other).find(|m| m.attribute == own.attribute)?.source))
        })
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|mapping| mapping.attribute == *path)
    }

    /// An output attribute of type `ty` in terms of the input, if it is mapped.
    pub(crate) fn source_of(&self, path: &Path, ty: &Type) -> Option<Expr> {
        let covering = self
            .0
            .iter()
            .filter(|m| m.relation == Relation::Equals && path.starts_with(&m.attribute));
        let Mapping { attribute: mapped, source: expr, .. } =
            covering.max_by_key(|m| m.attribute.len())?;
        let source =
            path[mapped.len()..].iter().try_fold(expr.clone(), |e, name| e.field(name)).ok()?;
        (source.ty() == ty || source.ty().is_open()).then_some(source)
    }
}

/// Takes the name as it stands first, since an attribute may have a dot or a space in it.
fn attribute_path(text: &str, schema: &Schema) -> Result<(Path, Type)> {
    if let Ok((name, ty)) = schema.resolve(text) {
        return Ok((vec![name.clone()], ty.clone()));
    }
    let expr = expr::parse(text, schema, &Zone::default(), Purpose::Mapping)?;
    match expr.op() {
        Op::Attribute(path) => Ok((path.clone(), expr.ty().clone())),
        _ => Err(Error::input(format!("{text} is not an attribute"))
            .help("name one, such as house or pos.lane")),
    }
}

fn mapping(
    attribute: &str,
    text: &Json,
    kind: Kind,
    input: &Schema,
    output: &Schema,
) -> Result<Mapping> {
    let (path, ty) =
        attribute_path(attribute, output).map_err(|error| error.within("in the output"))?;
    let text = text.as_str().map_or_else(|| text.to_string(), str::to_owned);
    let (relation, expr) = expr::parse_mapping(&text, input)?;
    let ty = match (relation, ty) {
        (Relation::Contains | Relation::Collects, Type::List(element)) => Type::clone(&element),
        (Relation::Equals, ty) => ty,
        (_, ty) if ty.is_unrecorded() => ty,
        (Relation::AtMost | Relation::AtLeast, ty) if ty.is_number() || ty == Type::String => ty,
        (_, ty) => {
            return Err(Error::input(format!(
                "{attribute} is of type {ty}, so it cannot be {text}"
            ))
            .help(
                "at_most and at_least describe numbers and strings, and contains describes lists, as collect does",
            ));
        }
    };
    if !kind.preserves_time() && expr.any(|e| *e.op() == Op::Rowtime) {
        return Err(Error::input("rowtime is ambiguous at an operator that changes timestamps")
            .help("use an attribute that holds the time, or leave this one unmapped"));
    }
    let given = expr.ty();
    if matches!(relation, Relation::AtMost | Relation::AtLeast)
        && (given, &ty) == (&Type::Long, &Type::Int)
    {
        return Err(Error::input(format!(
            "{attribute} is an int, and {text} is a long that may not fit"
        ))
        .help("if every value fits, say so with CAST(... AS INT)"));
    }
    let converts = given.is_open()
        || (given.is_number() && ty.is_number() && (given.is_integer() || !ty.is_integer()));
    if ty.is_unrecorded()
        || *given == ty
        || (!ty.is_scalar() && (given.is_open() || !given.is_scalar()))
    {
        Ok(Mapping { attribute: path, relation, source: expr })
    } else if converts {
        Ok(Mapping { attribute: path, relation, source: expr.cast(&ty)? })
    } else {
        Err(Error::input(format!("{attribute} is of type {ty}, but {text} is of type {given}"))
            .help("convert it as the function does, with round or CAST"))
    }
}

/// The keys of joined tuples are equal, so what follows from one side's key follows from the other's.
pub(super) fn share_across_key(
    left: &mut Input,
    left_key: &[String],
    right: &mut Input,
    right_key: &[String],
) -> Result<()> {
    if left_key.len() != right_key.len() {
        return Err(Error::input("the keys of its two sides differ in length"));
    }
    let attributes = |key: &[String], input: &Input| -> Result<Vec<Expr>> {
        key.iter()
            .map(|k| attribute_path(k, &input.schema).map(|(path, ty)| Expr::attribute(path, ty)))
            .collect()
    };
    let (left_key, right_key) = (attributes(left_key, left)?, attributes(right_key, right)?);
    carry(left, &left_key, right, &right_key);
    carry(right, &right_key, left, &left_key);
    Ok(())
}

fn carry(from: &Input, from_key: &[Expr], to: &mut Input, to_key: &[Expr]) {
    let holds_for_all =
        |entry: &&Mapping| from.edges.iter().all(|edge| edge.mappings.0.contains(entry));
    for mapping in from.edges[0].mappings.0.iter().filter(holds_for_all) {
        let carried = mapping.source.substitute(&mut |attribute| {
            let partner = from_key.iter().zip(to_key).find(|(own, _)| *own == attribute);
            partner
                .filter(|(own, other)| own.ty() == other.ty())
                .map(|(_, other)| other.clone())
                .ok_or(())
        });
        let Ok(carried) = carried else { continue };
        for edge in &mut to.edges {
            if !edge.mappings.has(&mapping.attribute) {
                edge.mappings.0.push(Mapping { source: carried.clone(), ..mapping.clone() });
            }
        }
    }
}
