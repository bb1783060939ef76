//! Lets the engine read the channel through the adapter's `Janitor`.

use std::cell::RefCell;

use erebus_engine::channel::Files;
use erebus_engine::{Error, Result};
use jni::objects::{JByteArray, JObject};
use jni::{Env, JValue, jni_sig, jni_str};

pub(crate) struct JavaChannel<'a, 'l> {
    env: RefCell<&'a mut Env<'l>>,
    janitor: &'a JObject<'l>,
}

impl<'a, 'l> JavaChannel<'a, 'l> {
    pub(crate) fn new(env: &'a mut Env<'l>, janitor: &'a JObject<'l>) -> Self {
        JavaChannel { env: RefCell::new(env), janitor }
    }

    fn fetch(&self, is_folder: bool, path: &str) -> Result<Option<Vec<u8>>> {
        let env = self.env.borrow_mut();
        let fetched = env.with_local_frame(4, |env| -> jni::errors::Result<_> {
            let path = env.byte_array_from_slice(path.as_bytes())?;
            let arguments = [JValue::Bool(is_folder), JValue::Object(&path)];
            let bytes = env
                .call_method(self.janitor, jni_str!("fetch"), jni_sig!("(Z[B)[B"), &arguments)?
                .l()?;
            let bytes = env.cast_local::<JByteArray>(bytes)?;
            (!bytes.is_null()).then(|| env.convert_byte_array(&bytes)).transpose()
        });
        fetched.inspect_err(|_| env.exception_clear()).map_err(Error::internal)
    }
}

impl Files for JavaChannel<'_, '_> {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let names = self.fetch(true, folder)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&names).split_terminator('/').map(Into::into).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.fetch(false, path)
    }
}
