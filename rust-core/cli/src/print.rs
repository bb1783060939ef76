//! Prints an answer, or exports its tuples.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use erebus_engine::Result;
use erebus_engine::explain::answer::{Answer, AnswerBuilder, Row, Verdict};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::translate::Role;
use erebus_engine::terminal::printable;

use crate::arguments::{Format, Patience};
use crate::channel::Folder;
use crate::output::{Output, warn};
use crate::patience::until_answered;
use crate::provenance::Explainer;
use crate::report::Report;
use crate::trail::{look_closer, settle};
use crate::{export, now};

const FOLLOW_POLL: Duration = Duration::from_millis(200);

/// Prints the answer in the output's format. With `--follow` it goes on while more may come.
pub fn print(
    builder: &mut AnswerBuilder<Folder>,
    explainer: Option<&Explainer>,
    patience: Patience,
    zone: &Zone,
    output: &mut Output,
) -> Result<Verdict> {
    let (run, mut counts) = (builder.replies.run(), BTreeMap::new());
    let mut without = explainer.and_then(Explainer::without);
    let mut export = export::start(|| builder.replies.table(explainer.is_some()), zone, output)?;
    let mut report = (output.format == Format::Html).then(Report::new);
    let mut answer = loop {
        // An export has printed its tuples, and cannot take them back.
        if export.is_none() && builder.replies.start_again_if_replayed(now())? {
            report = report.map(|_| Report::new());
            without = explainer.and_then(Explainer::without);
        }
        match (&mut export, explainer, &mut without) {
            (Some(export), Some(explainer), _) => {
                explainer.read_tuples(builder, |at, row| export.write(at, row, output))?
            }
            (Some(export), None, _) => {
                builder.replies.read_tuples(Some(&mut |at, row| export.write(at, &row, output)))?
            }
            (_, Some(explainer), Some(without)) => {
                explainer.add_results(builder, without, |row| {
                    report.iter_mut().for_each(|report| report.add(row))
                })?
            }
            _ => match &mut report {
                Some(report) => report.read(builder)?,
                None => builder.replies.read_tuples(None)?,
            },
        }
        output.flush()?;
        let answer = builder.answer(now());
        if !(patience.follow && answer.has_more_to_come()) {
            break answer;
        }
        if output.format == Format::Text {
            print_progress(&answer, &mut counts, zone);
        }
        sleep(FOLLOW_POLL.max(run.files.poll_period()));
        until_answered(&mut builder.replies, patience.timeout)?;
    };
    if let Some(mut export) = export {
        settle(builder, &mut answer, patience.timeout);
        let mut rows = derived_rows(&answer);
        explainer.map_or(Ok(()), |explainer| explainer.explain(rows.iter_mut()))?;
        for row in &rows {
            export.write(&run.graph.inputs()[row.input].name, row, output)?;
        }
        export.finish(output)?;
    } else {
        builder.add_fixes(&mut answer);
        look_closer(builder, &mut answer, patience.timeout);
        explainer.map_or(Ok(()), |explainer| explainer.explain_samples(&mut answer))?;
    }
    match output.format {
        Format::Text | Format::Html => {
            let fates = without.map(|without| without.to_text(&answer, zone)).unwrap_or_default();
            output.lines(&match report {
                Some(report) => report.into_html(builder, &answer, explainer, &fates, zone)?,
                None => answer.to_text(zone) + &fates,
            })?
        }
        Format::Json => output.json(&answer.to_json(without.as_ref()))?,
        Format::Jsonl | Format::Csv | Format::Parquet => warn_of_omissions(&answer),
    }
    Ok(answer.verdict())
}

/// As many for each input as the limit allows.
fn derived_rows(answer: &Answer) -> Vec<Row> {
    let limit = answer.request.limit.map_or(usize::MAX, |it| it as usize);
    let each = answer.derived_rows().chunk_by(|a, b| a.input == b.input);
    each.flat_map(|own| own.iter().take(limit)).cloned().collect()
}

/// On standard error, so that standard output still starts with the verdict.
fn print_progress(answer: &Answer, counts: &mut BTreeMap<String, u64>, zone: &Zone) {
    if counts.is_empty() {
        let id = &answer.request.id;
        eprintln!(
            "Following {id}. After Ctrl-C the job keeps watching. See the answer with erebus show {id}, or stop it with erebus cancel {id}"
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
        warn(format!("no record had a value at {path}"));
    }
    let limit = answer.request.limit.unwrap_or(u64::MAX);
    for finding in &answer.findings {
        let at = &finding.at;
        if finding.count > limit {
            warn(format!(
                "{at} has {} records, of which each subtask kept {limit} at most; ask with --limit all",
                finding.count
            ));
        }
        if finding.dropped > 0 {
            warn(format!(
                "{at} did not send {} of its records, because the channel was slow or full",
                finding.dropped
            ));
        }
        if !finding.lacks.is_empty() || finding.may_be_short() {
            warn(format!("{at} may lack records; erebus show {} says why", answer.request.id));
        }
    }
}
