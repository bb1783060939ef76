//! A window of any assigner and trigger, and a `join` or a `coGroup` over one.

use crate::model::graph::Sight;
use serde::Deserialize;

use super::Lowered;
use crate::lang::batch::Reason;
use crate::lang::time::Delay;
use crate::model::graph::{Kind, Lineage, WindowFile};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Window {
    clock: Clock,
    /// The bounds of tumbling or sliding windows that are not staggered.
    fixed: Option<WindowFile>,
    /// For other windows, how long after its last tuple one ends at the least, if that is known.
    least_delay: Option<i64>,
    lateness: i64,
    /// The side output that gets late tuples.
    late_tag: Option<String>,
    function: Function,
    /// Whether its trigger pays no heed to the tuples.
    fires_by_time: bool,
    /// Whether a tuple's timestamp tells its windows, which keep it until they are discarded.
    follows_timestamps: bool,
    evicts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Clock {
    EventTime,
    ProcessingTime,
    /// A global window, such as a count window, goes by neither.
    None,
}

/// What is done with a window's tuples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Function {
    /// Each is reduced or aggregated as it comes.
    Folds,
    /// One of them is the result, as with `maxBy`.
    Selects,
    /// A function goes through them all, and may skip some.
    Iterates,
    CoGroups,
    /// Each pair gives one output.
    Joins,
    /// Each pair gives any number.
    FlatJoins,
}

impl Window {
    pub(super) fn lower(self, operator: &mut Lowered) {
        let file = &mut operator.file;
        let is_join = file.inputs.iter().any(|input| input.side.is_some());
        file.kind = if is_join { Kind::Join } else { Kind::Aggregate };
        file.selects = self.function == Function::Selects;
        file.pairs = match self.function {
            Function::Joins | Function::FlatJoins => Some(true),
            Function::CoGroups => Some(false),
            Function::Folds | Function::Selects | Function::Iterates => None,
        };
        let has_unseen_losses = self.function == Function::FlatJoins
            || self.evicts && self.clock == Clock::EventTime && self.fixed.is_none();
        file.traced = Some(if has_unseen_losses { Sight::Partial } else { Sight::Whole });
        (file.tells_held, file.numbers_arrivals) = (true, true);
        operator.records_keys = true;
        operator.sends_late_tuples(0, self.late_tag.as_ref());
        self.place_in_time(operator);
        if self.evicts {
            self.lose_by_evicting(operator);
            operator.lineage_by_stand_in(Lineage::Earlier);
        } else {
            self.lose_tuples(operator);
            operator.lineage = Some(self.lineage());
        }
    }

    fn place_in_time(&self, Lowered { file, .. }: &mut Lowered) {
        file.window = self.fixed;
        file.lateness = (self.clock == Clock::EventTime).then_some(self.lateness);
        file.processing_time = self.clock == Clock::ProcessingTime;
        file.timeless = self.clock == Clock::None;
        let delay = self.fixed.is_none().then_some(Delay { min: self.least_delay, max: None });
        file.inputs.iter_mut().for_each(|input| input.delay = delay);
    }

    fn lose_tuples(&self, operator: &mut Lowered) {
        use Reason::*;
        operator.taps = &[
            Late, PartlyLate, NoOutput, Diverted, Superseded, Unmatched, Paired, Acted, PassedOver,
            Held, Abandoned,
        ];
        if !self.fires_by_time {
            operator.may_drop("records in windows that its trigger has not fired");
        } else if self.clock == Clock::ProcessingTime {
            operator.may_drop("the windows that are open when the input ends");
        }
        match self.function {
            Function::FlatJoins => operator.may_drop(
                "pairs for which it emits nothing, in a window where it emits output for others",
            ),
            Function::Iterates | Function::CoGroups => operator.may_drop(
                "records for which it emits nothing, in a window where it emits output for others",
            ),
            Function::Folds | Function::Selects | Function::Joins => {}
        }
    }

    /// Only a stand-in can watch such a window, and it knows late tuples only by fixed bounds.
    fn lose_by_evicting(&self, operator: &mut Lowered) {
        use Reason::*;
        operator.taps = &[Late, PartlyLate, Acted, PassedOver, Held, Abandoned];
        operator.may_drop(match self.clock == Clock::EventTime && self.fixed.is_none() {
            true => "anything",
            false => "records that its evictor removes, and windows for which it emits no result",
        });
    }

    fn lineage(&self) -> Lineage {
        if self.follows_timestamps {
            Lineage::Window
        } else if self.fires_by_time {
            Lineage::Placed
        } else {
            Lineage::Triggered
        }
    }
}
