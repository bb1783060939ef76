//! A question *lapses* when the job stops evaluating it before its answer is settled: its tabs were
//! closed, say, or the server was stopped. Its answer would then stay as it was for good.
//!
//! A page that shows it has it asked again. The *repeat* has an id of its own, which ends with that
//! of the first question, so the page's address goes on naming the first.

use erebus_engine::explain::answer::{Answer, AnswerBuilder, Lack, Verdict};
use erebus_engine::model::request::{Errand, Request};
use erebus_engine::record::channel::{Run, RunState, layout};
use erebus_engine::{Error, Result};

use crate::channel::Folder;
use crate::publish::{LINGER_MILLIS, new_id, publish};
use crate::{now, patience};

/// Between a repeat's own id and the first question's.
const JOINT: &str = "-for-";

pub fn is_repeat(question: &Request) -> bool {
    question.id.contains(JOINT)
}

/// The question with this id, and the latest asking of it, which may be itself.
pub fn first_and_latest(run: &Run<Folder>, id: &str) -> Result<(Request, Request)> {
    let asked = run.requests(layout::ASKED, &mut vec![])?;
    let first = (asked.iter().find(|each| each.id == id))
        .ok_or_else(|| Error::input(format!("no question has the id {id}")))?;
    let repeats_it = |each: &&Request| each.id.ends_with(&format!("{JOINT}{id}"));
    Ok((first.clone(), asked.iter().rfind(repeats_it).unwrap_or(first).clone()))
}

fn any_lack(answer: &Answer, test: fn(&Lack) -> bool) -> bool {
    answer.findings.iter().flat_map(|finding| &finding.lacks).any(test)
}

/// Whether there is nothing left to wait for. A job that is silent or has stopped may yet come back.
pub fn is_settled(builder: &AnswerBuilder<Folder>, answer: &Answer) -> bool {
    if any_lack(answer, |lack| *lack == Lack::Withdrawn) {
        return false;
    }
    let mut if_evaluated = answer.clone();
    if_evaluated.is_active = true;
    let may_change = if_evaluated.has_more_to_come()
        || answer.verdict() == Verdict::Waiting
        || builder.replies.backlog() > 0
        || any_lack(answer, |lack| matches!(lack, Lack::Silent { .. }));
    answer.run_state == RunState::Finished || !may_change
}

/// Whether a result may yet come in its range. A plain question is settled all the same, since it is
/// about what has come in so far.
pub fn may_be_overtaken(answer: &Answer) -> bool {
    answer.is_running() && answer.verdict() != Verdict::Met
}

/// Whether it has lapsed, and asking again would tell more. `is_recent` says whether the page has
/// itself seen it settle.
pub fn needs_repeating(builder: &AnswerBuilder<Folder>, answer: &Answer, is_recent: bool) -> bool {
    !builder.replies.is_active()
        && match answer.run_state {
            RunState::Running => {
                !is_settled(builder, answer) || !is_recent && may_be_overtaken(answer)
            }
            // Nobody would answer, and what was counted would be lost.
            RunState::Silent => false,
            // History has what came after the lapse.
            RunState::Stopped | RunState::Finished => {
                any_lack(answer, |lack| *lack == Lack::Withdrawn)
            }
        }
}

/// Asks again, and waits until the past is answered for. The repeat is left with the job.
///
/// Gives `None`, and leaves nothing, if `lapsed` had found a result that history no longer has.
pub fn repeat<'a>(
    run: &'a Run<Folder>,
    first_id: &str,
    lapsed: &Answer,
    timeout: i64,
) -> Result<Option<(AnswerBuilder<'a, Folder>, String)>> {
    let mut errand = lapsed.request.errand.clone();
    if let Errand::Explain(asked) | Errand::ByKey { asked, .. } = &mut errand {
        asked.refuted = run.snapshot()?.refuted;
    }
    let again = Request {
        id: format!("{}{JOINT}{first_id}", new_id()),
        asked_at: now(),
        expires_at: lapsed.request.expires_at.map(|_| now() + LINGER_MILLIS),
        held: true,
        errand,
        ..lapsed.request.clone()
    };
    let mut builder = AnswerBuilder::new(run, again.clone())?;
    publish(run, &again, timeout)?;
    let answered = patience::until_answered(&mut builder.replies, timeout);
    let has_lost_result =
        lapsed.verdict() == Verdict::Met && builder.answer(now()).verdict() != Verdict::Met;
    // The channel of a job that has ended may be read-only, and its history answers all the same.
    if answered.is_err() || has_lost_result {
        let _ = run.files.discard(&again.id);
        return answered.map(|()| None);
    }
    let _ = run.files.put(layout::ASKED, &again);
    Ok(Some((builder, again.id)))
}
