//! Operators that work by event time, and what their watermarks do to them.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{Code, Finding, Severity, listed};
use super::streams::{Passage, Stream, stream_of};
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::record::channel::{Snapshot, Vitals};

/// Where the watermarks of a stream would come from.
#[derive(Clone, Default)]
struct Supply {
    has_any: bool,
    /// The sources and timestamp assigners that give none.
    silent: BTreeSet<OperatorId>,
}

/// By input; and by operator, whether its output ends.
fn supplies(graph: &Graph) -> (Vec<Supply>, Vec<bool>) {
    let mut ends = vec![false; graph.operators().len()];
    let mut leaving = vec![Supply::default(); graph.operators().len()];
    let mut arriving = vec![Supply::default(); graph.inputs().len()];
    for id in graph.in_order() {
        let details = graph.details(id);
        ends[id] = if graph.relations_of(id).reads() {
            details.bounded
        } else {
            graph.edges_into(id).all(|(_, edge)| ends[edge.from])
        };
        let mut all = Supply::default();
        for (input, edge) in graph.edges_into(id) {
            // Rules that are broadcast once end with a watermark that holds nothing back.
            let is_over_soon = graph.inputs()[input].is_broadcast && ends[edge.from];
            for supply in [&mut arriving[input], &mut all] {
                supply.has_any |= leaving[edge.from].has_any;
                supply.silent.extend(leaving[edge.from].silent.iter().filter(|_| !is_over_soon));
            }
        }
        leaving[id] = match details.watermarks.or(graph.is_origin(id).then_some(true)) {
            Some(false) if graph.is_origin(id) => Supply { has_any: false, silent: [id].into() },
            Some(true) => Supply { has_any: true, silent: [].into() },
            _ => all,
        };
    }
    (arriving, ends)
}

pub(super) fn missing_watermarks(graph: &Graph) -> Vec<Finding> {
    let (supplies, ends) = supplies(graph);
    let needs_them = |id: &OperatorId| graph.can_find_late(*id) || graph.details(*id).event_timers;
    let findings = graph.in_order().into_iter().filter(needs_them).filter_map(|id| {
        let inputs = || graph.operators()[id].inputs.iter().map(|input| &supplies[*input]);
        let silent: BTreeSet<_> = inputs().flat_map(|supply| &supply.silent).collect();
        let is_bounded = silent.iter().all(|origin| ends[**origin]);
        let lacks_all = if graph.relations_of(id).joins() { inputs().any(|supply| !supply.has_any) } else { inputs().all(|supply| !supply.has_any) };
        let message = format!(
            "{} works by event time, but no watermarks come from {}, so {}",
            graph.name_of(id),
            listed(graph, silent.iter().copied()),
            match (graph.details(id).interval, is_bounded) {
                (Some(_), _) => "it cannot clear its state, and it fails on a record with no timestamp",
                (None, true) => "its time stands still until that input ends",
                (None, false) => "it never fires while that input lasts",
            }
        );
        let help = "give it a WatermarkStrategy with a timestamp assigner, such as forBoundedOutOfOrderness";
        let severity = if is_bounded && !lacks_all { Severity::Warning } else { Severity::Error };
        (!silent.is_empty())
            .then(|| Finding { severity, ..Finding::new(graph, Code::NoWatermarks, id, message, help) })
    });
    findings.collect()
}

