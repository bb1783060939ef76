//! How an operator's output attributes follow from those of one input.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::{AttributeRelation, Input, Relations};
use crate::error::{Error, Result};
use crate::lang::expr::{self, Arithmetic, Expr, Op, Path, Purpose, Relation};
use crate::lang::time::Zone;
use crate::lang::types::{Schema, Type};

#[derive(Debug, Clone, Default)]
pub(crate) struct Mappings {
    pub(crate) all: Vec<Mapping>,
    /// By the text of an attribute, why it has none.
    unmapped: BTreeMap<String, String>,
    /// The reason for any other.
    not_inferred: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mapping {
    /// The attribute as the graph file spells it.
    pub(crate) name: String,
    pub(crate) attribute: Path,
    pub(crate) relation: Relation,
    pub(crate) source: Expr,
}

impl Mappings {
    pub(super) fn parse(
        maps: &Map<String, Json>,
        relations: Relations,
        input: &Schema,
        output: &Schema,
    ) -> Result<Mappings> {
        if relations.keeps_attributes() && !maps.is_empty() {
            return Err(Error::input("it keeps every field as it is, and takes no mapping").help(
                "declare mappings for operators that build new records: maps, windows and joins",
            ));
        }
        let parse_one = |(attribute, text): (&String, &Json)| {
            mapping(attribute, text, relations, input, output)
                .map_err(|error| error.within(format!("the mapping of {attribute}")))
        };
        Ok(Mappings {
            all: maps.iter().map(parse_one).collect::<Result<_>>()?,
            ..Mappings::default()
        })
    }

    pub(super) fn explained(
        self,
        unmapped: &BTreeMap<String, String>,
        not_inferred: Option<&String>,
    ) -> Mappings {
        Mappings { unmapped: unmapped.clone(), not_inferred: not_inferred.cloned(), ..self }
    }

    pub(crate) fn why_unmapped(&self, path: &Path) -> Option<&String> {
        let own = (1..=path.len())
            .rev()
            .find_map(|length| self.unmapped.get(&expr::path_text(&path[..length])));
        own.or(self.not_inferred.as_ref())
    }

    /// What an attribute adds to the result's timestamp, if that is what it is made of.
    pub(crate) fn stamp_offset(&self, path: &Path) -> Option<i64> {
        offset(
            &self
                .all
                .iter()
                .find(|m| m.relation == Relation::Stamp && m.attribute == *path)?
                .source,
        )
    }

    /// The source of a key within JSON that the operator writes.
    pub(crate) fn source_in_document(&self, key: &Expr) -> Option<Expr> {
        let path = key.path().filter(|_| !matches!(key.op(), Op::Attribute(_)))?;
        Some(
            self.all
                .iter()
                .find(|m| m.relation == Relation::Equals && m.attribute == path)?
                .source
                .clone(),
        )
    }

    /// What an output attribute is at most, is at least or contains, if that is recorded.
    pub(crate) fn related(&self, path: &Path, relation: Relation) -> Option<&Expr> {
        let implies_it =
            |own| own == relation || (own, relation) == (Relation::Collects, Relation::Contains);
        let mapping = self.all.iter().find(|m| implies_it(m.relation) && m.attribute == *path)?;
        (!mapping.source.any(|part| part.ty().is_unrecorded())).then_some(&mapping.source)
    }

    /// For each attribute that both map exactly, the two expressions. They agree in any joined pair.
    pub(crate) fn shared_with<'a>(
        &'a self,
        other: &'a Mappings,
    ) -> impl Iterator<Item = (&'a Expr, &'a Expr)> {
        let exact =
            |mappings: &'a Mappings| mappings.all.iter().filter(|m| m.relation == Relation::Equals);
        exact(self).filter_map(move |own| {
            Some((&own.source, &exact(other).find(|m| m.attribute == own.attribute)?.source))
        })
    }

