//! What the files of native methods share. Text crosses as UTF-8 bytes, since JNI's own strings are
//! not quite UTF-8.

use erebus_engine::Error;
use erebus_engine::lang::time::NO_TIME;
use jni::Env;
use jni::objects::JByteArray;
use jni::sys::jlong;

use crate::guard::Outcome;
use crate::output::Output;

macro_rules! natives {
    (class $class:ident; $(fn $name:ident<$local:lifetime>($env:ident $(, $arg:ident: $ty:ty)* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(export_name = concat!("Java_dev_erebus_internal_bridge_", stringify!($class), "_", stringify!($name)))]
        // The JVM finds these functions by name. No other library uses the names.
        #[allow(non_snake_case, unsafe_code)]
        pub extern "system" fn $name<$local>(
            $env: jni::EnvUnowned<$local>,
            _class: jni::objects::JClass<$local>,
            $($arg: $ty),*
        ) $(-> $result)? $body
    )*};
}
pub(crate) use natives;

pub(crate) fn text(env: &Env, bytes: &JByteArray) -> Outcome<String> {
    Ok(String::from_utf8_lossy(&env.convert_byte_array(bytes)?).into_owned())
}

pub(crate) fn json<T: serde::de::DeserializeOwned>(env: &Env, bytes: &JByteArray) -> Outcome<T> {
    Ok(serde_json::from_slice(&env.convert_byte_array(bytes)?).map_err(Error::internal)?)
}

/// Java's null stands for `None`.
pub(crate) fn bytes<'l>(
    env: &mut Env<'l>,
    content: Option<impl AsRef<[u8]>>,
) -> Outcome<JByteArray<'l>> {
    Ok(content
        .map(|content| env.byte_array_from_slice(content.as_ref()))
        .transpose()?
        .unwrap_or_default())
}

/// An array of what `write` writes.
pub(crate) fn written<'l>(
    env: &mut Env<'l>,
    write: impl FnOnce(&mut Output),
) -> Outcome<JByteArray<'l>> {
    let mut out = Output::default();
    write(&mut out);
    bytes(env, Some(out.0))
}

pub(crate) fn time(millis: jlong) -> Option<i64> {
    (millis != NO_TIME).then_some(millis)
}
