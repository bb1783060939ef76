//! From the tuples that a function gave to a mapping, or a reason, for each attribute and input.

use std::collections::BTreeSet;

use erebus_engine::identifier;
use erebus_engine::model::graph::{Derivation, Inferred};

use super::depends_on;
use crate::jvm::class::Binder;
use crate::jvm::class::FieldId;
use crate::jvm::shape::{Attribute, Shape};
use crate::jvm::value::{Value, primitive_of};
use crate::machine::fold::bound_within;
use crate::machine::models::{ITEMS, ROW};
use crate::machine::tree::{Branch, Tree};
use crate::machine::{Emission, Machine};
use crate::term::{Draw, Op, Relation, Term, Ty};
use crate::{Name, OperatorCode, Outcome};

/// How many input tuples an output is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grouping {
    Alone,
    /// One of each side.
    Pair,
    /// Any number, with one key.
    Group,
}

pub(super) struct Outputs<'m, 'a> {
    pub(super) machine: &'m Machine<'a>,
    pub(super) grouping: Grouping,
    pub(super) evicts: bool,
    /// By side, the attributes that a key selector, a trigger or the like may change.
    pub(super) unsteady: Vec<BTreeSet<Name>>,
}

/// One output tuple's attributes.
#[derive(Default)]
struct Attributes {
    terms: Vec<(String, Outcome<Term>)>,
    is_json: bool,
    /// Whether an object that is passed on unchanged gets one mapping, rather than one per field.
    keeps_objects_whole: bool,
}

impl Outputs<'_, '_> {
    pub(super) fn infer(&self, operator_code: &OperatorCode) -> Inferred {
        let mut inferred =
            Inferred { gives_many: self.may_withhold_a_part(), ..Inferred::default() };
        if let Some(shape) = &operator_code.output {
            let tuples = self.tuples(None, shape);
            inferred.gives_json = !tuples.is_empty() && tuples.iter().all(|tuple| tuple.is_json);
            inferred.inputs =
                (0..operator_code.inputs.len()).map(|side| self.derive(&tuples, side)).collect();
        }
        let has_unknown_tag =
            self.machine.emissions.iter().any(|emission| emission.tag.as_deref() == Some(""));
        for (tag, shape) in operator_code
            .side_outputs
            .iter()
            .filter(|_| operator_code.inputs.len() == 1 && !has_unknown_tag)
        {
            inferred
                .side_outputs
                .insert(tag.to_string(), self.derive(&self.tuples(Some(tag), shape), 0));
        }
        match &self.machine.unseen_output {
            Some(why) => Inferred::failed(depends_on(why)),
            None => inferred,
        }
    }

    /// Whether a tuple may give one result while another, to the same output, is held back.
    fn may_withhold_a_part(&self) -> bool {
        let emissions = &self.machine.emissions;
        let may_part = |a: &Emission, b: &Emission| {
            let are_exclusive = || Term::and([a.guard.clone(), b.guard.clone()]).is(false);
            a.tag == b.tag && a.guard != b.guard && !are_exclusive()
        };
        self.machine.emits_in_a_loop
            || (emissions.iter().enumerate())
                .any(|(at, one)| emissions[..at].iter().any(|earlier| may_part(earlier, one)))
    }

    fn tuples(&self, tag: Option<&Name>, shape: &Shape) -> Vec<Attributes> {
        let emissions: Vec<_> =
            self.machine.emissions.iter().filter(|emission| emission.tag.as_ref() == tag).collect();
        let tuples = emissions.iter().map(|emission| {
            let mut attributes = Attributes {
                keeps_objects_whole: self.grouping == Grouping::Alone && emissions.len() == 1,
                ..Attributes::default()
            };
            let path = if matches!(shape, Shape::Object { .. }) { "" } else { "value" };
            self.walk(&emission.tuple, shape, path, &[], &mut attributes);
            attributes.keep_one_element_of_each_list();
            attributes.keep_elements_that_are_always_taken();
            attributes
        });
        tuples.collect()
    }

