//! One operator: runs its functions as Flink would, and reads mappings off what they give.

mod accumulate;
mod mappings;
mod role;
mod settle;

pub use settle::settle;

use std::cell::Cell;

use erebus_engine::model::graph::{
    Graph, Inferred, Losses, Operator, OperatorId, Timekeeping, has_plain_case,
};
use mappings::{Grouping, Outputs};
use role::{Parameter, Role, Signature};

use crate::effects::changes::Reach;
use crate::jvm::class::Classes;
use crate::jvm::value::{Service, Value};
use crate::jvm::world::World;
use crate::machine::tree::Tree;
use crate::machine::{Emission, Library, Machine, Settings, Statics, Surroundings};
use crate::operator_code::Test;
use crate::term::{Draw, Op, Term};
use crate::{Host, Name, OperatorCode, Outcome};

/// Instructions for a whole job.
const JOB_STEPS: usize = 500_000;
const MAX_ATTEMPTS: usize = 3;

/// Analyses the operators of one job, which share a budget and the classes that have been read.
pub struct Analyser<'a>(Library<'a>);

impl<'a> Analyser<'a> {
    /// Starts with no class read.
    pub fn new(host: &'a dyn Host) -> Self {
        let has_plain_case = host.language().is_some_and(|language| has_plain_case(&language));
        Analyser(Library {
            classes: Classes::new(host),
            statics: Statics::default(),
            steps_left: Cell::new(JOB_STEPS),
            too_long: Default::default(),
            secrets: Default::default(),
            has_plain_case: Cell::new(has_plain_case),
            relies_on_case: Cell::new(false),
        })
    }

    /// The text of each of the job's constants that may be a secret; `None` if they cannot be listed.
    pub fn secrets(&self) -> Option<Vec<String>> {
        self.0.secrets.texts(self.classes())
    }

    pub(crate) fn classes(&self) -> &Classes<'a> {
        &self.0.classes
    }

    /// The first step, which every operator takes before any takes the second.
    pub fn reach(&self, graph: &Graph, id: OperatorId, operator_code: &OperatorCode) -> Reach {
        let reach = Reach::of(self.classes(), operator_code, graph.details(id).selects);
        if reach.in_operator.sets_locale || reach.on_the_way.sets_locale {
            self.0.has_plain_case.set(false);
        }
        reach
    }

    /// The second step, which narrows `reach` where it can. The last is [`crate::settle`].
    pub fn infer(
        &'a self,
        graph: &Graph,
        id: OperatorId,
        operator_code: &OperatorCode,
        reach: &mut Reach,
    ) -> Inferred {
        let location = operator_code
            .functions
            .iter()
            .find_map(|function| role::location(self.classes(), function));
        let (may_keep_tuples, sets_timestamps) =
            (reach.in_operator.may_keep_tuples(), reach.in_operator.sets_timestamps);
        let tests = operator_code.tests.iter().map(|test| self.read(test, operator_code)).collect();
        let mut settings = Settings::of(operator_code.functions.iter().chain(&operator_code.keys));
        let mut inferred = Err("a field that changes".into());
        for _ in 0..MAX_ATTEMPTS {
            let mut machine = Machine::new(&self.0, settings);
            let attempt = machine.infer(graph, id, operator_code, reach);
            let Some(again) = machine.settings.for_retry() else {
                // A pattern's conditions are not in that run.
                if operator_code.tests.is_empty() {
                    machine.narrow(reach, &graph.operators()[id]);
                }
                inferred = attempt;
                break;
            };
            settings = again;
        }
        Inferred {
            location,
            tests,
            may_keep_tuples,
            sets_timestamps,
            relies_on_locale: self.0.relies_on_case.take(),
            ..inferred.unwrap_or_else(|why| Inferred::failed(depends_on(&why)))
        }
    }

    /// What an event satisfies if it meets one of a pattern's conditions.
    fn read(&'a self, test: &Test, operator_code: &OperatorCode) -> Inferred {
        let mut settings = Settings::of([&test.function].into_iter());
        let location = role::location(self.classes(), &test.function);
        for _ in 0..MAX_ATTEMPTS {
            let mut machine = Machine::new(&self.0, settings);
            machine.around =
                Surroundings { inputs: operator_code.inputs.clone(), ..Surroundings::default() };
            let function = machine.captured(&test.function);
            let context = test.takes_context.then(|| Value::unknown("the match so far", ""));
            let attempt = machine.condition(&function, context);
            match machine.settings.for_retry() {
                Some(again) => settings = again,
                None => return Inferred { location, ..attempt.unwrap_or_default() },
            }
        }
        Inferred { location, ..Inferred::default() }
    }
}

fn depends_on(why: &str) -> String {
    format!("it depends on {why}")
}

