//! A value with all that it refers to, at one moment and apart from any world.

use std::collections::BTreeMap;

use crate::Name;
use crate::jvm::class::FieldId;
use crate::jvm::shape::Shape;
use crate::jvm::value::{ObjectId, Value};
use crate::jvm::world::{Place, World};
use crate::machine::Machine;
use crate::machine::fold::{general, is_same_kind, term_of};
use crate::machine::models::ROW;
use crate::term::{Op, Term, Ty};

const MAX_DEPTH: usize = 8;
const MAX_OBJECTS: usize = 1_000;

#[derive(Debug, Clone)]
pub(crate) enum Tree {
    /// It refers to nothing that can change.
    Leaf(Value),
    Object(Box<Branch>),
}

#[derive(Debug, Clone)]
pub(crate) struct Branch {
    pub(crate) class: Name,
    pub(crate) is_null: Term,
    /// One that is absent is unknown, because of `lost`.
    pub(crate) fields: BTreeMap<FieldId, Tree>,
    pub(crate) lost: Option<Name>,
    /// The part of the input that it is, if that is unchanged.
    pub(crate) origin: Option<Value>,
}

pub(crate) const UNKNOWN_CLASS: &str = "";

impl Tree {
    pub(crate) fn unknown(why: impl Into<Name>) -> Tree {
        Tree::Leaf(Value::unknown(why, ""))
    }

    pub(crate) fn why(&self) -> Name {
        match self {
            Tree::Leaf(value) => value.why(),
            Tree::Object(branch) => branch
                .lost
                .clone()
                .unwrap_or_else(|| "an object that is recorded in another form".into()),
        }
    }

    /// Whether an object of the input's is a part of it.
    pub(crate) fn holds_an_input(&self) -> bool {
        match self {
            Tree::Leaf(value) => matches!(value, Value::Input(..) | Value::Json(_)),
            Tree::Object(own) => {
                own.origin.is_some() || own.fields.values().any(Tree::holds_an_input)
            }
        }
    }

    /// A field of null is null, as in the engine.
    pub(crate) fn field(&self, field: &FieldId) -> Tree {
        match self {
            Tree::Leaf(Value::Null) => self.clone(),
            Tree::Object(branch) if branch.fields.contains_key(field) => {
                branch.fields[field].clone()
            }
            _ => Tree::unknown(self.why()),
        }
    }

    fn choice(condition: &Term, then: Tree, otherwise: Tree) -> Tree {
        match (then, otherwise) {
            (Tree::Leaf(a), Tree::Leaf(b)) => {
                let chosen = Value::choice(condition, &a, &b)
                    .filter(|value| !matches!(value, Value::Choice(..)));
                let blamed = if matches!(a, Value::Unknown(_)) { &a } else { &b };
                chosen.map_or_else(|| Tree::unknown(blamed.why()), Tree::Leaf)
            }
            (Tree::Object(mut own), Tree::Leaf(Value::Null)) => {
                (own.is_null, own.origin) =
                    (Term::or([condition.not(), own.is_null.clone()]), None);
                Tree::Object(own)
            }
            (null @ Tree::Leaf(Value::Null), object) => {
                Tree::choice(&condition.not(), object, null)
            }
            (Tree::Object(a), Tree::Object(mut b)) if a.class == b.class => {
                let is_uneven = a.fields.keys().ne(b.fields.keys());
                let fields = a.fields.into_iter().filter_map(|(field, own)| {
                    Some((field.clone(), Tree::choice(condition, own, b.fields.remove(&field)?)))
                });
                Tree::Object(Box::new(Branch {
                    fields: fields.collect(),
                    is_null: Term::either(condition, a.is_null, b.is_null),
                    lost: a
                        .lost
                        .or(b.lost)
                        .or(is_uneven.then(|| "a key that is set on one branch only".into())),
                    origin: a.origin.filter(|own| Some(own) == b.origin.as_ref()),
                    class: a.class,
                }))
            }
            (leaf @ Tree::Leaf(_), _) | (_, leaf @ Tree::Leaf(_)) => Tree::unknown(leaf.why()),
            _ => Tree::unknown("the class of an object"),
        }
    }

