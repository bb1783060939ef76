//! The checks for people. The caller makes each line safe for a terminal.

use std::collections::BTreeSet;

use crate::explain::check::coverage::Coverage;
use crate::explain::check::finding::Finding;
use crate::explain::check::lineage::Affected;
use crate::explain::check::paths::{Paths, Step};
use crate::explain::check::{
    Conflict, Ground, Impact, Never, Origins, Possibility, Report, Severity,
};
use crate::lang::wording::{counted, grouped};

const GAVE_UP: &str =
    "Some of the conditions were too large to analyse, so a contradiction may have been missed.";

fn indented(by: usize, lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(move |line| format!("{:by$}{line}", ""))
}

fn placed(at: &str, location: &Option<String>) -> String {
    location.as_ref().map_or(at.into(), |location| format!("{at}, {location}"))
}

/// Two columns.
fn aligned(rows: Vec<(String, String)>) -> Vec<String> {
    let width = rows.iter().map(|(head, _)| head.chars().count()).max().unwrap_or(0).min(60);
    rows.into_iter().map(|(head, rest)| format!("{head:width$}  {rest}")).collect()
}

fn paths_counted(count: u64) -> String {
    counted(count, "path") + if count == u64::MAX { " or more" } else { "" }
}

impl Never {
    pub(crate) fn lines(&self) -> Vec<String> {
        let row = |Conflict { kind, at, location, condition }: &Conflict| {
            let what = match kind {
                Ground::Predicate => format!("needs {condition}"),
                Ground::Filter => format!("keeps {condition}"),
                Ground::Mapping => format!("sets {condition}"),
                Ground::DeclaredMapping => format!("sets {condition} (declared)"),
                Ground::Key => format!("joins on {condition}"),
                Ground::Window => condition.clone(),
            };
            (placed(at.as_deref().unwrap_or("your condition"), location), what)
        };
        let caveats = [
            (
                self.declared,
                "This rests on a declared mapping, and holds only if that mapping is right.",
            ),
            (self.restored, "State that was restored may hold records that met other conditions."),
            (!self.minimal, "Not all of these may be needed."),
        ];
        let caveats = caveats.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.into());
        aligned(self.conflicts.iter().map(row).collect()).into_iter().chain(caveats).collect()
    }
}

impl Possibility {
    /// As `erebus check` prints it for a predicate.
    pub fn lines(&self) -> Vec<String> {
        let Possibility { predicate, of, .. } = self;
        let (headline, details) = match &self.never {
            Some(never) => (
                format!("NEVER     no result at {of} can have {predicate}; these conflict:"),
                never.lines(),
            ),
            None => (
                format!(
                    "POSSIBLE  nothing known of the job rules out a result at {of} with {predicate}"
                ),
                Vec::from_iter(self.gave_up.then(|| GAVE_UP.into())),
            ),
        };
        [headline].into_iter().chain(indented(10, details)).collect()
    }
}

impl Report {
    /// As `erebus check` prints it.
    pub fn lines(&self) -> Vec<String> {
        let verdict = if self.has_passed() { "PASSED" } else { "FAILED" };
        let counts = Severity::ALL.into_iter().filter(|severity| self.count(*severity) > 0);
        let mut counts: Vec<_> = counts.map(|own| counted(self.count(own), own.name())).collect();
        let allowed = self.findings.iter().filter(|finding| finding.allowed).count();
        counts.extend((allowed > 0).then(|| format!("{allowed} allowed")));
        let counts = if counts.is_empty() { "no findings".into() } else { counts.join(", ") };
        let operators = counted(self.operators as u64, "operator");
        let mut lines = vec![format!("{verdict}  {counts} in {operators}")];
        lines.extend(indented(8, self.gave_up.then(|| GAVE_UP.into())));
        for finding in self.findings.iter().filter(|finding| !finding.allowed) {
            let Finding { code, severity, at, location, message, help, never, .. } = finding;
            let heading = format!("{}[{}]  {}", severity.name(), code.name(), placed(at, location));
            lines.extend([String::new(), heading, format!("    {message}")]);
            lines.extend(indented(6, never.iter().flat_map(Never::lines)));
            lines.push(format!("    help: {help}"));
        }
        lines.extend(self.coverage.iter().flat_map(Coverage::lines));
        lines
    }
}

impl Coverage {
    fn lines(&self) -> Vec<String> {
        let having =
            |is_reached| self.operators.iter().filter(move |o| o.is_reached() == is_reached);
        let unheard: Vec<_> = having(None).map(|operator| operator.at.as_str()).collect();
        let mut details = vec![format!(
            "records reached {} of {}{}",
            having(Some(true)).count(),
            counted(self.operators.len() as u64, "operator"),
            self.caveat()
        )];
        details.extend(
            (!unheard.is_empty())
                .then(|| format!("it is not known whether any reached {}", unheard.join(", "))),
        );
        if self.unreached_paths.count > 0 {
            let (unreached, all) = (grouped(self.unreached_paths.count), paths_counted(self.paths));
            details.push(format!("no record went along {unreached} of {all} to a sink:"));
            details.extend(indented(2, self.unreached_paths.lines()));
        }
        let heading = format!("Coverage  run {} of {}, {}", self.run, self.job, self.state.name());
        [String::new(), heading].into_iter().chain(indented(10, details)).collect()
    }
}

fn joined(steps: &[Step], by: &str) -> String {
    steps.iter().map(Step::to_string).collect::<Vec<_>>().join(by)
}

impl Paths<Step> {
    fn lines(&self) -> Vec<String> {
        let (listed, is_cut) = (self.listed.len(), self.count > self.listed.len() as u64);
        let cut =
            is_cut.then(|| format!("these are the first {listed}; --limit lists up to 1,000"));
        self.listed.iter().map(|path| joined(path, " -> ")).chain(cut).collect()
    }
}

impl Origins {
    /// As `erebus check --paths` prints it.
    pub fn lines(&self) -> Vec<String> {
        let mut steps = self.paths.listed.iter().flatten();
        let note = (self.is_attribute && steps.any(|step| step.attribute.is_none()))
            .then(|| "Where no field is named, no mapping leads to one.".into());
        let heading = format!("{} comes by {}", self.of, paths_counted(self.paths.count));
        [heading].into_iter().chain(indented(4, self.paths.lines())).chain(note).collect()
    }
}

impl Impact {
    /// As `erebus check --affects` prints it.
    pub fn lines(&self) -> Vec<String> {
        let row = |Affected { at, kind_name, location, attributes, possibly, tests }: &Affected| {
            let names = |lead: &str, names: &BTreeSet<String>| {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                (!names.is_empty()).then(|| format!("{lead}{}", names.join(", ")))
            };
            let facts = [
                Some(kind_name.to_string()),
                tests.map_or(Some("may test it".into()), |tests| tests.then(|| "tests it".into())),
                names("in ", attributes),
                names("possibly in ", possibly),
            ];
            (placed(at, location), facts.into_iter().flatten().collect::<Vec<_>>().join("; "))
        };
        let count = counted(self.affected.len() as u64, "operator");
        let heading = format!("{} affects {count}", joined(&self.starts, ", "));
        [heading]
            .into_iter()
            .chain(indented(4, aligned(self.affected.iter().map(row).collect())))
            .collect()
    }
}
