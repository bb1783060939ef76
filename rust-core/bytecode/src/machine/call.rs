//! Calls: to a model, into the callee's code, or into the unknown.

use std::collections::HashSet;
use std::rc::Rc;

use cafebabe::MethodAccessFlags as Flags;

use super::Machine;
use crate::effects::{Conduct, Effects, conduct};
use crate::jvm::class::{Call, Dispatch, Method, Site};
use crate::jvm::shape::Shape;
use crate::jvm::value::{Lambda, Value};
use crate::jvm::world::World;
use crate::machine::models::ITEMS;
use crate::machine::secrets::withheld_within;
use crate::{Name, Outcome};

impl Machine<'_> {
    /// `arguments` start with the receiver, if there is one.
    pub(crate) fn invoke(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Outcome<Value> {
        match (call.dispatch, arguments) {
            (Dispatch::Construct, _) => {
                let object = self.instantiate(world, &call.owner);
                let constructor = Call { dispatch: Dispatch::Special, ..call.clone() };
                self.invoke(
                    world,
                    &constructor,
                    &[std::slice::from_ref(&object), arguments].concat(),
                )?;
                Ok(object)
            }
            (Dispatch::Virtual | Dispatch::Special, [receiver, rest @ ..]) => {
                self.with_each(world, receiver, &mut |machine, world, receiver| match receiver {
                    Value::Lambda(lambda) if lambda.method == call.name => {
                        machine.apply(world, lambda, rest)
                    }
                    _ => machine.dispatch(
                        world,
                        call,
                        &[std::slice::from_ref(receiver), rest].concat(),
                    ),
                })
            }
            _ => self.dispatch(world, call, arguments),
        }
    }

    /// Calls the method of one of Flink's function interfaces.
    pub(crate) fn call_function(
        &mut self,
        world: &mut World,
        function: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let class = match function {
            Value::Lambda(lambda) => return self.apply(world, lambda, arguments),
            Value::Captured(_, class) => class,
            _ => return Err(function.why()),
        };
        let ancestry = self.classes().ancestry(class);
        let declared = ancestry
            .iter()
            .rev()
            .filter(|class| class.name.starts_with("org/apache/flink/"))
            .flat_map(|class| &class.methods);
        let calls = declared
            .filter(|method| *method.name == *name)
            .map(|method| Call::new(Dispatch::Virtual, &method.owner, name, &method.descriptor));
        let call = calls
            .into_iter()
            .find(|call| call.parameters().len() == arguments.len())
            .ok_or_else(super::malformed)?;
        self.invoke(world, &call, &[std::slice::from_ref(function), arguments].concat())
    }

    /// The result is boxed.
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        lambda: &Lambda,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let body = &lambda.body;
        let mut all = [&lambda.captured[..], arguments].concat();
        let declared = body.parameters();
        if all.len() != declared.len() + usize::from(body.has_receiver()) {
            return Err(super::malformed());
        }
        for (argument, descriptor) in all.iter_mut().rev().zip(declared.iter().rev()) {
            *argument = argument.clone().adapted(descriptor);
        }
        Ok(self.invoke(world, body, &all)?.boxed(body.returns()))
    }

    fn dispatch(&mut self, world: &mut World, call: &Call, arguments: &[Value]) -> Outcome<Value> {
        let before = self.is_catching.then(|| world.clone());
        if let Some(result) = self.model(world, call, arguments)? {
            // It may throw before it has had its effect, or after.
            if let Some(mut before) = before.filter(|_| !world.is_dead) {
                let is_early = crate::term::Term::unknown(
                    "whether an exception is thrown",
                    crate::term::Ty::Boolean,
                );
                before.assume(&is_early);
                self.throw(&mut before);
                world.assume(&is_early.not());
                self.may_throw(world);
            }
            return Ok(result);
        }
        let conduct = conduct(call);
        let method = self
            .resolve(world, call, arguments.first())
            .filter(|method| !method.code.is_empty() && conduct == Conduct::Unknown);
        match method.map(|method| self.inline(world, &method, arguments)) {
            Some(Err(why)) if self.depth == 0 || self.steps_left == 0 => Err(why),
            Some(Err(why)) => Ok(self.leave(
                world,
                call,
                arguments,
                format!("a call to {call}, which has {why}").into(),
                conduct,
            )),
            Some(result) => result,
            None => {
                let why = arguments.iter().find_map(withheld_within);
                let why = why.unwrap_or_else(|| format!("a call to {call}").into());
                Ok(self.leave(world, call, arguments, why, conduct))
            }
        }
    }

    /// `None` where a subclass that is not known may have its own version.
    fn resolve(&self, world: &World, call: &Call, receiver: Option<&Value>) -> Option<Rc<Method>> {
        let classes = self.classes();
        let find = |class: &str| classes.method(class, &call.name, &call.descriptor);
        let declared = find(&call.owner);
        let is_fixed = |method: &Rc<Method>| {
            method.flags.intersects(Flags::PRIVATE | Flags::FINAL)
                || classes.get(&call.owner).is_some_and(|class| class.is_final)
        };
        if call.dispatch != Dispatch::Virtual || declared.as_ref().is_some_and(is_fixed) {
            return declared;
        }
        match receiver? {
            Value::Object(id) => {
                let object = world.objects.get(id)?;
                let method = find(&object.class)?;
                (!object.may_be_an_input()
                    || method.code.is_empty()
                    || !classes.may_be_overridden(&object.class, &method))
                .then_some(method)
            }
            Value::Captured(_, class) => find(class),
            Value::Input(_, shape) => {
                let Shape::Object { class, .. } = &**shape else { return None };
                find(class).filter(|method| {
                    classes.extends(class, &call.owner)
                        && !method.code.is_empty()
                        && !classes.may_be_overridden(class, method)
                })
            }
            _ => None,
        }
    }

    fn leave(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
        why: Name,
        conduct: Conduct,
    ) -> Value {
        let may_change_itself =
            arguments.iter().any(|argument| self.changes_when_printed(world, argument));
        let conduct =
            if conduct == Conduct::Reads && may_change_itself { Conduct::Unknown } else { conduct };
        if conduct != Conduct::Reads {
            arguments.iter().for_each(|argument| world.share(argument));
        }
        if conduct == Conduct::Unknown {
            world.disturb(&format!("an object that {call} may change").into());
        }
        if let ("<init>", [object, ..]) = (&*call.name, arguments) {
            self.skip_constructor(world, object, &call.owner, &why);
        }
        self.note_exposure(world, &why);
        self.may_throw(world);
        Value::unknown(why, call.returns())
    }

    pub(crate) fn call_unknown(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Value {
        self.leave(world, call, arguments, format!("a call to {call}").into(), Conduct::Unknown)
    }

    /// Loggers and the like call `toString`, and nothing else.
    pub(crate) fn changes_when_printed(&self, world: &World, value: &Value) -> bool {
        let (mut open, mut seen) = (vec![value], HashSet::new());
        while let Some(value) = open.pop() {
            let class = match value {
                Value::Lambda(_) => return true,
                Value::Input(_, shape) => {
                    if let Shape::Object { class, .. } = &**shape {
                        Some(class)
                    } else {
                        None
                    }
                }
                Value::Choice(_, both) => {
                    open.extend(both.iter());
                    None
                }
                Value::Items { items, .. } => {
                    open.extend(items.iter());
                    None
                }
                // A list may hold itself.
                Value::Object(id) if seen.insert(*id) => {
                    open.extend(world.part(value, ITEMS));
                    world.class_of(value)
                }
                _ => None,
            };
            if class.is_some_and(|class| self.printing_assigns(class)) {
                return true;
            }
        }
        false
    }

    fn printing_assigns(&self, class: &Name) -> bool {
        let classes = self.classes();
        let subclasses = classes.subclasses(class).unwrap_or_default();
        let methods = (subclasses.iter().chain([class]))
            .filter_map(|own| classes.method(own, "toString", "()Ljava/lang/String;"));
        !Effects::of(classes, methods.collect()).assigned.is_empty()
    }

    pub(super) fn invoke_dynamic(
        &mut self,
        world: &mut World,
        site: &Site,
        call: &Call,
        arguments: Vec<Value>,
        caller: &str,
    ) -> Outcome<Value> {
        Ok(match (site, &arguments[..]) {
            (Site::Lambda(body), _) => Value::Lambda(Rc::new(Lambda {
                method: call.name.clone(),
                body: body.clone(),
                captured: arguments,
            })),
            (Site::Concatenation(recipe), _) => {
                let literals =
                    recipe.split('\u{1}').map(|text| self.literal(caller, text)).collect();
                self.concatenate(world, literals, call, &arguments)
            }
            (Site::RecordMethod, [own, other]) => {
                Value::flag(&self.are_records_equal(world, caller, own, other)?)
            }
            (Site::RecordMethod, _) => {
                Value::unknown(format!("a Java record's {}", call.name), call.returns())
            }
            // These choose the case of a switch on patterns.
            (Site::Other, _) if call.owner.starts_with("java/lang/runtime/") => {
                Value::unknown("the class of an object", call.returns())
            }
            (Site::Other, _) => self.call_unknown(world, call, &arguments),
        })
    }
}
