//! Why a stage did not take an event.

use super::PatternText;
use crate::explain::answer::pattern::attempt::Refused;
use crate::explain::answer::pattern::rejection::{Ground, Rejection};
use crate::lang::wording::{brief, counted};
use crate::model::graph::pattern::StateId;
use crate::render::answer_text::steps;

impl PatternText<'_> {
    /// What the stage that is awaited in a state has refused.
    pub(super) fn refusals(&self, refused: &Refused, state: StateId) -> String {
        let Some(nearest) = &refused.nearest else { return String::new() };
        let (stage, event, ground) =
            (self.awaited(state), self.mention(nearest.event), self.ground(nearest));
        match refused.count {
            1 => format!("{stage} rejected {event}: {ground}"),
            count => format!(
                "{stage} rejected {}. The nearest was {event}: {ground}",
                counted(count, "event")
            ),
        }
    }

    pub(super) fn ground(&self, rejection: &Rejection) -> String {
        let (stages, row) = (&self.matching.stages, &self.matching.rows[rejection.event]);
        let failed = match &rejection.ground {
            Ground::Failed(failed) => failed,
            Ground::Met(condition) => {
                let mut states = stages.pattern.states.iter();
                return match states.find(|it| it.own_conditions().contains(condition)) {
                    Some(state) => format!("it also fits \"{}\", which is greedy", state.stage()),
                    None => "it met the until condition".into(),
                };
            }
        };
        let each = failed.iter().map(|(condition, decision)| {
            let known = stages.failed(*condition, &row.tuple);
            let unread: Vec<_> =
                stages.unread(*condition).iter().map(|it| it.text.clone()).collect();
            match (decision, &stages.pattern.conditions[*condition].subtype, known.first()) {
                (Some(decision), ..) => steps::decided(decision, self.page.zone),
                (_, Some(class), _) => match &rejection.class {
                    Some(own) => format!("its class is {}, and not {class}", steps::simple(own)),
                    None => format!("it is not an instance of {class}"),
                },
                (_, _, Some((part, _))) => {
                    let values = part
                        .reads
                        .iter()
                        .map(|it| format!(", with {it} = {}", brief(&row.column(it))));
                    format!("{} was not true{}", part.text, values.collect::<String>())
                }
                _ if !unread.is_empty() => format!("{} was not true", unread.join(" AND ")),
                _ => "its condition was false".into(),
            }
        });
        let told: Vec<String> = each.collect();
        if told.is_empty() { "its condition was false".into() } else { told.join("; and ") }
    }
}
