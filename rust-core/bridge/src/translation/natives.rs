//! The native methods of `NativeTranslation`, where each is documented.

use jni::objects::JByteArray;
use jni::sys::{jboolean, jint, jlong};

use super::{Translation, open, read_graph, wire};
use crate::guard::guard;
use crate::natives::{bytes, natives, text, time};

natives! {
    class NativeTranslation;

    fn openGraph<'l>(env, json: JByteArray<'l>) -> jlong {
        guard(env, |env| Ok(open::GRAPHS.open(read_graph(&text(env, &json)?)?)))
    }

    fn inputNames<'l>(env, graph: jlong) -> JByteArray<'l> {
        guard(env, |env| bytes(env, Some(wire::input_names(&*open::graph(graph)?))))
    }

    fn openTranslation<'l>(env, graph: jlong, predicate: JByteArray<'l>, of: JByteArray<'l>) -> jlong {
        guard(env, |env| {
            let of = (!of.is_null()).then(|| text(env, &of)).transpose()?;
            let translation = Translation::new(open::graph(graph)?, &text(env, &predicate)?, of.as_deref())?;
            Ok(open::TRANSLATIONS.open(translation))
        })
    }

    fn findInput<'l>(env, translation: jlong, reference: JByteArray<'l>) -> jint {
        guard(env, |env| Ok(open::translation(translation)?.find(&text(env, &reference)?)? as jint))
    }

    fn describeInput<'l>(env, translation: jlong, input: jint) -> JByteArray<'l> {
        guard(env, |env| bytes(env, Some(wire::description(open::translation(translation)?.at(input as usize)))))
    }

    fn testTuple<'l>(env, translation: jlong, input: jint, rowtime: jlong, attributes: JByteArray<'l>) -> jboolean {
        guard(env, |env| {
            let translation = open::translation(translation)?;
            let at = translation.at(input as usize);
            let tuple = wire::tuple(time(rowtime), &env.convert_byte_array(&attributes)?, &at.input.schema)?;
            Ok(at.may_match(&tuple))
        })
    }

    fn close<'l>(env, handle: jlong) {
        guard(env, |_| {
            open::close(handle);
            Ok(())
        })
    }
}
