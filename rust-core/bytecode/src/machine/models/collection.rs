//! Arrays, lists, sets and maps.

use std::rc::Rc;

use erebus_engine::model::graph::names_a_secret;

use super::text::{SEPARATOR, SPLIT};
use crate::effects::changes_collection;
use crate::jvm::class::{Call, Dispatch, FieldId, is_jdk};
use crate::jvm::shape::Shape;
use crate::jvm::value::{Value, primitive_of};
use crate::jvm::world::World;
use crate::machine::Machine;
use crate::term::{Comparison, Op, Term, Ty};

/// The part of an array or a collection that holds its content.
pub(crate) const ITEMS: &str = "items";

const MAX_ITEMS: usize = 256;
const GROWING: [(&str, bool); 5] = [
    ("ArrayList", true),
    ("LinkedList", true),
    ("HashSet", false),
    ("LinkedHashSet", false),
    ("TreeSet", false),
];

/// `Items` or `Members`, unless it is a class of the user's own or has been lost track of.
pub(super) fn content<'a>(world: &'a World, collection: &'a Value) -> Option<&'a Value> {
    match collection {
        Value::Items { .. } => Some(collection),
        _ => world
            .part(collection, ITEMS)
            .filter(|_| world.class_of(collection).is_some_and(|class| is_jdk(class))),
    }
}

/// The value of the first key that `sought` equals, or else `absent`.
fn look_up<'a>(
    entries: impl DoubleEndedIterator<Item = (&'a Value, Value)>,
    sought: &Value,
    absent: Value,
) -> Option<Value> {
    entries
        .rev()
        .try_fold(absent, |rest, (key, value)| Value::choice(&is_key(key, sought)?, &value, &rest))
}

fn is_key(key: &Value, sought: &Value) -> Option<Term> {
    match (key, sought) {
        (Value::Plain(class, key), Value::Plain(other, sought))
            if class == other && (key.ty() != Ty::Long || primitive_of(class).is_some()) =>
        {
            (!key.ty().is_real()).then(|| Term::same(sought, key))
        }
        _ => None,
    }
}

fn is_among<'a>(keys: impl Iterator<Item = &'a Value>, sought: &Value) -> Option<Value> {
    let is_present = sought.is_null().not();
    let each: Option<Vec<Term>> =
        keys.map(|key| key.is_null().is(false).then(|| is_key(key, sought))?).collect();
    let among = Term::or(each?.iter().map(|test| test.assuming(is_present.conjuncts())));
    Some(Value::flag(&Term::and([is_present, among])))
}

fn is_of(shape: &Shape, value: &Value) -> bool {
    matches!((shape, value), (Shape::Leaf { class, is_mutable: false, .. }, Value::Plain(own, term))
        if class == own && matches!(term.ty(), Ty::Text | Ty::Int) && term.is_null().is(false))
}

