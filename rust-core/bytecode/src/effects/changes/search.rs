//! Goes through all the code that can run when Flink hands a tuple to some objects.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use cafebabe::{FieldAccessFlags, MethodAccessFlags};

use super::Changes;
use super::library::{self, Effect, class_in, takes_an_object};
use crate::Name;
use crate::jvm::class::{
    Call, Classes, Dispatch, FieldRef, Instruction, Method, Site, is_foreign, is_jdk,
};
use crate::jvm::shape::Shape;
use crate::jvm::value::STRING;
use crate::operator_code::Holdings;

const MAX_METHODS: usize = 2_000;

/// Flink and the JVM call these with no tuple at hand.
const LIFECYCLE: [&str; 8] = [
    "open",
    "close",
    "initializeState",
    "snapshotState",
    "setRuntimeContext",
    "readObject",
    "readExternal",
    "writeExternal",
];

/// What a collection, a logger or a concatenation calls of any object.
const UNIVERSAL: [&str; 4] = ["toString", "hashCode", "equals", "compareTo"];

/// When a method runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    /// It changes no tuple, but the objects and lambdas that it makes may be given one later.
    Setup,
    WithTuple,
}

struct Search<'a> {
    classes: &'a Classes<'a>,
    /// Those of the tuples, and of the objects within them.
    tuple_classes: BTreeSet<Name>,
    with_tuple: Vec<Rc<Method>>,
    in_setup: Vec<Rc<Method>>,
    objects: HashSet<Name>,
    /// Those of the functions, and of what they were built with.
    held: &'a [Name],
    has_shown_tuples: bool,
    /// Whether it may get hold of a lambda, or of an object, that was made by code elsewhere.
    meets_strangers: bool,
    /// Whether it hands an object to an interface's method, which such a one could implement.
    calls_interfaces: bool,
    changes: Changes,
}

pub(super) fn changes(classes: &Classes, held: &Holdings, tuples: &[Rc<Shape>]) -> Changes {
    let mut search = Search {
        classes,
        tuple_classes: tuples.iter().flat_map(|shape| shape.classes()).collect(),
        with_tuple: vec![],
        in_setup: vec![],
        objects: HashSet::new(),
        held: &held.classes,
        has_shown_tuples: false,
        meets_strangers: false,
        calls_interfaces: false,
        changes: Changes::default(),
    };
    held.classes.iter().for_each(|class| search.add_object(class));
    held.lambdas.iter().for_each(|lambda| search.add_call(&lambda.call(), Phase::WithTuple));
    search.changes.has_a_store = held.classes.iter().any(|class| is_a_store(&format!("L{class};")));
    search.finish()
}

/// Whether a field with that descriptor can be filled without being assigned to.
fn is_a_store(descriptor: &str) -> bool {
    let is_a_collection =
        ["List;", "Set;", "Map;", "Queue;", "Deque;", "Collection;", "Reference;"]
            .iter()
            .any(|end| descriptor.starts_with("Ljava/util/") && descriptor.ends_with(end));
    is_a_collection
        || descriptor.starts_with('[')
        || descriptor.starts_with("Lorg/apache/flink/api/common/state/")
}

