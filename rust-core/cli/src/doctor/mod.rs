//! `erebus doctor`: goes the way from the command to a job, and says where that is broken.

mod channel;
mod run;

use erebus_engine::Result;
use erebus_engine::explain::answer::Verdict;
use serde::Serialize;
use serde_json::json;

use crate::arguments::{Common, Doctor, Format};
use crate::channel::Channel;
use crate::output::Output;

/// What one check found.
#[derive(Serialize)]
struct Check {
    /// A name for programs.
    check: &'static str,
    ok: bool,
    found: String,
    /// What to do about a fault.
    steps: Vec<String>,
}

impl Check {
    fn passed(check: &'static str, found: impl Into<String>) -> Check {
        Check { check, ok: true, found: found.into(), steps: vec![] }
    }

    fn failed(check: &'static str, found: impl Into<String>) -> Check {
        Check { ok: false, ..Check::passed(check, found) }
    }

    fn step(mut self, step: impl Into<String>) -> Check {
        self.steps.push(step.into());
        self
    }
}

/// The verdict gives the exit code, which is 1 if there is a fault.
pub fn doctor(common: &Common, doctor: &Doctor, output: &mut Output) -> Result<Verdict> {
    let checks = match Channel::open(&common.channel) {
        Ok(channel) => examine(&channel, common.job.as_deref(), doctor.timeout)?,
        Err(error) => vec![channel::unreachable(&common.channel, &error)],
    };
    let ok = checks.iter().all(|check| check.ok);
    if output.format == Format::Text {
        for check in &checks {
            output.line(format!(
                "{}  {}",
                if check.ok { "ok   " } else { "FAULT" },
                check.found
            ))?;
            check.steps.iter().try_for_each(|step| output.line(format!("       - {step}")))?;
        }
        if ok {
            output.lines(
                "\nErebus can answer about that run, and erebus graph lists the fields that you can ask about.\n\
                 If you expected a newer run, it has not written here. Check that its tasks have started, and\n\
                 that it printed \"Erebus is watching\" with this channel when it was submitted.",
            )?;
        }
    } else {
        let items = checks.iter().map(|check| json!(check)).collect();
        output.json_items(items, |checks| json!({"ok": ok, "checks": checks}))?;
    }
    Ok(if ok { Verdict::Met } else { Verdict::Missing })
}

fn examine(channel: &Channel, job: Option<&str>, timeout: i64) -> Result<Vec<Check>> {
    let found = format!("This command can read the channel {}.", channel.location());
    let mut checks = vec![Check::passed("channel", found)];
    let notices = channel.notices(job)?;
    checks.extend(notices.iter().map(channel::switched_off));
    match channel.newest_name(job) {
        Ok(name) => checks.extend(run::examine(channel, name, timeout)?),
        Err(_) if !notices.is_empty() => {}
        Err(error) if channel.names(None).next().is_some() => {
            let steps = error.advice().map(|advice| format!("Give another --job: {advice}."));
            let found = format!("No job or run there is named {}.", job.unwrap_or_default());
            checks
                .push(Check { steps: steps.into_iter().collect(), ..Check::failed("job", found) });
        }
        Err(_) => checks.extend([channel::writing(channel), channel::empty(channel)]),
    }
    Ok(checks)
}
