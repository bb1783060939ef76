//! The native methods of `Native`, where each is documented.

use std::time::Duration;

use erebus_engine::Error;
use erebus_engine::lang::batch::Reason;
use erebus_engine::lang::time::Span;
use erebus_engine::record::channel::Progress;
use erebus_engine::record::worker::{Attempt, Figures, Handle, Worker};
use jni::objects::{JByteArray, JCharArray, JLongArray, JObject, JObjectArray};
use jni::sys::{jboolean, jint, jlong};

use crate::arrays::{JavaArrays, fill};
use crate::channel::JavaChannel;
use crate::guard::{guard, guard_worker};
use crate::natives::{bytes, json, natives, text, time};
use crate::{logging, workers};

natives! {
    class Native;

    fn startLogging<'l>(env, level: jint) {
        guard(env, |_| {
            logging::start(level);
            Ok(())
        })
    }

    fn nextLogRecord<'l>(env) -> JByteArray<'l> {
        guard(env, |env| bytes(env, logging::next_record()))
    }

    fn openWorker<'l>(env, plan: JByteArray<'l>, name: JByteArray<'l>) -> jlong {
        guard(env, |env| Ok(workers::open(Worker::new(&json(env, &plan)?, &text(env, &name)?)?)))
    }

    fn closeWorker<'l>(env, worker: jlong) {
        guard(env, |_| {
            workers::close(worker);
            Ok(())
        })
    }

    fn openProbe<'l>(
        env, worker: jlong, operator: jint, side: jint,
        subtask: jint, parallelism: jint, attempt: jint, restored_from: jlong, deployment: jlong, now: jlong,
    ) -> jlong {
        let attempt = Attempt {
            subtask: subtask as u32,
            parallelism: parallelism as u32,
            number: attempt as u32,
            restored_from: restored_from.try_into().ok(),
            deployment: deployment as u64,
            started_at: now,
        };
        guard_worker(env, worker, |_, worker| {
            Ok(worker.open_probe(operator as usize, side as usize, attempt)? as jlong)
        })
    }

    fn push<'l>(
        env, worker: jlong, probe: jlong, tap: jint, reached: jint, rows: jint, buffers: JObjectArray<'l, JByteArray<'l>>, texts: JObjectArray<'l, JCharArray<'l>>,
    ) -> jboolean {
        guard_worker(env, worker, |env, worker| {
            let reason = Reason::of_tap(tap).ok_or_else(|| Error::internal("an unknown tap"))?;
            let rows = usize::try_from(rows).map_err(Error::internal)?;
            worker.push(probe as Handle, reason, reached as u32, rows, &mut JavaArrays::new(env, &buffers, &texts))?;
            Ok(worker.has_much_to_send())
        })
    }

    fn isCongested<'l>(env, worker: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.is_congested()))
    }

    fn advance<'l>(
        env, worker: jlong, probe: jlong,
        watermark: jlong, began_at: jlong, newest: jlong, epoch: jlong, settled: jlong, now: jlong,
    ) {
        let progress = Progress {
            watermark: time(watermark),
            began_at: time(began_at),
            newest: time(newest),
            epoch: epoch as u64,
            settled: settled as u64,
            clock: None,
        };
        guard_worker(env, worker, |_, worker| Ok(worker.advance(probe as Handle, progress, now)?))
    }

    fn lose<'l>(env, worker: jlong, probe: jlong, first: jlong, last: jlong) {
        let span = Span::new(first, last).unwrap_or(Span::ALL);
        guard_worker(env, worker, |_, worker| Ok(worker.lose(probe as Handle, span)?))
    }

    fn isPaused<'l>(env, worker: jlong, probe: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.is_paused(probe as Handle)?))
    }

    fn skip<'l>(env, worker: jlong, probe: jlong, first: jlong, last: jlong) {
        let span = time(first).and_then(|first| Span::new(first, last)).unwrap_or(Span::ALL);
        guard_worker(env, worker, |_, worker| Ok(worker.skip(probe as Handle, span)?))
    }

    fn inputName<'l>(env, worker: jlong, probe: jlong) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| bytes(env, worker.input_name(probe as Handle)))
    }

    fn figures<'l>(env, worker: jlong, probe: jlong, into: JLongArray<'l>) {
        guard_worker(env, worker, |env, worker| {
            let Some(Figures { intercepted, explained, dropped, history_bytes }) = worker.figures(probe as Handle) else {
                return Ok(());
            };
            Ok(into.set_region(env, 0, &[intercepted, explained, dropped, history_bytes].map(|n| n as jlong))?)
        })
    }

    fn endProbe<'l>(env, worker: jlong, probe: jlong) {
        guard_worker(env, worker, |_, worker| Ok(worker.end_probe(probe as Handle)?))
    }

    fn isOpen<'l>(env, worker: jlong, probe: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.is_open(probe as Handle)))
    }

    fn reserve<'l>(env, worker: jlong, size: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.reserve(size as usize)))
    }

    fn release<'l>(env, worker: jlong, size: jlong) {
        guard_worker(env, worker, |_, worker| {
            worker.release(size as usize);
            Ok(())
        })
    }

    fn reserveBatch<'l>(env, worker: jlong, size: jlong, held: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.reserve_batch(size as usize, held as usize)))
    }

    fn releaseBatch<'l>(env, worker: jlong, size: jlong) {
        guard_worker(env, worker, |_, worker| {
            worker.release_batch(size as usize);
            Ok(())
        })
    }

    fn isAsked<'l>(env, worker: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.is_asked()))
    }

    fn takeRollCall<'l>(env, worker: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.take_roll_call()))
    }

    fn takeDebt<'l>(env, worker: jlong) -> jlong {
        guard_worker(env, worker, |_, worker| Ok(worker.take_debt().as_nanos() as jlong))
    }

    fn noteDebt<'l>(env, worker: jlong, nanos: jlong) {
        guard_worker(env, worker, |_, worker| {
            worker.note_debt(Duration::from_nanos(nanos as u64));
            Ok(())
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

    fn noteVitals<'l>(env, worker: jlong, vitals: JByteArray<'l>, is_urgent: jboolean, now: jlong) {
        guard_worker(env, worker, |env, worker| {
            worker.note_vitals(json(env, &vitals)?, is_urgent, now);
            Ok(())
        })
    }

    fn noteFailure<'l>(
        env, worker: jlong, failure: JByteArray<'l>, side: jint, buffers: JObjectArray<'l, JByteArray<'l>>, texts: JObjectArray<'l, JCharArray<'l>>,
    ) {
        guard_worker(env, worker, |env, worker| {
            let failure = json(env, &failure)?;
            let mut arrays = JavaArrays::new(env, &buffers, &texts);
            let in_hand = usize::try_from(side).ok().map(|side| (side, &mut arrays as _));
            Ok(worker.note_failure(failure, in_hand)?)
        })
    }

    fn hasToldFailures<'l>(env, worker: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.has_told_failures()))
    }

    fn step<'l>(env, worker: jlong, poll_millis: jlong, now: jlong) -> jboolean {
        guard_worker(env, worker, |_, worker| Ok(worker.step(poll_millis, now)?))
    }

    fn sweep<'l>(env, worker: jlong, janitor: JObject<'l>, now: jlong) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| {
            let doomed = worker.sweep(&JavaChannel::new(env, &janitor), now);
            bytes(env, doomed.ok().map(|paths| paths.join("\n")))
        })
    }

    fn nextPath<'l>(env, worker: jlong) -> JByteArray<'l> {
        guard_worker(env, worker, |env, worker| bytes(env, worker.next_delivery().as_ref().map(|d| &d.path)))
    }

    fn readContent<'l>(env, worker: jlong, offset: jint, chunk: JByteArray<'l>) -> jint {
        guard_worker(env, worker, |env, worker| {
            let delivery = worker.next_delivery();
            let Some(content) = delivery.as_ref().and_then(|d| d.content.as_ref()) else { return Ok(-1) };
            Ok(fill(env, &chunk, content.iter().map(|part| &part[..]), offset as usize)? as jint)
        })
    }

    fn delivered<'l>(env, worker: jlong) {
        guard_worker(env, worker, |_, worker| {
            worker.delivered();
            Ok(())
        })
    }
}
