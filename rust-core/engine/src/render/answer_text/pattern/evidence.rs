//! What stands beneath the sentence: the near misses, the other attempts, and the events.

use super::PatternText;
use crate::explain::answer::pattern::Lead;
use crate::explain::answer::pattern::attempt::{Attempt, Cause, Setback};
use crate::lang::wording::{counted, grouped};
use crate::render::answer_text::late;
use crate::render::answer_text::story::{Line, MOMENTS_TOLD, Moment};

const OTHER_ENDS_TOLD: usize = 2;

impl PatternText<'_> {
    /// What the sentence leaves out.
    pub(in crate::render::answer_text) fn evidence(&self) -> Vec<String> {
        let matching = self.matching;
        let mut lines = vec![];
        match &matching.lead {
            Lead::Late { event, helps: true, .. }
                if matching.rows[*event].tuple.rowtime.is_some() =>
            {
                let finding = matching.lateness.iter();
                lines.extend(finding.flat_map(|it| late::lines(it, self.page.zone)));
            }
            Lead::Late { .. } => {}
            _ if matching.late.is_empty() => {}
            _ => lines.push(format!(
                "the pattern also dropped {} as late",
                counted(matching.late.len() as u64, "event")
            )),
        }
        if let Lead::Ended(at, next) = matching.lead
            && let Setback { cause: Cause::TimedOut(deadline), from, refused, .. } =
                self.setback(at)
        {
            lines.extend(match self.blames_refusal(at, next) {
                true => next.map(|it| self.missed(it, *deadline, *from)),
                false => (refused.count > 0)
                    .then(|| format!("meanwhile {}", self.refusals(refused, *from))),
            });
        }
        if let Lead::Ended(at, _) = matching.lead {
            lines.extend(self.nearer_miss(at));
            lines.extend(self.other_ends(at));
        }
        if !matching.unsorted.is_empty() && !matches!(matching.lead, Lead::Unsorted) {
            let events = counted(matching.unsorted.len() as u64, "event");
            lines.push(format!(
                "the pattern has yet to sort {events}, which the watermark has not passed"
            ));
        }
        lines
    }

    /// What the stage had refused before the event that broke the match, if that came nearer.
    fn nearer_miss(&self, attempt: usize) -> Option<String> {
        let Setback { cause: Cause::Broken(Some(last)), refused, .. } = self.setback(attempt)
        else {
            return None;
        };
        let nearest = refused.nearest.as_ref().filter(|it| it.is_nearer_than(last))?;
        let (stage, event) = (self.stage(nearest.state), self.mention(nearest.event));
        Some(format!("before that, {stage} rejected {event}: {}", self.ground(nearest)))
    }

    /// The attempts that got as far as the lead, and ended in other ways.
    fn other_ends(&self, lead: usize) -> Vec<String> {
        let (matching, stages) = (self.matching, &self.matching.stages);
        let manner = |attempt: &Attempt| {
            let line = match &attempt.setback.as_ref()?.cause {
                Cause::Broken(Some(it)) => Some((it.class.clone(), it.location(stages))),
                _ => None,
            };
            Some((matching.outcome(attempt).0, line))
        };
        let mut told = vec![manner(&matching.attempts[lead])];
        let others = matching.attempts.iter().enumerate().rev().filter(|(_, attempt)| {
            let is_as_far =
                |it: &Setback| stages.lacks(it.from) == stages.lacks(self.setback(lead).from);
            let is_news = attempt.holds.is_empty()
                && !attempt.has_matched
                && attempt.setback.as_ref().is_some_and(is_as_far)
                && !told.contains(&manner(attempt));
            told.extend(is_news.then(|| manner(attempt)));
            is_news
        });
        let line = |(at, attempt)| {
            format!("{} got as far, but {}", self.began(attempt), self.ending(at, None))
        };
        others.take(OTHER_ENDS_TOLD).map(line).collect()
    }

    /// The events of the lead, each with what became of it.
    pub(in crate::render::answer_text) fn moments(&self) -> Vec<Moment> {
        let (matching, stages) = (self.matching, &self.matching.stages);
        let attempt = matching.lead.attempt().map(|at| &matching.attempts[at]);
        let line = |text: String, decides| Line { text, at: None, decides };
        let taken = attempt.map_or(&[][..], |it| &it.taken);
        let left_out = taken.len().saturating_sub(MOMENTS_TOLD);
        let told = taken.iter().enumerate().filter(|(at, _)| *at == 0 || *at > left_out);
        let mut facts: Vec<(usize, Line)> = told
            .map(|(_, (event, state))| {
                (*event, line(format!("{} took it", self.stage(*state)), false))
            })
            .collect();
        facts.extend(self.rejection().map(|it| {
            let text = format!("{} rejected it: {}", self.stage(it.state), self.ground(it));
            (it.event, Line { text, at: it.location(stages), decides: true })
        }));
        match &matching.lead {
            Lead::Late { event, .. } => facts.push((*event, line("it was late".into(), true))),
            Lead::Unsorted => {
                let events = matching.unsorted.iter().take(MOMENTS_TOLD);
                facts.extend(
                    events.map(|it| (*it, line("it waits for the watermark".into(), false))),
                );
            }
            Lead::Ended(at, next) => {
                let decides = self.rejection().is_none();
                facts.extend(next.map(|it| {
                    (it.event, line("it came after the match had timed out".into(), decides))
                }));
                if let Setback { cause: Cause::Negated(state), row, .. } = self.setback(*at) {
                    facts.push((*row, line(format!("{} forbids it", self.stage(*state)), true)));
                }
            }
            _ => {}
        }
        facts.sort_by_key(|(event, _)| (self.time_of(*event), *event));
        facts.dedup_by(|a, b| a.0 == b.0 && a.1.text == b.1.text);
        let each = facts.chunk_by(|a, b| a.0 == b.0).map(|same| Moment {
            heading: format!("in     {}", self.event(same[0].0)),
            steps: same.iter().map(|it| it.1.clone()).collect(),
        });
        let rest = (left_out > 0)
            .then(|| Moment::bare(format!("({} more are left out)", grouped(left_out as u64))));
        each.chain(rest).collect()
    }
}
