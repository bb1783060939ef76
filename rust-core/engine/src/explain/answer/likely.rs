//! Looks for the record that a question is about where no proven mapping leads to it. What is found
//! here ranks the findings, and rules nothing out.

use std::collections::BTreeSet;

use super::fix::Examiner;
use super::near::{self, Near};
use super::partner::{add_nearest_misses, bereft};
use super::passed_over::PassedOver;
use super::sql::{self, TakenBack};
use super::story::Story;
use super::{Answer, AnswerBuilder, Fetch, Finding, Row, Verdict};
use crate::error::Result;
use crate::explain::find::Found;
use crate::lang::batch::Reason;
use crate::lang::eval::Fuel;
use crate::lang::likeness::is_same_name;
use crate::lang::value::Value;
use crate::model::graph::{Graph, InputId};
use crate::model::key;
use crate::model::question::{Condition, subject_of};
use crate::model::request::{DEFAULT_LIMIT, Errand};
use crate::model::search::{Clue, MAX_ALTERNATIVES, Manner, Search, Shown};
use crate::model::translate::{Precision, Role};
use crate::record::channel::{Files, RunState};

/// A value under another name counts if no more tuples than this have it, or one in twenty.
const RARE: u64 = 10;
/// The same for one that is too short to be distinctive.
const RARE_IF_SHORT: u64 = 3;

/// All that was found by what tuples contain.
#[derive(Debug, Clone, Default)]
pub struct Trail {
    /// The drops that hold the record.
    pub(crate) drops: Vec<Likely>,
    /// The inputs whose drops were searched for a value, and did not have it.
    pub(crate) cleared: BTreeSet<InputId>,
    /// The inputs whose drops a pattern had no use for, as far as their samples show.
    pub(crate) harmless: BTreeSet<InputId>,
    /// The inputs of joins whose tuples had no partner because the record was lost on its way there.
    pub(crate) bereft: BTreeSet<InputId>,
    /// The inputs and operators, by name, on a side of a join that it does not come from.
    pub(crate) off_its_way: BTreeSet<String>,
    /// What each keyed operator on the way did with it.
    pub(crate) stories: Vec<Story>,
    /// What functions passed over while they gave output for the rest.
    pub(crate) passed_over: Vec<PassedOver>,
    /// Whether those operators were searched, so that one with no story has not had it.
    pub(crate) has_searched_keyed: bool,
    /// Whether every input on the way was searched for the first value.
    pub(crate) has_looked_nearby: bool,
    /// The tuples that came nearest, if the record was not found.
    pub(crate) near: Option<Near>,
    /// Some of the messages that a decoder gave nothing for, whichever record they hold.
    pub(crate) skipped: Vec<Finding>,
    /// Whether the rows of a SQL job were asked for.
    pub(crate) has_fetched_rows: bool,
    /// The rows whose loss was worked out from all that their operators took.
    pub(crate) derived: Vec<Row>,
    /// A result that came, and was taken back.
    pub(crate) taken_back: Option<TakenBack>,
    /// A row that fitted the question as its table gave it, and that the table took back.
    pub(crate) deleted: Option<TakenBack>,
    /// The topic that the record never came from, and what the job which writes that did with it.
    pub(crate) upstream: Option<(String, Found)>,
}

/// Those of an input's drops that show the question's names and values.
#[derive(Debug, Clone)]
pub(crate) struct Likely {
    pub(crate) finding: Finding,
    /// The condition that they were found by.
    pub(crate) condition: Condition,
    /// Whether its value stood under its name, or as their key.
    pub(crate) is_by_name: bool,
}

