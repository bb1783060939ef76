//! What an operator does to tuples, in the terms that the rest of the engine reasons in.
//!
//! A graph file names a [`Kind`] for each operator. It is lowered here, once, and the compiler keeps
//! it from the layers above the model.

use super::{Kind, OperatorFile};

/// How an operator's results relate to its inputs, and how it loses tuples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Relations {
    /// Where a result's timestamp comes from.
    pub time: TimeRelation,
    /// Where a result's attributes come from.
    pub attributes: AttributeRelation,
    /// How a tuple may come to give no result.
    pub losses: Losses,
    /// Whether what it takes is the job's results. It then has no output.
    pub is_sink: bool,
}

/// Where the timestamp of an operator's result comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeRelation {
    /// From outside the job.
    Read,
    /// The operator sets it anew, and makes the watermarks that go with it.
    Assigned,
    /// From the one tuple that it was made of, unless the input has a delay.
    Kept,
    /// From a group of tuples, by the operator's window or its inputs' delays.
    Grouped,
    /// From anywhere.
    Unknown,
}

/// Where the attributes of an operator's result come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AttributeRelation {
    /// From outside the job.
    Read,
    /// The result is the tuple that came in.
    Kept,
    /// From one tuple, by the mappings.
    Computed,
    /// From a group of one input's tuples.
    Folded,
    /// From tuples of two inputs.
    Joined,
    /// From any earlier tuples. Only the mappings tell more.
    Unknown,
}

/// How a tuple that an operator takes may come to give no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Losses {
    /// It cannot.
    None,
    /// By failing a test, and in no other way.
    Rejections,
    /// In the ways that the operator's taps record.
    Drops,
    /// In any way, but all that it takes and gives can be recorded by key.
    UnknownByKey,
    /// In any way.
    Unknown,
}

impl Relations {
    pub(super) fn of(written: &OperatorFile) -> Relations {
        use {AttributeRelation as Attributes, TimeRelation as Time};
        let (time, attributes, losses) = match written.kind {
            Kind::Source => (Time::Read, Attributes::Read, Losses::None),
            Kind::Filter => (Time::Kept, Attributes::Kept, Losses::Rejections),
            Kind::Map if written.flat => (Time::Kept, Attributes::Computed, Losses::Drops),
            Kind::Map => (Time::Kept, Attributes::Computed, Losses::None),
            Kind::Aggregate => (Time::Grouped, Attributes::Folded, Losses::Drops),
            Kind::Join => (Time::Grouped, Attributes::Joined, Losses::Drops),
            Kind::Timestamps => (Time::Assigned, Attributes::Kept, Losses::None),
            Kind::Keyed => (Time::Unknown, Attributes::Unknown, Losses::UnknownByKey),
            Kind::Opaque => (Time::Unknown, Attributes::Unknown, Losses::Unknown),
            Kind::Sink => (Time::Kept, Attributes::Kept, Losses::None),
        };
        Relations { time, attributes, losses, is_sink: written.kind == Kind::Sink }
    }

    /// Whether its tuples come from outside the job.
    pub fn reads(self) -> bool {
        self.attributes == AttributeRelation::Read
    }

    /// Whether a result has the timestamp of the tuple that it came of.
    pub fn keeps_time(self) -> bool {
        self.time == TimeRelation::Kept
    }

    /// Whether it gives its tuples new timestamps.
    pub fn assigns_time(self) -> bool {
        self.time == TimeRelation::Assigned
    }

    /// Whether it holds tuples back, to make results of several.
    pub fn groups(self) -> bool {
        self.time == TimeRelation::Grouped
    }

    /// Whether a result is the very tuple that came in.
    pub fn keeps_attributes(self) -> bool {
        self.attributes == AttributeRelation::Kept
    }

    /// Whether each result is computed from one tuple.
    pub fn computes(self) -> bool {
        self.attributes == AttributeRelation::Computed
    }

    /// Whether a result is made of tuples of two inputs.
    pub fn joins(self) -> bool {
        self.attributes == AttributeRelation::Joined
    }

    /// Whether it tests each tuple, and passes it on or rejects it.
    pub fn rejects(self) -> bool {
        self.losses == Losses::Rejections
    }

    /// Whether its probes record all that it takes and gives, by key.
    pub fn is_recorded_by_key(self) -> bool {
        self.losses == Losses::UnknownByKey
    }
}
