//! What is known of the result of folding a group: by a reduce, an aggregate, or Flink's own.

use crate::jvm::value::{STRING, Value, primitive_of};
use crate::jvm::world::World;
use crate::machine::Machine;
use crate::machine::fold::{Change, conclude};
use crate::machine::tree::Tree;
use crate::operator_code::{BuiltIn, Takes};
use crate::term::{Draw, Identity, Op, Relation, Term, Ty};
use crate::{Name, Outcome};

const MAX_WIDENINGS: usize = 5;
const WHY: &str = "what the other records of its group have added up to";

impl Machine<'_> {
    pub(super) fn reduce(&mut self, function: &Value, merges: bool) -> Outcome<Tree> {
        let first = self.freeze(&World::default(), &self.tuple(0, Draw::First));
        self.fold(&first, merges.then_some("reduce"), function, |so_far, tuple| {
            ("reduce", [so_far, tuple])
        })
    }

    pub(super) fn aggregate(&mut self, function: &Value, merges: bool) -> Outcome<Tree> {
        let first = self.repeatedly(&mut |machine, world| {
            let empty = machine.call_function(world, function, "createAccumulator", &[])?;
            let first = machine.call_function(
                world,
                function,
                "add",
                &[machine.tuple(0, Draw::First), empty],
            )?;
            Ok(machine.freeze(world, &first))
        })?;
        let last = self.fold(&first, merges.then_some("merge"), function, |so_far, tuple| {
            ("add", [tuple, so_far])
        })?;
        let mut world = World::default();
        let accumulator = self.thaw(&mut world, &last);
        let before = self.snapshot(&world, &accumulator);
        let result = self.call_function(
            &mut world,
            function,
            "getResult",
            std::slice::from_ref(&accumulator),
        )?;
        // A window may fire again, with an accumulator that getResult has changed.
        if last.counterparts(&before) != last.counterparts(&self.snapshot(&world, &accumulator)) {
            return self.after_changing_result(
                function,
                &last,
                &self.snapshot(&world, &accumulator),
            );
        }
        Ok(self.freeze(&world, &result))
    }

    /// Nothing is claimed of the parts that `getResult` changes, nor of any bound.
    fn after_changing_result(
        &mut self,
        function: &Value,
        last: &Tree,
        changed: &Tree,
    ) -> Outcome<Tree> {
        let pairs = last.counterparts(last).into_iter().zip(last.counterparts(changed));
        let lost: Vec<Term> =
            pairs.filter(|(before, after)| before != after).map(|(before, _)| before).collect();
        let is_lost = |term: &Term| lost.contains(term) || matches!(term.op(), Op::Bound(..));
        let rest = last.with_terms(&|term| {
            if is_lost(term) {
                Term::unknown("an accumulator that getResult changes", term.ty())
            } else {
                term.clone()
            }
        });
        let mut world = World::default();
        let accumulator = self.thaw(&mut world, &rest);
        let result = self.call_function(&mut world, function, "getResult", &[accumulator])?;
        Ok(self.freeze(&world, &result))
    }

    /// `add` gives the method and the arguments that take a tuple in.
    fn fold(
        &mut self,
        first: &Tree,
        merge: Option<&str>,
        function: &Value,
        add: impl Fn(Value, Value) -> (&'static str, [Value; 2]),
    ) -> Outcome<Tree> {
        let draw = Draw::Some(Identity::default());
        let mut any = first.general(first, WHY);
        for _ in 0..MAX_WIDENINGS {
            let step = self.repeatedly(&mut |machine, world| {
                let (method, arguments) =
                    add(machine.thaw(world, &any), machine.tuple(0, draw.clone()));
                let next = machine.call_function(world, function, method, &arguments)?;
                Ok(machine.freeze(world, &next))
            })?;
            let another = any.general(&any, WHY);
            let merged = merge
                .map(|method| self.merged(function, method, [&any, &another]))
                .transpose()?
                .flatten();
            let wider = merged
                .iter()
                .fold(any.general(&step, WHY), |wider, merged| wider.general(merged, WHY));
            if !wider.is_same_kind(&any) {
                any = wider;
                continue;
            }
            let [variables, firsts, steps, others] =
                [&any, first, &step, &another].map(|tree| any.counterparts(tree));
            let merged = merged.map(|merged| any.counterparts(&merged));
            let changes = variables.iter().enumerate().map(|(at, variable)| Change {
                variable: variable.clone(),
                first: firsts[at].clone(),
                step: steps[at].clone(),
                merged: merged.as_ref().map(|merged| (others[at].clone(), merged[at].clone())),
            });
            let facts = conclude(
                &changes.collect::<Vec<_>>(),
                &Term::tuple(0, draw),
                true,
                &self.around.key,
            );
            let fact = |term: &Term| {
                variables.iter().position(|own| own == term).and_then(|at| facts[at].clone())
            };
            return Ok(any.with_terms(&|term| fact(term).unwrap_or_else(|| term.clone())));
        }
        Err("an accumulator that is too intricate to follow".into())
    }

    /// `None` if it always throws.
    fn merged(
        &mut self,
        function: &Value,
        method: &str,
        both: [&Tree; 2],
    ) -> Outcome<Option<Tree>> {
        let mut world = World::default();
        let arguments = both.map(|tree| self.thaw(&mut world, tree));
        let merged = self.call_function(&mut world, function, method, &arguments)?;
        Ok((!world.is_dead).then(|| self.freeze(&world, &merged)))
    }

    /// The other fields are those of some tuple of the group.
    pub(super) fn built_in(&self, built_in: &BuiltIn) -> Tree {
        let mut tree =
            self.freeze(&World::default(), &self.tuple(0, Draw::Some(Identity::default())));
        match leaf_at(&mut tree, &built_in.path) {
            Some(leaf) => {
                *leaf = taken(leaf, built_in.takes).map_or_else(|| Tree::unknown(WHY), Tree::Leaf)
            }
            None => return Tree::unknown("a field that is not recorded"),
        }
        tree
    }
}

fn leaf_at<'a>(tree: &'a mut Tree, path: &[Name]) -> Option<&'a mut Tree> {
    let Some((name, rest)) = path.split_first() else { return Some(tree) };
    let Tree::Object(object) = tree else { return None };
    // Flink fails on a null on the way to the field.
    (object.origin, object.is_null) = (None, Term::boolean(false));
    leaf_at(object.fields.iter_mut().find(|(field, _)| field.name == *name)?.1, rest)
}

/// Other classes, such as enums, are ordered differently from what is recorded of them.
fn taken(leaf: &Tree, takes: Takes) -> Option<Value> {
    let Tree::Leaf(value) = leaf else { return None };
    let relation = match takes {
        Takes::Sum => return None,
        Takes::Least => Relation::AtMost,
        Takes::Greatest => Relation::AtLeast,
    };
    let is_ordered_alike = match value {
        Value::Plain(class, term) => {
            **class == *STRING || primitive_of(class).is_some() && term.ty() != Ty::Boolean
        }
        _ => matches!(value.term()?.op(), Op::Field(_)),
    };
    let term = value.term().filter(|_| is_ordered_alike)?;
    Some(value.with_term(term.wrapped(Op::Bound(relation, Identity::default()), term.ty())))
}
