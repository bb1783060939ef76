//! Runs methods on symbolic values.
//!
//! Instructions are taken in order, and all ways that reach one are joined first, so the work grows
//! with the code and not with the number of paths through it.

mod call;
mod capture;
mod field;
pub(crate) mod fold;
mod key;
mod loops;
pub(crate) mod models;
mod secrets;
mod statics;
mod step;
pub(crate) mod tree;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

pub(crate) use capture::Settings;
pub(crate) use statics::Statics;

use crate::jvm::class::{Classes, FieldId, Method};
use crate::jvm::value::{ObjectId, Value};
use crate::jvm::world::{Object, World, join_all, join_results};
use crate::machine::key::Key;
use crate::machine::secrets::Secrets;
use crate::machine::tree::Tree;
use crate::term::{Draw, Identity, Term, Ty};
use crate::{Name, Outcome};

/// Instructions for one operator, and for one call within its function.
const OPERATOR_STEPS: usize = 20_000;
const CALL_STEPS: usize = 5_000;
const MAX_CALL_DEPTH: usize = 10;
const TOO_LONG: &str = "too much code to follow";

/// What a job's operators share.
pub(crate) struct Library<'a> {
    pub(crate) classes: Classes<'a>,
    pub(crate) statics: Statics,
    pub(crate) steps_left: Cell<usize>,
    /// Methods that used up a call's instructions. They are not tried again, or a library that many
    /// functions call would leave nothing for the others.
    pub(crate) too_long: RefCell<HashSet<[Name; 3]>>,
    pub(crate) secrets: Secrets,
    /// Whether the default locale changes the case of letters as English does, and will stay so.
    pub(crate) has_plain_case: Cell<bool>,
    /// Whether anything that has been inferred may rest on that.
    pub(crate) relies_on_case: Cell<bool>,
}

/// What Flink offers the function.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub(crate) key: Key,
    pub(crate) inputs: Vec<Rc<crate::jvm::shape::Shape>>,
    /// Whether one side of a window may have no tuples.
    pub(crate) may_be_empty: bool,
    /// Whether a context's timestamp is the output's `rowtime`.
    pub(crate) tells_rowtime: bool,
    /// Whether a window's last instant is.
    pub(crate) tells_window_end: bool,
    pub(crate) window_size: Option<i64>,
}

/// A tuple that the function gave.
pub(crate) struct Emission {
    /// `None` for the main output.
    pub(crate) tag: Option<Name>,
    pub(crate) guard: Term,
    pub(crate) tuple: Tree,
}

pub(crate) struct Machine<'a> {
    pub(crate) library: &'a Library<'a>,
    pub(crate) around: Surroundings,
    pub(crate) settings: Settings,
    pub(crate) emissions: Vec<Emission>,
    /// Why there may be outputs that are not among the emissions.
    pub(crate) unseen_output: Option<Name>,
    pub(crate) emits_in_a_loop: bool,
    /// Whether an input may have been changed on any way, be it one that throws.
    pub(crate) may_have_changed_input: bool,
    /// Whether every function that is given a tuple has been followed to its end.
    pub(crate) has_followed_all: bool,
    /// The objects that it has given, for as long as each was new and held no part of an input.
    pub(crate) given_objects: Option<HashSet<ObjectId>>,
    steps_left: usize,
    depth: usize,
    /// Whether an exception from the instruction at hand could be caught.
    is_catching: bool,
    ignores_handlers: bool,
    thrown: Vec<World>,
    objects_made: ObjectId,
    /// The same position gives the same element.
    positions: Vec<(Term, Identity)>,
}

#[derive(Clone)]
pub(crate) struct State {
    pub(crate) world: World,
    locals: Vec<Option<Value>>,
    stack: Vec<Value>,
}

/// Where a way goes next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exit {
    To(usize),
    /// With its result, if any, on the stack.
    Return,
}

/// One pass over a loop's body.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) again: Option<State>,
    pub(crate) exits: Vec<(Exit, State)>,
    /// Whether the loop's own test could not be decided.
    pub(crate) is_open_ended: bool,
}

pub(crate) fn malformed() -> Name {
    "code that is not understood".into()
}

impl State {
    pub(crate) fn of(world: World) -> State {
        State { world, locals: vec![], stack: vec![] }
    }

    fn join(self, other: State) -> State {
        let mut junction = self.world.join(other.world);
        let locals = self.locals.iter().zip(&other.locals);
        let locals = locals.map(|(a, b)| Some(junction.value(a.as_ref()?, b.as_ref()?))).collect();
        let stack =
            self.stack.iter().zip(&other.stack).map(|(a, b)| junction.value(a, b)).collect();
        State { world: junction.finish(), locals, stack }
    }

