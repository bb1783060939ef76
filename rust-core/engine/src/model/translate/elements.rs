//! Turns conditions on the element that an output was flattened from into conditions on its list.
//!
//! Those that must hold together go into one `any_match`, so that one element has to satisfy them
//! all: siblings that each satisfy a part do not make a tuple compatible.

use std::collections::BTreeSet;

use crate::lang::expr::{Expr, Op};
use crate::lang::predicate::{Formula, Leaf};
use crate::lang::types::Type;

/// Binds every `element_of`, the most deeply nested list first.
pub(super) fn bound(mut formula: Formula) -> Formula {
    while let Some(element) = deepest_element(&formula) {
        formula = bind(&formula, &element);
    }
    formula
}

fn deepest_element(formula: &Formula) -> Option<Expr> {
    let mut elements = vec![];
    for leaf in formula.leaves() {
        leaf.expr.any(|part| {
            elements.extend((*part.op() == Op::ElementOf).then(|| part.clone()));
            false
        });
    }
    elements.into_iter().max_by_key(Expr::depth)
}

fn bind(formula: &Formula, element: &Expr) -> Formula {
    let mentions =
        |part: &Formula| part.leaves().iter().any(|leaf| leaf.expr.any(|e| e == element));
    match formula {
        _ if !mentions(formula) => formula.clone(),
        Formula::Or(parts) => Formula::or(parts.iter().map(|part| bind(part, element))),
        Formula::And(parts) => {
            let (inside, mut outside): (Vec<_>, Vec<_>) = parts.iter().cloned().partition(mentions);
            outside.push(quantified(&Formula::and(inside), element));
            Formula::and(outside)
        }
        _ => quantified(formula, element),
    }
}

fn quantified(body: &Formula, element: &Expr) -> Formula {
    let variable = |depth| Expr::new(Op::Variable(depth), vec![], element.ty().clone());
    let args = vec![element.args()[0].clone(), body.to_expr().replacing(element, 0, &variable)];
    let origins: BTreeSet<usize> =
        body.leaves().iter().flat_map(|leaf| leaf.origins.iter().copied()).collect();
    Formula::leaf(Leaf {
        expr: Expr::new(Op::AnyMatch, args, Type::Boolean),
        wanted: true,
        origins: origins.into_iter().collect(),
    })
}