    /// `null_if` are the conditions under which an enclosing object is null.
    fn walk(
        &self,
        tree: &Tree,
        shape: &Shape,
        path: &str,
        null_if: &[Term],
        found: &mut Attributes,
    ) {
        let below = |name: &str| {
            if path.is_empty() { identifier(name) } else { format!("{path}.{}", identifier(name)) }
        };
        let origin = match tree {
            Tree::Object(object) => object.origin.as_ref(),
            Tree::Leaf(value) => Some(value),
        };
        let whole = match origin {
            Some(Value::Input(term, own)) if **own == *shape => Some(term),
            _ => None,
        };
        let term = match (shape, tree) {
            (Shape::Unread, _) => return,
            (Shape::Object { attributes, class }, _)
                if path.is_empty()
                    || !found.keeps_objects_whole
                    || whole.is_none_or(|term| matches!(term.op(), Op::Tuple { .. })) =>
            {
                let is_null = if let Tree::Object(object) = tree {
                    Some(object.is_null.clone())
                } else {
                    None
                };
                let null_if: Vec<Term> = null_if.iter().cloned().chain(is_null).collect();
                for (at, attribute) in attributes.iter().enumerate() {
                    let part =
                        part_of(tree, attribute, (**class == *ROW).then_some(at), whole.is_some());
                    self.walk(&part, &attribute.shape, &below(&attribute.name), &null_if, found);
                }
                return;
            }
            (Shape::Json { .. }, Tree::Object(object))
                if *object.class == *crate::machine::models::OBJECT_NODE =>
            {
                self.machine.document(Binder::Jackson, tree).ok_or_else(|| tree.why())
            }
            _ => whole.cloned().map_or_else(|| recorded(tree, shape), Ok),
        };
        if let Ok(document) = &term
            && let Op::Document(keys) = document.op()
        {
            found.is_json |= path == "value";
            found.terms.extend(
                keys.iter()
                    .zip(document.args())
                    .map(|(key, term)| (below(key), Ok(unless_null(term.clone(), null_if)))),
            );
            return;
        }
        found.terms.push((path.into(), term.map(|term| unless_null(term, null_if))));
    }

    fn derive(&self, tuples: &[Attributes], side: usize) -> Vec<Derivation> {
        let Some(first) = tuples.first() else { return vec![] };
        let derivations = first.terms.iter().map(|(path, _)| {
            let mut each =
                tuples.iter().map(|tuple| match tuple.terms.iter().find(|(own, _)| own == path) {
                    Some((_, Ok(term))) => self.express(term, side),
                    Some((_, Err(why))) => Err(depends_on(why)),
                    None => Err("only some outputs have it".into()),
                });
            let first = each.next().unwrap_or(Ok(String::new()));
            let expression = each.fold(first, |so_far, next| match (so_far?, next?) {
                (a, b) if a == b => Ok(a),
                _ => Err("it is computed in different ways for different outputs".into()),
            });
            Derivation { attribute: path.clone(), expression }
        });
        derivations.collect()
    }

    fn unsteady_in<'t>(&self, term: &'t Term) -> Option<&'t Name> {
        term.parts().find_map(|part| {
            let (Op::Field(name), [holder]) = (part.op(), part.args()) else { return None };
            let Op::Tuple { side, .. } = holder.op() else { return None };
            self.unsteady.get(*side)?.contains(name).then_some(name)
        })
    }

    fn express(&self, term: &Term, side: usize) -> Result<String, String> {
        let is_own =
            |term: &Term| term.obstacle().is_none() && term.tuples().all(|(own, _)| own == side);
        let related = |relation, term: &Term| match relation {
            Relation::AtMost => format!("at_most({term})"),
            Relation::AtLeast => format!("at_least({term})"),
            Relation::Collects => format!("collect({term})"),
        };
        let shared = self.machine.around.key.shared(term, side);
        if let Some(name) = self.unsteady_in(term).or_else(|| self.unsteady_in(&shared)) {
            return Err(format!("a key selector, a partitioner or a trigger may change {name}"));
        }
        match (self.grouping, term.op()) {
            (Grouping::Group, Op::Bound(..)) if self.evicts => {
                Err("an evictor may leave records out of it".into())
            }
            (Grouping::Group, Op::Bound(relation, _)) if is_own(&term.args()[0]) => {
                Ok(related(*relation, &term.args()[0]))
            }
            (Grouping::Group, _)
                if is_own(&shared) && shared.tuples().all(|(_, draw)| *draw == Draw::Any) =>
            {
                Ok(shared.to_string())
            }
            (Grouping::Alone | Grouping::Pair, _) if is_own(term) => Ok(term.to_string()),
            (Grouping::Pair, _) if is_own(&shared) => Ok(shared.to_string()),
            (grouping, _) => {
                let bound = bound_within(term, &is_own).filter(|_| grouping == Grouping::Pair);
                bound.map(|(relation, limit)| related(relation, &limit)).ok_or_else(|| {
                    match term.obstacle() {
                        Some(why) => depends_on(&why),
                        None if term.tuples().all(|(own, _)| own != side) => {
                            "it comes from the other input".into()
                        }
                        None if grouping == Grouping::Pair => {
                            "it is computed from both inputs".into()
                        }
                        None => {
                            "it is not the key, so a record with another value may affect the result".into()
                        }
                    }
                })
            }
        }
    }
}