impl<F: Files> AnswerBuilder<'_, F> {
    /// Asks the job whatever more may lead to the cause. If that fails, the answer stands as it is.
    pub fn look_closer(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        if answer.run_state == RunState::Silent {
            return Ok(());
        }
        self.settle_rows(job, answer)?;
        answer.trail.off_its_way = self.off_its_way(answer);
        if let Some(gone) = answer.trail.taken_back.as_mut().filter(|_| answer.run.provenance) {
            // The row may have more behind it than can be followed, and the answer stands without that.
            crate::explain::provenance::explain(job, &mut [&mut gone.row], None).ok();
        }
        // A job of that release takes no search.
        let can_search = !answer.run.has_format1() || answer.run_state.has_ended();
        if can_search && answer.verdict() != Verdict::Met && !answer.is_unsatisfiable {
            self.follow(job, answer)?;
            self.follow_mentioned(job, answer)?;
            self.look_inside(job, answer)?;
            // A filter before a join may only have chosen the record's side.
            let joins = answer.findings.iter().any(|it| it.relations.joins());
            if joins || answer.sharpest().is_none() {
                self.look_for_parts(job, answer)?;
            }
            if answer.sharpest().is_none() {
                self.look_nearby(job, answer)?;
            }
        }
        sql::add_missed_partners(job, answer)?;
        add_nearest_misses(job, answer, can_search)?;
        answer.trail.bereft = bereft(&self.replies.run.graph, answer);
        Ok(())
    }

    /// The inputs on the way that hold tuples which the question may be about, each with the
    /// positions of the conditions that those are to be searched by.
    fn leads(&self, answer: &Answer) -> Vec<(InputId, Vec<usize>)> {
        let (graph, conditions) = (&self.replies.run.graph, &answer.conditions);
        let leads = (0..graph.inputs().len()).filter_map(|input| {
            let translated = &self.replies.translated[input];
            let open = (0..conditions.len()).filter(|at| {
                conditions[*at].is_ignored_by(translated)
                    && !self.is_of_another_side(input, &conditions[*at])
            });
            let (open, all) = (open.collect(), (0..conditions.len()).collect());
            let is_blind = translated.precision == Precision::None;
            let chosen = if graph.is_of_messages(input) {
                self.has_skipped(answer, input).then(|| telling(conditions, all, true))?
            } else if self.is_in_a_story(input) {
                match graph.inputs()[input].is_output {
                    true => telling(conditions, all, true).into_iter().take(1).collect(),
                    false if is_blind && !conditions.is_empty() => telling(conditions, open, true),
                    // What is proven picks its tuples with no clue.
                    false => return Some((input, telling(conditions, open, false))),
                }
            } else if sql::is_settled_by_rows(graph, input) {
                return None;
            } else {
                let finding = answer.findings.iter().find(|finding| finding.input == input);
                let finding =
                    finding.filter(|it| it.translated.role == Role::Upstream && it.count > 0)?;
                match finding.count > finding.certain && translated.ignored.is_empty() {
                    // A value of theirs is unknown, as in text that is not JSON.
                    true => telling(conditions, all, false),
                    false => telling(conditions, open, is_blind),
                }
            };
            (!chosen.is_empty()).then_some((input, chosen))
        });
        leads.collect()
    }

    /// As a clue, which also picks the rows that have nothing but their key.
    fn proven_key(&self, input: InputId) -> Option<Clue> {
        let graph = &self.replies.run.graph;
        let values = key::proven(graph, graph.inputs()[input].operator, &self.replies.translated)?;
        let has_side_outputs = !graph.operator_at(input).tags.is_empty();
        has_side_outputs.then(|| Clue { values, by_value: true, ..Clue::default() })
    }

    fn is_in_a_story(&self, input: InputId) -> bool {
        let operator = self.replies.run.graph.operator_at(input);
        let is_on_the_way = |own: &InputId| self.replies.translated[*own].role == Role::Upstream;
        operator.relations.is_recorded_by_key()
            && operator.watched
            && operator.inputs.iter().any(is_on_the_way)
    }

    /// Whether a source on the way has recorded any message that it could not decode.
    fn has_skipped(&self, answer: &Answer, input: InputId) -> bool {
        let source = &self.replies.run.graph.operator_at(input).name;
        let mut probes = self.replies.snapshot.probes.values();
        let intake = answer.intakes.iter().find(|intake| intake.at == *source);
        intake.is_some_and(|intake| {
            intake.skipped > 0 || probes.any(|probe| probe.id.input == input && probe.recorded > 0)
        })
    }

    /// A condition as a clue at each input, under every name that its attribute is copied from.
    pub(super) fn clues(&self, condition: &Condition) -> Vec<Clue> {
        let graph = &self.replies.run.graph;
        let mut clues = vec![condition.clue.clone(); graph.inputs().len()];
        if condition.clue.names.is_empty() {
            return clues;
        }
        let mut is_taken = vec![false; clues.len()];
        let order: Vec<InputId> = graph.true_inputs().collect();
        let messages = (0..graph.inputs().len()).filter(|input| graph.is_of_messages(*input));
        for input in order.into_iter().rev().chain(messages) {
            let operator = graph.inputs()[input].operator;
            let readers = (0..=graph.operators()[operator].tags.len())
                .flat_map(|it| graph.readers(operator, it));
            let readers =
                readers.filter(|reader| self.replies.translated[*reader].role != Role::Elsewhere);
            let readers: Vec<InputId> = readers.collect();
            let taken_downstream = !readers.is_empty() && readers.iter().all(|it| is_taken[*it]);
            let mut names: Vec<String> =
                readers.iter().flat_map(|reader| clues[*reader].names.clone()).collect();
            names.insert(0, condition.name.clone());
            let is_sought = |(attribute, _): &(String, String)| {
                names.iter().any(|own| is_same_name(own, attribute))
            };
            let sources: Vec<String> =
                self.copies(graph, input).filter(is_sought).map(|(_, source)| source).collect();
            let origins =
                self.copies(graph, input).filter(|(name, _)| is_same_name(name, &condition.name));
            let origins: Vec<String> = origins.map(|(_, source)| source).collect();
            let fields = graph.inputs()[input].schema.fields();
            let is_own = |name: &str| is_same_name(name, &condition.name);
            // Here the name belongs to another attribute than the one that is asked about.
            is_taken[input] = taken_downstream
                || !origins.is_empty()
                    && !origins.iter().any(|it| is_own(it))
                    && fields.iter().any(|(name, _)| is_own(name));
            names.retain(|name| !(is_taken[input] && is_own(name)));
            let mut seen = BTreeSet::new();
            let unique = names.into_iter().chain(sources).filter(|name| seen.insert(name.clone()));
            clues[input].names = unique.take(MAX_ALTERNATIVES).collect();
        }
        clues
    }

    /// The name of each output that is made of one attribute of an input, and that attribute's name.
    fn copies(&self, graph: &Graph, input: InputId) -> impl Iterator<Item = (String, String)> {
        let mappings = graph.inputs()[input].edges.iter().flat_map(|edge| &edge.mappings.all);
        let proven = mappings.filter_map(|mapping| {
            let source = subject_of(&mapping.source)?.path()?;
            Some((mapping.attribute.last()?.to_string(), source.last()?.to_string()))
        });
        let learnt = self.replies.snapshot.learnt_at(input).into_iter();
        proven.chain(
            learnt.filter_map(|it| Some((it.attribute.last()?.clone(), it.source.last()?.clone()))),
        )
    }

    fn follow(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        let (graph, leads) = (&self.replies.run.graph, self.leads(answer));
        if leads.is_empty() {
            return Ok(());
        }
        let clues: Vec<Vec<Clue>> = answer.conditions.iter().map(|it| self.clues(it)).collect();
        let at = |(input, chosen): &(InputId, Vec<usize>)| {
            let own = chosen.iter().map(|at| clues[*at][*input].clone());
            (*input, own.chain(self.proven_key(*input).filter(|_| chosen.is_empty())).collect())
        };
        let search = Search {
            manner: Manner::Lead(answer.asked.clone()),
            clues: leads.iter().map(at).collect(),
        };
        let own_graph = self.question.own_graph(graph, &self.replies.snapshot.refuted);
        let examiner = Examiner::new(
            own_graph.as_ref().unwrap_or(graph),
            self.question.target(),
            &self.replies.translated,
        );
        job.ask(vec![Errand::Search(search)], Some(DEFAULT_LIMIT), &mut |_, replies, now| {
            let mut facts = vec![];
            replies.read_tuples(Some(&mut |_, row| {
                facts.extend(Some(row).filter(|row| self.is_in_a_story(row.input)));
                Ok(())
            }))?;
            let (keyed, drops): (Vec<_>, Vec<_>) =
                replies.findings(now).into_iter().partition(|it| self.is_in_a_story(it.input));
            answer.trail.has_searched_keyed = answer.conditions.iter().any(Condition::is_of_an_id)
                && keyed.iter().all(|it| it.lacks.is_empty());
            answer.trail.stories = Story::all(&keyed, &facts);
            for mut finding in drops {
                let lead = leads.iter().find(|(input, _)| *input == finding.input);
                let Some(condition) = lead.map(|(_, chosen)| answer.conditions[chosen[0]].clone())
                else {
                    continue;
                };
                finding.fix = replies.examine(&examiner, finding.input);
                finding.groups = replies.groups(finding.input, finding.translated.leads);
                let own = answer.findings.iter().find(|own| own.input == finding.input);
                finding.keeps_its_time = own.is_some_and(|own| own.keeps_its_time);
                answer.weigh(finding, condition);
            }
            answer.note_split_tuples(graph, &facts);
            Ok(())
        })
    }

    /// A result that is a sentence is in no tuple, but the ids that it mentions may be.
    fn follow_mentioned(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        let ids = answer.conditions.iter().find_map(Condition::on_mentioned_ids);
        let is_lost = answer.sharpest().is_none() && answer.trail.stories.is_empty();
        if let Some(ids) = ids.filter(|_| is_lost) {
            let mut other =
                Answer { conditions: vec![ids], trail: Trail::default(), ..answer.clone() };
            self.follow(job, &mut other)?;
            (answer.trail.drops, answer.trail.stories) = (other.trail.drops, other.trail.stories);
        }
        Ok(())
    }

    fn look_nearby(&self, job: &impl Fetch<F>, answer: &mut Answer) -> Result<()> {
        let graph = &self.replies.run.graph;
        let errand = |manner, clues: Vec<_>| Errand::Search(Search { manner, clues });
        let messages = (0..graph.inputs().len())
            .filter(|it| graph.is_of_messages(*it) && self.has_skipped(answer, *it));
        let messages: Vec<_> = messages.map(|input| (input, vec![])).collect();
        if !messages.is_empty() {
            let errands = vec![errand(Manner::Near(answer.asked.clone()), messages)];
            job.ask(errands, Some(RARE), &mut |_, replies, now| {
                replies.read_tuples(None)?;
                answer.trail.skipped = replies.findings(now);
                Ok(())
            })?;
        }
        let Some(first) = answer.conditions.first().filter(|it| it.is_equality()) else {
            return Ok(());
        };
        let clues = self.clues(first);
        let is_near = |input: &InputId| {
            let own = &self.replies.translated[*input];
            own.is_answered_at(graph, *input)
                && (own.role != Role::Elsewhere || graph.operator_at(*input).relations.is_sink)
        };
        let places =
            graph.watched_inputs().filter(is_near).map(|input| (input, vec![clues[input].clone()]));
        let errands = vec![errand(Manner::Near(answer.asked.clone()), places.collect())];
        job.ask(errands, Some(near::ROWS_WEIGHED), &mut |_, replies, now| {
            let mut rows = vec![];
            replies.read_tuples(Some(&mut |_, row| {
                rows.push(row);
                Ok(())
            }))?;
            let findings = replies.findings(now);
            answer.trail.has_looked_nearby = findings.iter().all(|it| it.count == 0);
            answer.trail.near =
                Near::among(self, answer, &clues, sql::still_there(graph, rows), &findings);
            Ok(())
        })
    }
}

