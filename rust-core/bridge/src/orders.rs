//! Writes the plan's orders for the adapter, which has no reader of JSON.

use erebus_engine::lang::batch::Subject;
use erebus_engine::model::graph::{ColumnType, Timekeeping};
use erebus_engine::model::taps::{Orders, Tap};

/// Values in the form that the adapter's `Input` reads.
#[derive(Default)]
pub(crate) struct Output(pub(crate) Vec<u8>);

impl Output {
    pub(crate) fn int(&mut self, value: i32) {
        self.0.extend(value.to_be_bytes());
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.int(text.len() as i32);
        self.0.extend(text.as_bytes());
    }

    pub(crate) fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Output, &T)) {
        self.int(items.len() as i32);
        items.iter().for_each(|item| write(self, item));
    }
}

/// In the order in which the adapter's `Orders` reads them. A constant of an enum goes by its name.
pub(crate) fn written(orders: &Orders) -> Vec<u8> {
    let mut out = Output::default();
    out.text(match orders.timekeeping {
        Timekeeping::Event => "EVENT",
        Timekeeping::Arrival => "ARRIVAL",
        Timekeeping::Either => "EITHER",
    });
    out.list(&orders.operators, |out, operator| {
        let traits = [
            ("WATCHED", operator.is_watched),
            ("SERIALISES", operator.serialises),
            ("HAS_LINKS", operator.has_links),
            ("HAS_MAPPINGS", operator.has_mappings),
            ("MAY_CHANGE_INPUT", operator.may_change_input),
            ("HAS_KEY", operator.has_key),
        ];
        let held: Vec<_> = traits.into_iter().filter(|(_, holds)| *holds).collect();
        out.list(&held, |out, (name, _)| out.text(name));
        out.list(&operator.taps, write_tap);
    });
    out.0
}

fn write_tap(out: &mut Output, tap: &Tap) {
    out.int(tap.id);
    out.text(&tap.name);
    out.text(match tap.subject {
        Subject::Input => "INPUT",
        Subject::Output => "OUTPUT",
        Subject::Nothing => "NOTHING",
    });
    out.list(&tap.columns, |out, column| {
        out.text(column.name);
        out.text(match column.ty {
            ColumnType::Long => "LONG",
            ColumnType::Key => "KEY",
            ColumnType::Tuple => "TUPLE",
        });
    });
}
