//! The native methods of `NativePlanning`, where each is documented.

use erebus_engine::channel::to_json;
use erebus_engine::graph::Graph;
use erebus_engine::plan::{Draft, Plan};
use jni::objects::{JByteArray, JObject};
use jni::sys::jint;

use crate::guard::guard;
use crate::inference::infer_all;
use crate::natives::{bytes, json, natives};

natives! {
    class NativePlanning;

    fn plan<'l>(
        env, draft: JByteArray<'l>, mappings: JByteArray<'l>, functions: JByteArray<'l>,
        host: JObject<'l>,
    ) -> JByteArray<'l> {
        guard(env, |env| {
            let mut draft: Draft = json(env, &draft)?;
            draft.read_mappings(&env.convert_byte_array(&mappings)?)?;
            let functions = json(env, &functions)?;
            draft.inferred = infer_all(env, &host, &draft.graph()?, functions);
            bytes(env, Some(to_json(&Plan::new(draft)?)?))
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

    fn timekeeping<'l>(env, plan: JByteArray<'l>) -> jint {
        guard(env, |env| Ok(Graph::new(json::<Plan>(env, &plan)?.graph)?.timekeeping() as jint))
    }
}
