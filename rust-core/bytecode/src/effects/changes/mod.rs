//! Which attributes of a tuple some code may change.
//!
//! This goes by types and not by objects: an attribute may change if any code that can run assigns
//! that field of any object, or reads the field and changes any collection. So it needs no values,
//! and holds where the symbolic machine has to give up.

mod library;
mod search;

use std::collections::BTreeSet;

use cafebabe::FieldAccessFlags as Flags;
pub(crate) use library::assigns_by_reflection;

use crate::jvm::class::{Classes, FieldId};
use crate::jvm::shape::{Attribute, Shape};
use crate::{Name, OperatorCode};

#[derive(Debug, Clone, Default)]
pub(crate) struct Changes {
    assigned: BTreeSet<FieldId>,
    /// What a field refers to can be changed only by code that reads the field.
    read: BTreeSet<FieldId>,
    /// Whether it changes a collection, an array, a JSON node or any other object of a library's.
    alters_contents: bool,
    /// Whether it changes a `StringBuilder`, as nearly all code does that builds text.
    alters_text: bool,
    /// Whether some of the code cannot be read, or uses reflection.
    is_unbounded: bool,
    pub(crate) sets_locale: bool,
    /// Whether it assigns to a field of a function, or to a static one, while it has a tuple.
    assigns_own_field: bool,
    /// Whether it has a collection, an array or state that outlasts a call.
    has_a_store: bool,
    pub(crate) sets_timestamps: bool,
}

/// What the code of one operator may change.
#[derive(Debug, Clone)]
pub struct Reach {
    /// By its functions, or its watermark strategy.
    pub(crate) in_operator: Changes,
    /// By key selectors, partitioners, triggers and the like.
    pub(crate) on_the_way: Changes,
    /// Whether it is known neither to keep an object that it gives, nor to give it again.
    pub(crate) gives_objects_once: bool,
}

impl Reach {
    /// For code that has not been read, which may change anything.
    pub fn unknown() -> Reach {
        Reach {
            in_operator: Changes::unbounded(),
            on_the_way: Changes::unbounded(),
            gives_objects_once: false,
        }
    }

    pub(crate) fn of(classes: &Classes, operator_code: &OperatorCode, selects: bool) -> Reach {
        let [mut in_operator, on_the_way] = [&operator_code.in_operator, &operator_code.on_the_way]
            .map(|held| match held {
                Some(held) => search::changes(classes, held, &operator_code.inputs),
                None => Changes::unbounded(),
            });
        // Flink's sum, min and max write their result into the first tuple.
        in_operator.is_unbounded |= operator_code.built_in.is_some() && !selects;
        Reach { in_operator, on_the_way, gives_objects_once: false }
    }
}

impl Changes {
    fn unbounded() -> Changes {
        Changes { is_unbounded: true, ..Changes::default() }
    }

    /// For code that has been proven in another way to leave its input alone. It may still pass a
    /// part of that input on.
    pub(crate) fn disprove(&mut self) {
        *self = Changes { read: std::mem::take(&mut self.read), ..Changes::default() };
    }

    /// Whether it may keep something of one tuple, and give it with another.
    pub(crate) fn may_keep_tuples(&self) -> bool {
        self.assigns_own_field || self.has_a_store && (self.alters_contents || self.is_unbounded)
    }

    pub(crate) fn include(&mut self, other: &Changes) {
        self.assigned.extend(other.assigned.iter().cloned());
        self.read.extend(other.read.iter().cloned());
        self.alters_contents |= other.alters_contents;
        self.alters_text |= other.alters_text;
        self.is_unbounded |= other.is_unbounded;
    }

    /// The top-level attributes of such a tuple that may be changed.
    pub(crate) fn attributes(&self, classes: &Classes, tuple: &Shape) -> BTreeSet<Name> {
        match tuple {
            Shape::Object { attributes, .. } => {
                let changed = attributes.iter().filter(|own| self.reach(classes, own));
                changed.map(|own| own.name.clone()).collect()
            }
            _ => self.reach_within(classes, tuple).then(|| "value".into()).into_iter().collect(),
        }
    }

    fn reach(&self, classes: &Classes, attribute: &Attribute) -> bool {
        // A message never changes.
        if attribute.getter.is_some() || *attribute.shape == Shape::Unread {
            return false;
        }
        let is_changed_within = || self.reach_within(classes, &attribute.shape);
        let Some(owner) = &attribute.owner else {
            // It is a field of a row.
            return self.is_unbounded || self.alters_contents || is_changed_within();
        };
        let declared = classes.field(owner, &attribute.name);
        let is_final = declared.is_some_and(|field| field.flags.contains(Flags::FINAL));
        let is_among =
            |fields: &BTreeSet<FieldId>| self.is_unbounded || fields.contains(&attribute.field());
        !is_final && is_among(&self.assigned) || is_among(&self.read) && is_changed_within()
    }

    fn reach_within(&self, classes: &Classes, shape: &Shape) -> bool {
        let contents = self.is_unbounded || self.alters_contents;
        match shape {
            Shape::Unread | Shape::Leaf { is_mutable: false, .. } => false,
            Shape::Leaf { class, .. } => {
                let is_its_own = |field: &FieldId| {
                    classes.extends(class, &field.owner) || classes.extends(&field.owner, class)
                };
                let is_text = classes.extends(class, "java/lang/CharSequence");
                contents || is_text && self.alters_text || self.assigned.iter().any(is_its_own)
            }
            Shape::Json { library: None } => contents || !self.assigned.is_empty(),
            Shape::Json { .. } => contents,
            Shape::Object { attributes, .. } => {
                attributes.iter().any(|own| self.reach(classes, own))
            }
            Shape::Optional { content } => self.reach_within(classes, content),
            Shape::List { element } => contents || self.reach_within(classes, element),
            Shape::Map { key, value } => {
                contents || self.reach_within(classes, key) || self.reach_within(classes, value)
            }
        }
    }
}
