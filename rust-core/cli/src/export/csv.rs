//! `--format csv`, in which nothing acts on a spreadsheet or a terminal.

use std::io::{IsTerminal, stdout};

use csv::{QuoteStyle, WriterBuilder};
use erebus_engine::explain::answer::Row;
use erebus_engine::lang::time::Zone;
use erebus_engine::lang::value::Value;
use erebus_engine::render::table::{Kind, Table, cell_text};
use erebus_engine::terminal::printable;
use erebus_engine::{Error, Result};

use super::Export;
use crate::output::Output;

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct Csv {
    table: Table,
    zone: Zone,
    is_terminal: bool,
}

impl Csv {
    pub fn start(table: Table, zone: Zone, output: &mut Output) -> Result<Csv> {
        let header = table.columns().iter().map(|column| field(&printable(&column.name)));
        write_record(header, output)?;
        Ok(Csv { table, zone, is_terminal: stdout().is_terminal() })
    }
}

impl Export for Csv {
    fn write(&mut self, at: &str, row: &Row, output: &mut Output) -> Result<()> {
        let cells = self.table.columns().iter().zip(self.table.cells(at, row));
        let fields = cells.map(|(column, cell)| match (column.kind, cell) {
            (_, Value::Null) => String::new(),
            (Kind::Instant, Value::Long(millis)) => self.zone.iso(millis).unwrap_or_default(),
            (_, cell) if self.is_terminal => field(&printable(&cell_text(&cell))),
            (_, cell) => field(&printable_but_for_layout(&cell_text(&cell))),
        });
        write_record(fields, output)
    }
}

fn write_record(fields: impl Iterator<Item = String>, output: &mut Output) -> Result<()> {
    let mut builder = WriterBuilder::new();
    builder.quote_style(QuoteStyle::Never).buffer_capacity(256);
    let mut line = vec![];
    let written = builder.from_writer(&mut line).write_record(fields);
    written.map_err(|error| Error::internal(format!("cannot write CSV: {error}")))?;
    output.bytes(&line)
}

/// Quoted here, since no style of the writer's tells the empty string from NULL.
fn field(text: &str) -> String {
    let guard = if is_formula(text) { "'" } else { "" };
    if text.is_empty() || text.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{guard}{}\"", guarded_within(text).replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// A spreadsheet that splits at semicolons does not see our quotes, so for it a cell starts after
/// each semicolon and line break.
fn guarded_within(text: &str) -> String {
    let pieces = text.split_inclusive([';', '\n']).enumerate().map(|(at, piece)| {
        let cell = piece.trim_start_matches(|c: char| c == '"' || c.is_whitespace());
        let needs_guard = at > 0 && has_sign(cell.trim_end_matches([';', '\r', '\n']));
        format!("{}{piece}", if needs_guard { "'" } else { "" })
    });
    pieces.collect()
}

fn is_formula(text: &str) -> bool {
    has_sign(text) || text.starts_with(['\t', '\r'])
}

fn has_sign(text: &str) -> bool {
    let is_negative_number = text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    text.trim_start().starts_with(FORMULA_SIGNS) && !is_negative_number
}

/// A file keeps tabs and line breaks. It may yet be shown, so it holds no other control character.
fn printable_but_for_layout(text: &str) -> String {
    let pieces = text.split_inclusive(['\t', '\n']).map(|piece| {
        let body = piece.strip_suffix("\r\n").or(piece.strip_suffix(['\t', '\n'])).unwrap_or(piece);
        printable(body) + &piece[body.len()..]
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_negative_numbers_stay_numbers() {
        for formula in ["=1+1", "+1", "-1+1", "@SUM(A1)", " =A1", "＝A1", "-Infinity", "-"] {
            assert_eq!(field(formula), format!("'{formula}"));
        }
        for plain in ["-5", "-0.5", "-1e-7", "-9223372036854775808", "a=b", "it's", "NaN"] {
            assert_eq!(field(plain), plain);
        }
        assert_eq!(field("\n=A1"), "\"'\n'=A1\"");
        assert_eq!(field("x;=1+1; @A1;-2;y"), r#""x;'=1+1;' @A1;-2;y""#);
        assert_eq!(field("x\r\n\"=1"), "\"x\r\n'\"\"=1\"");
        assert_eq!(field("\tx"), "\"'\tx\"");
        assert_eq!(field(r#"=T("a,b")"#), r#""'=T(""a,b"")""#);
    }

    #[test]
    fn the_empty_string_is_quoted() {
        assert_eq!(field(""), r#""""#);
    }

    #[test]
    fn only_tabs_and_line_breaks_are_kept() {
        assert_eq!(
            printable_but_for_layout("a\tb\r\nc\n\x1b[2J\rd\u{9b}\0"),
            "a\tb\r\nc\n\\u{1b}[2J\\rd\\u{9b}\\u{0}"
        );
    }
}
