//! One instruction.

use std::collections::BTreeSet;

use super::{Exit, Machine, State, malformed};
use crate::jvm::class::{Instruction, Method, Test};
use crate::jvm::shape::Shape;
use crate::jvm::value::{STRING, Value, primitive_of};
use crate::jvm::world::World;
use crate::term::{Comparison, Op, Term, Ty};
use crate::{Name, Outcome};

/// Telling cases apart takes time with the cube of their number.
const MAX_CASES: usize = 100;

impl State {
    fn pop(&mut self) -> Outcome<Value> {
        self.stack.pop().ok_or_else(malformed)
    }

    fn pop_term(&mut self) -> Outcome<Term> {
        if let Value::Primitive(term) = self.pop()? { Ok(term) } else { Err(malformed()) }
    }

    fn pop_values(&mut self, count: usize) -> Outcome<Vec<Value>> {
        let from = self.stack.len().checked_sub(count).ok_or_else(malformed)?;
        Ok(self.stack.split_off(from))
    }

    fn pop_slots(&mut self, slots: usize) -> Outcome<Vec<Value>> {
        let mut popped = vec![];
        while popped.iter().map(Value::slots).sum::<usize>() < slots {
            popped.insert(0, self.pop()?);
        }
        Ok(popped)
    }

    fn local(&self, at: u16) -> Outcome<Value> {
        self.locals.get(usize::from(at)).cloned().flatten().ok_or_else(malformed)
    }

    fn store(&mut self, at: u16, value: Value) {
        let at = usize::from(at);
        self.locals.resize(self.locals.len().max(at + 1), None);
        self.locals[at] = Some(value);
    }
}

