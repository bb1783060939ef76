//! The results, the facts by key, and the drops that do not lead the answer.

use super::Told;
use super::{Page, Passage, counted, fix, grouped, late, names, reasons};
use crate::explain::answer::because::{Because, Grade, Suspect};
use crate::explain::answer::pattern::Matching;
use crate::explain::answer::story::Story;
use crate::explain::answer::{Finding, Marker, Row};
use crate::model::translate::Role;

/// With the one that leads.
const FINDINGS_IN_FULL: usize = 3;

fn ignored_conditions(finding: &Finding) -> String {
    let ignored = finding.translated.ignored.iter().map(|ignored| ignored.condition.as_str());
    ignored.collect::<Vec<_>>().join(", ")
}

/// Drops that are alike in this are equally good as a cause.
fn sharpness(suspect: &Suspect) -> Option<usize> {
    match suspect.grade() {
        Grade::Proven => Some(suspect.finding.translated.ignored.len()),
        Grade::Likely => Some(0),
        Grade::Possible => None,
    }
}

/// What the inputs of a keyed operator took and what it gave, in a few words.
fn counts_by_key(sides: &[Finding]) -> String {
    let facts = sides.iter().enumerate().map(|(at, finding)| {
        let count = grouped(finding.count);
        match (finding.side.as_deref(), at) {
            (Some("out"), _) => format!("emitted {count}"),
            (Some(side), _) if finding.is_broadcast => format!("{side} {count} by broadcast"),
            (Some(side), 0) => format!("{side} received {count}"),
            (Some(side), _) => format!("{side} {count}"),
            (None, _) => format!("received {count}"),
        }
    });
    let aside = Some(sides[0].sent_aside()).filter(|count| *count > 0);
    let aside = aside.map(|count| format!("sent {} to side outputs", grouped(count)));
    facts.chain(aside).collect::<Vec<_>>().join(", ")
}

/// What kind of operator it is at, and where in the user's code.
pub(in crate::render) fn about(finding: &Finding) -> String {
    match &finding.location {
        _ if finding.sql.is_some() => "SQL".into(),
        Some(at) => format!("{}, {at}", finding.kind_name),
        None => finding.kind_name.to_string(),
    }
}

