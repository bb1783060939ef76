//! What some methods, and all that they call, may change. This tells a function's settings, which
//! are the same on the TaskManager as here, from its state.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use crate::Name;
use crate::class::{Call, Classes, Dispatch, FieldId, Instruction, Method, Site, is_library};

const MAX_METHODS: usize = 500;

const READERS: &[&str] = &[
    "<init>",
    "contains",
    "containsKey",
    "containsAll",
    "containsValue",
    "get",
    "getOrDefault",
    "size",
    "isEmpty",
    "iterator",
    "hasNext",
    "next",
    "stream",
    "forEach",
    "keySet",
    "values",
    "entrySet",
    "getKey",
    "getValue",
    "indexOf",
    "toArray",
    "toString",
    "equals",
    "hashCode",
    "of",
    "copyOf",
    "emptyList",
    "emptySet",
    "emptyMap",
    "singletonList",
    "singleton",
    "unmodifiableList",
    "unmodifiableSet",
    "unmodifiableMap",
];

#[derive(Default)]
pub(crate) struct Effects {
    /// With a method that assigns it. Constructors do not count for their own class.
    pub(crate) assigned: BTreeMap<FieldId, Name>,
    pub(crate) changes_collections: bool,
    /// Whether there was too much code to read, or reflection.
    pub(crate) is_incomplete: bool,
}

pub(crate) fn changes_collection(call: &Call) -> bool {
    let kinds = [
        "Collection",
        "Collections",
        "List",
        "Set",
        "Map",
        "Queue",
        "Deque",
        "Iterator",
        "Map$Entry",
    ];
    call.owner.starts_with("java/util/")
        && kinds.iter().any(|kind| call.owner.ends_with(kind))
        && !READERS.contains(&&*call.name)
}

impl Effects {
    /// A virtual call is also looked up in each of `receivers`.
    pub(crate) fn of(classes: &Classes, mut open: Vec<Rc<Method>>, receivers: &[Name]) -> Effects {
        let (mut effects, mut seen) = (Effects::default(), HashSet::new());
        while let Some(method) = open.pop() {
            if !seen.insert(Rc::as_ptr(&method)) {
                continue;
            }
            if seen.len() > MAX_METHODS {
                effects.is_incomplete = true;
                break;
            }
            for instruction in &method.code {
                match instruction {
                    Instruction::PutField(field) => {
                        let field = classes.field(&field.class, &field.name).map(|field| field.id);
                        let field = field.filter(|field| {
                            !(method.is_constructor()
                                && classes.extends(&method.owner, &field.owner))
                        });
                        effects.assigned.extend(field.map(|field| (field, method.name.clone())));
                    }
                    Instruction::Invoke(call) | Instruction::Dynamic(Site::Lambda(call), _) => {
                        effects.changes_collections |= changes_collection(call);
                        effects.is_incomplete |= call.owner.starts_with("java/lang/reflect/")
                            || call.owner.starts_with("java/lang/invoke/");
                        let others =
                            receivers.iter().filter(|_| call.dispatch == Dispatch::Virtual);
                        let owners = others.chain([&call.owner]).filter(|owner| is_users(owner));
                        open.extend(owners.filter_map(|owner| {
                            classes.method(owner, &call.name, &call.descriptor)
                        }));
                    }
                    // Whoever gets the object may call it back.
                    Instruction::New(class) if is_users(class) => {
                        open.extend(callbacks(classes, class))
                    }
                    _ => {}
                }
            }
        }
        effects
    }
}

fn is_users(class: &str) -> bool {
    let is_flinks =
        ["api", "streaming/api", "util", "configuration", "metrics"].iter().any(|package| {
            class.strip_prefix("org/apache/flink/").is_some_and(|rest| rest.starts_with(package))
        });
    !is_library(class) && (!is_flinks || class.contains("/tuple/"))
}

/// The methods of a class that Flink or the JDK may call: those that override something.
pub(crate) fn callbacks(classes: &Classes, class: &str) -> Vec<Rc<Method>> {
    let ancestry = classes.ancestry(class);
    let (own, inherited): (Vec<_>, Vec<_>) =
        ancestry.iter().partition(|class| is_users(&class.name));
    let overrides = |method: &&Rc<Method>| {
        let mut declared = inherited.iter().flat_map(|class| &class.methods);
        *method.name == *"readObject"
            || !method.is_constructor() && declared.any(|other| other.name == method.name)
    };
    own.iter().flat_map(|class| &class.methods).filter(overrides).cloned().collect()
}