    /// One of new unknowns that either of the two may be.
    pub(crate) fn general(&self, other: &Tree, why: &str) -> Tree {
        let null = Tree::Leaf(Value::Null);
        let (a, b) = match (self, other) {
            (Tree::Leaf(Value::Null), Tree::Leaf(Value::Null)) => return null,
            (Tree::Leaf(a), Tree::Leaf(b)) => {
                let value = general(a, b, why);
                return if value.term().is_some() { Tree::Leaf(value) } else { Tree::unknown(why) };
            }
            (Tree::Object(a), Tree::Object(b)) if a.class == b.class => (a, b),
            (Tree::Object(only), Tree::Leaf(Value::Null))
            | (Tree::Leaf(Value::Null), Tree::Object(only)) => (only, only),
            _ => return Tree::unknown(why),
        };
        let is_never_null = [self, other]
            .iter()
            .all(|tree| matches!(tree, Tree::Object(own) if own.is_null.is(false)));
        let fields = a.fields.iter().filter_map(|(field, own)| {
            Some((field.clone(), own.general(b.fields.get(field)?, why)))
        });
        Tree::Object(Box::new(Branch {
            class: a.class.clone(),
            is_null: if is_never_null {
                Term::boolean(false)
            } else {
                Term::unknown(why, Ty::Boolean)
            },
            fields: fields.collect(),
            lost: a.lost.clone().or(b.lost.clone()).or(a
                .fields
                .keys()
                .ne(b.fields.keys())
                .then(|| why.into())),
            origin: None,
        }))
    }

    /// Of two results of [`Tree::general`].
    pub(crate) fn is_same_kind(&self, other: &Tree) -> bool {
        match (self, other) {
            (Tree::Leaf(a), Tree::Leaf(b)) => is_same_kind(a, b),
            (Tree::Object(a), Tree::Object(b)) => {
                (a.is_null.is(false), a.lost.is_some()) == (b.is_null.is(false), b.lost.is_some())
                    && a.fields.keys().eq(b.fields.keys())
                    && a.fields.values().zip(b.fields.values()).all(|(a, b)| a.is_same_kind(b))
            }
            _ => false,
        }
    }

    /// The term that `other` has in the place of each of this one's, in a fixed order.
    pub(crate) fn counterparts(&self, other: &Tree) -> Vec<Term> {
        match (self, other) {
            (Tree::Leaf(own), _) if own.term().is_none() => vec![],
            (Tree::Leaf(_), Tree::Leaf(value)) => vec![term_of(value)],
            (Tree::Leaf(_), _) => vec![Term::unknown(other.why(), Ty::Other)],
            (Tree::Object(own), _) => {
                let is_null = match other {
                    Tree::Object(other) => other.is_null.clone(),
                    Tree::Leaf(value) => value.is_null(),
                };
                let inner = own
                    .fields
                    .iter()
                    .flat_map(|(field, tree)| tree.counterparts(&other.field(field)));
                [is_null].into_iter().chain(inner).collect()
            }
        }
    }

    pub(crate) fn with_terms(&self, change: &impl Fn(&Term) -> Term) -> Tree {
        match self {
            Tree::Leaf(value) => {
                Tree::Leaf(value.term().map_or(value.clone(), |term| value.with_term(change(term))))
            }
            Tree::Object(own) => {
                let fields =
                    own.fields.iter().map(|(field, tree)| (field.clone(), tree.with_terms(change)));
                Tree::Object(Box::new(Branch {
                    is_null: change(&own.is_null),
                    fields: fields.collect(),
                    origin: None,
                    ..(**own).clone()
                }))
            }
        }
    }
}

struct Freezer<'m, 'a> {
    machine: &'m Machine<'a>,
    world: &'m World,
    /// With `is_lasting`, every object so far. Otherwise those that enclose the one at hand.
    seen: Vec<ObjectId>,
    objects: usize,
    /// Whether it is to be thawed: then no two parts may be one object, nor known to other code.
    is_lasting: bool,
    is_aliased: bool,
}

impl Machine<'_> {
    pub(crate) fn snapshot(&self, world: &World, value: &Value) -> Tree {
        Freezer {
            machine: self,
            world,
            seen: vec![],
            objects: 0,
            is_lasting: false,
            is_aliased: false,
        }
        .tree(value, 0)
    }

    /// For a value that is kept from one call to the next.
    pub(crate) fn freeze(&self, world: &World, value: &Value) -> Tree {
        let mut freezer = Freezer {
            machine: self,
            world,
            seen: vec![],
            objects: 0,
            is_lasting: true,
            is_aliased: false,
        };
        let tree = freezer.tree(value, 0);
        if freezer.is_aliased { Tree::unknown("an object that is referred to twice") } else { tree }
    }

    pub(crate) fn thaw(&mut self, world: &mut World, tree: &Tree) -> Value {
        let branch = match tree {
            Tree::Leaf(value) => return value.clone(),
            Tree::Object(branch) => branch,
        };
        let fields: Vec<_> = branch
            .fields
            .iter()
            .map(|(field, tree)| (field.clone(), self.thaw(world, tree)))
            .collect();
        let object = self.allocate(world, &branch.class, fields);
        if let Value::Object(id) = object
            && let Some(own) = world.object_mut(id)
        {
            own.lost = branch.lost.clone();
        }
        Value::choice(&branch.is_null, &Value::Null, &object).unwrap_or(object)
    }
}

