//! Going through a collection, or the tuples of a window.

use super::collection::content;
use crate::Outcome;
use crate::jvm::class::{Call, FieldId};
use crate::jvm::shape::Shape;
use crate::jvm::value::{Lambda, Service, Value};
use crate::jvm::world::{World, join_results};
use crate::machine::{Exit, Machine, Round, State};
use crate::term::{Op, Term, Ty};

/// An iterator's parts: its collection, how many it has given, and an unknown of its own.
pub(crate) const OVER: &str = "over";
pub(crate) const TAKEN: &str = "taken";
const LENGTH: &str = "length";

/// The same term for the same iterator at the same position.
pub(crate) fn has_more(world: &World, iterator: &Value, taken: &Term) -> Term {
    match world.part(iterator, LENGTH).and_then(Value::term).map(Term::op) {
        Some(unknown @ Op::Unknown(..)) => taken.wrapped(unknown.clone(), Ty::Boolean),
        _ => Term::unknown("an iterator that is not followed", Ty::Boolean),
    }
}

impl Machine<'_> {
    fn iterator(&mut self, world: &mut World, over: &Value) -> Option<Value> {
        let is_list =
            matches!(over, Value::Input(_, shape) if matches!(**shape, Shape::List { .. }));
        (is_list
            || matches!(over, Value::Service(Service::Group(_) | Service::Stage(_)))
            || content(world, over).is_some())
        .then(|| {
            let length = Value::unknown("how many records or elements there are", "I");
            let parts =
                [(OVER, over.clone()), (TAKEN, Value::Primitive(Term::int(0))), (LENGTH, length)];
            self.allocate(
                world,
                "java/util/Iterator",
                parts.map(|(name, value)| (FieldId::part(name), value)),
            )
        })
    }

    fn has_next(&self, world: &World, iterator: &Value) -> Option<Term> {
        let (over, taken) = (world.part(iterator, OVER)?, world.part(iterator, TAKEN)?.term()?);
        Some(match (over, taken.as_integer(), self.size_of(world, over).as_integer()) {
            (Value::Service(Service::Group(_)), Some(0), _) if !self.around.may_be_empty => {
                Term::boolean(true)
            }
            (_, Some(taken), Some(size)) => Term::boolean(taken < size),
            _ => has_more(world, iterator, taken),
        })
    }

    fn next(&mut self, world: &mut World, iterator: &Value) -> Option<Value> {
        let (over, taken) =
            (world.part(iterator, OVER)?.clone(), world.part(iterator, TAKEN)?.term()?.clone());
        world.assign(iterator, FieldId::part(TAKEN), Value::Primitive(taken.plus(1)));
        Some(match over {
            Value::Service(Service::Group(side)) => self.tuple_at(side, &taken),
            Value::Service(Service::Stage(stage)) => self.event_at(&stage, &taken),
            // A set may be recorded in another order, so no position is claimed.
            Value::Input(..) => self.item_at(world, &over, &has_more(world, iterator, &taken)),
            _ => self.item_at(world, &over, &taken),
        })
    }

    pub(super) fn iterator_model(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Option<Value> {
        match (&*call.name, arguments) {
            _ if !call.has_receiver() => None,
            ("iterator", [over]) => self.iterator(world, over),
            ("hasNext", [iterator]) => {
                self.has_next(world, iterator).map(|more| Value::flag(&more))
            }
            ("next", [iterator]) => self.next(world, iterator),
            _ => None,
        }
    }

    pub(super) fn for_each(
        &mut self,
        world: &mut World,
        over: &Value,
        action: &Lambda,
    ) -> Outcome<Option<Value>> {
        match self.iterator(world, over) {
            Some(iterator) => self.for_each_remaining(world, &iterator, action),
            None => Ok(None),
        }
    }

    pub(super) fn for_each_remaining(
        &mut self,
        world: &mut World,
        iterator: &Value,
        action: &Lambda,
    ) -> Outcome<Option<Value>> {
        if world.part(iterator, OVER).is_none() {
            return Ok(None);
        }
        let exits = self.repeat(State::of(world.clone()), &mut |machine, state| {
            let more =
                machine.has_next(&state.world, iterator).ok_or_else(crate::machine::malformed)?;
            let (mut going_on, ended) =
                (state.world.assuming(&more), state.world.assuming(&more.not()));
            if !going_on.is_dead {
                let item =
                    machine.next(&mut going_on, iterator).ok_or_else(crate::machine::malformed)?;
                machine.apply(&mut going_on, action, &[item])?;
            }
            Ok(Round {
                is_open_ended: !more.is_literal(),
                again: (!going_on.is_dead).then(|| State::of(going_on)),
                exits: if ended.is_dead { vec![] } else { vec![(Exit::Return, State::of(ended))] },
            })
        })?;
        (*world, _) =
            join_results(exits.into_iter().map(|(_, state)| (state.world, Value::Null)).collect());
        Ok(Some(Value::Null))
    }
}
