//! `Object`, `Objects`, `Optional`, enums, and equality.

use crate::Outcome;
use crate::jvm::class::{Call, Dispatch, FieldId, FieldRef};
use crate::jvm::shape::Shape;
use crate::jvm::value::{STRING, Value, primitive_of};
use crate::jvm::world::{World, join_results};
use crate::machine::Machine;
use crate::term::{Term, Ty};

const EQUALS: &str = "(Ljava/lang/Object;)Z";

impl Machine<'_> {
    pub(super) fn object_model(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let is_null = |value: &Value| value.is_null();
        Ok(Some(match (&*call.owner, &*call.name, arguments) {
            ("java/lang/Object" | "java/lang/Record", "<init>", _) => Value::Null,
            ("java/util/Objects", "equals", [a, b]) => Value::flag(&self.equals(world, a, b)?),
            ("java/util/Objects", "isNull", [own]) => Value::flag(&is_null(own)),
            ("java/util/Objects", "nonNull", [own]) => Value::flag(&is_null(own).not()),
            ("java/util/Objects", "requireNonNull", [own, ..]) => own.clone(),
            ("java/util/Objects", "requireNonNullElse", [own, other]) => {
                return Ok(Value::choice(&is_null(own), other, own));
            }
            (_, "equals", [own @ Value::Plain(..), other]) if *call.descriptor == *EQUALS => {
                let Some(equal) = self.are_plainly_equal(own, other) else { return Ok(None) };
                Value::flag(&equal.assuming(&[own.is_null().not()]))
            }
            (_, "getClass", [Value::Object(id)]) => {
                let exact = world.objects.get(id).filter(|object| !object.may_be_an_input());
                return Ok(exact.map(|own| {
                    Value::Service(crate::jvm::value::Service::Class(own.class.clone()))
                }));
            }
            ("java/util/Optional", name, [Value::Input(term, shape), rest @ ..]) => {
                let Shape::Optional { content } = &**shape else { return Ok(None) };
                match (name, rest) {
                    ("isPresent", []) => Value::flag(&term.is_null().not()),
                    ("isEmpty", []) => Value::flag(&term.is_null()),
                    ("get" | "orElseThrow", []) => content.value(term.retyped(content.ty())),
                    ("orElse", [other]) => {
                        return Ok(Value::choice(
                            &term.is_null(),
                            other,
                            &content.value(term.retyped(content.ty())),
                        ));
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// Other classes are recorded with less than their `equals` compares.
    fn are_plainly_equal(&self, a: &Value, b: &Value) -> Option<Term> {
        let Value::Plain(class, own) = a else { return None };
        let is_exact = **class == *STRING
            || **class == *"java/util/UUID"
            || primitive_of(class).is_some()
            || self.is_enum(class);
        match b {
            Value::Plain(other, term) if other == class && is_exact => Some(Term::same(own, term)),
            Value::Plain(other, _) if other != class && is_exact => {
                Some(Term::and([a.is_null(), b.is_null()]))
            }
            Value::Null => Some(a.is_null()),
            _ => None,
        }
    }

    /// As `Objects.equals`.
    pub(crate) fn equals(&mut self, world: &mut World, a: &Value, b: &Value) -> Outcome<Term> {
        if let (Value::Primitive(a), Value::Primitive(b)) = (a, b) {
            return Ok(Term::same(a, b).assuming(&[a.is_null().not(), b.is_null().not()]));
        }
        if let Some(equal) = self.are_plainly_equal(a, b) {
            return Ok(equal);
        }
        let mut present = world.assuming(&a.is_null().not());
        let equal = self.invoke(
            &mut present,
            &Call::new(Dispatch::Virtual, "java/lang/Object", "equals", EQUALS),
            &[a.clone(), b.clone()],
        )?;
        let result;
        (*world, result) = join_results(vec![
            (world.assuming(&a.is_null()), Value::flag(&b.is_null())),
            (present, equal),
        ]);
        Ok(result.term().map_or_else(|| Term::unknown(result.why(), Ty::Boolean), Term::truth))
    }

    pub(crate) fn are_records_equal(
        &mut self,
        world: &mut World,
        class: &str,
        own: &Value,
        other: &Value,
    ) -> Outcome<Term> {
        let is_of_the_class = |value: &Value| match value {
            Value::Input(_, shape) => {
                matches!(&**shape, Shape::Object { class: own, .. } if **own == *class)
            }
            _ => world.class_of(value).is_some_and(|own| **own == *class),
        };
        if !is_of_the_class(other) {
            return Ok(Term::unknown("whether two Java records are equal", Ty::Boolean));
        }
        let mut parts = vec![other.is_null().not()];
        for field in self.classes().instance_fields(class) {
            let field =
                FieldRef { class: class.into(), name: field.id.name, descriptor: field.descriptor };
            let (a, b) = (self.read(world, own, &field), self.read(world, other, &field));
            parts.push(self.equals(world, &a, &b)?);
        }
        Ok(Term::and(parts))
    }

    pub(super) fn is_enum(&self, class: &str) -> bool {
        !self.classes().enum_constants(class).is_empty()
    }

    pub(super) fn enum_model(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Option<Value> {
        match (&*call.name, call.dispatch, arguments) {
            ("name", Dispatch::Virtual, [Value::Plain(class, name)]) if self.is_enum(class) => {
                Some(Value::text(name.clone()))
            }
            ("ordinal", Dispatch::Virtual, [Value::Plain(class, name)]) => {
                let mut constants = self.classes().enum_constants(class);
                let last =
                    Term::int(i32::try_from(constants.pop().map(|_| constants.len())?).ok()?);
                let is = |constant: &str| {
                    Term::compare(crate::term::Comparison::Equal, name, &Term::text(constant))
                };
                let numbered = constants.iter().enumerate().rev();
                Some(Value::Primitive(numbered.fold(last, |rest, (at, constant)| {
                    Term::choice(&is(constant), Term::int(at as i32), rest)
                })))
            }
            ("valueOf", Dispatch::Static, [name])
                if *call.descriptor == format!("(L{STRING};)L{};", call.owner)
                    && self.is_enum(&call.owner) =>
            {
                Some(Value::Plain(call.owner.clone(), name.as_text()?.clone()))
            }
            ("values", Dispatch::Static, []) if self.is_enum(&call.owner) => {
                let constants = self.classes().enum_constants(&call.owner);
                let items: Vec<_> = constants
                    .iter()
                    .map(|name| Value::Plain(call.owner.clone(), Term::text(name)))
                    .collect();
                Some(self.allocate(world, "[", [(FieldId::part(super::ITEMS), Value::list(items))]))
            }
            _ => None,
        }
    }
}
