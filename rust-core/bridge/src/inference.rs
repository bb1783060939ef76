//! Lets the analysis of a job's functions ask the adapter's `Captures` for what it needs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use erebus_bytecode::{Analyser, Captured, Host, Request};
use erebus_engine::graph::{Graph, Inferred};
use jni::Env;
use jni::objects::JObject;

use crate::callback::Callback;
use crate::guard::panicked;

/// In the place of an object's number.
const CLASS_FILE: i32 = -1;

struct JavaHost<'a, 'l>(Callback<'a, 'l>);

impl Host for JavaHost<'_, '_> {
    fn class_file(&self, name: &str) -> Option<Vec<u8>> {
        self.0.supply(CLASS_FILE, name).ok()?
    }

    fn field(&self, object: u32, owner: &str, name: &str) -> Option<Captured> {
        let json = self.0.supply(object.try_into().ok()?, &format!("{owner}.{name}")).ok()??;
        serde_json::from_slice(&json).ok()
    }
}

/// One for each of `requests`, which are by operator. A fault costs that operator its mappings, and
/// nothing more.
pub(crate) fn infer_all<'l>(
    env: &mut Env<'l>,
    captures: &JObject<'l>,
    graph: &Graph,
    requests: Vec<serde_json::Value>,
) -> Vec<Inferred> {
    let host = JavaHost(Callback::new(env, captures));
    let analyser = Analyser::new(&host);
    let inferred =
        requests.into_iter().enumerate().map(|(id, request)| {
            match serde_json::from_value::<Request>(request) {
                Ok(request) => {
                    catch_unwind(AssertUnwindSafe(|| analyser.infer(graph, id, &request)))
                        .unwrap_or_else(|payload| {
                            Inferred::failed(panicked(&*payload).message().into())
                        })
                }
                Err(_) => Inferred::failed("its function cannot be read".into()),
            }
        });
    inferred.collect()
}
