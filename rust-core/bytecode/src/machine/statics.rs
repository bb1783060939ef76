//! Static fields. A class is initialised afresh on each TaskManager, perhaps from its environment,
//! so a value counts only if it follows from the initialiser's code.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use cafebabe::FieldAccessFlags as Flags;

use super::capture::looks_secret;
use super::{Machine, Settings};
use crate::Name;
use crate::effects::Effects;
use crate::jvm::class::{Field, FieldRef, Instruction, Method, simple_name};
use crate::jvm::value::{Service, Value};
use crate::jvm::world::{Place, World};
use crate::machine::models::{ITEMS, TAG_ID};
use crate::term::Term;

/// How javac's tables for a switch on an enum are named.
const SWITCH_TABLE: &str = "$SwitchMap$";
/// Initialisers that read one another are followed this deep.
const MAX_NESTING: usize = 3;

type Constants = Rc<BTreeMap<Name, Value>>;

#[derive(Default)]
pub(crate) struct Statics {
    /// `None` while the class is being initialised.
    by_class: RefCell<HashMap<Name, Option<Constants>>>,
}

fn place(field: &Field) -> Place {
    Place {
        holder: Value::Service(Service::Class(field.id.owner.clone())),
        field: field.id.clone(),
    }
}

/// Whether another static field leads to the object too, as that of a view does to what it shows.
fn has_another_name(world: &World, field: &Field, object: &Value) -> bool {
    let mut reached = world.clone();
    let others = world.known.iter().filter(|(own, _)| own.field != field.id);
    others.for_each(|(_, value)| reached.share(value));
    matches!(object, Value::Object(id) if reached.objects.get(id).is_none_or(|own| own.is_shared))
}

impl Machine<'_> {
    pub(super) fn read_static(&mut self, world: &World, field: &FieldRef) -> Value {
        let known = match (&*field.class, &*field.name) {
            ("java/lang/Boolean", name @ ("TRUE" | "FALSE")) => {
                Some(Value::Plain(field.class.clone(), Term::boolean(name == "TRUE")))
            }
            ("java/util/Locale", "ROOT" | "ENGLISH" | "US" | "UK") => {
                Some(Value::Service(Service::Locale))
            }
            _ => self
                .classes()
                .field(&field.class, &field.name)
                .and_then(|declared| self.constant(world, &declared)),
        };
        let why = || format!("the static field {}.{}", simple_name(&field.class), field.name);
        known.unwrap_or_else(|| Value::unknown(why(), &field.descriptor))
    }

    fn constant(&mut self, world: &World, field: &Field) -> Option<Value> {
        if field.flags.contains(Flags::ENUM) {
            return Some(Value::Plain(field.id.owner.clone(), Term::text(&field.id.name)));
        }
        let known = world.recall(&place(field)).cloned().or_else(|| self.mapper_in(field));
        known.or_else(|| {
            (field.flags.contains(Flags::FINAL) && !looks_secret(field))
                .then(|| self.constants_of(&field.id.owner)?.get(&field.id.name).cloned())?
        })
    }

    pub(super) fn write_static(
        &mut self,
        world: &mut World,
        field: &FieldRef,
        value: Value,
        writer: &Method,
    ) {
        match self.classes().field(&field.class, &field.name) {
            Some(field) if field.flags.contains(Flags::FINAL) && writer.is_constructor() => {
                let place = place(&field);
                world.known.retain(|(own, _)| *own != place);
                world.known.push((place, value));
            }
            _ => {
                world.share(&value);
                self.note_exposure(world, &format!("the static field {}", field.name).into());
            }
        }
    }

    fn constants_of(&self, class: &Name) -> Option<Constants> {
        let by_class = &self.library.statics.by_class;
        if let Some(known) = by_class.borrow().get(class) {
            return known.clone();
        }
        if by_class.borrow().values().filter(|known| known.is_none()).count() >= MAX_NESTING {
            return None;
        }
        by_class.borrow_mut().insert(class.clone(), None);
        let constants = Rc::new(self.initialise(class).unwrap_or_default());
        by_class.borrow_mut().insert(class.clone(), Some(constants.clone()));
        Some(constants)
    }

    fn initialise(&self, class: &Name) -> Option<BTreeMap<Name, Value>> {
        let class = self.classes().get(class)?;
        let initialiser = class
            .methods
            .iter()
            .find(|method| *method.name == *"<clinit>" && !method.code.is_empty())?;
        let (mut machine, mut world) =
            (Machine::new(self.library, Settings::default()), World::default());
        // Its handlers are only for constants that an enum has since lost.
        machine.ignores_handlers =
            class.fields.iter().all(|field| field.id.name.starts_with(SWITCH_TABLE));
        machine.inline(&mut world, initialiser, &[]).ok()?;
        let constants = class.fields.iter().filter_map(|field| {
            Some((
                field.id.name.clone(),
                self.lasting(&world, field, world.recall(&place(field))?)?,
            ))
        });
        Some(constants.collect())
    }

    /// The value in a form that outlives the initialiser's world, if it can never change.
    fn lasting(&self, world: &World, field: &Field, value: &Value) -> Option<Value> {
        match value {
            Value::Primitive(term) | Value::Plain(_, term) => {
                term.obstacle().is_none().then(|| value.clone())
            }
            Value::Lambda(lambda) if lambda.captured.is_empty() => Some(value.clone()),
            Value::Items { items, is_ordered } => {
                let items = items
                    .iter()
                    .map(|item| self.lasting(world, field, item))
                    .collect::<Option<_>>()?;
                Some(Value::Items { items, is_ordered: *is_ordered })
            }
            Value::Entries(entries) => {
                let lasting = entries.iter().map(|(key, value)| {
                    self.lasting(world, field, key).zip(self.lasting(world, field, value))
                });
                lasting.collect::<Option<_>>().map(Value::Entries)
            }
            Value::Object(_) => match world.part(value, TAG_ID) {
                Some(id) => Some(Value::Service(Service::Tag(id.as_literal_text()?.into()))),
                None => {
                    let items = world.part(value, ITEMS).filter(|_| {
                        self.is_kept_unchanged(field) && !has_another_name(world, field, value)
                    })?;
                    let Value::Items { items: each, .. } = items else { return None };
                    let is_flat = each.iter().all(|item| item.term().is_some());
                    is_flat.then(|| self.lasting(world, field, items))?
                }
            },
            _ => None,
        }
    }

    /// Whether no code that can see this collection changes it or hands it out.
    fn is_kept_unchanged(&self, field: &Field) -> bool {
        if field.id.name.starts_with(SWITCH_TABLE) {
            return true;
        }
        let reads_it = |instruction: &Instruction| match instruction {
            Instruction::GetStatic(own) => own.name == field.id.name,
            _ => false,
        };
        let mut readers = self.classes().nest_methods(&field.id.owner);
        readers.retain(|method| *method.name != *"<clinit>" && method.code.iter().any(reads_it));
        let gives_it_away = |pair: &[Instruction]| {
            reads_it(&pair[0])
                && matches!(
                    pair[1],
                    Instruction::Return | Instruction::PutField(_) | Instruction::PutStatic(_)
                )
        };
        let is_given_away = readers.iter().any(|method| method.code.windows(2).any(gives_it_away));
        let effects = Effects::of(self.classes(), readers);
        field.flags.contains(Flags::PRIVATE)
            && !field.descriptor.starts_with('[')
            && !is_given_away
            && !effects.changes_collections
            && !effects.is_incomplete
    }
}
