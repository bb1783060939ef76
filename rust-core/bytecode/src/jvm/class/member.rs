//! References to fields and methods, as instructions hold them.

use std::fmt;

use crate::Name;

/// A field by the class that declares it. With no owner, it is a part of a modelled object.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FieldId {
    pub(crate) owner: Name,
    pub(crate) name: Name,
}

impl FieldId {
    pub(crate) fn part(name: &str) -> FieldId {
        FieldId { owner: Name::default(), name: name.into() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FieldRef {
    pub(crate) class: Name,
    pub(crate) name: Name,
    pub(crate) descriptor: Name,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dispatch {
    Static,
    Special,
    Virtual,
    /// A reference to a constructor, which also makes the object.
    Construct,
}

impl Dispatch {
    /// The kinds of method handle are numbered as in the JVM specification's table 5.4.3.5-A.
    pub(crate) fn of_handle(kind: u8) -> Dispatch {
        match kind {
            6 => Dispatch::Static,
            7 => Dispatch::Special,
            8 => Dispatch::Construct,
            _ => Dispatch::Virtual,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub(crate) dispatch: Dispatch,
    pub(crate) owner: Name,
    pub(crate) name: Name,
    pub(crate) descriptor: Name,
}

impl Call {
    pub(crate) fn new(dispatch: Dispatch, owner: &str, name: &str, descriptor: &str) -> Call {
        Call { dispatch, owner: owner.into(), name: name.into(), descriptor: descriptor.into() }
    }

    pub(crate) fn has_receiver(&self) -> bool {
        matches!(self.dispatch, Dispatch::Special | Dispatch::Virtual)
    }

    /// The descriptor of each, without the receiver.
    pub(crate) fn parameters(&self) -> Vec<&str> {
        let mut rest =
            self.descriptor.split_once(')').map_or("", |(list, _)| list.trim_start_matches('('));
        let mut parameters = vec![];
        while let Some(kind) = rest.find(|c| c != '[') {
            let end = if rest[kind..].starts_with('L') { rest.find(';') } else { Some(kind) };
            let Some((parameter, after)) = end.and_then(|end| rest.split_at_checked(end + 1))
            else {
                break;
            };
            parameters.push(parameter);
            rest = after;
        }
        parameters
    }

    pub(crate) fn returns(&self) -> &str {
        self.descriptor.rsplit(')').next().unwrap_or_default()
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.name {
            "<init>" => write!(f, "new {}", simple_name(&self.owner)),
            name => write!(f, "{}.{name}", simple_name(&self.owner)),
        }
    }
}

pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_is_split_into_its_parameters_and_its_result() {
        let descriptor = "(I[[JLjava/lang/Long;[La/List;Z)Ljava/lang/String;";
        let call = Call::new(Dispatch::Static, "a/Rules", "name", descriptor);
        assert_eq!(call.parameters(), ["I", "[[J", "Ljava/lang/Long;", "[La/List;", "Z"]);
        assert_eq!(call.returns(), "Ljava/lang/String;");
    }

    #[test]
    fn a_constructor_is_named_as_it_is_written() {
        let call = Call::new(Dispatch::of_handle(8), "a/b/Order", "<init>", "()V");
        assert_eq!(call.to_string(), "new Order");
        assert!(call.parameters().is_empty() && !call.has_receiver());
    }
}
