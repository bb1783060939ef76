//! The native methods of `NativePlanning`, where each is documented.

use erebus_engine::model::graph::Redacted;
use erebus_engine::model::plan::{Draft, Plan};
use erebus_engine::terminal::printable;
use erebus_engine::version::to_json;
use jni::Env;
use jni::objects::{JByteArray, JObject};

use crate::guard::{Outcome, guard};
use crate::inference::infer_all;
use crate::natives::{bytes, json, natives, text};
use crate::orders::{Output, written};

fn read_draft<'l>(
    env: &mut Env<'l>,
    draft: &JByteArray<'l>,
    operators: &JByteArray<'l>,
    mappings: &JByteArray<'l>,
    functions: &JByteArray<'l>,
    host: &JObject<'l>,
) -> Outcome<Draft> {
    let mut draft: Draft = json(env, draft)?;
    draft.add_operators(json(env, operators)?);
    draft.read_mappings(&env.convert_byte_array(mappings)?)?;
    let functions = json(env, functions)?;
    draft.inferred = infer_all(env, host, &draft.graph()?, functions);
    Ok(draft)
}

natives! {
    class NativePlanning;

    fn plan<'l>(
        env, draft: JByteArray<'l>, operators: JByteArray<'l>, mappings: JByteArray<'l>,
        functions: JByteArray<'l>, host: JObject<'l>,
    ) -> JByteArray<'l> {
        guard(env, |env| {
            let draft = read_draft(env, &draft, &operators, &mappings, &functions, &host)?;
            bytes(env, Some(to_json(&Plan::new(draft)?)?))
        })
    }

    fn redaction<'l>(
        env, draft: JByteArray<'l>, operators: JByteArray<'l>, mappings: JByteArray<'l>,
        functions: JByteArray<'l>, host: JObject<'l>, names: JByteArray<'l>,
    ) -> JByteArray<'l> {
        guard(env, |env| {
            let draft = read_draft(env, &draft, &operators, &mappings, &functions, &host)?;
            let redaction = draft.redaction(&json::<Vec<String>>(env, &names)?)?;
            if !redaction.notes.is_empty() {
                let notes: Vec<_> = redaction.notes.iter().map(|note| printable(note)).collect();
                log::warn!("erebus.redact:\n  {}", notes.join("\n  "));
            }
            let mut out = Output::default();
            out.list(&redaction.keys, |out, key| out.text(key));
            out.list(&redaction.attributes, |out, Redacted { operator, output, path }| {
                out.int(*operator as i32);
                out.int(*output as i32);
                out.text(path);
            });
            bytes(env, Some(out.0))
        })
    }

    fn orders<'l>(env, plan: JByteArray<'l>) -> JByteArray<'l> {
        guard(env, |env| {
            let orders = json::<Plan>(env, &plan)?.orders()?;
            bytes(env, Some(written(&orders)))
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
}
