//! What the JVM supplies: class files, and the values that a function was submitted with.

use serde::Deserialize;

use crate::Name;

pub trait Host {
    /// `name` has slashes, as class files spell it.
    fn class_file(&self, name: &str) -> Option<Vec<u8>>;

    /// A field of a [`Captured::Object`].
    fn field(&self, object: u32, owner: &str, name: &str) -> Option<Captured>;

    /// Every package on the class path, with slashes and one at its end; `None` if there is no telling.
    fn packages(&self) -> Option<Vec<Name>>;

    /// One for each class in those packages.
    fn outlines(&self, packages: &[&str], words: &[&str]) -> Option<Vec<Outline>>;

    /// That of the default locale, such as `en`.
    fn language(&self) -> Option<String>;
}

/// As much of a class as can be read of thousands.
#[derive(Debug, Deserialize)]
pub struct Outline {
    pub(crate) name: Name,
    /// Its superclass and its interfaces.
    pub(crate) parents: Vec<Name>,
    /// Whether one of the words that were given is within a name in it.
    pub(crate) has_word: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Captured {
    Null,
    /// A string, a box or an enum's name.
    Plain {
        class: Name,
        text: Name,
    },
    /// `id` is the same for the same object.
    Object {
        class: Name,
        id: u32,
    },
    /// `method` is the interface's. `kind` is that of a method handle to what implements it.
    Lambda {
        interface: Name,
        method: Name,
        kind: u8,
        owner: Name,
        name: Name,
        descriptor: Name,
        captured: Vec<Captured>,
    },
    /// One of the JDK's lists or sets that compare by `equals`.
    Items {
        items: Vec<Captured>,
        is_ordered: bool,
    },
    Entries {
        keys: Vec<Captured>,
        values: Vec<Captured>,
    },
    Tag {
        id: Name,
    },
}