    pub(super) fn take_elements(&self) -> bool {
        self.all.iter().any(|mapping| mapping.source.any(|part| *part.op() == Op::ElementOf))
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.all.iter().any(|mapping| mapping.attribute == *path)
    }

    /// An output attribute of type `ty` in terms of the input, if it is mapped.
    pub(crate) fn source_of(&self, path: &Path, ty: &Type) -> Option<Expr> {
        let covering = self
            .all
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
pub(crate) fn attribute_path(text: &str, schema: &Schema) -> Result<(Path, Type)> {
    if let Ok((name, ty)) = schema.resolve(text) {
        return Ok((vec![name.clone()], ty.clone()));
    }
    let expr = expr::parse(text, schema, &Zone::default(), Purpose::Mapping)?;
    let path = expr.path().filter(|_| expr.ty().is_open() || matches!(expr.op(), Op::Attribute(_)));
    path.map(|path| (path, expr.ty().clone())).ok_or_else(|| {
        Error::input(format!("{text} is not a field")).help("name one, such as house or pos.lane")
    })
}

/// Of `rowtime`, or `rowtime` plus or minus a whole number.
fn offset(expr: &Expr) -> Option<i64> {
    match (expr.op(), expr.args()) {
        (Op::Rowtime, _) => Some(0),
        (Op::Arithmetic(Arithmetic::Add), [time, by]) if *time.op() == Op::Rowtime => {
            by.as_literal()?.as_integer()
        }
        (Op::Arithmetic(Arithmetic::Subtract), [time, by]) if *time.op() == Op::Rowtime => {
            by.as_literal()?.as_integer()?.checked_neg()
        }
        _ => None,
    }
}

pub(super) fn mapping(
    attribute: &str,
    text: &Json,
    relations: Relations,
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
        (Relation::AtMost | Relation::AtLeast, ty) if ty.is_number() || ty.is_text() => ty,
        (_, ty) => {
            return Err(Error::input(format!(
                "{attribute} is of type {ty}, so it cannot be {text}"
            ))
            .help(
                "at_most and at_least describe numbers and strings, and contains describes lists, as collect does",
            ));
        }
    };
    if (relations.attributes, relation) == (AttributeRelation::Folded, Relation::Equals)
        && ty.can_hold_timestamp()
        && offset(&expr).is_some()
    {
        return Ok(Mapping {
            name: attribute.into(),
            attribute: path,
            relation: Relation::Stamp,
            source: expr,
        });
    }
    if !relations.keeps_time() && expr.any(|e| *e.op() == Op::Rowtime) {
        return Err(Error::input("rowtime is ambiguous at an operator that changes timestamps")
            .help("a window's bound is rowtime plus a constant; otherwise use a field that holds the time"));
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
    let converts = given.is_open() || given.converts_to(&ty);
    if ty.is_open() || *given == ty || (!ty.is_scalar() && (given.is_open() || !given.is_scalar()))
    {
        Ok(Mapping { name: attribute.into(), attribute: path, relation, source: expr })
    } else if converts {
        Ok(Mapping { name: attribute.into(), attribute: path, relation, source: expr.cast(&ty)? })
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
    makes_pairs: bool,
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
    carry(left, &left_key, right, &right_key, makes_pairs);
    carry(right, &right_key, left, &left_key, makes_pairs);
    Ok(())
}

fn carry(from: &Input, from_key: &[Expr], to: &mut Input, to_key: &[Expr], makes_pairs: bool) {
    let holds_for_all =
        |entry: &&Mapping| from.edges.iter().all(|edge| edge.mappings.all.contains(entry));
    for mapping in from.edges[0].mappings.all.iter().filter(holds_for_all) {
        // One side's constant says nothing of what a coGroup gives without that side.
        if !makes_pairs && !mapping.source.any(|part| matches!(part.op(), Op::Attribute(_))) {
            continue;
        }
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
                edge.mappings.all.push(Mapping { source: carried.clone(), ..mapping.clone() });
            }
        }
    }
}