/// The patterns in event time whose sources were seen to give no timestamps, or no watermarks so far.
/// A source's code does not always show that.
pub(super) fn patterns_seen_without_time(graph: &Graph, snapshot: &Snapshot) -> Vec<Finding> {
    let lack_of = |origin: OperatorId| {
        let (name, mut subtasks) = (graph.name_of(origin), snapshot.vitals_of(origin));
        subtasks.retain(|it| it.tuples_out > 0);
        let all =
            |test: fn(&Vitals) -> bool| !subtasks.is_empty() && subtasks.iter().all(|it| test(it));
        if all(|it| it.timestamps.as_ref().is_some_and(|own| own.untimed > 0 && own.span.is_none()))
        {
            return Some(format!(
                "no timestamps come from {name}, so it drops their events as late"
            ));
        }
        all(|it| it.watermark.is_none() && it.strategy.is_some_and(|own| !own.generates))
            .then(|| format!("no watermarks have come from {name}, so it has matched nothing"))
    };
    let patterns =
        graph.in_order().into_iter().filter(|id| graph.details(*id).matches_in_event_time());
    let findings = patterns.filter_map(|id| {
        let lack = graph.origins_of(id).into_iter().find_map(lack_of)?;
        let message = format!("{} works by event time, but {lack}", graph.name_of(id));
        let help =
            "give it a WatermarkStrategy with a timestamp assigner, or call inProcessingTime()";
        Some(Finding::new(graph, Code::NoWatermarks, id, message, help))
    });
    findings.collect()
}

/// How far behind the watermark a tuple can be at each input. A window's results are on time but
/// for the lateness that it allows, so the window after it may have nothing to drop.
fn lags(graph: &Graph) -> Vec<i64> {
    let mut leaving: BTreeMap<Stream, i64> = BTreeMap::new();
    let mut arriving = vec![0; graph.inputs().len()];
    for id in graph.in_order() {
        let (operator, details) = (&graph.operators()[id], graph.details(id));
        for (input, edge) in graph.edges_into(id) {
            arriving[input] = leaving[&stream_of(edge)].max(arriving[input]);
        }
        let inherited = operator.inputs.iter().map(|input| arriving[*input]).max().unwrap_or(0);
        for output in 0..=operator.tags.len() {
            let is_late = graph.ways_to((id, output)).any(|(.., way)| matches!(way, Passage::Late));
            let lag = match details.watermarks {
                Some(false) if graph.is_origin(id) => 0,
                Some(true) => i64::MAX,
                _ if graph.is_origin(id) || details.processing_time || details.timeless => i64::MAX,
                _ if graph.can_find_late(id) && !is_late => inherited.min(operator.lateness),
                _ => inherited,
            };
            leaving.insert((id, output), lag);
        }
    }
    arriving
}

pub(super) fn late_data(graph: &Graph) -> Vec<Finding> {
    let lags = lags(graph);
    let findings = graph.in_order().into_iter().filter(|id| graph.can_find_late(*id)).filter_map(|id| {
        let operator = &graph.operators()[id];
        let drops = |input: &&InputId| {
            let tag = graph.inputs()[**input].late_tag.as_ref();
            lags[**input] > operator.lateness && tag.is_none_or(|tag| !operator.tags.contains(tag))
        };
        let dropping: Vec<_> = operator.inputs.iter().filter(drops).map(|i| &graph.inputs()[*i]).collect();
        let names = dropping.iter().map(|input| input.name.as_str()).collect::<Vec<_>>().join(" or ");
        let (how, help) = match (&dropping.first()?.late_tag, graph.details(id).interval) {
            _ if graph.details(id).sql.is_some() => (
                "as SQL has no side output".into(),
                "have the table's WATERMARK lag as far as its rows can, and find the late ones with erebus ask",
            ),
            (Some(tag), _) => (
                format!("as nothing reads the side output {tag}"),
                "read it with getSideOutput, and give it a sink",
            ),
            (None, Some(_)) => (
                "with no side output".into(),
                "keep them with sideOutputLeftLateData and sideOutputRightLateData",
            ),
            (None, None) if operator.relations.joins() => (
                "with no side output".into(),
                "a window join can have none: set allowedLateness, or divert late records before it",
            ),
            (None, None) => ("with no side output".into(), "keep them with sideOutputLateData"),
        };
        let message = format!("records that come late to {names} are dropped, {how}");
        Some(Finding::new(graph, Code::LateDataDropped, id, message, help))
    });
    findings.collect()
}
