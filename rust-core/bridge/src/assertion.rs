//! The native method of `NativeAssertion`, where it is documented.

use erebus_engine::explain::answer::Verdict;
use erebus_engine::render::assertion::{Assertion, Judgement};
use jni::objects::{JByteArray, JObject};
use jni::sys::{jboolean, jint, jlong};

use crate::channel::JavaChannel;
use crate::guard::guard;
use crate::natives::{bytes, natives, text};

natives! {
    class NativeAssertion;

    fn judge<'l>(
        env, reader: JObject<'l>, run: JByteArray<'l>, index: jint, wants_met: jboolean,
        waited: jlong, now: jlong,
    ) -> JByteArray<'l> {
        guard(env, |env| {
            let run = text(env, &run)?;
            let wanted = if wants_met { Verdict::Met } else { Verdict::Missing };
            let assertion = Assertion { run: &run, index: index as usize, wanted };
            let message = match assertion.judge(&JavaChannel::new(env, &reader), waited, now)? {
                Judgement::Undecided => None,
                Judgement::Holds => Some(String::new()),
                Judgement::Fails(answer) => Some(answer),
            };
            bytes(env, message)
        })
    }
}
