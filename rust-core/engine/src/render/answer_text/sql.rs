//! Causes in the terms of SQL: the test that rows failed, and a result that was taken back.

use super::because::Told;
use super::{Page, grouped};
use crate::explain::answer::because::Grade;
use crate::explain::answer::near::Fate;
use crate::explain::answer::rejection::Rejection;
use crate::explain::answer::sql::TakenBack;
use crate::explain::answer::waiting::Cause;
use crate::explain::answer::{Bound, Finding, Row};
use crate::lang::value::Value;
use crate::lang::wording::{attributes, brief};
use crate::model::graph::sql::Rule;

const CONJUNCTS_NAMED: usize = 2;

/// What a finding calls the things that it counts.
pub(super) fn noun(finding: &Finding) -> &'static str {
    if finding.sql.is_some() { "row" } else { "record" }
}

/// The words that go before a count which is not exact.
pub(super) fn hedge(finding: &Finding) -> &'static str {
    match finding.bound {
        Some(Bound::AtLeast) => "at least ",
        Some(Bound::AtMost) => "up to ",
        None => "",
    }
}

/// A column that the query gave no name is named after its expression, which needs no quotes here.
pub(super) fn unquoted(condition: &str) -> String {
    let parts: Vec<&str> = condition.split('"').collect();
    let is_in_text = |at: usize| parts[..at].concat().matches('\'').count() % 2 == 1;
    let each = parts.iter().enumerate().map(|(at, part)| match at % 2 {
        1 if part.contains(['(', ' ']) && !is_in_text(at) => part.to_string(),
        1 => format!("\"{part}\""),
        _ => part.to_string(),
    });
    if parts.len() % 2 == 1 { each.collect() } else { condition.into() }
}

/// The tests that a finding's rows failed, in words that follow "dropped 3 rows".
pub(super) fn failed_tests(finding: &Finding) -> Option<String> {
    let fix = finding.fix.as_ref().filter(|_| finding.sql.is_some())?;
    let first = fix.rejections.first()?;
    let named = |it: &Rejection| match it.count == fix.examined {
        true => format!("by {}", unquoted(&it.conjunct)),
        false => format!("{} by {}", grouped(it.count), unquoted(&it.conjunct)),
    };
    let tests: Vec<String> = fix.rejections.iter().take(CONJUNCTS_NAMED).map(named).collect();
    let joint = if first.count == fix.examined { " " } else { ", " };
    let detail = match (&first.nulls, &first.subject, &first.values[..]) {
        (Some((column, count)), ..) => {
            let whom = match (*count, fix.examined) {
                (1, 1) => "Its".into(),
                (count, all) if count == all => "For all of them".into(),
                (count, _) => format!("For {} of them", grouped(count)),
            };
            format!(". {whom} {} is NULL, so the test is UNKNOWN", unquoted(column))
        }
        (_, Some(subject), [(value, _)]) => format!(": {} was {}", unquoted(subject), brief(value)),
        _ => String::new(),
    };
    Some(format!("{joint}{}{detail}", tests.join(", and ")))
}

/// What to do about a watermark that is held back, where a script has its own way to.
pub(super) fn advice(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::SilentPartition | Cause::QuietInput => {
            "Send it data, or SET 'table.exec.source.idle-timeout', for example to '1 min', so that it is ignored while it is silent."
        }
        Cause::NoSplit => {
            "Lower the parallelism to the number of partitions, or SET 'table.exec.source.idle-timeout', for example to '1 min'."
        }
        Cause::NoWatermarks => {
            "Check that rows reach it, and that the column of its table's WATERMARK is not NULL."
        }
        Cause::NotAdvancing => {
            "Check the column of its table's WATERMARK, and whether one row's time was far ahead of the rest."
        }
        _ => return None,
    })
}

/// NOT IN takes a NULL on either side for a possible match, which surprises most people.
pub(super) fn on_nulls(finding: &Finding, other: &Value) -> &'static str {
    let Some(Rule::Pairing(rule)) = finding.sql.as_ref().and_then(|sql| sql.rule.as_ref()) else {
        return "";
    };
    let is_null = |name: &String| {
        let null = (name.as_str().into(), Value::Null);
        let mut rows = finding.samples.iter().take(1).map(|it| &it.tuple.attributes).chain([other]);
        rows.any(|row| matches!(row, Value::Struct(columns) if columns.contains(&null)))
    };
    let mut tests = rule.conditions.iter().filter(|it| it.text.contains("IS NULL"));
    if tests.any(|it| it.reads.iter().any(is_null)) {
        ". With a NULL on either side, NOT IN is never true"
    } else {
        ""
    }
}

fn columns(row: &Row) -> String {
    attributes(&row.tuple.attributes)
}

impl TakenBack {
    pub(super) fn in_words(&self) -> String {
        let fate = match &self.replaced_by {
            Some(row) => format!("replaced by ({})", columns(row)),
            None => "taken back".into(),
        };
        let by = self.by.as_ref().map(|(at, row)| {
            let change = if row.is_retraction() { "lost the row" } else { "received the row" };
            format!(" when {at} {change} ({})", columns(row))
        });
        let deletions = self.row.why.as_ref().and_then(|why| why.deletions_in_words());
        let by = deletions.map(|words| format!(": {words}")).or(by);
        format!(
            "{} had the row ({}), which was {fate}{}",
            self.at,
            columns(&self.row),
            by.unwrap_or_default()
        )
    }
}

impl Page<'_> {
    /// A result that was taken back, and the drop of a row like it, which may be its next version.
    pub(super) fn taken_back(&self, result: &TakenBack) -> Told {
        let mut lines = vec![result.in_words()];
        if let Some(near) = self.answer.trail.near.as_ref().filter(|it| it.fate == Fate::Dropped) {
            let told = self.near(near);
            lines.extend([told.text].into_iter().chain(told.evidence));
        }
        Told::new("retracted", Grade::Proven, lines).at(&result.at, &None)
    }
}
