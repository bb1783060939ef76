//! `erebus show` and `erebus cancel`, which find an earlier question.

use erebus_engine::explain::answer::{AnswerBuilder, Verdict};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::request::Request;
use erebus_engine::record::channel::{Run, layout};
use erebus_engine::{Error, Result};
use serde_json::json;

use crate::arguments::{Common, Format, Show};
use crate::channel::{Channel, Folder};
use crate::output::{Output, warn};
use crate::patience::until_answered;
use crate::print::print;
use crate::provenance::Explainer;

fn asked(run: &Run<Folder>) -> Result<Vec<Request>> {
    let mut damage = vec![];
    let asked = run.requests(layout::ASKED, &mut damage)?;
    damage
        .iter()
        .for_each(|damage| warn(format!("{} was skipped: {}", damage.file, damage.problem)));
    Ok(asked)
}

/// Without an id, the latest question to the newest run. With one, any run may hold it.
fn find(common: &Common, id: Option<&str>) -> Result<(Run<Folder>, Request)> {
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
        if let Some(request) =
            run.requests(layout::ASKED, &mut vec![])?.into_iter().find(|e| e.id == id)
        {
            return Ok((channel.with_ancestry(run)?, request));
        }
    }
    let recent: Vec<&str> =
        known.iter().rev().take(10).map(|request| request.id.as_str()).collect();
    let error = Error::input(format!("no question has the id {id}"));
    Err(if recent.is_empty() {
        error
    } else {
        error.help(format!("the latest are {}", recent.join(", ")))
    })
}

pub fn show(common: &Common, show: &Show, output: &mut Output) -> Result<Verdict> {
    let (run, request) = find(common, show.id.as_deref())?;
    let zone = match &show.tz {
        Some(name) => Zone::named(name)?,
        None => request
            .errand
            .asked()
            .and_then(|asked| Zone::named(&asked.zone).ok())
            .unwrap_or_default(),
    };
    let explainer = Explainer::new(&run, &show.explaining, &zone, show.patience.timeout)?;
    let mut builder = AnswerBuilder::new(&run, request)?;
    until_answered(&mut builder.replies, show.patience.timeout)?;
    print(&mut builder, explainer.as_ref(), show.patience, &zone, output)
}

pub fn cancel(common: &Common, id: &str, output: &mut Output) -> Result<()> {
    let (run, request) = find(common, Some(id))?;
    run.files.withdraw(&request.id)?;
    match output.format {
        Format::Text => {
            output.line(format!("Withdrew {id}. erebus show {id} still gives its answer so far."))
        }
        _ => output.json(&json!({"id": id, "active": false})),
    }
}
