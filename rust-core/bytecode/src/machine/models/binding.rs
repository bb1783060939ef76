//! Jackson's reading and writing of the user's classes, where nothing has customised it.

use cafebabe::{FieldAccessFlags as Flags, MethodAccessFlags};

use super::json::{OBJECT_NODE, parsed, scalar};
use crate::jvm::class::{Call, Dispatch, Field, Instruction, Method, Site, is_jdk};
use crate::jvm::value::{STRING, Service, Value, primitive_of};
use crate::jvm::world::World;
use crate::machine::Machine;
use crate::machine::tree::Tree;
use crate::term::{Op, Term, Ty};
use crate::{Name, Outcome};

const HARMLESS: [&str; 9] = [
    "readValue",
    "readTree",
    "writeValueAsString",
    "writeValueAsBytes",
    "createObjectNode",
    "createArrayNode",
    "configure",
    "enable",
    "disable",
];

fn is_mapper(text: &str) -> bool {
    text.contains("/jackson/") && text.contains("/databind/ObjectMapper")
}

/// Whether an instruction could give a mapper a setting that matters, or hand one to other code.
fn meddles(method: &Method, instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Invoke(call) if is_mapper(&call.owner) => {
            !HARMLESS.contains(&&*call.name)
                && (&*call.name, &*call.descriptor) != ("<init>", "()V")
        }
        Instruction::Dynamic(Site::Lambda(body), call) => {
            is_mapper(&call.descriptor) || is_mapper(&body.owner)
        }
        Instruction::Invoke(call) => is_mapper(&call.descriptor),
        Instruction::GetStatic(field) => {
            field.class.contains("/jackson/")
                && field.class.ends_with("Feature")
                && !field.name.starts_with("FAIL_ON_")
        }
        Instruction::Cast(class) => is_mapper(class),
        _ => is_mapper(&method.descriptor),
    }
}

/// Whether it stores one that it did not make itself, or one of a subclass.
fn keeps_a_strange_mapper(method: &Method) -> bool {
    let makes_one =
        || method.code.iter().any(|own| matches!(own, Instruction::New(class) if is_mapper(class)));
    method.code.windows(2).any(|pair| match pair {
        [source, Instruction::PutField(field) | Instruction::PutStatic(field)]
            if is_mapper(&field.descriptor) =>
        {
            match source {
                Instruction::Constant(Value::Null) => false,
                Instruction::Invoke(call) if !is_mapper(&call.owner) => true,
                _ => !makes_one(),
            }
        }
        _ => false,
    })
}

struct Property {
    name: Name,
    field: Field,
    is_written: bool,
}