impl Machine<'_> {
    pub(crate) fn new_array(&mut self, world: &mut World, length: &Term, element: &str) -> Value {
        let length = length
            .as_integer()
            .and_then(|length| usize::try_from(length).ok())
            .filter(|length| *length <= MAX_ITEMS);
        self.allocate(
            world,
            "[",
            length.map(|length| {
                (FieldId::part(ITEMS), Value::list(vec![Value::zero(element); length]))
            }),
        )
    }

    pub(crate) fn size_of(&self, world: &World, collection: &Value) -> Term {
        match (content(world, collection), collection) {
            (Some(Value::Items { items, is_ordered }), _) if *is_ordered || items.len() < 2 => {
                Term::int(items.len() as i32)
            }
            (_, Value::Input(term, shape))
                if matches!(**shape, Shape::List { .. } | Shape::Map { .. }) =>
            {
                world.exposure.why_contents_are_lost().map_or_else(
                    || Term::call("cardinality", [term], Ty::Int),
                    |why| Term::unknown(why, Ty::Int),
                )
            }
            _ => Term::unknown("the size of a collection that is not followed", Ty::Int),
        }
    }

    /// An `index` that is not a literal stands for some element, the same each time.
    pub(crate) fn item_at(&mut self, world: &mut World, collection: &Value, index: &Term) -> Value {
        let found = match (content(world, collection), collection) {
            (Some(Value::Items { items, is_ordered: true }), _) => chosen(items, index),
            (_, Value::Input(list, shape)) => {
                match (&**shape, world.exposure.why_contents_are_lost()) {
                    (_, Some(why)) => Some(Value::unknown(why, "")),
                    (Shape::List { element }, _) => Some(element.value(match index.is_literal() {
                        true => {
                            Term::new(Op::Index, vec![list.clone(), index.plus(1)], element.ty())
                        }
                        false => list.wrapped(Op::Element(self.identity_at(index)), element.ty()),
                    })),
                    _ => None,
                }
            }
            _ => [SPLIT, SEPARATOR]
                .map(|part| world.part(collection, part).and_then(Value::as_text))
                .into_iter()
                .collect::<Option<Vec<_>>>()
                .map(|parts| {
                    Value::text(Term::call(
                        "split_part",
                        [parts[0], parts[1], &index.plus(1)],
                        Ty::Text,
                    ))
                }),
        };
        found.unwrap_or_else(|| {
            // What comes out is not followed, so whatever was in there may now be changed unseen.
            world.share(content(world, collection).cloned().as_ref().unwrap_or(collection));
            Value::unknown(
                if let Value::Unknown(_) = collection {
                    collection.why()
                } else {
                    "an element of a collection that is not followed".into()
                },
                "",
            )
        })
    }

    pub(crate) fn set_item(
        &mut self,
        world: &mut World,
        array: &Value,
        index: &Term,
        value: &Value,
    ) {
        let at = index.as_integer().and_then(|at| usize::try_from(at).ok());
        match (content(world, array), at, array) {
            (Some(Value::Items { items, .. }), Some(at), Value::Object(_)) if at < items.len() => {
                let mut items = items.to_vec();
                items[at] = value.clone();
                world.assign(array, FieldId::part(ITEMS), Value::list(items));
            }
            (.., Value::Input(..)) => self.change_contents(world, std::slice::from_ref(value)),
            _ => drop(self.call_unknown(
                world,
                &Call::new(Dispatch::Static, "an array", "set", "()V"),
                &[array.clone(), value.clone()],
            )),
        }
    }

    pub(super) fn change_contents(&mut self, world: &mut World, added: &[Value]) {
        added.iter().for_each(|value| world.share(value));
        let why = world
            .exposure
            .contents_lost
            .get_or_insert_with(|| "a collection or a JSON node that it changes".into())
            .clone();
        self.note_exposure(world, &why);
    }

    pub(super) fn collection_model(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Option<Value> {
        let class = call.owner.strip_prefix("java/util/")?;
        match (call.dispatch, arguments) {
            (Dispatch::Static, _) => of_factory(world, class, call, arguments),
            (Dispatch::Special, [own, rest @ ..]) if *call.name == *"<init>" => {
                let (_, is_ordered) = GROWING.iter().find(|(name, _)| *name == class)?;
                let items = match rest {
                    [] | [Value::Primitive(_)] => {
                        Value::Items { items: [].into(), is_ordered: *is_ordered }
                    }
                    [other] => match content(world, other)? {
                        Value::Items { items, is_ordered: was_ordered } => Value::Items {
                            items: items.clone(),
                            is_ordered: *is_ordered && *was_ordered,
                        },
                        members => members.clone(),
                    },
                    _ => return None,
                };
                world.assign(own, FieldId::part(ITEMS), items);
                Some(Value::Null)
            }
            (_, [Value::Input(term, shape), rest @ ..])
                if matches!(**shape, Shape::List { .. } | Shape::Map { .. }) =>
            {
                if changes_collection(call)
                    && !rest.iter().any(|value| matches!(value, Value::Lambda(_)))
                {
                    self.change_contents(world, arguments);
                    return Some(Value::unknown("a collection that it changes", call.returns()));
                }
                self.of_input(world, call, term, shape, arguments)
            }
            (_, [Value::Entries(entries), rest @ ..]) => match (&*call.name, rest) {
                ("containsKey", [sought]) => is_among(entries.iter().map(|(key, _)| key), sought),
                ("get" | "getOrDefault", [sought, ..])
                    if sought.as_literal_text().is_some_and(names_a_secret) =>
                {
                    Some(Value::unknown("a setting that may be a secret", ""))
                }
                ("get", [sought]) => look_up(
                    entries.iter().map(|(key, value)| (key, value.clone())),
                    sought,
                    Value::Null,
                ),
                ("getOrDefault", [sought, absent]) => look_up(
                    entries.iter().map(|(key, value)| (key, value.clone())),
                    sought,
                    absent.clone(),
                ),
                _ => None,
            },
            (_, [own, rest @ ..]) => self.of_content(world, call, own, rest),
            _ => None,
        }
    }

    fn of_input(
        &mut self,
        world: &mut World,
        call: &Call,
        term: &Term,
        shape: &Rc<Shape>,
        arguments: &[Value],
    ) -> Option<Value> {
        world.exposure.why_contents_are_lost().is_none().then_some(())?;
        let size = self.size_of(world, &arguments[0]);
        let has = |key: &Value| Some(Term::call("has_key", [term, key.term()?], Ty::Boolean));
        match (&*call.name, &**shape, &arguments[1..]) {
            ("size", _, []) => Some(Value::Primitive(size)),
            ("isEmpty", _, []) => {
                Some(Value::flag(&Term::compare(Comparison::Equal, &size, &Term::int(0))))
            }
            ("get", Shape::List { .. }, [Value::Primitive(index)]) => {
                Some(self.item_at(world, &arguments[0], index))
            }
            ("contains", Shape::List { element }, [sought]) if is_of(element, sought) => {
                let holds = Term::call("contains", [term, sought.term()?], Ty::Boolean);
                Some(Value::flag(&Term::call(
                    "coalesce",
                    [&holds, &Term::boolean(false)],
                    Ty::Boolean,
                )))
            }
            (name, Shape::Map { key, value }, [sought, rest @ ..]) if is_of(key, sought) => {
                let found = value.value(Term::new(
                    Op::Index,
                    vec![term.clone(), sought.term()?.clone()],
                    value.ty(),
                ));
                match (name, rest) {
                    ("get", []) => Some(found),
                    ("containsKey", []) => Some(Value::flag(&has(sought)?)),
                    ("getOrDefault", [absent]) => Value::choice(&has(sought)?, &found, absent),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn of_content(
        &mut self,
        world: &mut World,
        call: &Call,
        own: &Value,
        arguments: &[Value],
    ) -> Option<Value> {
        let content = content(world, own)?.clone();
        match (&*call.name, arguments, &content) {
            ("size", [], _) => Some(Value::Primitive(self.size_of(world, own))),
            ("isEmpty", [], _) => Some(Value::flag(&Term::compare(
                Comparison::Equal,
                &self.size_of(world, own),
                &Term::int(0),
            ))),
            ("get", [Value::Primitive(index)], _) => Some(self.item_at(world, own, index)),
            ("contains", [sought], Value::Items { items, .. }) => is_among(items.iter(), sought),
            ("contains", [Value::Plain(..)], _) => {
                Some(Value::unknown("what a collection that it builds holds", "Z"))
            }
            ("add", [item], _) if matches!(own, Value::Object(_)) => {
                let more = match &content {
                    Value::Items { items, is_ordered } if items.len() < MAX_ITEMS => Value::Items {
                        items: items.iter().chain([item]).cloned().collect(),
                        is_ordered: *is_ordered,
                    },
                    _ => {
                        [&content, item].into_iter().for_each(|value| world.share(value));
                        self.note_exposure(world, &"a collection".into());
                        Value::Members(item.appended_to(content.members()))
                    }
                };
                world.assign(own, FieldId::part(ITEMS), more);
                Some(Value::unknown("whether a collection had an element", "Z"))
            }
            ("sort", [Value::Null], Value::Members(_)) => Some(Value::Null),
            // The array that is given is used only if it is large enough.
            ("toArray", [template], Value::Members(_))
                if self.size_of(world, template).as_integer() == Some(0) =>
            {
                Some(self.allocate(world, "[", [(FieldId::part(ITEMS), content)]))
            }
            _ => None,
        }
    }
}

fn chosen(items: &[Value], index: &Term) -> Option<Value> {
    match (index.op(), index.args()) {
        (Op::Integer(at), _) => items.get(usize::try_from(*at).ok()?).cloned(),
        (Op::Choice, [condition, then, otherwise]) => {
            Value::choice(condition, &chosen(items, then)?, &chosen(items, otherwise)?)
        }
        _ => None,
    }
}

fn of_factory(world: &World, class: &str, call: &Call, arguments: &[Value]) -> Option<Value> {
    let copied = |from: &Value| match content(world, from)? {
        Value::Items { items, is_ordered } => {
            Some(Value::Items { items: items.clone(), is_ordered: *is_ordered && class == "List" })
        }
        _ => None,
    };
    match (class, &*call.name, arguments) {
        ("List" | "Set", "of", [array]) if call.descriptor.starts_with("([") => copied(array),
        ("List" | "Set", "copyOf", [other]) => copied(other),
        ("List" | "Set", "of", _)
        | ("Collections", "emptyList" | "emptySet" | "singletonList" | "singleton", _) => {
            Some(Value::Items { items: arguments.into(), is_ordered: class != "Set" })
        }
        ("Map", "of", _) => Some(Value::Entries(
            arguments.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
        )),
        // These are views, and whatever would change them throws.
        ("Arrays", "asList", [viewed])
        | ("Collections", "unmodifiableList" | "unmodifiableSet", [viewed]) => Some(viewed.clone()),
        ("Collections" | "Arrays", "sort", [sorted]) => {
            matches!(content(world, sorted)?, Value::Members(_)).then_some(Value::Null)
        }
        _ => None,
    }
}
