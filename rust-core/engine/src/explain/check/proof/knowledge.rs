//! What is known of every tuple of one stream.

use std::collections::{BTreeMap, HashSet};
use std::convert::Infallible;
use std::rc::Rc;

use super::claim::Claim;
use super::grid::Grid;
use crate::explain::check::streams::attributes;
use crate::lang::expr::{Expr, Op, Path};
use crate::lang::types::{Schema, Type};

/// The parts of a stream's claims. Past that, the oldest are forgotten.
const MAX_SIZE: usize = 10_000;
const MAX_GRIDS: usize = 8;

#[derive(Clone)]
pub(super) struct Knowledge {
    /// The oldest first, each with its size.
    claims: Vec<(Rc<Claim>, usize)>,
    /// Starts the name of the variable for each attribute that is not in `terms`.
    tuple: Rc<str>,
    pub(super) terms: Rc<BTreeMap<Path, Expr>>,
    pub(super) time: Expr,
    /// Each timestamp is on one of them.
    pub(super) grids: Vec<Grid>,
    pub(super) has_forgotten: bool,
}

pub(super) fn variable(name: &str, ty: &Type) -> Expr {
    Expr::attribute(vec![name.into()], ty.clone())
}

fn rewritten(expr: &Expr, mut replace: impl FnMut(&Expr) -> Option<Expr>) -> Expr {
    let Ok(new) = expr.rewrite::<Infallible>(&mut |part| replace(part).map(Ok));
    new
}

impl Knowledge {
    /// `name` is one that no other tuple has.
    pub(super) fn nothing(name: &str) -> Knowledge {
        Knowledge {
            claims: vec![],
            tuple: name.into(),
            terms: Rc::default(),
            time: variable(name, &Type::Long),
            grids: vec![Grid::ANY],
            has_forgotten: false,
        }
    }

    pub(super) fn claims(&self) -> Vec<Rc<Claim>> {
        self.claims.iter().map(|(claim, _)| claim.clone()).collect()
    }

    pub(super) fn size(&self) -> usize {
        self.claims.iter().map(|(_, size)| size).sum()
    }

    pub(super) fn add(&mut self, claim: Claim) {
        let size = claim.size();
        match size <= MAX_SIZE {
            true => self.claims.push((Rc::new(claim), size)),
            false => self.has_forgotten = true,
        }
    }

    pub(super) fn add_all(&mut self, other: &Knowledge) {
        self.claims.extend(other.claims.iter().cloned());
        self.has_forgotten |= other.has_forgotten;
    }

    pub(super) fn trimmed(mut self) -> Knowledge {
        let mut excess = self.size().saturating_sub(MAX_SIZE);
        self.has_forgotten |= excess > 0;
        self.claims.retain(|(_, size)| {
            let is_kept = excess == 0;
            excess = excess.saturating_sub(*size);
            is_kept
        });
        self
    }

    /// An expression over the stream's attributes, as one over variables.
    pub(super) fn resolved(&self, expr: &Expr) -> Expr {
        rewritten(expr, |part| match part.op() {
            Op::Rowtime => Some(self.time.clone()),
            Op::Attribute(path) => Some(self.attribute(path, part.ty())),
            _ => fitted(self.terms.get(&part.path()?)?, part.ty()),
        })
    }

    pub(super) fn attribute(&self, path: &Path, ty: &Type) -> Expr {
        let known = (1..=path.len()).rev().find_map(|length| {
            let whole = self.terms.get(&path[..length])?.clone();
            fitted(&path[length..].iter().try_fold(whole, |e, name| e.field(name)).ok()?, ty)
        });
        known.unwrap_or_else(|| {
            Expr::attribute([&[(*self.tuple).into()], &path[..]].concat(), ty.clone())
        })
    }

    /// The same, of another tuple. The two sides of a join may come from one stream.
    pub(super) fn of_another(&self, mark: &str) -> Knowledge {
        let renamed = |expr: &Expr| {
            rewritten(expr, |part| {
                let Op::Attribute(path) = part.op() else { return None };
                let path = [&[format!("{}'{mark}", path[0]).into()], &path[1..]].concat();
                Some(Expr::attribute(path, part.ty().clone()))
            })
        };
        let claims = self.claims.iter().map(|(claim, size)| (Rc::new(claim.map(&renamed)), *size));
        Knowledge {
            claims: claims.collect(),
            tuple: format!("{}'{mark}", self.tuple).into(),
            terms: Rc::new(self.terms.iter().map(|(p, term)| (p.clone(), renamed(term))).collect()),
            time: renamed(&self.time),
            grids: self.grids.clone(),
            has_forgotten: self.has_forgotten,
        }
    }

    /// Of a tuple that came by any of these ways. What they share is said once, so that a row of
    /// unions grows by their number, and not by that of its paths.
    pub(super) fn either(mut ways: Vec<Knowledge>, name: &str, schema: &Schema) -> Knowledge {
        if ways.len() <= 1 {
            return ways.pop().unwrap_or_else(|| Knowledge::nothing(name));
        }
        let addresses = |way: &Knowledge| way.claims.iter().map(|(c, _)| Rc::as_ptr(c)).collect();
        let shared: HashSet<_> =
            ways.iter().map(addresses).reduce(|a, b| &a & &b).unwrap_or_default();
        let is_shared = |claim: &Rc<Claim>| shared.contains(&Rc::as_ptr(claim));
        let own = |way: &Knowledge| way.claims().into_iter().filter(|c| !is_shared(c)).collect();
        let mut cases: Vec<Vec<Rc<Claim>>> = ways.iter().map(own).collect();

        let mut union = Knowledge::nothing(name);
        union.claims = ways[0].claims.iter().filter(|(c, _)| is_shared(c)).cloned().collect();
        union.has_forgotten = ways.iter().any(|way| way.has_forgotten);
        union.grids = ways.iter().flat_map(|way| way.grids.clone()).collect();
        union.grids.dedup();
        if union.grids.len() > MAX_GRIDS {
            union.grids = vec![Grid::ANY];
        }
        let mut merged = |fresh: Expr, terms: Vec<Expr>| {
            if terms.iter().all(|term| *term == terms[0]) {
                return terms[0].clone();
            }
            for (case, term) in cases.iter_mut().zip(terms) {
                case.push(Rc::new(Claim::Same(fresh.clone(), term)));
            }
            fresh
        };
        union.time = merged(union.time.clone(), ways.iter().map(|way| way.time.clone()).collect());
        let terms = attributes(schema).into_iter().map(|(path, ty)| {
            let terms = ways.iter().map(|way| way.attribute(&path, &ty)).collect();
            let term = merged(union.attribute(&path, &ty), terms);
            (path, term)
        });
        union.terms = Rc::new(terms.collect());
        if cases.iter().all(|case| !case.is_empty()) {
            union
                .add(Claim::Any(cases.into_iter().map(|case| Rc::new(Claim::All(case))).collect()));
        }
        union
    }
}

/// A term where one of `ty` is wanted. JSON's numbers are longs and doubles, and a float changes
/// on its way through text.
fn fitted(term: &Expr, ty: &Type) -> Option<Expr> {
    match (term.ty(), ty) {
        (own, _) if own == ty => Some(term.clone()),
        (Type::Int, Type::Dynamic) => term.clone().cast(&Type::Long).ok(),
        (Type::Long | Type::Double | Type::String | Type::Boolean, Type::Dynamic) => {
            Some(term.clone())
        }
        _ => None,
    }
}
