//! The values that a function was submitted with. They count only if nothing can change them
//! between here and the tuple at hand.

use std::collections::BTreeSet;
use std::rc::Rc;

use cafebabe::FieldAccessFlags as Flags;

use super::Machine;
use crate::class::{Call, Dispatch, Field, FieldId};
use crate::effects::Effects;
use crate::term::{Term, Ty};
use crate::value::{Lambda, Service, Value, primitive_of};
use crate::world::World;
use crate::{Captured, Name, Outcome};

const CUSTOM_SERIALISATION: [&str; 4] =
    ["readObject", "readResolve", "writeReplace", "readExternal"];

const SECRETS: [&str; 9] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
];

/// Constants are published with the graph. A number, such as `maxTokens`, is no secret.
pub(super) fn looks_secret(field: &Field) -> bool {
    field.descriptor.len() > 1 && names_a_secret(&field.id.name)
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('_', "");
    SECRETS.iter().any(|word| name.contains(word))
}

/// What has been taken for constant, and what turns out not to be.
#[derive(Default)]
pub(crate) struct Settings {
    functions: Vec<Captured>,
    /// Theirs, once they are needed.
    effects: Option<Rc<Effects>>,
    relied_on: Vec<(u32, FieldId)>,
    assigned: BTreeSet<FieldId>,
    shared: BTreeSet<u32>,
    /// Those found wanting in an earlier attempt.
    distrusted: BTreeSet<FieldId>,
}

impl Settings {
    pub(crate) fn of<'a>(functions: impl Iterator<Item = &'a Captured>) -> Settings {
        Settings { functions: functions.cloned().collect(), ..Settings::default() }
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
            functions: self.functions.clone(),
            effects: self.effects.clone(),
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

    fn effects(&mut self) -> Rc<Effects> {
        let (classes, Settings { functions, effects, .. }) = (self.classes(), &mut self.settings);
        effects.get_or_insert_with(|| Rc::new(Effects::of_functions(classes, functions))).clone()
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
        if looks_secret(&declared) {
            return refuse("may hold a secret");
        }
        if !declared.flags.contains(Flags::FINAL) {
            let effects = self.effects();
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
            Some(captured) => Ok(self.captured(&captured)),
            None => refuse("cannot be read"),
        }
    }

    pub(crate) fn captured(&mut self, captured: &Captured) -> Value {
        if matches!(captured, Captured::Items { .. } | Captured::Entries { .. }) {
            let effects = self.effects();
            if effects.changes_collections || effects.is_incomplete {
                return Value::unknown("a collection that the function may change", "");
            }
        }
        let mut all =
            |each: &[Captured]| each.iter().map(|one| self.captured(one)).collect::<Vec<_>>();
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
                let mut values = all(captured);
                // What a lambda captures comes first among the parameters of its body.
                let body = self.classes().method(owner, name, descriptor);
                let names = body.iter().flat_map(|body| &body.parameter_names);
                for ((value, captured), name) in values.iter_mut().zip(captured).zip(names) {
                    let is_number = matches!(captured, Captured::Plain { class, .. } if primitive_of(class).is_some());
                    if names_a_secret(name) && !is_number {
                        *value = Value::unknown(
                            format!("the variable {name}, which may hold a secret"),
                            "",
                        );
                    }
                }
                Value::Lambda(Rc::new(Lambda {
                    method: method.clone(),
                    body: Call::new(dispatch, owner, name, descriptor),
                    captured: values,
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
