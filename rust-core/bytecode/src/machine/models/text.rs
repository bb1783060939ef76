//! Strings, and what builds them.

use crate::jvm::class::{Call, FieldId};
use crate::jvm::shape::{JsonLibrary, Shape};
use crate::jvm::value::{STRING, Service, Value, primitive_of};
use crate::jvm::world::World;
use crate::machine::Machine;
use crate::term::{Arithmetic, Comparison, Op, Term, Ty};

/// The parts of a builder, and of the array that `split` gave.
const TEXT: &str = "text";
pub(super) const SPLIT: &str = "split";
pub(super) const SEPARATOR: &str = "separator";

fn concatenated(parts: impl IntoIterator<Item = Term>) -> Term {
    let mut joined: Vec<Term> = vec![];
    for part in parts {
        let inner =
            if *part.op() == Op::Call("concat") { part.args().to_vec() } else { vec![part] };
        for part in inner.into_iter().filter(|part| part.as_text() != Some("")) {
            match (joined.last().and_then(Term::as_text), part.as_text()) {
                (Some(before), Some(text)) => {
                    let both = Term::text(&[before, text].concat());
                    joined.pop();
                    joined.push(both);
                }
                _ => joined.push(part),
            }
        }
    }
    match joined.len() {
        0 => Term::text(""),
        1 => joined.remove(0),
        _ => Term::new(Op::Call("concat"), joined, Ty::Text),
    }
}

/// The text that a regular expression stands for, if it is one plain character.
fn separator(pattern: &str) -> Option<&str> {
    let is_special = |text: &str| text.len() == 1 && ".$|()[]{}^?*+\\".contains(text);
    match pattern.strip_prefix('\\') {
        Some("t") => Some("\t"),
        Some(escaped) => is_special(escaped).then_some(escaped),
        None => (pattern.len() == 1 && !is_special(pattern)).then_some(pattern),
    }
}

impl Machine<'_> {
    /// As `String.valueOf`.
    fn printed(&mut self, world: &mut World, value: &Value, descriptor: &str) -> Term {
        let value = value.clone().boxed(descriptor);
        let text = match &value {
            Value::Null => return Term::text("null"),
            Value::Plain(class, term) if self.prints_as_recorded(class) => term.cast(Ty::Text),
            Value::Input(term, shape) => match &**shape {
                Shape::Json { library: Some(JsonLibrary::Avro) } => term.cast(Ty::Text),
                Shape::Leaf { class, .. }
                    if **class == *"java/lang/CharSequence"
                        && world.exposure.why_contents_are_lost().is_none() =>
                {
                    term.clone()
                }
                _ => return self.print_unknown(world, &value),
            },
            _ => {
                return world
                    .part(&value, TEXT)
                    .and_then(Value::as_text)
                    .cloned()
                    .unwrap_or_else(|| self.print_unknown(world, &value));
            }
        };
        let is_never_null = descriptor.len() == 1
            || text.is_null().assuming(&world.guard).is(false)
                && value.is_null().assuming(&world.guard).is(false);
        if is_never_null {
            text
        } else {
            Term::call("coalesce", [&text, &Term::text("null")], Ty::Text)
        }
    }

    fn print_unknown(&mut self, world: &mut World, value: &Value) -> Term {
        if self.changes_when_printed(world, value) {
            let call = Call::new(
                crate::jvm::class::Dispatch::Virtual,
                "java/lang/Object",
                "toString",
                "()V",
            );
            self.call_unknown(world, &call, std::slice::from_ref(value));
        }
        let known = value.term().filter(|term| term.obstacle().is_none());
        Term::unknown(
            if known.is_some() { "a decimal number or a time as text".into() } else { value.why() },
            Ty::Text,
        )
    }

    fn prints_as_recorded(&self, class: &str) -> bool {
        let has_own_text = || {
            let method = self.classes().method(class, "toString", "()Ljava/lang/String;");
            method.is_none_or(|method| *method.owner != *"java/lang/Enum")
                || self.classes().get(class).is_none_or(|class| !class.is_final)
        };
        match primitive_of(class) {
            Some((_, ty)) => !ty.is_real(),
            None => class == STRING || class == "java/util/UUID" || !has_own_text(),
        }
    }

    pub(crate) fn concatenate(
        &mut self,
        world: &mut World,
        literals: Vec<Term>,
        call: &Call,
        arguments: &[Value],
    ) -> Value {
        let mut printed: Vec<Term> = arguments
            .iter()
            .zip(call.parameters())
            .map(|(value, descriptor)| self.printed(world, value, descriptor))
            .collect();
        printed.push(Term::text(""));
        Value::text(concatenated(literals.into_iter().zip(printed).flat_map(<[Term; 2]>::from)))
    }

    pub(super) fn text_model(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Option<Value> {
        let first_parameter = call.parameters().first().copied().unwrap_or_default();
        let is_builder = |value| {
            world.class_of(value).is_some_and(|class| class.starts_with("java/lang/StringBu"))
        };
        match (&*call.name, arguments) {
            (_, [own, rest @ ..]) if call.has_receiver() && is_builder(own) => {
                self.builder(world, call, own, rest)
            }
            ("valueOf", [value]) if *call.owner == *STRING && !first_parameter.starts_with('[') => {
                Some(Value::text(self.printed(world, value, first_parameter)))
            }
            ("toString", [value])
                if !call.has_receiver()
                    && (primitive_of(&call.owner)
                        .is_some_and(|(own, _)| own == first_parameter)
                        || *call.owner == *"java/util/Objects") =>
            {
                Some(Value::text(self.printed(world, value, first_parameter)))
            }
            ("toString", [value]) if call.has_receiver() && is_text_like(value) => {
                Some(Value::text(self.printed(world, value, "L")))
            }
            ("split", [own, pattern, ..])
                if *call.owner == *STRING
                    && arguments.get(2).is_none_or(|limit| {
                        limit.term().and_then(Term::as_integer).is_some_and(|limit| limit <= 0)
                    }) =>
            {
                let separator = Value::text(Term::text(separator(pattern.as_literal_text()?)?));
                Some(self.allocate(
                    world,
                    "[",
                    [(FieldId::part(SPLIT), own.clone()), (FieldId::part(SEPARATOR), separator)],
                ))
            }
            ("toLowerCase" | "toUpperCase", [own]) if *call.owner == *STRING => {
                if !self.library.has_plain_case.get() {
                    return Some(Value::unknown(
                        "how the default locale changes case",
                        call.returns(),
                    ));
                }
                self.library.relies_on_case.set(true);
                of_string(&call.name, own.as_text()?, &[Value::Service(Service::Locale)])
            }
            (name, [own, rest @ ..]) if call.has_receiver() => {
                of_string(name, own.as_text()?, rest)
            }
            _ => None,
        }
    }

    fn builder(
        &mut self,
        world: &mut World,
        call: &Call,
        own: &Value,
        arguments: &[Value],
    ) -> Option<Value> {
        let so_far = || world.part(own, TEXT).and_then(Value::as_text).cloned();
        let text = match (&*call.name, arguments, &call.parameters()[..]) {
            ("toString", [], _) => return so_far().map(Value::text),
            ("<init>", [] | [Value::Primitive(_)], _) => Term::text(""),
            ("<init>", [start], _) => start.as_text()?.clone(),
            ("append", [more], [descriptor]) if !descriptor.starts_with('[') => {
                concatenated([so_far()?, self.printed(world, more, descriptor)])
            }
            _ => return None,
        };
        world.assign(own, FieldId::part(TEXT), Value::text(text));
        Some(own.clone())
    }
}

