//! How a stream's Java objects are recorded as attributes.

use std::rc::Rc;

use serde::Deserialize;

use crate::Name;
use crate::jvm::class::FieldId;
use crate::jvm::value::{Node, Value};
use crate::term::{Term, Ty};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub(crate) enum Shape {
    /// `class` is the box of a primitive. `recorded` is a type of the graph file.
    Leaf {
        class: Name,
        recorded: Name,
        is_mutable: bool,
    },
    Object {
        class: Name,
        attributes: Vec<Attribute>,
    },
    List {
        element: Rc<Shape>,
    },
    Map {
        key: Rc<Shape>,
        value: Rc<Shape>,
    },
    Optional {
        content: Rc<Shape>,
    },
    Json {
        library: Option<JsonLibrary>,
    },
    Unread,
}

/// Whose objects a value that is recorded as JSON is made of, where that is known.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JsonLibrary {
    Jackson,
    Avro,
}

#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) shape: Rc<Shape>,
    /// The class that declares a field of that name, if it is read from one.
    pub(crate) owner: Option<Name>,
    pub(crate) getter: Option<Name>,
    #[serde(default)]
    pub(crate) is_primitive: bool,
}

impl Attribute {
    pub(crate) fn field(&self) -> FieldId {
        FieldId { owner: self.owner.clone().unwrap_or_default(), name: self.name.clone() }
    }

    /// Its value as it came in, within `holder`.
    pub(crate) fn within(&self, holder: &Term) -> Value {
        let value = self.shape.value(holder.field(&self.name, self.shape.ty()));
        if self.is_primitive { value.unboxed() } else { value }
    }
}

impl Shape {
    pub(crate) fn ty(&self) -> Ty {
        let Shape::Leaf { recorded, .. } = self else { return Ty::Other };
        match &**recorded {
            "boolean" => Ty::Boolean,
            "int" => Ty::Int,
            "long" | "biginteger" | "instant" | "duration" | "datetime" => Ty::Long,
            "float" => Ty::Float,
            "double" | "decimal" => Ty::Double,
            _ => Ty::Text,
        }
    }

    pub(crate) fn attributes(&self) -> &[Attribute] {
        if let Shape::Object { attributes, .. } = self { attributes } else { &[] }
    }

    /// Itself and every shape within it.
    fn parts(&self) -> Vec<&Shape> {
        let inner: Vec<&Rc<Shape>> = match self {
            Shape::Object { attributes, .. } => attributes.iter().map(|own| &own.shape).collect(),
            Shape::List { element: inner } | Shape::Optional { content: inner } => vec![inner],
            Shape::Map { key, value } => vec![key, value],
            Shape::Leaf { .. } | Shape::Json { .. } | Shape::Unread => vec![],
        };
        inner.into_iter().flat_map(|shape| shape.parts()).chain([self]).collect()
    }

    /// Those of the objects in it that are recorded field by field.
    pub(crate) fn classes(&self) -> impl Iterator<Item = Name> {
        self.parts().into_iter().filter_map(|part| match part {
            Shape::Object { class, .. } => Some(class.clone()),
            _ => None,
        })
    }

    /// Whether an object that can be changed could be a part of both.
    pub(crate) fn may_share_an_object_with(&self, other: &Shape) -> bool {
        let may_be_one = |a: &Shape, b: &Shape| match (a, b) {
            (Shape::Leaf { is_mutable: false, .. }, _)
            | (_, Shape::Leaf { is_mutable: false, .. }) => false,
            (Shape::Unread | Shape::Json { library: None }, _)
            | (_, Shape::Unread | Shape::Json { library: None }) => true,
            _ => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        self.parts().iter().any(|a| other.parts().iter().any(|b| may_be_one(a, b)))
    }

    /// Whether it is a plain value, or holds nothing but such.
    pub(crate) fn has_no_fields(&self) -> bool {
        match self {
            Shape::Leaf { .. } => true,
            Shape::List { element: inner } | Shape::Optional { content: inner } => {
                inner.has_no_fields()
            }
            Shape::Map { key, value } => key.has_no_fields() && value.has_no_fields(),
            Shape::Object { .. } | Shape::Json { .. } | Shape::Unread => false,
        }
    }

    /// Whether that field is recorded anywhere within it; `if_open` for objects of any class.
    pub(crate) fn holds(&self, field: &FieldId, if_open: bool) -> bool {
        match self {
            Shape::Object { attributes, .. } => attributes
                .iter()
                .any(|own| own.field() == *field || own.shape.holds(field, if_open)),
            Shape::List { element: inner }
            | Shape::Map { value: inner, .. }
            | Shape::Optional { content: inner } => inner.holds(field, if_open),
            Shape::Json { library: None } => if_open,
            Shape::Json { .. } | Shape::Leaf { .. } | Shape::Unread => false,
        }
    }

    /// What Java code holds where the recorded value is `term`.
    pub(crate) fn value(self: &Rc<Self>, term: Term) -> Value {
        match &**self {
            Shape::Leaf { class, is_mutable: false, .. } => Value::Plain(class.clone(), term),
            Shape::Json { library: Some(JsonLibrary::Jackson) } => Value::Json(Node::root(term)),
            _ => Value::Input(term, self.clone()),
        }
    }

    /// The same for a whole tuple, which unless it is an object has the one attribute `value`.
    pub(crate) fn tuple(self: &Rc<Self>, tuple: Term) -> Value {
        match **self {
            Shape::Object { .. } => self.value(tuple),
            _ => self.value(tuple.field("value", self.ty())),
        }
    }
}
