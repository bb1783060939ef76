//! Lets the engine read the channel through the adapter's `Janitor` or `RunReader`.

use erebus_engine::Result;
use erebus_engine::record::channel::Files;
use jni::Env;
use jni::objects::JObject;

use crate::callback::Callback;

const FILE: i32 = 0;
const FOLDER: i32 = 1;

pub(crate) struct JavaChannel<'a, 'l>(Callback<'a, 'l>);

impl<'a, 'l> JavaChannel<'a, 'l> {
    pub(crate) fn new(env: &'a mut Env<'l>, reader: &'a JObject<'l>) -> Self {
        JavaChannel(Callback::new(env, reader))
    }
}

impl Files for JavaChannel<'_, '_> {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let names = self.0.supply(FOLDER, folder)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&names).split_terminator('/').map(Into::into).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.0.supply(FILE, path)
    }
}
