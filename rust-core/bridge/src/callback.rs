//! The one way in which the library calls Java: it asks an object for some bytes by name.

use std::cell::RefCell;

use erebus_engine::{Error, Result};
use jni::objects::{JByteArray, JObject};
use jni::{Env, JValue, jni_sig, jni_str};

/// An object with a method `byte[] supply(int, byte[])`.
pub(crate) struct Callback<'a, 'l> {
    env: RefCell<&'a mut Env<'l>>,
    supplier: &'a JObject<'l>,
}

impl<'a, 'l> Callback<'a, 'l> {
    pub(crate) fn new(env: &'a mut Env<'l>, supplier: &'a JObject<'l>) -> Self {
        Callback { env: RefCell::new(env), supplier }
    }

    /// Java's null is `None`. An exception is cleared, so the supplier keeps any that matters.
    pub(crate) fn supply(&self, number: i32, name: &str) -> Result<Option<Vec<u8>>> {
        let env = self.env.try_borrow_mut().map_err(Error::internal)?;
        let supplied = env.with_local_frame(4, |env| -> jni::errors::Result<_> {
            let name = env.byte_array_from_slice(name.as_bytes())?;
            let arguments = [JValue::Int(number), JValue::Object(&name)];
            let bytes = env
                .call_method(self.supplier, jni_str!("supply"), jni_sig!("(I[B)[B"), &arguments)?
                .l()?;
            let bytes = env.cast_local::<JByteArray>(bytes)?;
            (!bytes.is_null()).then(|| env.convert_byte_array(&bytes)).transpose()
        });
        supplied.inspect_err(|_| env.exception_clear()).map_err(Error::internal)
    }
}
