//! Asks the operators on the way what they did, and what they hold, for the record's keys.

use std::collections::{BTreeMap, BTreeSet};

use super::decision::Wanted;
use super::past::Knowledge;
use super::step::SiteKind;
use super::story::{Call, Story, the_key};
use super::turn::Setting;
use super::{Answer, AnswerBuilder, Fetch, Finding, Row, Verdict};
use crate::error::Result;
use crate::lang::batch::{Class, Reason};
use crate::lang::likeness::{spelt, visit};
use crate::lang::time::Span;
use crate::lang::value::Value;
use crate::model::graph::{InputId, OperatorId};
use crate::model::key;
use crate::model::lookup::{By, Lookup, Rows};
use crate::model::request::Errand;
use crate::model::search::{Clue, MAX_ALTERNATIVES, MAX_VALUE_BYTES, Manner, Search};
use crate::model::translate::Role;
use crate::record::channel::{Files, RunState};

/// For each input and subtask.
const ROWS_FETCHED: u64 = 4000;

/// What an operator gave this long ago is in the counts of every subtask.
const COUNTED_AFTER_MILLIS: i64 = 5_000;

/// One operator to look into.
struct Inquiry {
    operator: OperatorId,
    /// As text. Of a key with several parts, one part stands for it.
    keys: Vec<String>,
    /// Whether no other key can lead to such a result.
    are_keys_proven: bool,
    /// Its position among the answer's stories, if it has one yet.
    story: Option<usize>,
}

/// What came of searching one operator by key.
struct Found {
    sides: Vec<Finding>,
    rows: Vec<Row>,
}

impl Found {
    /// Whether every subtask has told all that it holds for those keys.
    fn has_census(&self) -> bool {
        let ends =
            self.rows.iter().flat_map(|row| &row.steps).filter(|step| step.is(SiteKind::Census));
        let whole = ends.filter(|end| end.first.integer() == Some(1)).count();
        let first = self.sides.first().filter(|side| self.has_all(side));
        first.is_some_and(|side| whole > 0 && whole == side.subtasks)
    }

    fn has_all(&self, side: &Finding) -> bool {
        side.count <= self.rows.iter().filter(|row| row.input == side.input).count() as u64
    }

    fn knowledge(&self, is_restored: bool) -> Knowledge {
        let mut lacks =
            self.sides.iter().flat_map(|side| &side.lacks).filter(|it| !it.is_a_stop()).peekable();
        let has_the_start = !is_restored && lacks.peek().is_none();
        let cut_short = self.sides.iter().filter(|side| !self.has_all(side)).map(|side| {
            let calls =
                self.rows.iter().filter(|row| row.input == side.input && row.call.is_some());
            calls.filter_map(|row| row.arrival).max().unwrap_or(i64::MIN)
        });
        let is_unbroken = !self.sides.is_empty() && lacks.all(|lack| lack.leading().is_some());
        let unbroken_until =
            if is_unbroken { cut_short.min().unwrap_or(i64::MAX) } else { i64::MIN };
        Knowledge { unbroken_until, has_the_start }
    }
}

/// The longest of its parts, which is likely to tell it best from other keys.
pub(super) fn as_text(key: &Value) -> Option<String> {
    let mut parts = vec![];
    visit(key, &mut |part| parts.extend(spelt(part.value)));
    spelt(key).or(parts.into_iter().max_by_key(String::len))
}

