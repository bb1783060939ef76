//! Loops. One with a known count is unrolled. Any other is run once, from a state in which all
//! that it changes is unknown, and which therefore stands for every round.

use std::collections::BTreeSet;

use super::{Exit, Machine, Round, State};
use crate::Outcome;
use crate::jvm::class::FieldId;
use crate::jvm::value::{ObjectId, Service, Value};
use crate::machine::fold::{Change, general};
use crate::machine::models::{OVER, TAKEN, has_more};
use crate::term::{Draw, Term};

const MAX_UNROLLED: usize = 40;
const MAX_WIDENINGS: usize = 10;

type Body<'m, 'a> = &'m mut dyn FnMut(&mut Machine<'a>, State) -> Outcome<Round>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Local(usize),
    Stack(usize),
    Field(ObjectId, FieldId),
}

impl State {
    fn slots(&self) -> Vec<Slot> {
        let fields = self.world.objects.iter().flat_map(|(id, object)| {
            object.fields.keys().map(|field| Slot::Field(*id, field.clone()))
        });
        (0..self.locals.len())
            .map(Slot::Local)
            .chain((0..self.stack.len()).map(Slot::Stack))
            .chain(fields)
            .collect()
    }

    fn get(&self, slot: &Slot) -> Option<&Value> {
        match slot {
            Slot::Local(at) => self.locals.get(*at)?.as_ref(),
            Slot::Stack(at) => self.stack.get(*at),
            Slot::Field(id, field) => self.world.objects.get(id)?.fields.get(field),
        }
    }

    fn set(&mut self, slot: &Slot, value: Option<Value>) {
        match (slot, value) {
            (Slot::Local(at), value) => self.locals[*at] = value,
            (Slot::Stack(at), value) => self.stack[*at] = value.unwrap_or(Value::Null),
            (Slot::Field(id, field), value) => {
                let Some(object) = self.world.object_mut(*id) else { return };
                match value {
                    Some(value) => drop(object.fields.insert(field.clone(), value)),
                    None => {
                        object.fields.remove(field);
                        object
                            .lost
                            .get_or_insert_with(|| "an object that changes in a loop".into());
                    }
                }
            }
        }
    }

