//! Waiting for an answer and printing it; `erebus show` and `erebus cancel`.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use erebus_engine::answer::{Answer, Inquiry, Verdict};
use erebus_engine::channel::{Expectation, Run, RunState, layout};
use erebus_engine::terminal::printable;
use erebus_engine::time::Zone;
use erebus_engine::translate::Role;
use erebus_engine::{Error, Result};
use serde_json::json;

use crate::arguments::{Common, Format, Patience, Show};
use crate::channel::{Channel, Folder};
use crate::output::{Output, warn};
use crate::partners::add_nearest_misses;
use crate::provenance::Explainer;
use crate::report::Report;
use crate::{export, now};

const SIGN_OF_LIFE_MILLIS: i64 = 2_500;
const FOLLOW_POLL: Duration = Duration::from_millis(200);

/// Returns once every subtask has answered for the past, or nothing has come for `timeout`.
pub fn until_answered(inquiry: &mut Inquiry<Folder>, timeout: i64) -> Result<()> {
    let started_at = now();
    let (mut least, mut news_at) = ((usize::MAX, usize::MAX), started_at);
    loop {
        inquiry.refresh(now())?;
        let left = (inquiry.outstanding(), inquiry.backlog());
        if left.0 != least.0 || left.1 < least.1 || least.1 == 0 && left.1 > 0 {
            (least, news_at) = (left, now());
        }
        let is_done = match inquiry.state(now()) {
            // It may only have a clock that is behind ours, and then its next status will show it.
            RunState::Silent => now() - started_at >= SIGN_OF_LIFE_MILLIS,
            _ => left.0 == 0,
        };
        if is_done || !inquiry.is_active() || now() - news_at >= timeout {
            return Ok(());
        }
        sleep(inquiry.run().files.poll_period());
    }
}

pub fn print(
    inquiry: &mut Inquiry<Folder>,
    explainer: Option<&Explainer>,
    patience: Patience,
    zone: &Zone,
    output: &mut Output,
) -> Result<Verdict> {
    let (run, mut counts) = (inquiry.run(), BTreeMap::new());
    let mut without = explainer.and_then(Explainer::without);
    let mut export = export::start(|| inquiry.table(explainer.is_some()), zone, output)?;
    let mut report = (output.format == Format::Html).then(Report::new);
    let mut answer = loop {
        if report.is_some() && inquiry.start_again_if_replayed(now())? {
            (report, without) = (Some(Report::new()), explainer.and_then(Explainer::without));
        }
        match (&mut export, explainer, &mut without) {
            (Some(export), Some(explainer), _) => {
                explainer.read_tuples(inquiry, |at, row| export.write(at, row, output))?
            }
            (Some(export), None, _) => {
                inquiry.read_tuples(Some(&mut |at, row| export.write(at, &row, output)))?
            }
            (_, Some(explainer), Some(without)) => {
                explainer.add_results(inquiry, without, |row| {
                    report.iter_mut().for_each(|report| report.add(row))
                })?
            }
            _ => match &mut report {
                Some(report) => report.read(inquiry)?,
                None => inquiry.read_tuples(None)?,
            },
        }
        output.flush()?;
        let answer = inquiry.answer(now());
        if !(patience.follow && answer.has_more_to_come()) {
            break answer;
        }
        if output.format == Format::Text {
            print_progress(&answer, &mut counts, zone);
        }
        sleep(FOLLOW_POLL.max(run.files.poll_period()));
        until_answered(inquiry, patience.timeout)?;
    };
    if let Some(export) = export {
        export.finish(output)?;
    } else {
        inquiry.add_fixes(&mut answer);
        add_nearest_misses(run, &mut answer, patience.timeout);
        explainer.map_or(Ok(()), |explainer| explainer.explain_samples(&mut answer))?;
    }
    match output.format {
        Format::Text | Format::Html => {
            let fates = without.map(|without| without.to_text(&answer, zone)).unwrap_or_default();
            output.lines(&match report {
                Some(report) => report.into_html(inquiry, &answer, explainer, &fates, zone)?,
                None => answer.to_text(zone) + &fates,
            })?
        }
        Format::Json => {
            let mut json = answer.to_json();
            if let Some(without) = without {
                json["without"] = without.to_json(&answer);
            }
            output.json(&json)?
        }
        Format::Jsonl | Format::Csv | Format::Parquet => warn_of_omissions(&answer),
    }
    Ok(answer.verdict())
}

