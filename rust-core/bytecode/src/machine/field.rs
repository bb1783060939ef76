//! Instance fields.

use super::Machine;
use crate::Name;
use crate::jvm::class::{FieldId, FieldRef};
use crate::jvm::value::Value;
use crate::jvm::world::{Place, World};

impl Machine<'_> {
    fn identify(&self, field: &FieldRef) -> FieldId {
        let declared = self.classes().field(&field.class, &field.name);
        declared.map_or(FieldId { owner: field.class.clone(), name: field.name.clone() }, |field| {
            field.id
        })
    }

    pub(crate) fn read(&mut self, world: &mut World, holder: &Value, field: &FieldRef) -> Value {
        let place = Place { holder: holder.clone(), field: self.identify(field) };
        if let Some(known) = world.recall(&place) {
            return known.clone();
        }
        let found = match holder {
            Value::Object(id) => {
                let object = world.objects.get(id);
                let lost = || {
                    object.and_then(|object| object.lost.clone()).unwrap_or_else(|| holder.why())
                };
                object.and_then(|object| object.fields.get(&place.field).cloned()).ok_or_else(lost)
            }
            Value::Input(..) => self.attribute(world, &place).ok_or_else(|| world.why_lost(&place)),
            Value::Captured(id, class) => self.setting(*id, class, &place.field),
            _ => Err(holder.why()),
        };
        found.map(|value| value.adapted(&field.descriptor)).unwrap_or_else(|why| {
            let unknown = Value::unknown(why, &field.descriptor);
            // It may be a part of its holder, such as the array within a row.
            if matches!(holder, Value::Input(..) | Value::Object(_))
                && matches!(unknown, Value::Unknown(_))
            {
                world.share(holder);
            }
            // So that what is stored in a reused object can be found there again.
            if matches!(holder, Value::Captured(..) | Value::Unknown(_)) {
                world.known.push((place, unknown.clone()));
            }
            unknown
        })
    }

    /// A final field stays as it came, whatever else has happened.
    pub(crate) fn attribute(&self, world: &World, place: &Place) -> Option<Value> {
        let field = self.classes().field(&place.field.owner, &place.field.name);
        match field.is_some_and(|field| field.flags.contains(cafebabe::FieldAccessFlags::FINAL)) {
            true => World::default().as_it_came(place),
            false => world.as_it_came(place),
        }
    }

    pub(crate) fn write(
        &mut self,
        world: &mut World,
        holder: &Value,
        field: &FieldRef,
        value: Value,
    ) {
        self.assign(world, holder, self.identify(field), value);
    }

    pub(crate) fn assign(&mut self, world: &mut World, holder: &Value, id: FieldId, value: Value) {
        if matches!(holder, Value::Captured(..) | Value::Unknown(_)) {
            self.settings.note_assigned(&id);
        }
        let why = format!("the field {}", id.name).into();
        world.assign(holder, id, value);
        self.note_exposure(world, &why);
    }

    /// For a constructor of `class` whose code is not run: the fields that it sets are not zero.
    pub(crate) fn skip_constructor(
        &self,
        world: &mut World,
        object: &Value,
        class: &str,
        why: &Name,
    ) {
        if let Value::Object(id) = object
            && let Some(object) = world.object_mut(*id)
        {
            object.fields.retain(|field, _| !self.classes().extends(class, &field.owner));
            object.lost.get_or_insert_with(|| why.clone());
        }
    }
}
