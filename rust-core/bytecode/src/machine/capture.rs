//! The values that a function was submitted with. They count only if nothing can change them
//! between here and the tuple at hand.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use cafebabe::FieldAccessFlags as Flags;

use super::Machine;
use crate::class::{Call, Classes, Dispatch, FieldId, Method};
use crate::effects::{Effects, callbacks};
use crate::term::{Term, Ty};
use crate::value::{Lambda, Service, Value, primitive_of};
use crate::world::World;
use crate::{Captured, Name, Outcome};

const CUSTOM_SERIALISATION: [&str; 4] =
    ["readObject", "readResolve", "writeReplace", "readExternal"];

/// What has been taken for constant, and what turns out not to be.
#[derive(Default)]
pub(crate) struct Settings {
    /// The methods that Flink calls.
    roots: Vec<Rc<Method>>,
    /// By the class of an object whose field is read.
    effects: HashMap<Name, Rc<Effects>>,
    relied_on: Vec<(u32, FieldId)>,
    assigned: BTreeSet<FieldId>,
    shared: BTreeSet<u32>,
    /// Those found wanting in an earlier attempt.
    distrusted: BTreeSet<FieldId>,
}

impl Settings {
    pub(crate) fn of<'a>(
        classes: &Classes,
        functions: impl Iterator<Item = &'a Captured>,
    ) -> Settings {
        let roots = functions.flat_map(|function| match function {
            Captured::Object { class, .. } => callbacks(classes, class),
            Captured::Lambda { owner, name, descriptor, .. } => {
                classes.method(owner, name, descriptor).into_iter().collect()
            }
            _ => vec![],
        });
        Settings { roots: roots.collect(), ..Settings::default() }
    }

    pub(super) fn note_assigned(&mut self, field: &FieldId) {
        self.assigned.insert(field.clone());
    }

    /// If the run has shown that a field which it took for constant may not be, the settings for
    /// another attempt.
    pub(crate) fn for_retry(&self) -> Option<Settings> {
        let broken = self
            .relied_on
            .iter()
            .filter(|(id, field)| self.assigned.contains(field) || self.shared.contains(id));
        let broken: Vec<FieldId> = broken.map(|(_, field)| field.clone()).collect();
        (!broken.is_empty()).then(|| Settings {
            roots: self.roots.clone(),
            distrusted: self.distrusted.iter().cloned().chain(broken).collect(),
            ..Settings::default()
        })
    }
}

impl Machine<'_> {
    pub(crate) fn note_exposure(&mut self, world: &World, why: &Name) {
        self.settings.shared.extend(&world.exposure.shared_captures);
        if world.exposure.is_collector_shared {
            self.unseen_output.get_or_insert_with(|| format!("outputs given through {why}").into());
        }
    }

    fn effects(&mut self, holder: &Name) -> Rc<Effects> {
        let (classes, roots) = (self.classes(), &self.settings.roots);
        let effects = self.settings.effects.entry(holder.clone());
        effects
            .or_insert_with(|| {
                Rc::new(Effects::of(classes, roots.clone(), std::slice::from_ref(holder)))
            })
            .clone()
    }

    pub(super) fn setting(&mut self, id: u32, class: &Name, field: &FieldId) -> Outcome<Value> {
        let classes = self.classes();
        let refuse =
            |because: &str| Err(format!("the field {}, which {because}", field.name).into());
        let (Some(declared), Some(owner)) =
            (classes.field(&field.owner, &field.name), classes.get(&field.owner))
        else {
            return refuse("cannot be read");
        };
        if let Some(mapper) = self.mapper_in(&declared) {
            return Ok(mapper);
        }
        if !declared.flags.contains(Flags::FINAL) {
            let effects = self.effects(class);
            match effects.assigned.get(field) {
                Some(method) => return refuse(&format!("is set in {method}")),
                None if effects.is_incomplete || self.settings.distrusted.contains(field) => {
                    return refuse("may change");
                }
                None => self.settings.relied_on.push((id, field.clone())),
            }
        }
        let is_custom = classes
            .ancestry(class)
            .iter()
            .flat_map(|class| &class.methods)
            .any(|method| CUSTOM_SERIALISATION.contains(&&*method.name));
        if is_custom
            || declared.flags.contains(Flags::TRANSIENT)
            || !classes.extends(&owner.name, "java/io/Serializable")
        {
            return refuse("is not sent to the TaskManagers as it is");
        }
        match classes.host.field(id, &field.owner, &field.name) {
            Some(captured) => Ok(self.captured(&captured, class)),
            None => refuse("cannot be read"),
        }
    }

    /// `holder` is the class of the object that it was found in.
    pub(crate) fn captured(&mut self, captured: &Captured, holder: &Name) -> Value {
        if matches!(captured, Captured::Items { .. } | Captured::Entries { .. }) {
            let effects = self.effects(holder);
            if effects.changes_collections || effects.is_incomplete {
                return Value::unknown("a collection that the function may change", "");
            }
        }
        let mut all = |each: &[Captured]| {
            each.iter().map(|one| self.captured(one, holder)).collect::<Vec<_>>()
        };
        match captured {
            Captured::Null => Value::Null,
            Captured::Plain { class, text } => Value::Plain(class.clone(), literal(class, text)),
            Captured::Object { class, id } => Value::Captured(*id, class.clone()),
            Captured::Tag { id } => Value::Service(Service::Tag(id.clone())),
            Captured::Items { items, is_ordered } => {
                Value::Items { items: all(items).into(), is_ordered: *is_ordered }
            }
            Captured::Entries { keys, values } => {
                Value::Entries(all(keys).into_iter().zip(all(values)).collect())
            }
            Captured::Lambda { method, kind, owner, name, descriptor, captured, .. } => {
                // The numbers are those of the JVM specification's table 5.4.3.5-A.
                let dispatch = match kind {
                    6 => Dispatch::Static,
                    7 => Dispatch::Special,
                    8 => Dispatch::Construct,
                    _ => Dispatch::Virtual,
                };
                Value::Lambda(Rc::new(Lambda {
                    method: method.clone(),
                    body: Call::new(dispatch, owner, name, descriptor),
                    captured: all(captured),
                }))
            }
        }
    }
}

fn literal(class: &str, text: &str) -> Term {
    let ty = primitive_of(class).map_or(Ty::Text, |(_, ty)| ty);
    match ty {
        Ty::Boolean => Some(Term::boolean(text == "true")),
        Ty::Int | Ty::Long => text.parse().ok().map(|value| Term::integer(value, ty)),
        Ty::Float => text.parse().ok().map(|value: f32| Term::real(value.into(), ty)),
        Ty::Double => text.parse().ok().map(|value| Term::real(value, ty)),
        Ty::Text | Ty::Other => Some(Term::text(text)),
    }
    .unwrap_or_else(|| Term::unknown("a number that cannot be read", ty))
}