    fn join_all(states: Vec<State>) -> Option<State> {
        join_all(states, |state| &state.world, State::join)
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn new(library: &'a Library<'a>, settings: Settings) -> Self {
        Machine {
            library,
            around: Surroundings::default(),
            settings,
            emissions: vec![],
            unseen_output: None,
            emits_in_a_loop: false,
            may_have_changed_input: false,
            has_followed_all: false,
            given_objects: Some(HashSet::new()),
            steps_left: OPERATOR_STEPS,
            depth: 0,
            is_catching: false,
            ignores_handlers: false,
            thrown: vec![],
            objects_made: 0,
            positions: vec![],
        }
    }

    pub(crate) fn classes(&self) -> &'a Classes<'a> {
        &self.library.classes
    }

    pub(crate) fn identity_at(&mut self, position: &Term) -> Identity {
        if let Some((_, known)) = self.positions.iter().find(|(own, _)| own == position) {
            return known.clone();
        }
        let identity = Identity::default();
        self.positions.push((position.clone(), identity.clone()));
        identity
    }

    /// The tuple of that side at a position in its group.
    pub(crate) fn tuple_at(&mut self, side: usize, position: &Term) -> Value {
        let draw = if position.as_integer() == Some(0) {
            Draw::First
        } else {
            Draw::Some(self.identity_at(position))
        };
        self.tuple(side, draw)
    }

    pub(crate) fn tuple(&self, side: usize, draw: Draw) -> Value {
        match self.around.inputs.get(side) {
            Some(shape) => shape.tuple(Term::tuple(side, draw)),
            None => Value::unknown("a record of an unknown type", ""),
        }
    }

    pub(crate) fn allocate(
        &mut self,
        world: &mut World,
        class: &str,
        fields: impl IntoIterator<Item = (FieldId, Value)>,
    ) -> Value {
        let declared = self.classes().instance_fields(class).into_iter();
        let finals = declared
            .filter(|field| field.flags.contains(cafebabe::FieldAccessFlags::FINAL))
            .map(|field| field.id);
        let object = Object {
            class: class.into(),
            fields: fields.into_iter().collect(),
            finals: finals.collect(),
            is_shared: false,
            lost: None,
        };
        self.objects_made += 1;
        world.objects.insert(self.objects_made, Rc::new(object));
        Value::Object(self.objects_made)
    }

    /// With its fields at zero, and no constructor run.
    pub(crate) fn instantiate(&mut self, world: &mut World, class: &str) -> Value {
        let fields = self.classes().instance_fields(class).into_iter();
        self.allocate(world, class, fields.map(|field| (field.id, Value::zero(&field.descriptor))))
    }

    /// An exception that nothing catches fails the job, so that way gives no output to explain.
    pub(crate) fn may_throw(&mut self, world: &mut World) {
        if self.is_catching && !world.is_dead {
            let throws = Term::unknown("whether an exception is thrown", Ty::Boolean);
            self.thrown.push(world.assuming(&throws));
            world.assume(&throws.not());
        }
    }

    pub(crate) fn throw(&mut self, world: &mut World) -> Value {
        if self.is_catching && !world.is_dead {
            self.thrown.push(world.clone());
        }
        world.is_dead = true;
        Value::Null
    }

    /// Acts on each object that a reference may be.
    pub(crate) fn with_each(
        &mut self,
        world: &mut World,
        reference: &Value,
        act: &mut dyn FnMut(&mut Self, &mut World, &Value) -> Outcome<Value>,
    ) -> Outcome<Value> {
        match reference {
            Value::Null => Ok(self.throw(world)),
            Value::Choice(condition, both) => {
                let mut ways = vec![];
                for (condition, value) in
                    [condition.clone(), condition.not()].iter().zip(both.iter())
                {
                    let mut way = world.assuming(condition);
                    if !way.is_dead {
                        let result = self.with_each(&mut way, value, act)?;
                        ways.push((way, result));
                    }
                }
                let result;
                (*world, result) = join_results(ways);
                Ok(result)
            }
            _ => {
                if !reference.is_null().assuming(&world.guard).is(false) {
                    self.may_throw(world);
                }
                act(self, world, reference)
            }
        }
    }

    /// On an error, all is as it was before.
    fn inline(
        &mut self,
        world: &mut World,
        method: &Method,
        arguments: &[Value],
    ) -> Outcome<Value> {
        if self.depth >= MAX_CALL_DEPTH {
            return Err("calls that nest too deeply".into());
        }
        let id = [&method.owner, &method.name, &method.descriptor].map(Name::clone);
        if self.library.too_long.borrow().contains(&id) {
            return Err(TOO_LONG.into());
        }
        let padded = arguments
            .iter()
            .flat_map(|value| [Some(value.clone()), None].into_iter().take(value.slots()));
        let entry = State { world: world.clone(), locals: padded.collect(), stack: vec![] };
        // A function's first calls are often only bridges to its body.
        let kept_back = if self.depth > 2 { self.steps_left.saturating_sub(CALL_STEPS) } else { 0 };
        let mark = self.mark();
        (self.depth, self.steps_left) = (self.depth + 1, self.steps_left - kept_back);
        let round = self.run(method, 0..=method.code.len(), entry, false);
        if round.is_err() && kept_back > 0 && self.steps_left == 0 {
            self.library.too_long.borrow_mut().insert(id);
        }
        (self.depth, self.steps_left) = (self.depth - 1, self.steps_left + kept_back);

        let returns = round.inspect_err(|_| self.rewind(mark))?.exits.into_iter();
        let result;
        (*world, result) = join_results(
            returns
                .map(|(_, mut state)| (state.world, state.stack.pop().unwrap_or(Value::Null)))
                .collect(),
        );
        Ok(result)
    }

    fn mark(&self) -> (usize, usize) {
        (self.emissions.len(), self.thrown.len())
    }

    fn rewind(&mut self, (emissions, thrown): (usize, usize)) {
        self.emissions.truncate(emissions);
        self.thrown.truncate(thrown);
    }

    /// Runs a whole method, or a loop's body once.
    fn run(
        &mut self,
        method: &Method,
        region: std::ops::RangeInclusive<usize>,
        entry: State,
        is_loop: bool,
    ) -> Outcome<Round> {
        let head = *region.start();
        let leaves = |at: &usize| {
            method
                .code
                .get(*at)
                .is_some_and(|own| own.targets().iter().any(|to| !region.contains(to)))
        };
        let test = is_loop.then(|| region.clone().find(leaves)).flatten();
        let mut round = Round { is_open_ended: test.is_none(), ..Round::default() };
        let (mut pending, mut again) = (BTreeMap::from([(head, vec![entry])]), vec![]);
        while let Some((at, states)) = pending.pop_first() {
            let Some(state) = State::join_all(states) else { continue };
            let next = match method.loops.get(&at).filter(|_| !is_loop || at != head) {
                Some(last) => self.repeat(state, &mut |machine, state| {
                    machine.run(method, at..=*last, state, true)
                })?,
                None => self.step_catching(method, at, state)?,
            };
            round.is_open_ended |= test == Some(at) && next.len() > 1;
            for (exit, state) in next {
                match exit {
                    Exit::To(to) if is_loop && to == head => again.push(state),
                    Exit::To(to) if region.contains(&to) => {
                        pending.entry(to).or_default().push(state)
                    }
                    _ => round.exits.push((exit, state)),
                }
            }
        }
        Ok(Round { again: State::join_all(again), ..round })
    }

    /// An exception's class is not followed, so any handler may get it, or none.
    fn step_catching(
        &mut self,
        method: &Method,
        at: usize,
        state: State,
    ) -> Outcome<Vec<(Exit, State)>> {
        let job_steps = &self.library.steps_left;
        self.steps_left = self.steps_left.checked_sub(1).ok_or(TOO_LONG)?;
        job_steps
            .set(job_steps.get().checked_sub(1).ok_or("more code than is followed in one job")?);

        let handlers: Vec<_> = method
            .handlers
            .iter()
            .filter(|handler| handler.covers.contains(&at) && !self.ignores_handlers)
            .collect();
        if handlers.is_empty() {
            return self.step(method, at, state);
        }
        let (locals, earlier, outer_catches) =
            (state.locals.clone(), self.thrown.len(), self.is_catching);
        self.is_catching = true;
        let next = self.step(method, at, state);
        self.is_catching = outer_catches;

        let mut next = next?;
        for mut world in self.thrown.split_off(earlier) {
            for handler in &handlers {
                let is_caught = Term::unknown("which exception is thrown", Ty::Boolean);
                let stack = vec![Value::unknown("an exception", "")];
                next.push((
                    Exit::To(handler.start),
                    State { world: world.assuming(&is_caught), locals: locals.clone(), stack },
                ));
                world.assume(&is_caught.not());
            }
            self.throw(&mut world);
        }
        Ok(next)
    }
}