impl Machine<'_> {
    pub(super) fn step(
        &mut self,
        method: &Method,
        at: usize,
        mut state: State,
    ) -> Outcome<Vec<(Exit, State)>> {
        let mut next = match method.code.get(at).ok_or_else(malformed)? {
            Instruction::Goto(to) => vec![(Exit::To(*to), state)],
            Instruction::Return => vec![(Exit::Return, state)],
            Instruction::Branch(test, to) => {
                let condition = self.test(*test, &mut state)?;
                branch(state, [(condition, *to)], at + 1)
            }
            Instruction::Switch { cases, default }
                if cases.iter().filter(|(_, to)| to != default).count() > MAX_CASES =>
            {
                state.pop()?;
                let targets: BTreeSet<_> =
                    cases.iter().map(|(_, to)| *to).chain([*default]).collect();
                any_of(state, &Vec::from_iter(targets))
            }
            Instruction::Switch { cases, default } => {
                let subject = state.pop_term()?;
                let cases = cases.iter().filter(|(_, to)| to != default).map(|(value, to)| {
                    let text = switched_text(method, at, &subject, *to, *default).map(
                        |(text, literal)| {
                            Term::compare(
                                Comparison::Equal,
                                text,
                                &self.literal(&method.owner, literal),
                            )
                        },
                    );
                    (
                        text.unwrap_or_else(|| {
                            Term::compare(Comparison::Equal, &subject, &Term::int(*value))
                        }),
                        *to,
                    )
                });
                branch(state, cases, *default)
            }
            instruction => {
                let result = self.compute(instruction, method, &mut state)?;
                state.stack.extend(result);
                vec![(Exit::To(at + 1), state)]
            }
        };
        next.retain(|(_, state)| !state.world.is_dead);
        Ok(next)
    }

    /// A string in the code of `class`. It is unknown if it may be a secret.
    pub(super) fn literal(&self, class: &str, text: &str) -> Term {
        self.library.secrets.literal(self.classes(), class, text)
    }

    fn test(&self, test: Test, state: &mut State) -> Outcome<Term> {
        let (condition, wanted) = match test {
            Test::WithZero(how) => (Term::compare(how, &state.pop_term()?, &Term::int(0)), true),
            Test::Ints(how) => {
                let (b, a) = (state.pop_term()?, state.pop_term()?);
                (Term::compare(how, &a, &b), true)
            }
            Test::IsNull(wanted) => (state.pop()?.is_null(), wanted),
            Test::IsSame(wanted) => {
                let (b, a) = (state.pop()?, state.pop()?);
                (self.is_same(&a, &b), wanted)
            }
        };
        Ok(if wanted { condition } else { condition.not() })
    }

    /// Java's `==` on references.
    fn is_same(&self, a: &Value, b: &Value) -> Term {
        match (a, b) {
            (Value::Null, other) | (other, Value::Null) => other.is_null(),
            (Value::Choice(condition, both), other) | (other, Value::Choice(condition, both)) => {
                Term::either(
                    condition,
                    self.is_same(&both[0], other),
                    self.is_same(&both[1], other),
                )
            }
            (Value::Plain(class, a), Value::Plain(other, b))
                if class == other && !self.classes().enum_constants(class).is_empty() =>
            {
                Term::same(a, b)
            }
            (Value::Object(a), Value::Object(b)) => Term::boolean(a == b),
            _ => Term::unknown("whether two objects are the same one", Ty::Boolean),
        }
    }

    fn compute(
        &mut self,
        instruction: &Instruction,
        method: &Method,
        state: &mut State,
    ) -> Outcome<Option<Value>> {
        use Instruction::*;
        Ok(Some(match instruction {
            Constant(value) => match value.as_literal_text() {
                Some(text) => Value::text(self.literal(&method.owner, text)),
                None => value.clone(),
            },
            Load(at) => state.local(*at)?,
            Arithmetic(how) => {
                let (b, a) = (state.pop_term()?, state.pop_term()?);
                if !b.ty().is_real() && b.as_integer().is_none_or(|divisor| divisor == 0) {
                    self.may_throw(&mut state.world);
                }
                Value::Primitive(Term::arithmetic(*how, &a, &b))
            }
            Negate => Value::Primitive(state.pop_term()?.negated()),
            Convert(to) => Value::Primitive(state.pop_term()?.cast(*to)),
            Narrow(to) => Value::Primitive(state.pop_term()?.narrowed(*to)),
            Order(if_nan) => {
                let (b, a) = (state.pop_term()?, state.pop_term()?);
                Value::Primitive(Term::new(Op::Order(*if_nan), vec![a, b], Ty::Int))
            }
            GetField(field) => {
                let holder = state.pop()?;
                self.with_each(&mut state.world, &holder, &mut |machine, world, holder| {
                    Ok(machine.read(world, holder, field))
                })?
            }
            GetStatic(field) => self.read_static(&state.world, field),
            Invoke(call) => {
                let arguments =
                    state.pop_values(call.parameters().len() + usize::from(call.has_receiver()))?;
                let result = self.invoke(&mut state.world, call, &arguments)?;
                return Ok((call.returns() != "V").then(|| result.adapted(call.returns())));
            }
            Dynamic(site, call) => {
                let arguments = state.pop_values(call.parameters().len())?;
                self.invoke_dynamic(&mut state.world, site, call, arguments, &method.owner)?
            }
            New(class) => self
                .new_mapper(class, &method.owner)
                .unwrap_or_else(|| self.instantiate(&mut state.world, class)),
            NewArray(element) => {
                let length = state.pop_term()?;
                self.new_array(&mut state.world, &length, element)
            }
            ArrayLoad(element) => {
                let (index, array) = (state.pop_term()?, state.pop()?);
                self.may_throw(&mut state.world);
                let item =
                    self.with_each(&mut state.world, &array, &mut |machine, world, array| {
                        Ok(machine.item_at(world, array, &index))
                    })?;
                item.adapted(element)
            }
            ArrayLength => {
                let array = state.pop()?;
                self.with_each(&mut state.world, &array, &mut |machine, world, array| {
                    Ok(Value::Primitive(machine.size_of(world, array)))
                })?
            }
            Cast(class) => {
                let value = state.pop()?;
                if !self.is_instance(&state.world, &value, class).is(true) {
                    self.may_throw(&mut state.world);
                }
                value.known_to_be(class)
            }
            InstanceOf(class) => {
                let value = state.pop()?;
                Value::flag(&self.is_instance(&state.world, &value, class))
            }
            _ => return self.act(instruction, method, state).map(|()| None),
        }))
    }

    fn act(
        &mut self,
        instruction: &Instruction,
        method: &Method,
        state: &mut State,
    ) -> Outcome<()> {
        use Instruction::*;
        match instruction {
            Store(at) => {
                let value = state.pop()?;
                state.store(*at, value);
            }
            Increment(at, by) => {
                let sum = state.local(*at)?.term().ok_or_else(malformed)?.plus((*by).into());
                state.store(*at, Value::Primitive(sum));
            }
            Pop(slots) => drop(state.pop_slots(*slots)?),
            Duplicate { slots, beneath } => {
                let (top, beneath) = (state.pop_slots(*slots)?, state.pop_slots(*beneath)?);
                state.stack.extend([top.clone(), beneath, top].concat());
            }
            Swap => {
                let both = state.pop_values(2)?;
                state.stack.extend(both.into_iter().rev());
            }
            Throw => drop(self.throw(&mut state.world)),
            PutField(field) => {
                let (value, holder) = (state.pop()?, state.pop()?);
                self.with_each(&mut state.world, &holder, &mut |machine, world, holder| {
                    machine.write(world, holder, field, value.clone());
                    Ok(Value::Null)
                })?;
            }
            PutStatic(field) => {
                let value = state.pop()?;
                self.write_static(&mut state.world, field, value, method);
            }
            ArrayStore => {
                let (value, index, array) = (state.pop()?, state.pop_term()?, state.pop()?);
                self.may_throw(&mut state.world);
                self.with_each(&mut state.world, &array, &mut |machine, world, array| {
                    machine.set_item(world, array, &index, &value);
                    Ok(Value::Null)
                })?;
            }
            _ => return Err(malformed()),
        }
        Ok(())
    }

    fn is_instance(&self, world: &World, value: &Value, class: &Name) -> Term {
        // An input may be of a subclass of its stream's type.
        let (own, is_exact) = match value {
            Value::Null => return Term::boolean(false),
            Value::Choice(condition, both) => {
                return Term::either(
                    condition,
                    self.is_instance(world, &both[0], class),
                    self.is_instance(world, &both[1], class),
                );
            }
            Value::Object(id) => (
                world.class_of(value).filter(|own| !crate::jvm::class::is_jdk(own)),
                world.objects.get(id).is_some_and(|object| !object.may_be_an_input()),
            ),
            Value::Captured(_, own) => (Some(own), true),
            Value::Plain(own, _) => (Some(own), **own == *STRING || primitive_of(own).is_some()),
            Value::Input(_, shape) => {
                (if let Shape::Object { class, .. } = &**shape { Some(class) } else { None }, false)
            }
            _ => (None, false),
        };
        match own.map(|own| self.classes().extends(own, class)) {
            Some(true) => value.is_null().not(),
            Some(false) if is_exact => Term::boolean(false),
            Some(false)
                if own
                    .is_some_and(|own| self.classes().get(own).is_some_and(|own| own.is_final)) =>
            {
                Term::boolean(false)
            }
            _ => Term::unknown("the class of an object", Ty::Boolean),
        }
    }
}

