//! The values that a function was submitted with. They count only if nothing can change them
//! between here and the tuple at hand.

use std::collections::BTreeSet;
use std::rc::Rc;

use cafebabe::FieldAccessFlags as Flags;
use erebus_engine::model::graph::names_a_secret;

use super::Machine;
use crate::effects::Effects;
use crate::jvm::class::{Call, Dispatch, Field, FieldId};
use crate::jvm::value::{Lambda, STRING, Service, Value, primitive_of};
use crate::jvm::world::World;
use crate::machine::secrets::withheld;
use crate::term::{Term, Ty};
use crate::{Captured, Name, Outcome};

const CUSTOM_SERIALISATION: [&str; 4] =
    ["readObject", "readResolve", "writeReplace", "readExternal"];

/// A number, such as `maxTokens`, is no secret.
pub(super) fn looks_secret(field: &Field) -> bool {
    field.descriptor.len() > 1 && names_a_secret(&field.id.name)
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
        self.may_have_changed_input |= world.exposure.may_have_changed_inputs();
        self.settings.shared.extend(&world.exposure.shared_captures);
        if world.exposure.is_collector_shared {
            self.unseen_output
                .get_or_insert_with(|| format!("outputs emitted through {why}").into());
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
        let effects = self.effects();
        if effects.sets_any_field {
            return refuse("may be set by reflection");
        }
        if !declared.flags.contains(Flags::FINAL) {
            let is_published = effects.published.iter().any(|own| classes.extends(class, own));
            match effects.assigned.get(field) {
                Some(method) => return refuse(&format!("is set in {method}")),
                None if is_published => return refuse("other code can reach"),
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
            // That is what javac calls a variable that an anonymous class captures.
            Some(captured) => Ok(match field.name.strip_prefix("val$") {
                Some(variable) => self.named(&captured, &format!("the variable {variable}")),
                None => self.named(&captured, &format!("the field {}", field.name)),
            }),
            None => refuse("cannot be read"),
        }
    }

    pub(crate) fn captured(&mut self, captured: &Captured) -> Value {
        self.named(captured, "a captured variable")
    }

    /// A string that comes from outside the function's code may be a secret, whatever it is called.
    /// So it is unknown, and goes by `what`: the field or the variable that it is in.
    fn named(&mut self, captured: &Captured, what: &str) -> Value {
        if matches!(captured, Captured::Items { .. } | Captured::Entries { .. }) {
            let effects = self.effects();
            if effects.changes_collections || effects.is_incomplete {
                return Value::unknown("a collection that the function may change", "");
            }
        }
        let mut all =
            |each: &[Captured]| each.iter().map(|one| self.named(one, what)).collect::<Vec<_>>();
        match captured {
            Captured::Null => Value::Null,
            Captured::Plain { class, .. } if **class == *STRING => Value::text(withheld(what)),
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
                // What a lambda captures comes first among the parameters of its body.
                let body = self.classes().method(owner, name, descriptor);
                let values = captured.iter().enumerate().map(|(at, value)| {
                    match body.as_ref().and_then(|body| body.parameter_names.get(at)) {
                        Some(name) => self.named(value, &format!("the variable {name}")),
                        None => self.named(value, what),
                    }
                });
                Value::Lambda(Rc::new(Lambda {
                    method: method.clone(),
                    body: Call::new(Dispatch::of_handle(*kind), owner, name, descriptor),
                    captured: values.collect(),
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
