//! The native methods of `NativeTranslation`, where each is documented.

use jni::objects::JByteArray;
use jni::sys::{jboolean, jint, jlong};

use super::{Translation, open, read_graph, wire};
use crate::guard::guard;
use crate::natives::{natives, text, time, written};

natives! {
    class NativeTranslation;

    fn openGraph<'l>(env, json: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let graph = read_graph(&text(env, &json)?)?;
            let inputs: Vec<_> = graph.true_inputs().map(|input| graph.inputs()[input].name.clone()).collect();
            written(env, |out| {
                out.long(open::GRAPHS.open(graph));
                out.texts(&inputs);
            })
        })
    }

    fn openTranslation<'l>(env, graph: jlong, predicate: JByteArray<'l>, of: JByteArray<'l>) -> jlong {
        guard(env, |env| {
            let of = (!of.is_null()).then(|| text(env, &of)).transpose()?;
            let translation = Translation::new(open::graph(graph)?, &text(env, &predicate)?, of.as_deref())?;
            Ok(open::TRANSLATIONS.open(translation))
        })
    }

    fn describeInput<'l>(env, translation: jlong, reference: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let translation = open::translation(translation)?;
            let input = translation.find(&text(env, &reference)?)?;
            written(env, |out| {
                out.int(input as i32);
                wire::describe(out, translation.at(input));
            })
        })
    }

    fn testTuple<'l>(env, translation: jlong, input: jint, rowtime: jlong, attributes: JByteArray<'l>) -> jboolean {
        guard(env, |env| {
            let translation = open::translation(translation)?;
            let at = translation.at(input as usize);
            let tuple = wire::tuple(time(rowtime), &env.convert_byte_array(&attributes)?, &at.input.schema)?;
            Ok(at.may_match(&tuple))
        })
    }
}
