//! The native methods of `NativePlanning`, where each is documented.

use erebus_engine::channel::to_json;
use erebus_engine::graph::{Graph, Redacted};
use erebus_engine::plan::{Draft, Plan};
use erebus_engine::terminal::printable;
use jni::Env;
use jni::objects::{JByteArray, JObject};
use jni::sys::jint;

use crate::guard::{Outcome, guard};
use crate::inference::infer_all;
use crate::natives::{bytes, json, natives, text};

fn read_draft<'l>(
    env: &mut Env<'l>,
    draft: &JByteArray<'l>,
    mappings: &JByteArray<'l>,
    functions: &JByteArray<'l>,
    host: &JObject<'l>,
) -> Outcome<Draft> {
    let mut draft: Draft = json(env, draft)?;
    draft.read_mappings(&env.convert_byte_array(mappings)?)?;
    let functions = json(env, functions)?;
    draft.inferred = infer_all(env, host, &draft.graph()?, functions);
    Ok(draft)
}

natives! {
    class NativePlanning;

    fn plan<'l>(
        env, draft: JByteArray<'l>, mappings: JByteArray<'l>, functions: JByteArray<'l>,
        host: JObject<'l>,
    ) -> JByteArray<'l> {
        guard(env, |env| {
            let draft = read_draft(env, &draft, &mappings, &functions, &host)?;
            bytes(env, Some(to_json(&Plan::new(draft)?)?))
        })
    }

    fn redaction<'l>(
        env, draft: JByteArray<'l>, mappings: JByteArray<'l>, functions: JByteArray<'l>,
        host: JObject<'l>, names: JByteArray<'l>,
    ) -> JByteArray<'l> {
        guard(env, |env| {
            let draft = read_draft(env, &draft, &mappings, &functions, &host)?;
            let redaction = draft.redaction(&json::<Vec<String>>(env, &names)?)?;
            if !redaction.notes.is_empty() {
                let notes: Vec<_> = redaction.notes.iter().map(|note| printable(note)).collect();
                log::warn!("erebus.redact:\n  {}", notes.join("\n  "));
            }
            let number = |number: usize| (number as u32).to_be_bytes().to_vec();
            let sized = |text: &str| [number(text.len()), text.into()].concat();
            let mut all = number(redaction.keys.len());
            all.extend(redaction.keys.iter().flat_map(|key| sized(key)));
            for Redacted { operator, output, path } in redaction.attributes {
                all.extend([number(operator), number(output), sized(&path)].concat());
            }
            bytes(env, Some(all))
        })
    }

    fn watchedOperators<'l>(env, plan: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let graph = Graph::new(json::<Plan>(env, &plan)?.graph)?;
            let flag = |id: usize| u8::from(graph.operators()[id].watched) + u8::from(graph.details(id).serialises);
            let flags: Vec<u8> = (0..graph.operators().len()).map(flag).collect();
            bytes(env, Some(flags))
        })
    }

    fn mayChangeInputs<'l>(env, plan: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let operators = json::<Plan>(env, &plan)?.graph.operators;
            let flags: Vec<u8> = operators.iter().map(|own| own.may_change_input().into()).collect();
            bytes(env, Some(flags))
        })
    }

    fn haveMappings<'l>(env, plan: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let operators = json::<Plan>(env, &plan)?.graph.operators;
            let flags: Vec<u8> = operators.iter().map(|own| own.has_mappings().into()).collect();
            bytes(env, Some(flags))
        })
    }

    fn requireLocale<'l>(env, plan: JByteArray<'l>, language: JByteArray<'l>) {
        guard(env, |env| Ok(json::<Plan>(env, &plan)?.require_locale(&text(env, &language)?)?))
    }

    fn graph<'l>(env, plan: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let file = json::<Plan>(env, &plan)?.graph.to_bytes()?;
            bytes(env, Some(file))
        })
    }

    fn timekeeping<'l>(env, plan: JByteArray<'l>) -> jint {
        guard(env, |env| Ok(Graph::new(json::<Plan>(env, &plan)?.graph)?.timekeeping() as jint))
    }
}