impl<F: Files> AnswerBuilder<'_, F> {
    pub(super) fn look_inside(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        let graph = &self.replies.run.graph;
        let looked_up: Vec<Story> = answer.by_key().filter_map(Story::of_the_key_asked).collect();
        answer.trail.stories.extend(looked_up);
        let inquiries: Vec<Inquiry> =
            (0..graph.operators().len()).filter_map(|id| self.inquiry(id, answer)).collect();
        let clues: Vec<_> = inquiries.iter().flat_map(|it| self.key_clues(it)).collect();
        let lookups = answer.trail.stories.iter().flat_map(calls_of).collect::<Vec<_>>();
        let lookups: Vec<_> = lookups
            .into_iter()
            .filter(|it| {
                let details = graph.details(graph.inputs()[it.input].operator);
                details.traced.is_some() && details.pattern.is_none()
            })
            .collect();
        let by_key =
            (!clues.is_empty()).then_some(Errand::Search(Search { manner: Manner::Keys, clues }));
        let searches = usize::from(by_key.is_some());
        let errands: Vec<_> = by_key
            .into_iter()
            .chain((!lookups.is_empty()).then_some(Errand::Lookup { lookups }))
            .collect();
        let (mut rows, mut findings) = ([vec![], vec![]], vec![]);
        job.ask(errands, Some(ROWS_FETCHED), &mut |at, replies, now| {
            replies.read_tuples(Some(&mut |_, row| {
                rows[usize::from(at >= searches)].push(row);
                Ok(())
            }))?;
            findings.extend(if at < searches { replies.findings(now) } else { vec![] });
            Ok(())
        })?;
        let mut idle = self.look_at_patterns(job, answer)?;
        for inquiry in &inquiries {
            let is_own = |input: InputId| graph.inputs()[input].operator == inquiry.operator;
            let [rows, calls] = rows
                .each_ref()
                .map(|some| some.iter().filter(|row| is_own(row.input)).cloned().collect());
            let found = Found {
                sides: findings.iter().filter(|it| is_own(it.input)).cloned().collect(),
                rows,
            };
            if self.holds_nothing(inquiry, &found, answer) {
                idle.insert(inquiry.operator, found.sides[0].watermark);
            }
            if graph.details(inquiry.operator).interval.is_none() {
                self.tell(inquiry, found, calls, answer);
            }
        }
        answer.trail.stories.sort_by_key(|story| story.first().input);
        self.settle(job, &idle, answer)?;
        self.name_the_holder(idle.into_keys().collect(), answer);
        Ok(())
    }

    fn inquiry(&self, operator: OperatorId, answer: &Answer) -> Option<Inquiry> {
        let graph = &self.replies.run.graph;
        let (own, details) = (&graph.operators()[operator], graph.details(operator));
        let is_on_the_way = own
            .inputs
            .iter()
            .any(|it| matches!(self.replies.translated[*it].role, Role::Upstream | Role::Keyed));
        let story = answer.trail.stories.iter().position(|it| it.first().operator == own.name);
        let may_hold = answer.outlook.is_open
            || own.relations.groups() && details.unseen.is_some() && answer.sharpest().is_none();
        if !own.watched
            || details.pattern.is_some()
            || !is_on_the_way
            || !(story.is_some() && (details.traced.is_some() || details.tells_held)
                || details.tells_held && may_hold)
        {
            return None;
        }
        let proven = key::proven(graph, operator, &self.replies.translated)
            .filter(|_| answer.request.errand.key().is_none());
        // An interval join has no story. It can only tell that it holds nothing for those keys.
        if details.interval.is_some() && !(proven.is_some() && answer.outlook.is_open) {
            return None;
        }
        let mut keys: Vec<String> = match (&proven, story) {
            (Some(keys), _) => keys.clone(),
            (None, Some(at)) => answer.trail.stories[at]
                .rows
                .iter()
                .filter_map(|row| as_text(row.own_key()?))
                .collect(),
            (None, None) => {
                let named = answer.conditions.iter().filter(|it| it.clue.by_value).cloned();
                let mentioned = answer.conditions.iter().filter_map(|it| it.on_mentioned_ids());
                named.chain(mentioned).flat_map(|it| it.clue.values).collect()
            }
        };
        let mut seen = BTreeSet::new();
        keys.retain(|key| {
            key.len() <= MAX_VALUE_BYTES && own.key_type.is_some() && seen.insert(key.clone())
        });
        keys.truncate(MAX_ALTERNATIVES);
        Some(Inquiry {
            operator,
            are_keys_proven: proven.is_some_and(|all| all == keys),
            keys,
            story,
        })
    }

    /// A broadcast is of every key. So is all that a window holds, if there is no key to go by.
    fn key_clues(&self, inquiry: &Inquiry) -> Vec<(InputId, Vec<Clue>)> {
        let graph = &self.replies.run.graph;
        let own = &graph.operators()[inquiry.operator];
        let clue = Clue { values: inquiry.keys.clone(), ..Clue::default() };
        let takes_any =
            own.relations.groups() && own.key_type.as_ref().is_none_or(|it| !it.holds_redacted());
        let each =
            own.inputs.iter().filter_map(|input| match graph.inputs()[*input].is_broadcast {
                true => inquiry.story.map(|_| (*input, vec![])),
                false if inquiry.keys.is_empty() => takes_any.then(|| (*input, vec![])),
                false => Some((*input, vec![clue.clone()])),
            });
        each.collect()
    }

    /// Adds what was found to the operator's story. A window's begins here.
    fn tell(&self, inquiry: &Inquiry, found: Found, calls: Vec<Row>, answer: &mut Answer) {
        let (run, snapshot) = (self.replies.run, &self.replies.snapshot);
        let input = run.graph.operators()[inquiry.operator].inputs[0];
        let wanted = Wanted::at(&run.graph, input, self.replies.translated[input].leads);
        let is_a_window = run.graph.operator_at(input).relations.groups();
        let tracing =
            snapshot.vitals_of(inquiry.operator).into_iter().find_map(|it| it.tracing.clone());
        let of_timers = tracing.and_then(|it| it.outputs_of_timers).filter(|_| !is_a_window);
        let has_all_keys =
            answer.trail.stories.get(inquiry.story.unwrap_or(usize::MAX)).is_none_or(|story| {
                story
                    .rows
                    .iter()
                    .filter_map(Row::own_key)
                    .all(|key| as_text(key).is_some_and(|it| inquiry.keys.contains(&it)))
            });
        let knowledge = found.knowledge(run.was_restored(snapshot));
        let setting = Setting {
            knowledge: if has_all_keys {
                knowledge
            } else {
                Knowledge { unbroken_until: i64::MIN, ..knowledge }
            },
            timers_matter: of_timers.is_none_or(|names| wanted.is_among(&names)),
            has_census: found.has_census() || answer.run_state == RunState::Finished,
            conditions: &answer.conditions,
            wanted: if is_a_window { Wanted::at(&run.graph, input, 1) } else { wanted },
        };
        let mut story = match inquiry.story {
            Some(at) => answer.trail.stories[at].clone(),
            None if is_a_window && !found.sides.is_empty() => Story::new(found.sides, vec![]),
            None => return,
        };
        if story.is_of_the_key_asked() && !found.rows.is_empty() {
            let is_a_fact = |row: &&Row| {
                row.recorded_as.class() == Class::Fact && row.own_key() == story.key.as_ref()
            };
            story.rows = found.rows.iter().filter(is_a_fact).cloned().collect();
        }
        let is_of_its_keys = |row: &Row| {
            let is_beside = |own: &Row| {
                if row.own_key().is_some() {
                    own.key == row.key
                } else {
                    own.subtask == row.subtask && own.input != row.input
                }
            };
            is_a_window || story.rows.iter().any(is_beside)
        };
        let rows = found
            .rows
            .into_iter()
            .filter(is_of_its_keys)
            .filter(|row| !row.steps.iter().any(|it| it.is(SiteKind::Census)));
        let (held, mut others): (Vec<Row>, Vec<Row>) =
            rows.partition(|row| matches!(row.recorded_as, Reason::Held | Reason::Abandoned));
        let is_the_records = |row: &Row| {
            story
                .rows
                .iter()
                .any(|own| (own.arrival, own.subtask) == (row.call.map(|it| it.order), row.subtask))
        };
        others.extend(calls.into_iter().filter(is_the_records));
        story.key = story.key.or(the_key(held.iter().chain(&others)).filter(|_| is_a_window));
        (story.calls, story.held) = (Call::all(&story.rows, others), held);
        story.conclude(&setting);
        if let Some(turn) = story.turn.as_mut().filter(|_| is_a_window && inquiry.keys.is_empty()) {
            turn.is_conclusive &=
                run.graph.operator_at(input).key_type.is_none() || answer.conditions.is_empty();
        }
        match inquiry.story {
            Some(at) => answer.trail.stories[at] = story,
            None => answer.trail.stories.extend(story.turn.is_some().then_some(story)),
        }
    }

    /// Whether it is certain that the operator has nothing open which could give such a result.
    fn holds_nothing(&self, inquiry: &Inquiry, found: &Found, answer: &Answer) -> bool {
        let (graph, snapshot) = (&self.replies.run.graph, &self.replies.snapshot);
        let has_own_timer = snapshot
            .vitals_of(inquiry.operator)
            .iter()
            .any(|it| it.holdings().is_some_and(|held| held.own_timer.is_some()));
        let is_held = |row: &Row| row.recorded_as == Reason::Held && row.own_key().is_some();
        // Whatever a key has given may still be on its way, unless the job's counts show that all has
        // arrived since. Flink counts side outputs together with the main one, so those do not tell.
        let has_all_arrived =
            !answer.outlook.is_in_flight && graph.operators().iter().all(|it| it.tags.is_empty());
        let last_call = found
            .rows
            .iter()
            .filter_map(|row| row.call)
            .filter(|call| call.reached != 0)
            .map(|call| call.clock)
            .max();
        let is_settled = has_all_arrived
            && last_call.is_some_and(|clock| clock < snapshot.heard_at - COUNTED_AFTER_MILLIS);
        let has_a_call = |given: &Row| {
            found.rows.iter().any(|row| {
                row.subtask == given.subtask
                    && row.arrival > given.arrival
                    && row.call.is_some_and(|call| call.reached != 0)
            })
        };
        let may_be_in_flight = |row: &Row| {
            matches!(row.recorded_as, Reason::Emitted | Reason::Aside)
                && !(is_settled && has_a_call(row))
        };
        let details = graph.details(inquiry.operator);
        inquiry.are_keys_proven
            && found.has_census()
            && found.sides.iter().all(|side| found.has_all(side))
            && !(has_own_timer || details.processing_time || details.timeless)
            && !found.rows.iter().any(|row| is_held(row) || may_be_in_flight(row))
    }

    /// The first window or timer that is open may be another key's. This names in its place one that
    /// was seen to hold the record, or else one that is not `idle`.
    fn name_the_holder(&self, idle: BTreeSet<OperatorId>, answer: &mut Answer) {
        let graph = &self.replies.run.graph;
        let pending = answer.trail.stories.iter().filter(|story| story.holds_the_record());
        let holders: BTreeSet<OperatorId> =
            pending.map(|story| graph.inputs()[story.first().input].operator).collect();
        let others = match holders.is_empty() {
            true => idle,
            false => (0..graph.operators().len()).filter(|id| !holders.contains(id)).collect(),
        };
        let open_at = |answer: &Answer| {
            let open = answer.waiting.as_ref()?.open.as_ref()?;
            open.awaits_watermark().map(|_| graph.inputs()[open.input].operator)
        };
        if open_at(answer).is_some_and(|named| others.contains(&named)) {
            let mut narrowed = answer.clone();
            self.look_ahead(&mut narrowed, self.replies.refreshed_at, &others);
            if open_at(&narrowed).is_some() {
                answer.waiting = narrowed.waiting;
            }
        }
    }

    /// Turns `waiting` into `missing` if only other keys have anything open. `idle` are the operators
    /// that hold nothing for the question, each with its watermark when it said so.
    fn settle(
        &self,
        job: &impl Fetch<F>,
        idle: &BTreeMap<OperatorId, Option<i64>>,
        answer: &mut Answer,
    ) -> Result<()> {
        if idle.is_empty() || answer.verdict() != Verdict::Waiting {
            return Ok(());
        }
        let mut settled = answer.clone();
        self.look_ahead(&mut settled, self.replies.refreshed_at, &idle.keys().copied().collect());
        if settled.verdict() != Verdict::Missing {
            return Ok(());
        }
        // What was open when the question was put may have fired since.
        let graph = &self.replies.run.graph;
        let windows = idle.iter().filter(|(id, _)| graph.operators()[**id].relations.groups());
        let fired_until = windows.filter_map(|(_, watermark)| *watermark).max();
        job.ask(vec![answer.request.errand.clone()], Some(0), &mut |_, replies, now| {
            let is_still_none =
                |it: &Finding| it.count == 0 && it.lacks.is_empty() && it.watermark >= fired_until;
            if replies.findings(now).iter().filter(|it| it.is_witness()).all(is_still_none) {
                *answer = settled.clone();
            }
            Ok(())
        })
    }
}

/// The calls of a story's own tuples. A busy key may have too many for a search by key to reach these.
fn calls_of(story: &Story) -> impl Iterator<Item = Lookup> {
    story.sides.iter().filter_map(|side| {
        let own = story
            .rows
            .iter()
            .filter(|row| row.input == side.input && row.recorded_as == Reason::Seen);
        let marks: Vec<u64> =
            own.filter_map(|row| Some(row.arrival? as u64)).take(ROWS_FETCHED as usize).collect();
        (!marks.is_empty()).then(|| Lookup {
            input: side.input,
            rows: Rows::Calls,
            by: By::Order,
            marks,
            times: vec![Span::ALL],
            condition: None,
        })
    })
}