fn is_text_like(value: &Value) -> bool {
    match value {
        Value::Input(_, shape) => matches!(**shape, Shape::Leaf { .. } | Shape::Json { .. }),
        _ => matches!(value, Value::Plain(..)),
    }
}

fn of_string(name: &str, text: &Term, arguments: &[Value]) -> Option<Value> {
    let as_text = |value: &Value| match value.clone().boxed("C") {
        Value::Plain(_, term) if term.ty() == Ty::Text => Some(term),
        _ => None,
    };
    let gives_text = |term: Term| Some(Value::text(term));
    let position = |part: &Value| Some(Term::call("locate", [&as_text(part)?, text], Ty::Int));
    let folded = |term: &Term| match term.as_text() {
        Some(literal) if literal.is_ascii() => Term::text(&literal.to_ascii_lowercase()),
        _ => Term::call("fold_case", [term], Ty::Text),
    };
    let condition = match (name, arguments) {
        ("isEmpty", []) => Term::compare(Comparison::Equal, text, &Term::text("")),
        ("startsWith", [part]) => Term::call("starts_with", [text, part.as_text()?], Ty::Boolean),
        ("endsWith", [part]) => Term::call("ends_with", [text, part.as_text()?], Ty::Boolean),
        ("contains", [part]) => Term::compare(
            Comparison::Greater,
            &Term::call("locate", [part.as_text()?, text], Ty::Int),
            &Term::int(0),
        ),
        ("equalsIgnoreCase", [other]) => Term::and([
            other.is_null().not(),
            Term::compare(Comparison::Equal, &folded(text), &folded(other.as_text()?)),
        ]),
        ("length", []) => return Some(Value::Primitive(Term::call("length", [text], Ty::Int))),
        ("indexOf", [part]) => return Some(Value::Primitive(position(part)?.plus(-1))),
        ("hashCode", []) => return Some(Value::Primitive(text.wrapped(Op::Hash, Ty::Int))),
        ("compareTo", [other]) => {
            return Some(Value::Primitive(Term::new(
                Op::Order(0),
                vec![text.clone(), other.as_text()?.clone()],
                Ty::Int,
            )));
        }
        ("charAt", [Value::Primitive(at)]) => {
            return Some(Value::Primitive(
                Term::call("substring", [text, &at.plus(1), &Term::int(1)], Ty::Text)
                    .wrapped(Op::Code, Ty::Int),
            ));
        }
        ("intern", []) => return gives_text(text.clone()),
        ("trim", []) => return gives_text(Term::call("trim", [text], Ty::Text)),
        ("toLowerCase", [Value::Service(Service::Locale)]) => {
            return gives_text(Term::call("lower", [text], Ty::Text));
        }
        ("toUpperCase", [Value::Service(Service::Locale)]) => {
            return gives_text(Term::call("upper", [text], Ty::Text));
        }
        ("concat", [more]) => {
            return gives_text(concatenated([text.clone(), more.as_text()?.clone()]));
        }
        ("replace", [old, new]) => {
            return gives_text(Term::call(
                "replace",
                [text, &as_text(old)?, &as_text(new)?],
                Ty::Text,
            ));
        }
        ("substring", [Value::Primitive(from)]) => {
            return gives_text(Term::call("substring", [text, &from.plus(1)], Ty::Text));
        }
        ("substring", [Value::Primitive(from), Value::Primitive(to)]) => {
            return gives_text(Term::call(
                "substring",
                [text, &from.plus(1), &Term::arithmetic(Arithmetic::Subtract, to, from)],
                Ty::Text,
            ));
        }
        _ => return None,
    };
    Some(Value::flag(&condition))
}
