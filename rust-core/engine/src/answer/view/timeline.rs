//! Every input's counts over event time, on one axis. Places on it are fractions of its length.

use serde_json::{Value as Json, json};

use crate::answer::{Answer, Finding, Lack, Marker};
use crate::channel::histogram::widths;
use crate::time::{END_OF_TIME, Span, Zone, format_duration};
use crate::wording::grouped;

const MAX_BARS: i128 = 150;
const MAX_TICKS: i128 = 5;

struct Axis {
    /// Of a bar.
    width: i64,
    /// Both are multiples of `width`, and the end is excluded.
    start: i128,
    end: i128,
}

/// Null if no time is known that it could show.
pub(super) fn timeline(answer: &Answer, zone: &Zone) -> Json {
    let Some(axis) = Axis::of(answer) else { return Json::Null };
    let lanes = answer.findings.iter().filter(|finding| finding.marker != Marker::Unsatisfiable);
    json!({
        "bucket": format_duration(axis.width),
        "barWidth": axis.width as f64 / (axis.end - axis.start) as f64,
        "ticks": axis.ticks(zone),
        "lanes": lanes.map(|finding| axis.lane(answer, finding, zone)).collect::<Vec<_>>(),
    })
}

fn saturated(time: i128) -> i64 {
    time.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl Axis {
    /// It spans the tuples, the range, and where that is open the watermarks and the gaps.
    fn of(answer: &Answer) -> Option<Axis> {
        let (range, findings) = (answer.range(), || answer.findings.iter());
        let gaps = findings().flat_map(|finding| &finding.lacks).filter_map(Lack::span);
        let marks = (findings().filter_map(|finding| finding.watermark))
            .chain(gaps.flat_map(|gap| [gap.first, gap.last]))
            .filter(|time| range.contains(*time));
        let instants = (marks.chain([range.first, range.last]))
            .filter(|time| ![i64::MIN, END_OF_TIME].contains(time))
            .map(|time| Span { first: time, last: time });
        let tuples = findings().filter_map(|finding| finding.times.span());
        let span = tuples.chain(instants).reduce(Span::hull)?;

        let widest = findings().map(|finding| finding.times.width).max()?;
        let mut axes = widths().filter(|width| *width >= widest).map(|width| {
            let floor = |time: i64| i128::from(time.div_euclid(width)) * i128::from(width);
            let (start, end) = (floor(span.first), floor(span.last) + i128::from(width));
            // So that a gap at either end can be seen.
            let margin = ((end - start) / i128::from(width) / 25 + 1) * i128::from(width);
            Axis { width, start: start - margin, end: end + margin }
        });
        axes.find(|axis| axis.end - axis.start <= MAX_BARS * i128::from(axis.width))
    }

    fn place(&self, time: i128) -> f64 {
        ((time - self.start) as f64 / (self.end - self.start) as f64).clamp(0.0, 1.0)
    }

    fn ticks(&self, zone: &Zone) -> Vec<Json> {
        let fits = |step: &i128| self.end - self.start <= MAX_TICKS * step;
        let steps = widths().map(i128::from).flat_map(|width| [width, 2 * width]);
        let Some(step) = steps.filter(|step| step % i128::from(self.width) == 0).find(fits) else {
            return vec![];
        };
        let all = (self.start.div_euclid(step)..=self.end.div_euclid(step)).map(|at| at * step);
        let tick = |time| json!({"at": self.place(time), "label": zone.format(saturated(time))});
        all.filter(|time| *time >= self.start).map(tick).collect()
    }

    fn lane(&self, answer: &Answer, finding: &Finding, zone: &Zone) -> Json {
        let mut times = finding.times.clone();
        times.widen(self.width);
        let peak = times.buckets.iter().map(|(_, count)| *count).max().unwrap_or(0);
        let bars = times.buckets.iter().map(|&(index, count)| {
            let start = i128::from(index) * i128::from(self.width);
            let last = saturated(start + i128::from(self.width) - 1);
            json!({
                "at": self.place(start),
                "height": count as f64 / peak.max(1) as f64,
                "count": grouped(count),
                "during": zone.format_span(Span { first: saturated(start), last }),
            })
        });
        let gaps = finding.lacks.iter().map(|lack| {
            let span = when_lacking(lack, finding);
            let [from, to] =
                [span.first.into(), i128::from(span.last) + 1].map(|at| self.place(at));
            json!({"from": from, "to": to, "why": answer.lack_in_words(lack, zone)})
        });
        let unplaced = finding.count.saturating_sub(times.total()) + times.untimed;
        let running = finding.watermark.filter(|_| finding.marker == Marker::Running);
        json!({
            "input": finding.input,
            "peak": grouped(peak),
            "bars": bars.collect::<Vec<_>>(),
            "gaps": gaps.collect::<Vec<_>>(),
            "unplaced": (unplaced > 0).then(|| grouped(unplaced)),
            "watermark": running.map(|at| self.place(at.into())),
        })
    }
}

/// A lack with no time of its own may be at any.
fn when_lacking(lack: &Lack, finding: &Finding) -> Span {
    let after = |watermark: Option<i64>| Span { first: watermark.unwrap_or(i64::MIN), ..Span::ALL };
    match lack {
        Lack::Stopped { watermark } => after(*watermark),
        Lack::Withdrawn => after(finding.watermark),
        _ => lack.span().unwrap_or(Span::ALL),
    }
}