impl Page<'_> {
    pub(super) fn results(&mut self) {
        for witness in self.answer.witnesses().filter(|witness| witness.count > 0) {
            let what = match witness.count - witness.certain {
                _ if witness.changes.is_some() && witness.certain == 0 => {
                    format!("{} that may have been replaced", counted(witness.count, "row"))
                }
                0 => counted(witness.count, "result"),
                unsure => format!(
                    "{}, {} of them uncertain",
                    counted(witness.count, "result"),
                    grouped(unsure)
                ),
            };
            let verb = if witness.relations.is_recorded_by_key() { "emitted" } else { "received" };
            self.block(Suspect { finding: witness, likely: None }, &format!("{verb} {what}"));
        }
    }

    /// What would have let some tuples through, a few of them, and what was not checked of them.
    pub(super) fn evidence(&self, Suspect { finding, likely }: Suspect) -> Vec<String> {
        let is_checked =
            |condition: &String| likely.is_some_and(|it| it.condition.has_part(condition));
        let ignored = finding.translated.ignored.iter().filter(|it| !is_checked(&it.condition));
        let ignored = ignored.map(|it| match likely {
            Some(_) => format!("not proven here: {}", it.condition),
            None => format!("not checked here: {} ({})", it.condition, it.why),
        });
        let decided = match &finding.groups[..] {
            [only]
                if (only.count == 1 || self.groups(&finding.groups, 1).is_empty())
                    && !matches!(self.lead, Some(Because::Dropped(it)) if std::ptr::eq(it.finding, finding)) =>
            {
                let place = only.nearest.step.site.at.clone().unwrap_or_default();
                vec![format!("{place}  {}", self.decision(&only.nearest, &[], None))]
            }
            groups => self.groups(groups, 1),
        };
        let lines = fix::lines(finding).into_iter().chain(decided).chain(self.samples(finding));
        lines.chain(late::lines(finding, self.zone)).chain(ignored).collect()
    }

    fn block(&mut self, suspect: Suspect, what: &str) {
        let finding = suspect.finding;
        self.passages.push(Passage::Finding {
            input: finding.input,
            at: finding.at.clone(),
            about: about(finding),
            what: what.into(),
            marker: if suspect.likely.is_some() { "likely" } else { finding.marker.name() },
            lines: self.evidence(suspect),
        });
    }

    fn leads_with(&self, story: &Story) -> bool {
        matches!(self.lead, Some(Because::Kept(lead)) if std::ptr::eq(lead, story))
    }

    pub(super) fn keys(&mut self) {
        let key = self.answer.request.errand.key().unwrap_or_default();
        for sides in self.answer.by_key() {
            let told = sides.iter().filter(|finding| !finding.is_witness());
            let mut rows: Vec<&Row> = told.flat_map(|finding| &finding.samples).collect();
            rows.sort_by_key(|row| row.arrival);
            let story = self.answer.story_at(&sides[0].operator).filter(|it| !self.leads_with(it));
            rows.retain(|_| story.is_none());

            self.passages.push(Passage::Key {
                input: sides[0].input,
                at: sides[0].operator.clone(),
                what: format!("key {key}: {}", counts_by_key(sides)),
                lines: rows.into_iter().map(|row| self.fact(sides, row)).collect(),
                story: story.map(|it| self.story(it)).unwrap_or_default(),
                stages: story.and_then(Story::matching).map(Matching::tallies).unwrap_or_default(),
            });
        }
        for story in &self.answer.trail.stories {
            if !self.leads_with(story) && !story.is_of_the_key_asked() {
                let key = story.key.as_ref().map(|key| format!("key {}: ", super::rows::key(key)));
                let counts =
                    (!story.first().relations.groups()).then(|| counts_by_key(&story.sides));
                let what = [counts, story.turn.as_ref().map(|turn| self.point(story, &turn.point))];
                self.passages.push(Passage::Key {
                    input: story.first().input,
                    at: story.first().operator.clone(),
                    what: key.unwrap_or_default()
                        + &what.into_iter().flatten().collect::<Vec<_>>().join("; "),
                    lines: self.groups(&story.groups, super::story::MOMENTS_TOLD),
                    story: self.story(story),
                    stages: story.matching().map(Matching::tallies).unwrap_or_default(),
                });
            }
        }
        for parts in &self.answer.trail.passed_over {
            if !matches!(self.lead, Some(Because::PassedOver(lead)) if std::ptr::eq(lead, parts)) {
                let Told { text, location, .. } = self.passed_over(parts);
                self.passages.push(Passage::Break);
                self.labelled(
                    "Within",
                    [text + &location.map(|at| format!("   ({at})")).unwrap_or_default()],
                );
            }
        }
    }

    pub(super) fn findings(&mut self) {
        let mut suspects = self.answer.suspects();
        let best = suspects.first().and_then(sharpness);
        let is_told = match self.lead {
            Some(Because::Dropped(_)) => true,
            Some(Because::Misplaced(_)) => self
                .answer
                .sharpest()
                .is_some_and(|it| it.finding.samples.iter().any(|row| row.went_unread)),
            _ => false,
        };
        suspects.drain(..usize::from(is_told));
        let first = suspects.iter().take(FINDINGS_IN_FULL - usize::from(is_told));
        let in_full = first.take_while(|it| best.is_some() && sharpness(it) == best).count();
        for suspect in &suspects[..in_full] {
            self.block(
                *suspect,
                &format!("dropped {}{}", self.suspected(*suspect), reasons(suspect.finding)),
            );
        }
        self.passages.push(Passage::Break);
        self.other_drops(&suspects[in_full..], best);
        self.inputs_with_none();
    }

    fn other_drops(&mut self, rest: &[Suspect], best: Option<usize>) {
        let summary = |suspect: &Suspect| {
            let finding = suspect.finding;
            if suspect.likely.is_some() {
                return format!(
                    "{} dropped {}{}",
                    finding.at,
                    self.suspected(*suspect),
                    reasons(finding)
                );
            }
            let marker = (finding.marker != Marker::Complete)
                .then(|| format!(" ({})", finding.marker.name()));
            let unchecked = Some(ignored_conditions(finding)).filter(|text| !text.is_empty());
            format!(
                "{} dropped {}{}{}{}{}{}",
                finding.at,
                super::sql::hedge(finding),
                grouped(finding.count),
                reasons(finding),
                marker.unwrap_or_default(),
                fix::summary(finding),
                unchecked.map(|text| format!("; not checked: {text}")).unwrap_or_default()
            )
        };
        let (blind, sharp): (Vec<&Suspect>, Vec<&Suspect>) =
            rest.iter().partition(|it| sharpness(it).is_none());
        let (equal, looser): (Vec<&Suspect>, Vec<&Suspect>) =
            sharp.iter().partition(|it| sharpness(it) == best);
        let [equal, looser] =
            [equal, looser].map(|some| some.into_iter().map(summary).collect::<Vec<_>>());
        self.labelled("Also", equal);
        self.labelled("Looser", looser);
        let unchecked = blind.iter().map(|Suspect { finding, .. }| {
            let why = finding.translated.ignored.first().map_or("", |ignored| &ignored.why);
            format!(
                "{} dropped {}{}, which may be unrelated: {why}",
                finding.at,
                super::sql::hedge(finding),
                counted(finding.count, super::sql::noun(finding))
            )
        });
        self.labelled("Unchecked", unchecked);
        let answer = self.answer;
        let unrelated =
            || answer.findings.iter().filter(|it| it.count > 0 && answer.is_unrelated(it));
        let sought =
            answer.conditions.iter().filter(|it| it.identifies()).map(|it| it.text.as_str());
        let sought = sought.collect::<Vec<_>>().join(" AND ");
        let searched = unrelated()
            .map(|it| format!("{} dropped {}", it.at, grouped(it.count)))
            .collect::<Vec<_>>()
            .join(", ");
        self.labelled(
            "Searched",
            (!searched.is_empty()).then(|| format!("{searched}: none was seen to have {sought}")),
        );

        // Why tuples were late is worth saying even where they may be the wrong tuples.
        let late = rest.iter().map(|it| it.finding).chain(unrelated()).flat_map(|finding| {
            late::lines(finding, self.zone)
                .into_iter()
                .map(|line| format!("{}: {line}", finding.at))
        });
        self.labelled("Late", late.collect::<Vec<_>>());
    }

    fn inputs_with_none(&mut self) {
        let upstream = || {
            self.answer.findings.iter().filter(|finding| finding.translated.role == Role::Upstream)
        };
        // The nearest record may have been dropped for the very value in which it differs.
        let nearest = self.answer.trail.near.as_ref().map(|near| near.finding.input);
        let idle: Vec<&Finding> =
            upstream().filter(|it| it.count == 0 && Some(it.input) != nearest).collect();
        let answer = self.answer;
        let is_seen_whole = |finding: &Finding| answer.sees_whole(finding);
        let mut list = |label: &str, belongs: &dyn Fn(&Finding) -> bool, words: &str| {
            let listed = names(idle.iter().copied().filter(|finding| belongs(finding)));
            self.labelled(label, (!listed.is_empty()).then(|| format!("{listed}: {words}")));
        };
        list(
            "Ruled out",
            &|f| f.marker == Marker::Complete && is_seen_whole(f),
            "nothing that fits the question was dropped",
        );
        list(
            "Ruled out",
            &|f| f.marker == Marker::Unsatisfiable,
            "no record there could lead to the result",
        );
        list(
            "So far",
            &|f| f.marker == Marker::Running && is_seen_whole(f),
            "nothing that fits the question was dropped",
        );
        list(
            "Not known",
            &|f| f.marker != Marker::Unsatisfiable && !is_seen_whole(f),
            "no drop that fits the question was seen, but some drops there may go unseen",
        );
    }
}