impl Machine<'_> {
    /// After a run, puts what it has shown in place of what was feared.
    fn narrow(&self, reach: &mut Reach, operator: &Operator) {
        if !self.has_followed_all {
            return;
        }
        // A fold is run on copies of its tuples, so its run would not show a change.
        let relations = operator.relations;
        let takes_tuples_singly =
            relations.rejects() || relations.computes() || relations.is_recorded_by_key();
        if takes_tuples_singly && !self.may_have_changed_input {
            reach.in_operator.disprove();
        }
        let gives_once = relations.computes() && self.emissions.len() < 2 && !self.emits_in_a_loop;
        reach.gives_objects_once =
            self.unseen_output.is_none() && (gives_once || self.given_objects.is_some());
    }

    fn infer(
        &mut self,
        graph: &Graph,
        id: OperatorId,
        operator_code: &OperatorCode,
        reach: &Reach,
    ) -> Outcome<Inferred> {
        let (operator, details) = (&graph.operators()[id], graph.details(id));
        let is_keyed = operator_code.keys.len() == operator_code.inputs.len();
        let relations = operator.relations;
        match relations.losses {
            Losses::None if !relations.computes() => return Ok(Inferred::default()),
            _ if details.selects => return Ok(Inferred::default()),
            Losses::Unknown => {
                return Ok(Inferred::failed("functions of this kind are not read".into()));
            }
            Losses::UnknownByKey if !is_keyed => {
                let which =
                    if operator_code.keys.is_empty() { "has no key" } else { "is broadcast" };
                return Ok(Inferred::failed(format!(
                    "a record that {which} may lead to any result"
                )));
            }
            _ => {}
        }
        let has_event_time = graph.timekeeping() == Timekeeping::Event;
        let is_windowed =
            details.lateness.is_some() && !details.timeless && !details.processing_time;
        self.around = Surroundings {
            inputs: operator_code.inputs.clone(),
            may_be_empty: operator_code.evicts || relations.joins(),
            tells_rowtime: has_event_time && relations.computes(),
            tells_window_end: has_event_time && is_windowed,
            window_size: operator.window.map(|window| window.size),
            ..Surroundings::default()
        };
        if !relations.keeps_time() {
            let selectors: Vec<Value> =
                operator_code.keys.iter().map(|selector| self.captured(selector)).collect();
            self.around.key = self.key(&selectors).unwrap_or_default();
        }

        let mut grouping = if relations.computes() { Grouping::Alone } else { Grouping::Group };
        let mut folded = operator_code.built_in.as_ref().map(|built_in| self.built_in(built_in));
        let mut has_run = false;
        for function in &operator_code.functions {
            let (role, function) = (role::of(self.classes(), function)?, self.captured(function));
            match role {
                Role::Filter => return self.condition(&function, None),
                Role::Reduce => folded = Some(self.reduce(&function, operator_code.merges)?),
                Role::Aggregate => folded = Some(self.aggregate(&function, operator_code.merges)?),
                Role::Giving(signatures) => {
                    if signatures[0].is_on_pairs() {
                        grouping = Grouping::Pair;
                    }
                    for signature in signatures {
                        self.give(&function, signature, folded.as_ref(), grouping)?;
                    }
                    has_run = true;
                }
                Role::TimingOut(signature) => {
                    let given = self.emissions.len();
                    self.give(&function, signature, None, grouping)?;
                    let tag = operator_code.timeout_tag.clone().unwrap_or_default();
                    self.emissions[given..].iter_mut().for_each(|it| it.tag = Some(tag.clone()));
                }
            }
        }
        match folded {
            _ if has_run => {}
            Some(tuple) => {
                // Only a tumbling window that fires once is done with its result.
                let is_tumbling = operator.window.is_some_and(|window| window.size == window.slide);
                self.given_objects.take_if(|_| !is_tumbling || operator.lateness > 0);
                self.emissions.push(Emission { tag: None, guard: Term::boolean(true), tuple });
            }
            None => {
                return Ok(Inferred::failed(
                    "its function is one of Flink's own, which is not read".into(),
                ));
            }
        }

        self.has_followed_all = true;
        let unsteady =
            operator_code.inputs.iter().map(|own| reach.on_the_way.attributes(self.classes(), own));
        let outputs = Outputs {
            machine: self,
            grouping,
            evicts: operator_code.evicts,
            unsteady: unsteady.collect(),
        };
        let mut inferred = outputs.infer(operator_code);
        inferred.keys = self.around.key.whole();
        if details.flat && self.unseen_output.is_none() && operator_code.side_outputs.is_empty() {
            let main = self.emissions.iter().filter(|emission| emission.tag.is_none());
            let gives = Term::or(main.map(|emission| emission.guard.clone()));
            describe(&gives, &mut inferred);
        }
        Ok(inferred)
    }

    /// A tuple in a window or a join is handed over more than once, so a function that changes its
    /// inputs is run again, on inputs that it may already have changed.
    fn repeatedly<T>(
        &mut self,
        run: &mut dyn FnMut(&mut Self, &mut World) -> Outcome<T>,
    ) -> Outcome<T> {
        let (mut world, emitted) = (World::default(), self.emissions.len());
        let first = run(self, &mut world)?;
        let exposure = world.exposure;
        if exposure.assigned.is_empty() && exposure.why_contents_are_lost().is_none() {
            return Ok(first);
        }
        self.emissions.truncate(emitted);
        run(self, &mut World { exposure, ..World::default() })
    }

    /// `folded` is what a window's tuples have been reduced to, if they have.
    fn give(
        &mut self,
        function: &Value,
        signature: &Signature,
        folded: Option<&Tree>,
        grouping: Grouping,
    ) -> Outcome<()> {
        let mut run = |machine: &mut Self, world: &mut World| {
            let arguments =
                signature.parameters.iter().map(|parameter| match (parameter, folded) {
                    (Parameter::Tuple(side), _) => machine.tuple(*side, Draw::First),
                    (Parameter::Group(_), Some(folded)) => {
                        Value::list([machine.thaw(world, folded)])
                    }
                    (Parameter::Group(side), None) => Value::Service(Service::Group(*side)),
                    (Parameter::Match, _) => Value::Service(Service::Match),
                    (Parameter::Key, _) => machine.key_value(world),
                    (Parameter::Time, _) => Value::unknown("a timer's time", "J"),
                    (Parameter::Window, _) => Value::Service(Service::Window),
                    (Parameter::Context, _) => Value::Service(Service::Context),
                    (Parameter::Collector, _) => Value::Service(Service::Collector),
                });
            let arguments: Vec<Value> = arguments.collect();
            let result = machine.call_function(world, function, signature.method, &arguments)?;
            if !signature
                .parameters
                .iter()
                .any(|it| matches!(it, Parameter::Collector | Parameter::Context))
            {
                machine.emit(world, None, &result);
            }
            Ok(())
        };
        if grouping == Grouping::Alone
            || signature.method.starts_with("processElement") && grouping == Grouping::Group
        {
            run(self, &mut World::default())
        } else {
            self.repeatedly(&mut run)
        }
    }

    fn condition(&mut self, filter: &Value, context: Option<Value>) -> Outcome<Inferred> {
        let (mut world, tuple) = (World::default(), self.tuple(0, Draw::First));
        let arguments: Vec<Value> = [tuple].into_iter().chain(context).collect();
        let keeps = self.call_function(&mut world, filter, "filter", &arguments)?.adapted("Z");
        self.has_followed_all = true;
        let mut inferred = Inferred::default();
        match keeps.term() {
            Some(keeps) => describe(&keeps.truth(), &mut inferred),
            None => return Err(keeps.why()),
        }
        Ok(inferred)
    }
}