impl Machine<'_> {
    fn mapper(&self, class: &str, is_private: bool) -> Value {
        let methods = self.classes().nest_methods(class);
        let is_shared = |instruction: &Instruction| match instruction {
            Instruction::GetField(own)
            | Instruction::GetStatic(own)
            | Instruction::PutField(own)
            | Instruction::PutStatic(own) => {
                is_mapper(&own.descriptor)
                    && self
                        .classes()
                        .field(&own.class, &own.name)
                        .is_none_or(|field| !field.flags.contains(Flags::PRIVATE))
            }
            _ => false,
        };
        let is_touched = methods.iter().any(|method| {
            method
                .code
                .iter()
                .any(|instruction| meddles(method, instruction) || is_shared(instruction))
                || keeps_a_strange_mapper(method)
        });
        Value::Service(Service::Mapper {
            is_plain: is_private && !methods.is_empty() && !is_touched,
        })
    }

    pub(crate) fn new_mapper(&self, class: &str, maker: &str) -> Option<Value> {
        is_mapper(class).then(|| self.mapper(maker, true))
    }

    pub(crate) fn mapper_in(&self, field: &Field) -> Option<Value> {
        is_mapper(&field.descriptor)
            .then(|| self.mapper(&field.id.owner, field.flags.contains(Flags::PRIVATE)))
    }

    /// The fields that are plainly properties. `None` if an annotation or a setter may interfere.
    fn properties(&self, class: &str) -> Option<Vec<Property>> {
        let ancestry = self.classes().ancestry(class);
        let own = || ancestry.iter().filter(|class| !is_jdk(&class.name));
        let methods = || {
            own()
                .flat_map(|class| &class.methods)
                .filter(|method| !method.flags.contains(MethodAccessFlags::STATIC))
        };
        let is_for = |method: &Method, prefixes: &[&str], name: &str| {
            prefixes.iter().any(|prefix| {
                method.name.strip_prefix(prefix).is_some_and(|rest| rest.eq_ignore_ascii_case(name))
            })
        };
        let is_plain_setter = |method: &Method| {
            method.accessed().is_some_and(|field| is_for(method, &["set"], &field.name))
        };
        let is_customised = own().any(|class| class.customises_json)
            || methods().any(|method| method.name.starts_with("set") && !is_plain_setter(method));
        let is_record = self.classes().extends(class, "java/lang/Record");
        let fields = self.classes().instance_fields(class);

        let properties = fields
            .iter()
            .filter(|field| !field.flags.contains(Flags::TRANSIENT))
            .filter_map(|field| {
                let name = &field.id.name;
                let prefixes: &[&str] =
                    if is_record { &["", "get", "is"] } else { &["get", "is", "set"] };
                let accessors: Vec<_> =
                    methods().filter(|method| is_for(method, prefixes, name)).collect();
                let is_plain = |method: &&std::rc::Rc<Method>| {
                    let is_capitalised = method.name.len() == name.len()
                        || method.name.ends_with(name.get(1..).unwrap_or_default());
                    is_capitalised && method.accessed().is_some_and(|own| own.name == *name)
                };
                // Jackson would call the property of getURL url, and that of getXAxis xaxis.
                let is_named_alike = accessors.is_empty()
                    || is_record
                    || !name.chars().take(2).any(char::is_uppercase);
                let has_getter = accessors.iter().any(|method| {
                    let is_misnamed = method.name.starts_with("is")
                        && method.name != *name
                        && *field.descriptor != *"Z";
                    method.flags.contains(MethodAccessFlags::PUBLIC)
                        && method.descriptor.starts_with("()")
                        && !is_misnamed
                });
                let is_written =
                    field.flags.contains(Flags::PUBLIC) || field.json_name.is_some() || has_getter;
                let is_alone = fields.iter().filter(|other| other.id.name == *name).count() == 1;
                (is_alone
                    && is_named_alike
                    && accessors.iter().all(is_plain)
                    && (is_written
                        || accessors.iter().any(|method| method.name.starts_with("set"))))
                .then(|| Property {
                    name: field.json_name.clone().unwrap_or(name.clone()),
                    field: field.clone(),
                    is_written,
                })
            });
        (!is_customised
            && own().next().is_some_and(|class| !class.is_abstract)
            && ancestry.iter().all(|class| !class.name.starts_with("java/util/")))
        .then(|| properties.collect())
    }

    /// The JSON text of an object, as far as its keys and their values are known.
    pub(crate) fn document(&self, tree: &Tree) -> Option<Term> {
        let Tree::Object(object) = tree else { return None };
        let entries: Vec<(Name, Tree)> = match &*object.class {
            OBJECT_NODE => object
                .fields
                .iter()
                .map(|(field, value)| (field.name[1..].into(), value.clone()))
                .collect(),
            // An input may be of a subclass, with getters of its own.
            class if object.lost.is_some() && self.classes().may_have_subclasses(class) => {
                return None;
            }
            class => {
                let written =
                    self.properties(class)?.into_iter().filter(|property| property.is_written);
                let boxed = |field: &Field| match tree.field(&field.id) {
                    Tree::Leaf(value) => Tree::Leaf(value.boxed(&field.descriptor)),
                    other => other,
                };
                written.map(|property| (property.name, boxed(&property.field))).collect()
            }
        };
        let scalars = entries.into_iter().map(|(key, value)| match &value {
            Tree::Leaf(Value::Plain(class, term))
                if **class == *STRING
                    || primitive_of(class).is_some_and(|(_, ty)| ty != Ty::Float) =>
            {
                // JSON's whole numbers are read back as longs.
                (key, if term.ty() == Ty::Int { term.cast(Ty::Long) } else { term.clone() })
            }
            _ => (key, Term::unknown(value.why(), Ty::Other)),
        });
        let (keys, terms): (Vec<Name>, Vec<Term>) = scalars.unzip();
        Some(Term::new(Op::Document(keys.into()), terms, Ty::Text))
    }

    pub(super) fn read_value(
        &mut self,
        world: &mut World,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let [
            Value::Service(Service::Mapper { is_plain: true }),
            text,
            Value::Service(Service::Class(class)),
        ] = arguments
        else {
            return Ok(None);
        };
        let Some(json) = text.as_text().map(parsed) else { return Ok(None) };
        if class.ends_with("/databind/JsonNode") || class.ends_with("/databind/node/ObjectNode") {
            return Ok(Some(Value::Json(crate::jvm::value::Node::root(json))));
        }
        let Some(properties) = self.properties(class) else { return Ok(None) };
        let read = |field: &Field, before: &Value| {
            let property = properties.iter().find(|property| property.field.id == field.id);
            // A key that is absent leaves the field as it was, and cannot be told from a null here.
            let value = property.filter(|_| *before == Value::zero(&field.descriptor)).and_then(
                |property| bound(&json.field(&property.name, Ty::Other), &field.descriptor),
            );
            value.unwrap_or_else(|| {
                Value::unknown(format!("how Jackson reads {}", field.id.name), &field.descriptor)
            })
        };
        let fields = self.classes().instance_fields(class);
        if self.classes().extends(class, "java/lang/Record") {
            let descriptor =
                format!("({})V", fields.iter().map(|field| &*field.descriptor).collect::<String>());
            let values: Vec<Value> =
                fields.iter().map(|field| read(field, &Value::zero(&field.descriptor))).collect();
            return self
                .invoke(
                    world,
                    &Call::new(Dispatch::Construct, class, "<init>", &descriptor),
                    &values,
                )
                .map(Some);
        }
        let Some(constructor) =
            self.classes().method(class, "<init>", "()V").filter(|own| own.owner == *class)
        else {
            return Ok(None);
        };
        let object = self.invoke(
            world,
            &Call::new(Dispatch::Construct, &constructor.owner, "<init>", "()V"),
            &[],
        )?;
        for field in &fields {
            let before = self.read(
                world,
                &object,
                &crate::jvm::class::FieldRef {
                    class: field.id.owner.clone(),
                    name: field.id.name.clone(),
                    descriptor: field.descriptor.clone(),
                },
            );
            world.assign(&object, field.id.clone(), read(field, &before));
        }
        Ok(Some(object))
    }
}

fn bound(json: &Term, descriptor: &str) -> Option<Value> {
    let zero = |ty| Some(Value::Primitive(scalar(json, ty, Some(&Term::int(0).cast(ty)))));
    let nullable =
        |ty| Some(Value::Plain(descriptor[1..descriptor.len() - 1].into(), scalar(json, ty, None)));
    match descriptor {
        "I" => zero(Ty::Int),
        "J" => zero(Ty::Long),
        "D" => zero(Ty::Double),
        "Z" => Some(Value::flag(&scalar(json, Ty::Boolean, Some(&Term::boolean(false))))),
        "Ljava/lang/String;" => nullable(Ty::Text),
        "Ljava/lang/Integer;" => nullable(Ty::Int),
        "Ljava/lang/Long;" => nullable(Ty::Long),
        "Ljava/lang/Double;" => nullable(Ty::Double),
        "Ljava/lang/Boolean;" => nullable(Ty::Boolean),
        _ => None,
    }
}