impl Freezer<'_, '_> {
    fn tree(&mut self, value: &Value, depth: usize) -> Tree {
        self.objects += usize::from(value.term().is_none());
        let is_foreign =
            |value: &Value| self.world.known.iter().any(|(place, _)| place.holder == *value);
        match value {
            Value::Null | Value::Primitive(_) | Value::Plain(..) | Value::Members(_) => {
                Tree::Leaf(value.clone())
            }
            _ if depth > MAX_DEPTH || self.objects > MAX_OBJECTS => {
                Tree::unknown("objects that nest too deeply")
            }
            Value::Choice(condition, both) => {
                let before = self.seen.clone();
                let then = self.tree(&both[0], depth);
                let seen_there = std::mem::replace(&mut self.seen, before);
                let otherwise = self.tree(&both[1], depth);
                self.seen.extend(seen_there);
                Tree::choice(condition, then, otherwise)
            }
            Value::Object(id) => self.object(*id, depth),
            Value::Input(term, shape) if matches!(**shape, Shape::Object { .. }) => {
                self.input(value, term, shape, depth)
            }
            Value::Input(_, shape) if self.world.exposure.may_have_assigned_within(shape) => {
                Tree::unknown("a collection or an object whose members it changes")
            }
            Value::Input(..) | Value::Json(_) => self
                .world
                .exposure
                .why_contents_are_lost()
                .map_or(Tree::Leaf(value.clone()), Tree::unknown),
            Value::Items { items, .. } if items.iter().all(|item| item.term().is_some()) => {
                Tree::Leaf(value.clone())
            }
            Value::Items { items, .. } if self.is_lasting => {
                // What the list held can still be reached through it, as something unknown.
                items.iter().for_each(|item| drop(self.tree(item, depth + 1)));
                Tree::Leaf(Value::Members(value.members()))
            }
            Value::Captured(..) | Value::Unknown(_) if !self.is_lasting && is_foreign(value) => {
                self.reused(value, depth)
            }
            _ => Tree::unknown(value.why()),
        }
    }

    fn object(&mut self, id: ObjectId, depth: usize) -> Tree {
        let Some(object) = self.world.objects.get(&id) else {
            return Tree::unknown("an object that is not followed");
        };
        if self.seen.contains(&id) || self.is_lasting && object.is_shared {
            self.is_aliased |= self.seen.contains(&id);
            return Tree::unknown(
                object.lost.clone().unwrap_or_else(|| "an object that other code can reach".into()),
            );
        }
        self.seen.push(id);
        let fields = object
            .fields
            .iter()
            .map(|(field, value)| (field.clone(), self.tree(value, depth + 1)))
            .collect();
        if !self.is_lasting {
            self.seen.retain(|own| *own != id);
        }
        Tree::Object(Box::new(Branch {
            class: object.class.clone(),
            is_null: Term::boolean(false),
            fields,
            lost: object.lost.clone(),
            origin: None,
        }))
    }

    fn input(&mut self, value: &Value, term: &Term, shape: &Shape, depth: usize) -> Tree {
        let Shape::Object { class, attributes } = shape else { return Tree::unknown(value.why()) };
        let mut is_intact = true;
        let fields = attributes.iter().enumerate().map(|(at, attribute)| {
            let place = Place { holder: value.clone(), field: attribute.field() };
            let (assigned, original) =
                (self.world.recall(&place).cloned(), self.machine.attribute(self.world, &place));
            is_intact &= assigned.is_none() && original.is_some();
            let tree = assigned.or(original).map_or_else(
                || Tree::unknown(self.world.why_lost(&place)),
                |value| self.tree(&value, depth + 1),
            );
            is_intact &= match &tree {
                Tree::Object(inner) => inner.origin.is_some(),
                Tree::Leaf(leaf) => !matches!(leaf, Value::Unknown(_)),
            };
            (if **class == *ROW { FieldId::part(&format!("#{at}")) } else { place.field }, tree)
        });
        let fields = fields.collect();
        let is_null = if matches!(term.op(), Op::Tuple { .. }) {
            Term::boolean(false)
        } else {
            term.is_null()
        };
        let lost = Some("a field that is not recorded".into());
        Tree::Object(Box::new(Branch {
            class: class.clone(),
            is_null,
            fields,
            lost,
            origin: is_intact.then(|| value.clone()),
        }))
    }

    /// An output object that the function keeps, and fills in for each tuple.
    fn reused(&mut self, holder: &Value, depth: usize) -> Tree {
        let own = self.world.known.iter().filter(|(place, _)| place.holder == *holder);
        Tree::Object(Box::new(Branch {
            class: UNKNOWN_CLASS.into(),
            // Its fields have been used, so it is not null.
            is_null: Term::boolean(false),
            fields: own
                .map(|(place, value)| (place.field.clone(), self.tree(value, depth + 1)))
                .collect(),
            lost: Some("what an earlier record left in a reused object".into()),
            origin: None,
        }))
    }
}