/// The first case that holds is taken.
fn branch(
    mut state: State,
    cases: impl IntoIterator<Item = (Term, usize)>,
    default: usize,
) -> Vec<(Exit, State)> {
    let mut next = vec![];
    for (condition, to) in cases {
        if !state.world.is_dead && !condition.is(false) {
            next.push((
                Exit::To(to),
                State {
                    world: state.world.assuming(&condition),
                    locals: state.locals.clone(),
                    stack: state.stack.clone(),
                },
            ));
            state.world.assume(&condition.not());
        }
    }
    next.push((Exit::To(default), state));
    next
}

/// Halves the targets again and again, so that the ways are quick to join.
fn any_of(mut state: State, targets: &[usize]) -> Vec<(Exit, State)> {
    if let [only] = targets {
        return vec![(Exit::To(*only), state)];
    }
    let (first, rest) = targets.split_at(targets.len() / 2);
    let is_first = Term::unknown("a switch with many cases", Ty::Boolean);
    let mut other = state.clone();
    state.world.assume(&is_first);
    other.world.assume(&is_first.not());
    any_of(state, first).into_iter().chain(any_of(other, rest)).collect()
}

/// A switch on a string goes by its hash, and each case then checks the text and leaves for the
/// default if it differs. So the check can stand for the case: this gives the two texts it compares.
fn switched_text<'a>(
    method: &'a Method,
    at: usize,
    subject: &'a Term,
    case: usize,
    default: usize,
) -> Option<(&'a Term, &'a str)> {
    use Instruction::{Branch, Constant, Invoke, Load};
    let (Op::Hash, [text]) = (subject.op(), subject.args()) else { return None };
    let [Load(switched), _, Instruction::Switch { cases, .. }] =
        method.code.get(at.checked_sub(2)?..=at)?
    else {
        return None;
    };
    let [
        Load(checked),
        Constant(literal),
        Invoke(call),
        Branch(Test::WithZero(Comparison::Equal), otherwise),
    ] = method.code.get(case..case + 4)?
    else {
        return None;
    };
    let hash = literal
        .as_literal_text()?
        .encode_utf16()
        .fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let is_javacs = switched == checked
        && *call.name == *"equals"
        && *otherwise == default
        && cases.contains(&(hash, case));
    is_javacs.then_some((text, literal.as_literal_text()?))
}