    /// Makes this state cover the one that a round from it led to. Returns whether it changed.
    fn widen(&mut self, mut next: State, widened: &mut BTreeSet<Slot>) -> bool {
        let before = self.clone();
        for slot in self.slots() {
            let (Some(own), other) = (before.get(&slot), next.get(&slot).cloned()) else {
                continue;
            };
            if Some(own) == other.as_ref() {
                continue;
            }
            let wider =
                other.as_ref().map(|other| general(own, other, "a value that changes in a loop"));
            if wider
                .as_ref()
                .is_none_or(|wider| matches!(wider, Value::Unknown(_) | Value::Members(_)))
            {
                self.world.share(own);
                other.iter().for_each(|other| next.world.share(other));
            }
            let is_wide_enough =
                wider.as_ref().is_some_and(|wider| crate::machine::fold::is_same_kind(own, wider));
            if widened.insert(slot.clone()) || !is_wide_enough {
                self.set(&slot, wider);
            }
        }
        for (id, object) in &before.world.objects {
            let Some(later) = next.world.objects.get(id) else { continue };
            if later.is_shared {
                self.world.share(&Value::Object(*id));
            }
            if object.lost.is_none()
                && later.fields.keys().any(|field| !object.fields.contains_key(field))
            {
                self.set(&Slot::Field(*id, FieldId::part("")), None);
            }
        }
        self.world.known.retain(|(place, value)| next.world.recall(place) == Some(value));
        self.world.exposure.include(&next.world.exposure);
        // A round assigns to holders of its own, which would never end. One unknown holder covers them.
        self.world.exposure.assigned = before.world.exposure.assigned.clone();
        for place in next
            .world
            .exposure
            .assigned
            .iter()
            .filter(|place| !before.world.exposure.assigned.contains(place))
        {
            let assigned = &mut self.world.exposure.assigned;
            match place.holder {
                Value::Captured(..) => assigned.push(place.clone()),
                _ if assigned.iter().any(|own| {
                    own.field == place.field && matches!(own.holder, Value::Unknown(_))
                }) => {}
                _ => assigned.push(crate::jvm::world::Place {
                    holder: Value::unknown("", ""),
                    field: place.field.clone(),
                }),
            }
        }
        let (own, old) = (&self.world, &before.world);
        (&self.locals, &self.stack, &own.objects, &own.known, &own.exposure)
            != (&before.locals, &before.stack, &old.objects, &old.known, &old.exposure)
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn repeat(
        &mut self,
        mut entry: State,
        body: Body<'_, 'a>,
    ) -> Outcome<Vec<(Exit, State)>> {
        let mut exits = vec![];
        for _ in 0..MAX_UNROLLED {
            let mark = self.mark();
            let round = body(self, entry.clone())?;
            if round.is_open_ended && round.again.is_some() {
                self.rewind(mark);
                break;
            }
            exits.extend(round.exits);
            let Some(again) = round.again else { return Ok(exits) };
            entry = again;
        }
        exits.extend(self.summarise(&entry, body)?);
        Ok(exits)
    }

    fn summarise(&mut self, entry: &State, body: Body<'_, 'a>) -> Outcome<Vec<(Exit, State)>> {
        let (mut any_round, mut widened) = (entry.clone(), BTreeSet::new());
        for _ in 0..MAX_WIDENINGS {
            let mark = self.mark();
            let Round { again, mut exits, .. } = body(self, any_round.clone())?;
            let Some(again) = again else { return Ok(exits) };
            self.emits_in_a_loop |= self.emissions.len() > mark.0;
            if any_round.widen(again.clone(), &mut widened) {
                self.note_exposure(&any_round.world, &"a variable that changes in a loop".into());
                self.rewind(mark);
                continue;
            }
            self.conclude([entry, &any_round, &again], &widened, &mut exits);
            return Ok(exits);
        }
        Err("a loop that is too intricate to follow".into())
    }

    /// Where the loop has been through all of a group, says what is known of its variables.
    fn conclude(
        &mut self,
        [entry, any_round, again]: [&State; 3],
        widened: &BTreeSet<Slot>,
        exits: &mut [(Exit, State)],
    ) {
        let term = |state: &State, slot: &Slot| {
            state.get(slot).map(|value| {
                value.term().cloned().unwrap_or_else(|| crate::machine::fold::term_of(value))
            })
        };
        let changes = widened.iter().filter_map(|slot| {
            let variable = any_round.get(slot)?.term()?.clone();
            Some((
                slot,
                Change {
                    first: term(entry, slot)?,
                    step: term(again, slot)?,
                    variable,
                    merged: None,
                },
            ))
        });
        let (slots, changes): (Vec<&Slot>, Vec<Change>) = changes.unzip();

        let iterators = slots.iter().zip(&changes).filter_map(|(slot, taken)| {
            let Slot::Field(id, field) = slot else { return None };
            let over = any_round
                .world
                .part(&Value::Object(*id), OVER)
                .filter(|_| *field == FieldId::part(TAKEN))?;
            let (Value::Service(Service::Group(side)), Some(before @ (0 | 1))) =
                (over, taken.first.as_integer())
            else {
                return None;
            };
            (taken.step == taken.variable.plus(1)).then(|| {
                (
                    *side,
                    before == 1,
                    &taken.variable,
                    has_more(&any_round.world, &Value::Object(*id), &taken.variable),
                )
            })
        });
        let [(side, has_begun, taken, more)] = &iterators.collect::<Vec<_>>()[..] else { return };
        let tuple = Term::tuple(*side, Draw::Some(self.identity_at(taken)));
        let facts = crate::machine::fold::conclude(&changes, &tuple, *has_begun, &self.around.key);

        let is_at_the_end = |state: &State| {
            state.world.guard.get(any_round.world.guard.len()..) == Some(&[more.not()])
        };
        for (_, state) in exits.iter_mut().filter(|(_, state)| is_at_the_end(state)) {
            for ((slot, change), fact) in slots.iter().zip(&changes).zip(&facts) {
                let value = state
                    .get(slot)
                    .filter(|value| value.term() == Some(&change.variable))
                    .zip(fact.clone());
                if let Some(concluded) = value.map(|(value, fact)| value.with_term(fact)) {
                    state.set(slot, Some(concluded));
                }
            }
        }
    }
}