/// What every tuple that passes satisfies, and why that is not all.
fn describe(condition: &Term, inferred: &mut Inferred) {
    let mut lacks = None;
    let known = weakened(condition, &mut lacks);
    inferred.condition = (!known.is(true) || lacks.is_none()).then(|| known.to_string());
    inferred.condition_lacks = lacks.as_deref().map(depends_on);
}

fn weakened(condition: &Term, lacks: &mut Option<Name>) -> Term {
    let parts: Vec<Term> = match condition.op() {
        Op::And | Op::Or => condition.args().iter().map(|part| weakened(part, lacks)).collect(),
        _ => {
            let is_of_an_element =
                condition.parts().any(|part| matches!(part.op(), Op::Element(_)));
            let Some(why) =
                condition.obstacle().or(is_of_an_element.then(|| "an element of a list".into()))
            else {
                return condition.clone();
            };
            lacks.get_or_insert(why);
            return Term::boolean(true);
        }
    };
    if *condition.op() == Op::Or {
        return Term::or(parts);
    }
    // An equality is not TRUE of a NULL, so it needs no test for one beside it.
    let all = Term::and(parts);
    let equates = |part: &Term, subject: &Term| {
        let alternatives =
            if *part.op() == Op::Or { part.args() } else { std::slice::from_ref(part) };
        alternatives.iter().all(|own| {
            *own.op() == Op::Compare(crate::term::Comparison::Equal)
                && own.args()[0].is_null() == *subject
        })
    };
    let is_implied = |part: &Term| all.conjuncts().iter().any(|other| equates(other, &part.not()));
    Term::and(all.conjuncts().iter().filter(|part| !is_implied(part)).cloned())
}