impl Search<'_> {
    fn finish(mut self) -> Changes {
        let mut seen = HashSet::new();
        while let Some((method, phase)) = self.next() {
            if !seen.insert((Rc::as_ptr(&method), phase)) {
                continue;
            }
            if seen.len() > MAX_METHODS {
                self.give_up(phase);
                break;
            }
            self.read(&method, phase);
        }
        self.changes.is_unbounded |= self.meets_strangers && self.calls_interfaces;
        self.changes
    }

    fn next(&mut self) -> Option<(Rc<Method>, Phase)> {
        let with_tuple = self.with_tuple.pop().map(|method| (method, Phase::WithTuple));
        with_tuple.or_else(|| self.in_setup.pop().map(|method| (method, Phase::Setup)))
    }

    fn add_method(&mut self, method: Rc<Method>, phase: Phase) {
        match phase {
            Phase::Setup => self.in_setup.push(method),
            Phase::WithTuple => self.with_tuple.push(method),
        }
    }

    /// For code that cannot be read.
    fn give_up(&mut self, phase: Phase) {
        match phase {
            Phase::Setup => self.meets_strangers = true,
            Phase::WithTuple => self.changes.is_unbounded = true,
        }
    }

    fn read(&mut self, method: &Method, phase: Phase) {
        if method.flags.contains(MethodAccessFlags::NATIVE) {
            self.give_up(phase);
        }
        for instruction in &method.code {
            match instruction {
                Instruction::Invoke(call) => self.add_call(call, phase),
                Instruction::Dynamic(Site::Lambda(body), _) => {
                    self.add_call(body, Phase::WithTuple)
                }
                Instruction::Dynamic(_, call) if !is_foreign(&call.owner) => self.give_up(phase),
                Instruction::Dynamic(_, call) if phase == Phase::WithTuple => {
                    self.show_tuples(call)
                }
                Instruction::New(class) => self.add_object(class),
                Instruction::GetStatic(field) => self.add_static(field),
                _ => {}
            }
        }
        if phase == Phase::WithTuple {
            self.note_accesses(method);
        }
    }

    fn note_accesses(&mut self, method: &Method) {
        // The object that a constructor fills in is new, so it is no input.
        let on_new_object: Vec<_> =
            method.uses_of_this().filter(|_| method.is_constructor()).collect();
        let identify = |field: &FieldRef| self.classes.field(&field.class, &field.name);
        for (at, instruction) in method.code.iter().enumerate() {
            self.note_memory(method, instruction);
            match instruction {
                Instruction::GetField(field) => {
                    self.changes.read.extend(identify(field).map(|field| field.id))
                }
                Instruction::PutField(field) if !on_new_object.contains(&(at, 0)) => {
                    let is_one = |kind: &&str| self.classes.extends(&field.class, kind);
                    self.changes.alters_contents |=
                        ["java/util/Collection", "java/util/Map"].iter().any(is_one);
                    self.changes.assigned.extend(identify(field).map(|field| field.id));
                }
                Instruction::ArrayStore if !self.changes.alters_contents => {
                    self.changes.alters_contents = may_get_an_array(method)
                }
                _ => {}
            }
        }
    }

    /// Notes what may carry something over from one tuple to the next.
    fn note_memory(&mut self, method: &Method, instruction: &Instruction) {
        let is_own = |field: &FieldRef| {
            !method.is_constructor()
                && self.held.iter().any(|class| self.classes.extends(class, &field.class))
        };
        match instruction {
            Instruction::PutField(field) if is_own(field) => self.changes.assigns_own_field = true,
            Instruction::PutStatic(_) => self.changes.assigns_own_field = true,
            Instruction::GetField(field) if is_own(field) && is_a_store(&field.descriptor) => {
                self.changes.has_a_store = true
            }
            Instruction::GetStatic(field) if field.descriptor.starts_with("Ljava/util/") => {
                self.changes.has_a_store |= is_a_store(&field.descriptor)
            }
            Instruction::Invoke(call) if &*call.name == "setAbsoluteTimestamp" => {
                self.changes.sets_timestamps = true
            }
            _ => {}
        }
    }

    fn add_call(&mut self, call: &Call, phase: Phase) {
        if call.dispatch == Dispatch::Construct {
            self.add_object(&call.owner);
        }
        if is_foreign(&call.owner) {
            return self.add_library_call(call, phase);
        }
        let mut receivers = vec![call.owner.clone()];
        let find = |class: &Name| self.classes.method(class, &call.name, &call.descriptor);
        let is_fixed = find(&call.owner).is_some_and(|method| {
            method.flags.intersects(MethodAccessFlags::PRIVATE | MethodAccessFlags::FINAL)
        });
        if call.dispatch == Dispatch::Virtual && !is_fixed {
            match self.classes.subclasses(&call.owner) {
                Some(subclasses) => receivers.extend(subclasses.iter().cloned()),
                None => return self.give_up(phase),
            }
            let is_interface = self.classes.get(&call.owner).is_some_and(|own| own.is_interface);
            self.calls_interfaces |=
                phase == Phase::WithTuple && is_interface && takes_a_part(call);
        }
        for target in receivers.iter().map(find).collect::<Vec<_>>() {
            match target {
                Some(method) if is_foreign(&method.owner) => self
                    .add_library_call(&Call { owner: method.owner.clone(), ..call.clone() }, phase),
                Some(method) => self.add_method(method, phase),
                None => self.give_up(phase),
            }
        }
    }

    fn add_library_call(&mut self, call: &Call, phase: Phase) {
        self.changes.sets_locale |=
            (&*call.owner, &*call.name) == ("java/util/Locale", "setDefault");
        self.meets_strangers |= library::makes_a_stranger(call);
        if phase == Phase::Setup {
            return;
        }
        match library::effect(call) {
            Effect::Nothing => {}
            Effect::Text => self.changes.alters_text = true,
            Effect::Contents => self.changes.alters_contents = true,
            Effect::Anything => self.changes.is_unbounded = true,
        }
        let is_functional = call.owner.starts_with("java/util/function/")
            || call.owner.starts_with("org/apache/flink/api/common/functions/")
                && call.owner.ends_with("Function");
        self.calls_interfaces |= is_functional && takes_a_part(call);
        if !call.owner.starts_with("org/apache/flink/") {
            self.show_tuples(call);
        }
        // A tuple's own class may be what implements it.
        let classes = self.classes;
        if call.dispatch == Dispatch::Virtual
            && self.tuple_classes.iter().any(|own| classes.extends(own, &call.owner))
        {
            self.add_tuple_methods(|method| method.name == call.name);
        }
    }

    /// A library that is given an object may print or compare it, and a serialiser calls getters.
    fn show_tuples(&mut self, call: &Call) {
        let is_of_a_collection = call.owner.starts_with("java/util/");
        if !takes_an_object(call) && !is_of_a_collection {
            return;
        }
        if !std::mem::replace(&mut self.has_shown_tuples, true) {
            self.add_tuple_methods(|method| UNIVERSAL.contains(&&*method.name));
        }
        if !is_jdk(&call.owner) && (call.owner.contains("/jackson/") || call.owner.contains("json"))
        {
            self.add_tuple_methods(|method| {
                method.descriptor.starts_with("()")
                    && ["get", "is"].iter().any(|start| method.name.starts_with(start))
            });
        }
    }

    fn add_tuple_methods(&mut self, is_wanted: impl Fn(&Method) -> bool) {
        for class in self.tuple_classes.iter().filter(|class| !is_foreign(class)) {
            let subclasses = self.classes.subclasses(class).unwrap_or_default();
            for class in subclasses.iter().chain([class]) {
                let ancestry = self.classes.ancestry(class);
                let own = ancestry.iter().filter(|own| !is_foreign(&own.name));
                let methods = own.flat_map(|own| &own.methods);
                self.with_tuple.extend(methods.filter(|method| is_wanted(method)).cloned());
            }
        }
    }

    /// Whoever gets an object may call the methods with which it overrides a library's.
    fn add_object(&mut self, class: &Name) {
        if is_foreign(class) || !self.objects.insert(class.clone()) {
            return;
        }
        let ancestry = self.classes.ancestry(class);
        self.changes.is_unbounded |= ancestry.is_empty();
        let (inherited, own): (Vec<_>, Vec<_>) =
            ancestry.iter().partition(|class| is_foreign(&class.name));
        for method in own.iter().flat_map(|class| &class.methods) {
            let mut declared = inherited.iter().flat_map(|class| &class.methods);
            if LIFECYCLE.contains(&&*method.name) {
                self.add_method(method.clone(), Phase::Setup);
            } else if !method.is_constructor() && declared.any(|other| other.name == method.name) {
                self.add_method(method.clone(), Phase::WithTuple);
            }
        }
    }

    /// What a static field holds was made by its class's initialiser, unless other code can put
    /// something there.
    fn add_static(&mut self, field: &FieldRef) {
        let Some(held) = class_in(&field.descriptor).filter(|held| *held != STRING) else { return };
        let declared = self.classes.field(&field.class, &field.name);
        let Some(declared) = declared.filter(|own| !is_foreign(&own.id.owner)) else { return };
        self.in_setup.extend(self.classes.method(&declared.id.owner, "<clinit>", "()V"));
        let is_container = held.starts_with("java/util/concurrent/")
            || ["java/util/Collection", "java/util/Map"]
                .iter()
                .any(|kind| self.classes.extends(held, kind));
        self.meets_strangers |= is_container || !declared.flags.contains(FieldAccessFlags::FINAL);
    }
}

/// Whether a tuple, or a part of one that can be changed, could be among its parameters.
fn takes_a_part(call: &Call) -> bool {
    let is_fixed = |parameter: &&str| parameter.len() == 1 || class_in(parameter) == Some(STRING);
    !call.parameters().iter().all(is_fixed)
}

/// Whether it may have an array that it did not make itself, as it makes those of a call's varargs.
fn may_get_an_array(method: &Method) -> bool {
    let takes_one = method.descriptor.split(')').next().is_some_and(|list| list.contains('['));
    takes_one
        || method.code.iter().any(|instruction| match instruction {
            Instruction::GetField(field) | Instruction::GetStatic(field) => {
                field.descriptor.starts_with('[')
            }
            Instruction::Invoke(call) => call.returns().starts_with('['),
            Instruction::Cast(class) => class.starts_with('['),
            _ => false,
        })
}
