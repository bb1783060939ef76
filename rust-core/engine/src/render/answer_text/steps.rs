//! The steps of traced calls, in words.

use super::rows::listed;
use crate::explain::answer::decision::{Decision, Group};
use crate::explain::answer::step::{Operand, SiteKind, Step};
use crate::lang::time::{Zone, format_duration};
use crate::lang::value::Value;
use crate::lang::wording::{brief, capitalised, counted, grouped};

/// A class's name without its package.
pub(super) fn simple(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}

/// `None` for one of which nothing is to be said.
fn operand(operand: &Operand, zone: &Zone) -> Option<String> {
    Some(match operand {
        Operand::Nothing => return None,
        Operand::Plain(Value::Null) => "null".into(),
        Operand::Plain(value) => brief(value),
        Operand::Count(count) => counted(count.unsigned_abs(), "element"),
        Operand::Word(word) => word.clone(),
        Operand::Millis(millis) => format!("{millis} ms"),
        Operand::Instant(at) => zone.format(*at),
        Operand::Object(class) => {
            let name = simple(class);
            format!("{} {name}", if name.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" })
        }
        Operand::Hidden => "a value that is not shown".into(),
    })
}

/// As in "line 12" if it is in the same file as `beside`, and else with its file.
pub(super) fn line(step: &Step, beside: Option<&Step>) -> String {
    let place = step.site.at.as_deref().unwrap_or("a line that is not known");
    let file = |step: &Step| Some(step.site.at.as_ref()?.rsplit_once(':')?.0.to_owned());
    match place.rsplit_once(':') {
        Some((_, number)) if beside.is_some_and(|it| file(it) == file(step)) => {
            format!("line {number}")
        }
        _ => place.into(),
    }
}

/// What a test compared, or what its operands were. `values` are theirs, in words.
fn operands(step: &Step, values: [Option<String>; 2]) -> Option<String> {
    let own = [&step.first, &step.second];
    if let ([Some(first), Some(second)], true) =
        (&values, step.site.compares && own.iter().any(|it| it.is_known()))
    {
        return Some(format!("compared {first} with {second}"));
    }
    let named = step.site.names.iter().zip(values).zip(own).filter_map(|((name, value), own)| {
        let is_news = !name.is_empty()
            && own.is_known()
            && !step.site.says.ends_with(" was null")
            && (step.site.reads.is_empty() || !step.site.says.ends_with(" was not null"));
        Some(format!("{name} = {}", value.filter(|_| is_news)?))
    });
    Some(listed(&named.collect::<Vec<_>>()))
        .filter(|it| !it.is_empty())
        .map(|it| format!("had {it}"))
}

fn values(step: &Step, zone: &Zone) -> [Option<String>; 2] {
    [&step.first, &step.second].map(|it| operand(it, zone))
}

fn caught(step: &Step) -> String {
    let class =
        if let Operand::Object(class) = &step.first { simple(class) } else { "an exception" };
    match step.second.spelt() {
        Some(message) => {
            format!("it caught {class}: {}", message.lines().next().unwrap_or_default())
        }
        None => format!("it caught {class}"),
    }
}

/// Why a call gave nothing, as a clause.
pub(in crate::render) fn decided(decision: &Decision, zone: &Zone) -> String {
    if decision.step.is(SiteKind::Call) {
        return told(std::slice::from_ref(&decision.step), 0, zone).unwrap_or_default();
    }
    let element = decision.element.as_ref().and_then(|it| operand(it, zone));
    let element = element.map(|it| format!("for {it}, ")).unwrap_or_default();
    element + &decided_with(decision, values(decision.innermost(), zone))
}

/// A clause that tells of a decision, made a sentence. Code keeps its case, so it cannot come first.
pub(super) fn as_a_sentence(clause: &str, decision: &Decision) -> String {
    let code = &decision.step.site.says;
    match !code.is_empty() && clause.starts_with(code.as_str()) {
        true => format!("In its code, {clause}"),
        false => capitalised(clause),
    }
}

fn decided_with(
    Decision { step, note, caught: before, .. }: &Decision,
    values: [Option<String>; 2],
) -> String {
    let says = &step.site.says;
    let own = match (step.site.kind, note) {
        (SiteKind::Caught, _) => caught(step),
        (SiteKind::LoopEnd, _) => format!("its loop over {says} emitted nothing"),
        (SiteKind::Returned, _) => format!("it returned at {}", line(step, Some(step))),
        (SiteKind::Evicted, _) => "its evictor removed it".into(),
        (_, None) => operands(step, values).map_or(says.clone(), |it| format!("{says}: it {it}")),
        (_, Some(note)) => match (line(note, Some(step)), operands(note, values)) {
            (line, Some(operands)) => format!("{says}: {line} {operands}, so {}", note.site.says),
            (line, None) => format!("{says}: at {line}, {}", note.site.says),
        },
    };
    match before {
        Some(before) => format!("at {} {}; then {own}", line(before, Some(step)), caught(before)),
        None => own,
    }
}

/// The same for many calls, with the range of their operands.
pub(in crate::render) fn grouped_by(group: &Group, zone: &Zone) -> String {
    if group.count == 1 || group.nearest.step.is(SiteKind::Call) {
        return decided(&group.nearest, zone);
    }
    let step = group.nearest.innermost();
    let [first, second] = &group.ranges;
    let span = |range: &Option<(Operand, Operand)>| {
        let (least, greatest) = range.as_ref()?;
        let (least, greatest) = (operand(least, zone)?, operand(greatest, zone)?);
        Some(if least == greatest { least } else { format!("{least} to {greatest}") })
    };
    let is_of_numbers = [&step.first, &step.second]
        .into_iter()
        .zip([first, second])
        .all(|(own, range)| range.is_some() || *own == Operand::Nothing);
    decided_with(
        &group.nearest,
        if is_of_numbers { [span(first), span(second)] } else { [None, None] },
    )
}

/// As in "the state row", or "the entry 'a' of the state seen".
pub(super) fn state(step: &Step, zone: &Zone) -> String {
    let state = format!("the state {}", step.state_name());
    match operand(&step.first, zone) {
        Some(key) if step.first.is_known() => format!("the entry {key} of {state}"),
        Some(_) => format!("an entry of {state}"),
        None => state,
    }
}

/// What a read found. `size` is that of a broadcast state.
pub(super) fn read(step: &Step, size: Option<i64>, zone: &Zone) -> String {
    let entries = |size: i64| {
        format!("{} {}", grouped(size.unsigned_abs()), if size == 1 { "entry" } else { "entries" })
    };
    let is_of_an_entry = step.first != Operand::Nothing;
    let what = state(step, zone);
    match (size, step.found_nothing()) {
        (Some(0), _) => format!("the broadcast state {} was empty", step.state_name()),
        (Some(size), _) if !is_of_an_entry => {
            format!("the broadcast state {} held {}", step.state_name(), entries(size))
        }
        (Some(size), Some(true)) => format!("{what} was not among its {}", entries(size)),
        (_, Some(true)) if is_of_an_entry => format!("{what} had no value"),
        (_, Some(true)) => format!("{what} was empty"),
        (_, Some(false))
            if matches!(&*step.site.call, "contains" | "isEmpty")
                || step.second == Operand::Hidden =>
        {
            format!("{what} had a value")
        }
        (_, _) => operand(&step.second, zone)
            .map_or(format!("it read {what}"), |it| format!("{what} held {it}")),
    }
}

/// As in "an event-time timer for 12:00".
pub(super) fn timer(step: &Step, zone: &Zone) -> String {
    let kind = if step.site.clock == "event_time" { "an event-time" } else { "a processing-time" };
    let due = step.first.integer().map(|due| format!(" for {}", zone.format(due)));
    format!("{kind} timer{}", due.unwrap_or_default())
}

/// A timer or a window that has not fired, as a noun.
pub(super) fn held(step: &Step, zone: &Zone) -> String {
    let [first, second] = [&step.first, &step.second].map(|it| it.integer().unwrap_or(0));
    let from = zone.format(first);
    match (step.site.kind, step.site.gap) {
        (SiteKind::Count, _) => format!(
            "a count window with {} of the {} records that it needs",
            grouped(first.unsigned_abs()),
            grouped(second.unsigned_abs())
        ),
        (SiteKind::Window, Some(gap)) => {
            let last = second.saturating_sub(gap);
            let pace = step.site.tuples.filter(|count| *count > 1).map(|count| {
                let mean = format_duration(last.saturating_sub(first) / (count - 1));
                format!(
                    "its {} came {mean} apart on average, and ",
                    counted(count.unsigned_abs(), "record")
                )
            });
            format!(
                "a session from {from} to {} so far ({}it ends only after a gap of {})",
                zone.format(last),
                pace.unwrap_or_default(),
                format_duration(gap)
            )
        }
        (SiteKind::Discarded, _) if first == second => "a window".into(),
        (SiteKind::Window | SiteKind::Discarded, _) => {
            format!("the window from {from} to {}", zone.format(second))
        }
        _ => timer(step, zone),
    }
}

/// One of a call's steps, as a clause. `None` for one that is told with another.
pub(in crate::render) fn told(steps: &[Step], at: usize, zone: &Zone) -> Option<String> {
    let step = &steps[at];
    let size = match steps.get(at + 1).map(|it| (it.site.kind, &it.first)) {
        Some((SiteKind::Size, Operand::Count(size))) => Some(*size),
        _ => None,
    };
    Some(match step.site.kind {
        SiteKind::Call => {
            format!("it has had no answer since {}", zone.format(step.first.integer()?))
        }
        SiteKind::Test | SiteKind::LoopEnd | SiteKind::Caught | SiteKind::Evicted => {
            decided(&Decision { caught: None, ..Decision::at(steps, at) }, zone)
        }
        SiteKind::Read => read(step, size, zone),
        SiteKind::Write => {
            let verb = if step.site.call.starts_with("add") { "added" } else { "wrote" };
            let value = operand(&step.second, zone).filter(|_| step.second != Operand::Hidden);
            format!(
                "{verb} {}to {}",
                value.map(|it| it + " ").unwrap_or_default(),
                state(step, zone)
            )
        }
        SiteKind::Clear => format!("cleared {}", state(step, zone)),
        SiteKind::TimerSet => format!("set {}", timer(step, zone)),
        SiteKind::TimerDeleted => format!("deleted {}", timer(step, zone)),
        SiteKind::TimerFired => format!("{} fired", timer(step, zone)),
        SiteKind::Unseen => "ran code that is not traced".into(),
        SiteKind::Timer | SiteKind::Window | SiteKind::Count | SiteKind::Discarded => {
            held(step, zone)
        }
        SiteKind::Note
        | SiteKind::Element
        | SiteKind::Size
        | SiteKind::Returned
        | SiteKind::Census
        | SiteKind::Pattern => return None,
    })
}
