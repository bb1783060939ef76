//! Lets the analysis of a job's functions ask the adapter's `Captures` for what it needs.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use erebus_bytecode::{Analyser, Captured, Host, Request};
use erebus_engine::graph::{Graph, Inferred};
use jni::objects::{JByteArray, JObject};
use jni::{Env, JValue, jni_sig, jni_str};

use crate::guard::panicked;

struct JavaHost<'a, 'l> {
    env: RefCell<&'a mut Env<'l>>,
    captures: &'a JObject<'l>,
}

impl JavaHost<'_, '_> {
    /// `object` is -1 for a class file.
    fn supply(&self, object: i32, name: &str) -> Option<Vec<u8>> {
        let env = self.env.try_borrow_mut().ok()?;
        let supplied = env.with_local_frame(4, |env| -> jni::errors::Result<_> {
            let name = env.byte_array_from_slice(name.as_bytes())?;
            let arguments = [JValue::Int(object), JValue::Object(&name)];
            let bytes = env
                .call_method(self.captures, jni_str!("supply"), jni_sig!("(I[B)[B"), &arguments)?
                .l()?;
            let bytes = env.cast_local::<JByteArray>(bytes)?;
            (!bytes.is_null()).then(|| env.convert_byte_array(&bytes)).transpose()
        });
        supplied.inspect_err(|_| env.exception_clear()).ok()?
    }
}

impl Host for JavaHost<'_, '_> {
    fn class_file(&self, name: &str) -> Option<Vec<u8>> {
        self.supply(-1, name)
    }

    fn field(&self, object: u32, owner: &str, name: &str) -> Option<Captured> {
        serde_json::from_slice(&self.supply(object.try_into().ok()?, &format!("{owner}.{name}"))?)
            .ok()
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
    let host = JavaHost { env: RefCell::new(env), captures };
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