/// On standard error, so that standard output still starts with the verdict.
fn print_progress(answer: &Answer, counts: &mut BTreeMap<String, u64>, zone: &Zone) {
    if counts.is_empty() {
        let id = &answer.expectation.id;
        eprintln!(
            "Following {id}. After Ctrl-C the job goes on with it: erebus show {id}, erebus cancel {id}"
        );
    }
    for finding in &answer.findings {
        if counts.insert(finding.at.clone(), finding.count).unwrap_or(0) != finding.count {
            let what = match finding.translated.role {
                Role::Witness => "results",
                Role::Keyed => "for the key",
                _ => "dropped",
            };
            let watermark = finding.watermark.map_or("none".into(), |at| zone.format(at));
            eprintln!(
                "  {}: {} {what} so far (watermark {watermark})",
                printable(&finding.at),
                finding.count
            );
        }
    }
}

/// Lines of tuples have no room to say that some are absent.
fn warn_of_omissions(answer: &Answer) {
    for damage in &answer.damage {
        warn(format!("{} was skipped: {}", damage.file, damage.problem));
    }
    for path in &answer.absent_paths {
        warn(format!("no tuple had a value at {path}"));
    }
    let limit = answer.expectation.limit.unwrap_or(u64::MAX);
    for finding in &answer.findings {
        let at = &finding.at;
        if finding.count > limit {
            warn(format!(
                "{at} has {} tuples, of which each subtask kept {limit} at most; ask with --limit all",
                finding.count
            ));
        }
        if finding.dropped > 0 {
            warn(format!(
                "{at} did not send {} of its tuples, as the channel was slow",
                finding.dropped
            ));
        }
        if !finding.lacks.is_empty() {
            warn(format!("{at} may lack tuples; erebus show {} says why", answer.expectation.id));
        }
    }
}

fn asked(run: &Run<Folder>) -> Result<Vec<Expectation>> {
    let mut damage = vec![];
    let asked = run.expectations(layout::ASKED, &mut damage)?;
    damage
        .iter()
        .for_each(|damage| warn(format!("{} was skipped: {}", damage.file, damage.problem)));
    Ok(asked)
}

/// Without an id, the latest question to the newest run. With one, any run may hold it.
fn find(common: &Common, id: Option<&str>) -> Result<(Run<Folder>, Expectation)> {
    let channel = Channel::open(&common.channel)?;
    let newest = channel.newest(common.job.as_deref())?;
    let mut known = asked(&newest)?;
    let Some(id) = id else {
        let latest = known.pop().ok_or_else(|| {
            Error::input(format!("nothing has been asked of run {}", newest.info.run))
                .help("ask with: erebus ask \"house = 14\"")
        })?;
        return Ok((newest, latest));
    };
    for run in channel.runs(common.job.as_deref()) {
        if let Some(expectation) =
            run.expectations(layout::ASKED, &mut vec![])?.into_iter().find(|e| e.id == id)
        {
            return Ok((channel.with_ancestry(run)?, expectation));
        }
    }
    let recent: Vec<&str> =
        known.iter().rev().take(10).map(|expectation| expectation.id.as_str()).collect();
    let error = Error::input(format!("no question has the id {id}"));
    Err(if recent.is_empty() {
        error
    } else {
        error.help(format!("the latest are {}", recent.join(", ")))
    })
}

pub fn show(common: &Common, show: &Show, output: &mut Output) -> Result<Verdict> {
    let (run, expectation) = find(common, show.id.as_deref())?;
    let zone = match &show.tz {
        Some(name) => Zone::named(name)?,
        None => Zone::named(&expectation.zone).unwrap_or_default(),
    };
    let explainer = Explainer::new(&run, &show.explaining, &zone, show.patience.timeout)?;
    let mut inquiry = Inquiry::new(&run, expectation)?;
    until_answered(&mut inquiry, show.patience.timeout)?;
    print(&mut inquiry, explainer.as_ref(), show.patience, &zone, output)
}

pub fn cancel(common: &Common, id: &str, output: &mut Output) -> Result<()> {
    let (run, expectation) = find(common, Some(id))?;
    run.files.withdraw(&expectation.id)?;
    match output.format {
        Format::Text => {
            output.line(format!("Withdrew {id}. erebus show {id} still gives its answer so far."))
        }
        _ => output.json(&json!({"id": id, "active": false})),
    }
}
