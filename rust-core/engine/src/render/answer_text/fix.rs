//! What a filter keeps, what the dropped tuples had instead, and what to change.

use super::grouped;
use crate::explain::answer::Finding;
use crate::explain::answer::fix::Fix;
use crate::explain::answer::rejection::{Rejection, Test};
use crate::lang::value::Value;
use crate::lang::wording::brief;

const CONJUNCTS_SHOWN: usize = 3;
const VALUES_SHOWN: usize = 3;

pub(in crate::render) fn lines(finding: &Finding) -> Vec<String> {
    let Some(fix) = &finding.fix else { return vec![] };
    let mut lines = vec![];
    for rejection in fix.rejections.iter().take(CONJUNCTS_SHOWN) {
        lines.push(complaint(finding, rejection, fix));
        lines.extend(change(rejection, fix).map(|change| format!("  {change}")));
    }
    lines.extend(
        fix.lacks
            .as_ref()
            .map(|why| format!("The operator has a further condition, which is not known: {why}")),
    );
    lines.extend(fix.later.iter().map(|(filter, (count, keeps))| {
        format!("{filter} would drop {} anyway: it keeps {keeps}", share(*count, fix))
    }));
    if finding.sql.is_some() {
        lines = lines.iter().map(|line| super::sql::unquoted(line)).collect();
    }
    if fix.examined < finding.count {
        lines.push(format!("(this is based on {} of the records)", grouped(fix.examined)));
    }
    lines
}

/// Whether the first of those lines says what the operator's condition asks.
pub(super) fn has_complaint(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| !fix.rejections.is_empty())
}

/// For a finding that gets only a line.
pub(super) fn summary(finding: &Finding) -> String {
    let futile = finding
        .fix
        .as_ref()
        .filter(|fix| fix.dropped_later == fix.examined && fix.examined == finding.count);
    futile.map_or(String::new(), |fix| {
        format!(
            ", which {} would drop anyway",
            fix.later.keys().cloned().collect::<Vec<_>>().join(" or ")
        )
    })
}

fn share(count: u64, fix: &Fix) -> String {
    match (count, fix.examined) {
        (1, 1) => "it".into(),
        _ if count == fix.examined => "them all".into(),
        _ => format!("{} of them", grouped(count)),
    }
}

fn complaint(finding: &Finding, rejection: &Rejection, fix: &Fix) -> String {
    let Rejection { conjunct, subject, range, values, .. } = rejection;
    let (at, noun) = (&finding.at, super::sql::noun(finding));
    let keeps = format!("{at} keeps only {noun}s where {conjunct}");
    let which = if fix.examined < finding.count { "examined" } else { "dropped" };
    let who = match (rejection.count, fix.examined) {
        (1, 1) => format!("the {which} {noun}"),
        (count, all) if count == all => format!("the {which} {noun}s"),
        (count, _) => format!("{} of the {which} {noun}s", grouped(count)),
    };
    match (&rejection.test, subject, range) {
        (Test::Among(items), Some(subject), _) => {
            let mut expected: Vec<String> = items.iter().take(VALUES_SHOWN).map(brief).collect();
            expected.extend(
                (items.len() > VALUES_SHOWN)
                    .then(|| format!("{} more", items.len() - VALUES_SHOWN)),
            );
            format!(
                "{at} expects {subject} to be {}, but saw {}.",
                expected.join(" or "),
                commonest(values, rejection.count < fix.examined)
            )
        }
        (Test::Above | Test::Below, _, Some((least, greatest))) => {
            let span = if least == greatest {
                brief(least)
            } else {
                format!("{} to {}", brief(least), brief(greatest))
            };
            let null = if values.iter().any(|(value, _)| *value == Value::Null) {
                ", or NULL"
            } else {
                ""
            };
            let subject = subject.as_deref().unwrap_or("the value");
            format!("{keeps}. In {who}, {subject} was {span}{null}.")
        }
        (_, Some(subject), _) => {
            format!("{keeps}. In {who}, {subject} was {}.", commonest(values, false))
        }
        (_, None, _) => format!("{keeps}, which {who} failed."),
    }
}

fn commonest(values: &[(Value, u64)], always_counts: bool) -> String {
    let each = values.iter().take(VALUES_SHOWN).map(|(value, count)| {
        match values.len() > 1 || always_counts {
            true => format!("{} ({})", brief(value), grouped(*count)),
            false => brief(value),
        }
    });
    let more = values.len().checked_sub(VALUES_SHOWN).filter(|more| *more > 0);
    each.collect::<Vec<_>>().join(", ")
        + &more.map_or(String::new(), |more| format!(" and {} more", grouped(more as u64)))
}

fn change(rejection: &Rejection, fix: &Fix) -> Option<String> {
    let would = if fix.lacks.is_some() { "might" } else { "would" };
    let is_alone =
        fix.rejections.len() == 1 && rejection.count == fix.examined && fix.dropped_later == 0;
    match (&rejection.admits_one, &rejection.admits_all) {
        (Some((one, count)), Some(all)) if one != all && is_alone => {
            Some(format!("{one} {would} admit {}, and {all} {would} admit all", share(*count, fix)))
        }
        (Some((one, count)), Some(all)) if one != all => {
            Some(format!("{one} {would} admit {}; {all} would reject none", share(*count, fix)))
        }
        (Some((one, count)), _) => Some(format!("{one} {would} admit {}", share(*count, fix))),
        (None, Some(all)) => {
            Some(format!("{all} would reject none, but that change alone would not be enough"))
        }
        (None, None) => None,
    }
}
