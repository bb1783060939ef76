//! Looks for the nearest miss of each sample that found no partner.

use erebus_engine::Result;
use erebus_engine::explain::answer::{Answer, PartnerSearch, Replies};
use erebus_engine::record::channel::{Run, RunState};

use crate::channel::Folder;
use crate::output::warn;
use crate::publish::{publish, transient};
use crate::{now, patience};

/// The question itself has waited for the silent already.
const LONGEST_WAIT_MILLIS: i64 = 2_000;

/// The answer stands without them, so a failure is only a warning.
pub fn add_nearest_misses(run: &Run<Folder>, answer: &mut Answer, timeout: i64) {
    if answer.run_state == RunState::Silent {
        return;
    }
    let mut searches = PartnerSearch::all(&run.graph, answer);
    for search in &mut searches {
        search.request = transient(search.request.clone());
    }
    let searched = search_all(run, &searches, answer, timeout);
    let discarded = searches.iter().try_for_each(|search| run.files.discard(&search.request.id));
    if let Err(error) = searched.and(discarded) {
        warn(format!("no nearest misses were looked for: {}", error.message()));
    }
}

fn search_all(
    run: &Run<Folder>,
    searches: &[PartnerSearch],
    answer: &mut Answer,
    timeout: i64,
) -> Result<()> {
    searches.iter().try_for_each(|search| publish(run, &search.request, timeout))?;
    let deadline = now() + timeout.min(LONGEST_WAIT_MILLIS);
    for search in searches {
        let mut replies = Replies::new(run, search.request.clone())?;
        patience::until_answered(&mut replies, deadline - now())?;
        search.conclude(&mut replies, answer, now())?;
    }
    Ok(())
}