impl Attributes {
    /// The engine asks for an element that fits, which an empty list never has. So there must have
    /// been one, whichever way the function went.
    fn keep_elements_that_are_always_taken(&mut self) {
        let mut taken = vec![];
        let mut open: Vec<Term> =
            self.terms.iter().filter_map(|(_, own)| own.clone().ok()).collect();
        while let Some(term) = open.pop() {
            let always = match term.op() {
                Op::Choice | Op::And | Op::Or => &term.args()[..1],
                _ => term.args(),
            };
            open.extend(always.iter().cloned());
            taken.extend(matches!(term.op(), Op::Element(_)).then_some(term));
        }
        let is_doubtful =
            |part: &Term| matches!(part.op(), Op::Element(_)) && !taken.contains(part);
        for (_, outcome) in &mut self.terms {
            if outcome.as_ref().is_ok_and(|term| term.parts().any(is_doubtful)) {
                *outcome = Err("an element of a list that may be empty".into());
            }
        }
    }

    /// The engine takes `element_of` a list to be the same element wherever it stands.
    fn keep_one_element_of_each_list(&mut self) {
        let mut chosen: Vec<(String, Op)> = vec![];
        for (_, outcome) in &mut self.terms {
            let Ok(term) = outcome.clone() else { continue };
            for element in term.parts().filter(|part| matches!(part.op(), Op::Element(_))) {
                let list = element.args()[0].to_string();
                match chosen.iter().find(|(own, _)| *own == list) {
                    Some((_, first)) if first != element.op() => {
                        *outcome = Err("a second element of one list".into())
                    }
                    Some(_) => {}
                    None => chosen.push((list, element.op().clone())),
                }
            }
        }
    }
}

/// `position` is for a row. `is_same_shape` says that the tree is an input of the output's type.
fn part_of(
    tree: &Tree,
    attribute: &Attribute,
    position: Option<usize>,
    is_same_shape: bool,
) -> Tree {
    let has = |object: &Branch, name: &str| object.fields.get(&FieldId::part(name)).cloned();
    match (tree, position) {
        (Tree::Object(row), Some(at)) => has(row, &format!("#{at}"))
            .or_else(|| has(row, &format!("@{}", attribute.name)))
            .unwrap_or_else(|| Tree::unknown("a field of a row that is not followed")),
        _ if attribute.owner.is_some() || is_same_shape => tree.field(&attribute.field()),
        _ => Tree::unknown(tree.why()),
    }
}

/// What is recorded of a value that stands where `shape` is expected.
fn recorded(tree: &Tree, shape: &Shape) -> Outcome<Term> {
    let term = match (shape, tree) {
        (_, Tree::Leaf(Value::Null)) => Some(Term::null(shape.ty())),
        (Shape::Leaf { class, .. }, Tree::Leaf(value)) => {
            match value.clone().boxed(primitive_of(class).map_or("", |(descriptor, _)| descriptor))
            {
                Value::Plain(own, term)
                    if own == *class
                        || (&*own, &**class)
                            == (crate::jvm::value::STRING, "java/lang/CharSequence") =>
                {
                    Some(term)
                }
                _ => None,
            }
        }
        (Shape::Json { .. }, Tree::Leaf(Value::Json(node))) => Some(node.value.clone()),
        (Shape::List { element }, Tree::Object(list))
            if crate::jvm::class::is_jdk(&list.class) && element.ty() != Ty::Other =>
        {
            match list.fields.get(&FieldId::part(ITEMS)) {
                Some(Tree::Leaf(items)) => Some(items.members()),
                _ => None,
            }
        }
        _ => None,
    };
    term.ok_or_else(|| tree.why())
}

/// A field of what is null is null already.
fn unless_null(term: Term, conditions: &[Term]) -> Term {
    conditions.iter().rev().fold(term, |term, condition| {
        let mut holders = std::iter::successors(Some(&term), |own| {
            matches!(own.op(), Op::Field(_)).then(|| &own.args()[0])
        });
        let goes_without_saying = holders.any(|holder| holder.is_null() == *condition);
        if goes_without_saying {
            term
        } else {
            Term::choice(condition, Term::null(term.ty()), term)
        }
    })
}
