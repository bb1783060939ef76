//! The one guard around every JNI entry point: errors and panics become Java exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use erebus_engine::record::worker::Worker;
use erebus_engine::{Error, ErrorKind};
use jni::errors::ErrorPolicy;
use jni::strings::JNIString;
use jni::{Env, EnvUnowned, jni_str};

use crate::workers;

pub(crate) struct Failure(Error);

pub(crate) type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure(error)
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Failure(Error::internal(error))
    }
}

pub(crate) fn guard<'local, T: Default + 'local>(
    mut env: EnvUnowned<'local>,
    call: impl FnOnce(&mut Env<'local>) -> Outcome<T>,
) -> T {
    env.with_env(call).resolve::<Throw>()
}

pub(crate) fn guard_worker<'local, T: Default + 'local>(
    env: EnvUnowned<'local>,
    handle: i64,
    call: impl FnOnce(&mut Env<'local>, &Worker) -> Outcome<T>,
) -> T {
    guard(env, |env| with_worker(handle, |worker| call(env, worker)))
}

/// A panic may leave a worker half changed, and its answers could then be wrong, so it is retired.
fn with_worker<T>(handle: i64, call: impl FnOnce(&Worker) -> Outcome<T>) -> Outcome<T> {
    let worker = workers::get(handle)?;
    catch_unwind(AssertUnwindSafe(|| call(&worker))).unwrap_or_else(|payload| {
        workers::close(handle);
        Err(panicked(&*payload).into())
    })
}

pub(crate) fn panicked(payload: &(dyn Any + Send)) -> Error {
    let message = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref::<&str>().copied());
    Error::internal(format!("the native library panicked: {}", message.unwrap_or("no message")))
}

struct Throw;

impl<T: Default> ErrorPolicy<T, Failure> for Throw {
    type Captures<'local: 'method, 'method> = ();

    fn on_error<'local: 'method, 'method>(
        env: &mut Env<'local>,
        _: &mut (),
        Failure(error): Failure,
    ) -> jni::errors::Result<T> {
        // An exception that is already pending, such as an OutOfMemoryError, says more than ours.
        if !env.exception_check() {
            let class = match error.kind() {
                ErrorKind::Input => jni_str!("java/lang/IllegalArgumentException"),
                ErrorKind::Internal => jni_str!("java/lang/IllegalStateException"),
            };
            // It returns an error precisely when it has thrown.
            let _ = env.throw_new(class, JNIString::from(error.to_string()));
        }
        Ok(T::default())
    }

    fn on_panic<'local: 'method, 'method>(
        env: &mut Env<'local>,
        captures: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        Self::on_error(env, captures, panicked(&*payload).into())
    }
}

#[cfg(test)]
mod tests {
    use erebus_engine::model::plan::Plan;

    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_retires_the_worker() {
        let draft = r#"{"run": "r", "job": "j", "submitted_at": 0, "memory_bytes": 1000000, "block": false,
            "limits": {"age_millis": 1000, "bytes": 1024},
            "operators": [{"name": "S", "kind": "source", "output": {}}]}"#;
        let plan = Plan::new(serde_json::from_str(draft).unwrap()).unwrap();
        let handle = workers::open(Worker::new(&plan, "w").unwrap());
        assert!(with_worker(handle, |_| Ok(())).is_ok());

        let Err(Failure(error)) = with_worker::<()>(handle, |_| panic!("boom {}", 1)) else {
            panic!()
        };
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert_eq!(error.message(), "the native library panicked: boom 1");

        let Err(Failure(error)) = with_worker(handle, |_| Ok(())) else { panic!() };
        assert!(error.message().contains("retired"));
    }
}