/// Of some conditions, those to search by: the ones that identify a record. If there are none, and
/// `takes_any`, the other equalities, or else the rest.
pub(super) fn telling(conditions: &[Condition], among: Vec<usize>, takes_any: bool) -> Vec<usize> {
    let tests: [fn(&Condition) -> bool; 3] =
        [Condition::identifies, Condition::is_equality, |_| true];
    let tests = tests.into_iter().take(if takes_any { 3 } else { 1 });
    let mut each = tests
        .map(|test| among.iter().copied().filter(|at| test(&conditions[*at])).collect::<Vec<_>>());
    each.find(|chosen| !chosen.is_empty()).unwrap_or_default()
}

impl Condition {
    /// Whether a value shows it, under its name or distinctly enough under another.
    pub(crate) fn is_shown_by(&self, value: &Value) -> bool {
        self.clue.prepare().is_ok_and(|clue| match clue.shown_by(value, &Fuel::new(Fuel::TUPLE)) {
            Shown::ByValue => clue.is_distinctive(),
            shown => shown == Shown::ByName,
        })
    }
}

impl Answer {
    /// Takes what a search found among one input's drops.
    pub(super) fn weigh(&mut self, mut finding: Finding, condition: Condition) {
        let dropped =
            self.findings.iter().find(|own| own.input == finding.input).map_or(0, |own| own.count);
        let is_distinctive = condition.clue.prepare().is_ok_and(|clue| clue.is_distinctive());
        let is_rare = match is_distinctive {
            true => finding.count <= RARE || finding.count.saturating_mul(20) <= dropped,
            false => {
                finding.count <= RARE_IF_SHORT
                    && finding
                        .samples
                        .iter()
                        .all(|row| condition.may_be_copied_from(&row.tuple.attributes))
            }
        };
        let is_by_name = finding.certain > 0;
        if finding.count == 0 {
            // A value that the job may compute need not stand in the tuple that it comes of.
            let is_whole =
                finding.lacks.iter().all(|lack| lack.span().is_some() || lack.is_a_stop());
            self.trail.cleared.extend(
                (condition.is_equality() && condition.identifies() && is_whole)
                    .then_some(finding.input),
            );
        } else if is_by_name || is_rare {
            finding.samples.sort_by_key(|row| !condition.is_shown_by(&row.tuple.attributes));
            self.trail.drops.push(Likely { finding, condition, is_by_name });
        }
    }

    /// A filter that only chooses an operator's side loses no tuple that the other side takes. What
    /// an operator took on the tuple's way to the filter shows nothing of the kind.
    pub(super) fn note_split_tuples(&mut self, graph: &Graph, facts: &[Row]) {
        for finding in
            self.findings.iter_mut().chain(self.trail.drops.iter_mut().map(|it| &mut it.finding))
        {
            let before = graph.feeding(finding.input);
            let is_later = |fact: &&Row| !before.contains(&graph.inputs()[fact.input].operator);
            let came = |sample: &Row| {
                facts.iter().filter(is_later).any(|fact| {
                    // A window's tuples carry its own time.
                    fact.tuple.attributes == sample.tuple.attributes
                        && (fact.reason == Reason::PassedOver
                            || fact.tuple.rowtime == sample.tuple.rowtime)
                })
            };
            finding.came_another_way |=
                !finding.samples.is_empty() && finding.samples.iter().all(came);
        }
    }
}
