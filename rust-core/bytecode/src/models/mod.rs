//! What the JDK, Flink and Jackson are known to do. Their code is not run.

mod binding;
mod collection;
mod flink;
mod iteration;
mod json;
mod number;
mod object;
mod text;

pub(crate) use collection::ITEMS;
pub(crate) use flink::{ROW, TAG_ID};
pub(crate) use iteration::{OVER, TAKEN, has_more};
pub(crate) use json::OBJECT_NODE;

use crate::Outcome;
use crate::class::Call;
use crate::machine::Machine;
use crate::value::Value;
use crate::world::World;

/// What a call that is not followed may do with its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conduct {
    /// It neither changes nor keeps them.
    Reads,
    /// It may keep them, and hand them back later.
    Keeps,
    Unknown,
}

const READING_CLASSES: &[&str] = &[
    "java/lang/String",
    "java/lang/Math",
    "java/lang/StrictMath",
    "java/lang/Character",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Double",
    "java/lang/Float",
    "java/lang/Boolean",
    "java/io/PrintStream",
    "java/util/UUID",
    "java/util/Random",
    "java/util/concurrent/ThreadLocalRandom",
    "org/slf4j/Logger",
    "org/apache/logging/log4j/Logger",
];
const READING_PACKAGES: &[&str] =
    &["java/time/", "java/math/", "java/util/regex/", "org/apache/flink/metrics/"];
const READING_METHODS: &[&str] = &[
    "getClass",
    "currentTimeMillis",
    "nanoTime",
    "hash",
    "writeValueAsString",
    "writeValueAsBytes",
];
const KEEPING_CLASSES: &[&str] = &[
    "ValueState",
    "MapState",
    "ListState",
    "BroadcastState",
    "ReadOnlyBroadcastState",
    "TimerService",
];

pub(crate) fn conduct(call: &Call) -> Conduct {
    let owner = &*call.owner;
    let is_written_to = |parameter: &&str| {
        parameter.len() == 2 || parameter.contains("StringBu") || parameter.contains("Appendable")
    };
    let reads = READING_CLASSES.contains(&owner)
        || READING_PACKAGES.iter().any(|package| owner.starts_with(package))
        || crate::class::is_library(owner) && READING_METHODS.contains(&&*call.name);
    if reads && !call.parameters().iter().any(is_written_to) {
        Conduct::Reads
    } else if owner.starts_with("org/apache/flink/")
        && KEEPING_CLASSES.contains(&crate::class::simple_name(owner))
    {
        Conduct::Keeps
    } else {
        Conduct::Unknown
    }
}

impl Machine<'_> {
    /// `None` if there is no model, and then nothing has been changed.
    pub(crate) fn model(
        &mut self,
        world: &mut World,
        call: &Call,
        arguments: &[Value],
    ) -> Outcome<Option<Value>> {
        let pure =
            number::model(call, arguments).or_else(|| self.enum_model(world, call, arguments));
        let found = pure
            .or_else(|| self.text_model(world, call, arguments))
            .or_else(|| self.flink_model(world, call, arguments))
            .or_else(|| self.json_model(world, call, arguments))
            .or_else(|| self.iterator_model(world, call, arguments))
            .or_else(|| self.collection_model(world, call, arguments));
        match (found, &*call.name, arguments) {
            (Some(found), ..) => Ok(Some(found)),
            (_, "forEach", [over, Value::Lambda(action)]) => self.for_each(world, over, action),
            (_, "forEachRemaining", [rest, Value::Lambda(action)]) => {
                self.for_each_remaining(world, rest, action)
            }
            (_, "readValue", _) => self.read_value(world, arguments),
            _ => self.object_model(world, call, arguments),
        }
    }
}
