//! Finds what a job's retention no longer keeps. Every worker does this now and then, and since
//! they all come to the same result, none needs to know of the others.

use std::collections::BTreeSet;

use super::BundleName;
use crate::error::Result;
use crate::model::request::is_startup;
use crate::model::run::{ArchiveLimits, RunInfo};
use crate::record::channel::{EndFile, Files, ProbeState, Status, Within, layout, records};
use crate::version::parse;

/// However short the age, a worker this recently heard from may be alive.
const LEAST_SILENCE_MILLIS: i64 = 10_000;
/// A worker that has written a bundle this recently is taken to go on writing.
const WRITER_MILLIS: i64 = 300_000;

pub(crate) struct Swept {
    pub(crate) doomed: Vec<String>,
    pub(crate) writers: usize,
}

/// `channel` is the whole channel, in which only runs of the same job with an archive are touched.
pub(crate) fn sweep(
    channel: &impl Files,
    own: &RunInfo,
    limits: ArchiveLimits,
    now: i64,
) -> Result<Swept> {
    let expiry = now.saturating_sub(limits.age_millis);
    let death = expiry.min(now.saturating_sub(LEAST_SILENCE_MILLIS));
    let (mut doomed, mut bundles) = (vec![], vec![]);
    for run in channel.list("")?.into_iter().filter(|name| layout::is_id(name)) {
        let files = Within::new(channel, &run);
        // Others' folders may be closed to us, and one under another name is somebody's copy.
        let info = files.read(layout::RUN).ok().flatten().and_then(|json| parse(&json).ok());
        let is_ours =
            |info: &RunInfo| info.job == own.job && info.run == run && info.archive.is_some();
        let Some(info) = info.filter(is_ours) else { continue };
        if run == own.run {
            let mut stale = stale_questions(&files, expiry, now)?;
            if info.submitted_at < death {
                stale.extend(superseded_records(&files, death)?);
            }
            doomed.extend(stale.iter().map(|path| files.path(path)));
        } else if info.submitted_at < death && is_dead(&files, death)? {
            // Its bundles go first, one by one, so that no single deletion takes long.
            doomed.push(files.path(""));
        }
        let names = files.list(layout::ARCHIVE)?;
        let names = names.iter().filter_map(|name| BundleName::parse(name));
        bundles.extend(names.map(|name| (files.path(&name.path()), name)));
    }
    let recent = bundles.iter().filter(|(_, name)| name.written_at > now - WRITER_MILLIS);
    let writers = recent.map(|(_, name)| &name.worker).collect::<BTreeSet<_>>().len();
    Ok(Swept { doomed: [outdated(bundles, expiry, limits.bytes), doomed].concat(), writers })
}

/// A status that cannot be read may be a living worker's.
fn is_dead(run: &impl Files, death: i64) -> Result<bool> {
    let mut damage = vec![];
    let statuses = records::latest::<Status>(run, layout::STATUS, &mut damage)?;
    Ok(damage.is_empty() && statuses.values().all(|status| status.written_at < death))
}

/// Those past the age, and then the oldest until the rest fit the size.
fn outdated(mut bundles: Vec<(String, BundleName)>, expiry: i64, room: u64) -> Vec<String> {
    bundles.sort_by_key(|(_, name)| (name.written_at, name.number));
    let mut bytes = 0u64;
    let kept = bundles.iter().rev().take_while(|(_, name)| {
        bytes = bytes.saturating_add(name.bytes);
        name.written_at >= expiry && bytes <= room
    });
    bundles.truncate(bundles.len() - kept.count());
    bundles.into_iter().map(|(path, _)| path).collect()
}

/// A question is made active, then answered, then kept as asked, and only then withdrawn. Listing
/// in this order therefore never takes a new answer for litter.
fn stale_questions(run: &impl Files, expiry: i64, now: i64) -> Result<Vec<String>> {
    let answered = run.list(layout::ANSWERS)?;
    let (mut doomed, mut kept) = (vec![], BTreeSet::new());
    for folder in [layout::ACTIVE, layout::ASKED] {
        for request in records::requests(run, folder, &mut vec![])? {
            let stays = match folder {
                layout::ACTIVE => !request.has_expired(now),
                _ => request.asked_at >= expiry || kept.contains(&request.id),
            };
            match stays {
                true => drop(kept.insert(request.id)),
                false => doomed.push(layout::request(folder, &request.id)),
            }
        }
    }
    let litter =
        answered.iter().filter(|id| layout::is_id(id) && !is_startup(id) && !kept.contains(*id));
    doomed.extend(litter.map(|id| format!("{}/", layout::answers(id))));
    Ok(doomed)
}

/// The last word of attempts that others have long since followed.
fn superseded_records(run: &impl Files, death: i64) -> Result<Vec<String>> {
    let statuses = records::latest::<Status>(run, layout::STATUS, &mut vec![])?;
    let ends = records::latest::<EndFile>(run, layout::ENDS, &mut vec![])?;
    let known = || {
        let running = statuses.values().flat_map(|status| &status.probes);
        running.chain(ends.values().flat_map(EndFile::records).map(|end| &end.state))
    };
    let is_followed = |probe: &ProbeState| known().any(|later| later.follows(probe));
    let is_old_status = |series: &String| {
        (statuses.get(series)).is_some_and(|status| {
            status.written_at < death && status.probes.iter().all(is_followed)
        })
    };
    let is_old_end = |series: &String| {
        ends.get(series).is_some_and(|file| {
            file.records().iter().all(|end| end.written_at < death && is_followed(&end.state))
        })
    };
    let files_of = |folder: &str, is_old: &dyn Fn(&String) -> bool| -> Result<Vec<String>> {
        let old = records::series(run, folder)?.into_iter().filter(|(series, _)| is_old(series));
        let names = old.flat_map(|(_, names)| names.into_values());
        Ok(names.map(|name| format!("{folder}/{name}")).collect())
    };
    Ok([files_of(layout::STATUS, &is_old_status)?, files_of(layout::ENDS, &is_old_end)?].concat())
}
