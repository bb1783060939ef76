//! The native methods of `Native`, where each is documented.

use std::time::Duration;

use erebus_engine::Error;
use erebus_engine::lang::batch::Reason;
use erebus_engine::model::plan::Plan;
use erebus_engine::record::worker::{Attempt, Figures, Handle, Readings, Worker};
use jni::objects::{JByteArray, JCharArray, JIntArray, JLongArray, JObject, JObjectArray};
use jni::sys::{jboolean, jint, jlong};

use crate::arrays::{JavaArrays, fill};
use crate::channel::JavaChannel;
use crate::guard::{guard, guard_worker};
use crate::natives::{bytes, json, natives, text, time, written};
use crate::{logging, translation, workers};

natives! {
    class Native;

    fn drainLog<'l>(env, level: jint) -> JByteArray<'l> {
        guard(env, |env| {
            logging::start(level);
            written(env, |out| out.list(&logging::drain(), |out, (level, message)| {
                out.int(*level as i32);
                out.text(message);
            }))
        })
    }

    fn close<'l>(env, handle: jlong) {
        guard(env, |_| {
            workers::close(handle);
            translation::open::close(handle);
            Ok(())
        })
    }

    fn openWorker<'l>(env, plan: JByteArray<'l>, name: JByteArray<'l>, language: JByteArray<'l>) -> jlong {
        guard(env, |env| {
            let plan: Plan = json(env, &plan)?;
            plan.require_locale(&text(env, &language)?)?;
            Ok(workers::open(Worker::new(&plan, &text(env, &name)?)?))
        })
    }

    fn openProbe<'l>(
        env, worker: jlong, operator: jint, side: jint,
        subtask: jint, parallelism: jint, attempt: jint, restored_from: jlong, deployment: jlong, now: jlong,
    ) -> JByteArray<'l> {
        let attempt = Attempt {
            subtask: subtask as u32,
            parallelism: parallelism as u32,
            number: attempt as u32,
            restored_from: restored_from.try_into().ok(),
            deployment: deployment as u64,
            started_at: now,
        };
        guard_worker(env, worker, |env, worker| {
            let probe = worker.open_probe(operator as usize, side as usize, attempt)?;
            let is_paused = worker.is_paused(probe)?;
            written(env, |out| {
                out.long(probe as jlong);
                out.text(worker.input_name(probe).unwrap_or_default());
                out.flag(is_paused);
            })
        })
    }

    fn push<'l>(
        env, worker: jlong, probe: jlong, tap: jint, reached: jint, rows: jint,
        bitmaps: JObjectArray<'l, JByteArray<'l>>, ints: JObjectArray<'l, JIntArray<'l>>,
        longs: JObjectArray<'l, JLongArray<'l>>, texts: JObjectArray<'l, JCharArray<'l>>,
    ) -> jboolean {
        guard_worker(env, worker, |env, worker| {
            let reason = Reason::of_tap(tap).ok_or_else(|| Error::internal("an unknown recording point"))?;
            let rows = usize::try_from(rows).map_err(Error::internal)?;
            worker.push(probe as Handle, reason, reached as u32, rows, &mut JavaArrays::new(env, (&bitmaps, &ints, &longs, &texts)))?;
            Ok(worker.has_much_to_send())
        })
    }

    fn isCongested<'l>(env, worker: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.is_congested()))
    }

    fn advance<'l>(
        env, worker: jlong, probe: jlong, watermark: jlong, has_input_ended: jboolean, newest: jlong,
        first_watermark: jlong, newest_then: jlong, epoch: jlong, settled: jlong, now: jlong, figures: JLongArray<'l>,
    ) -> jboolean {
        let readings = Readings {
            watermark: time(watermark),
            has_input_ended,
            newest: time(newest),
            first_watermark: time(first_watermark),
            newest_then: time(newest_then),
            epoch: epoch as u64,
            settled: settled as u64,
        };
        guard_worker(env, worker, |env, worker| {
            worker.advance(probe as Handle, readings.into(), now)?;
            if let Some(Figures { intercepted, explained, dropped, history_bytes }) = worker.figures(probe as Handle) {
                figures.set_region(env, 0, &[intercepted, explained, dropped, history_bytes].map(|n| n as jlong))?;
            }
            Ok(worker.is_paused(probe as Handle)?)
        })
    }

    fn takeCensus<'l>(env, worker: jlong, probe: jlong, is_last_done: jboolean) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| match worker.take_census(probe as Handle, is_last_done) {
            Some(keys) => written(env, |out| out.texts(&keys)),
            None => Ok(JByteArray::default()),
        })
    }

    fn noteGap<'l>(env, worker: jlong, probe: jlong, gap: JByteArray<'l>, first: jlong, last: jlong) {
        guard_worker(env, worker, |env, worker| Ok(worker.note_gap(probe as Handle, json(env, &gap)?, first, last)?))
    }

    fn endProbe<'l>(env, worker: jlong, probe: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| {
            worker.end_probe(probe as Handle)?;
            Ok(!worker.is_open(probe as Handle))
        })
    }

    fn charge<'l>(env, worker: jlong, is_for_batch: jboolean, change: jlong, held: jlong) -> jboolean {
        let size = change.unsigned_abs() as usize;
        guard_worker(env, worker, |_, worker| {
            match (is_for_batch, change > 0) {
                (true, true) => return Ok(worker.reserve_batch(size, held as usize)),
                (false, true) => return Ok(worker.reserve(size)),
                (true, false) => worker.release_batch(size),
                (false, false) => worker.release(size),
            }
            Ok(true)
        })
    }

    fn tick<'l>(env, worker: jlong, owed_by_all: jlong) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| {
            worker.note_debt(Duration::from_nanos(owed_by_all as u64));
            written(env, |out| {
                out.long(worker.take_debt().as_nanos() as jlong);
                out.flag(worker.is_asked());
                out.flag(worker.take_roll_call());
            })
        })
    }

    fn reconcile<'l>(env, worker: jlong, names: JByteArray<'l>) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| {
            let names = text(env, &names)?;
            bytes(env, Some(worker.reconcile(&names.split('/').collect::<Vec<_>>()).join("/")))
        })
    }

    fn offer<'l>(env, worker: jlong, name: JByteArray<'l>, content: JByteArray<'l>, now: jlong) -> jboolean {
        guard_worker(env, worker, |env, worker| {
            Ok(worker.offer(&text(env, &name)?, &env.convert_byte_array(&content)?, now)?)
        })
    }

    fn noteFailure<'l>(
        env, worker: jlong, failure: JByteArray<'l>, side: jint,
        bitmaps: JObjectArray<'l, JByteArray<'l>>, ints: JObjectArray<'l, JIntArray<'l>>,
        longs: JObjectArray<'l, JLongArray<'l>>, texts: JObjectArray<'l, JCharArray<'l>>,
    ) {
        guard_worker(env, worker, |env, worker| {
            let failure = json(env, &failure)?;
            let mut arrays = JavaArrays::new(env, (&bitmaps, &ints, &longs, &texts));
            let in_hand = usize::try_from(side).ok().map(|side| (side, &mut arrays as _));
            Ok(worker.note_failure(failure, in_hand)?)
        })
    }

    fn hasToldFailures<'l>(env, worker: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.has_told_failures()))
    }

    fn step<'l>(
        env, worker: jlong, vitals: JByteArray<'l>, is_urgent: jboolean, poll_millis: jlong, now: jlong,
    ) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| {
            if !vitals.is_null() {
                worker.note_vitals(json(env, &vitals)?, is_urgent, now);
            }
            let has_more_work = worker.step(poll_millis, now)?;
            written(env, |out| {
                out.flag(has_more_work);
                out.flag(worker.is_asked());
                out.long(worker.doze_millis());
            })
        })
    }

    fn sweep<'l>(env, worker: jlong, janitor: JObject<'l>, free: jlong, now: jlong) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| {
            let doomed = worker.sweep(&JavaChannel::new(env, &janitor), free.try_into().ok(), now);
            bytes(env, doomed.ok().map(|paths| paths.join("\n")))
        })
    }

    fn nextPath<'l>(env, worker: jlong, is_last_delivered: jboolean) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| {
            if is_last_delivered {
                worker.delivered();
            }
            bytes(env, worker.next_delivery().as_ref().map(|delivery| &delivery.path))
        })
    }

    fn readContent<'l>(env, worker: jlong, offset: jint, chunk: JByteArray<'l>) -> jint {
        guard_worker(env, worker, |env, worker| {
            let delivery = worker.next_delivery();
            let Some(content) = delivery.as_ref().and_then(|d| d.content.as_ref()) else { return Ok(-1) };
            Ok(fill(env, &chunk, content.iter().map(|part| &part[..]), offset as usize)? as jint)
        })
    }
}
