//! Reads the files of a run's folder. One that cannot be trusted is noted and skipped.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Files;
use super::layout::{self, NumberedName};
use crate::error::Result;
use crate::model::request::Request;
use crate::version::parse;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Damage {
    pub file: String,
    pub problem: String,
}

/// File names by series and number.
pub(crate) type Listing = BTreeMap<String, BTreeMap<u64, String>>;

pub(crate) fn series(run: &impl Files, folder: &str) -> Result<Listing> {
    let mut series = Listing::new();
    for name in run.list(folder)? {
        if let Some(parsed) = NumberedName::parse(&name) {
            series.entry(parsed.series.into()).or_default().insert(parsed.number, name.clone());
        }
    }
    Ok(series)
}

/// The newest file of each series in a folder.
pub(crate) fn latest<T: DeserializeOwned + Send>(
    run: &impl Files,
    folder: &str,
    damage: &mut Vec<Damage>,
) -> Result<BTreeMap<String, T>> {
    const ATTEMPTS: usize = 5;
    let mut found = BTreeMap::new();
    for _ in 0..ATTEMPTS {
        let newest =
            series(run, folder)?.into_iter().filter(|(series, _)| !found.contains_key(series));
        let newest: Vec<_> =
            newest.filter_map(|(series, mut files)| Some((series, files.pop_last()?.1))).collect();
        let records =
            run.each(&newest, |run, (_, name)| read_checked(run, folder, name, parse::<T>));
        let mut superseded = false;
        for ((series, _), record) in newest.into_iter().zip(records) {
            match record {
                Some(read) => drop(found.insert(series, read.map_err(|it| damage.push(it)).ok())),
                None => superseded = true,
            }
        }
        if !superseded {
            break;
        }
    }
    Ok(found.into_iter().filter_map(|(series, record)| Some((series, record?))).collect())
}

/// `None` if the file has gone since it was listed.
pub(super) fn read_checked<T>(
    run: &dyn Files,
    folder: &str,
    name: &str,
    decode: impl FnOnce(&[u8]) -> Result<T>,
) -> Option<Result<T, Damage>> {
    let file = format!("{folder}/{name}");
    let decoded = run.read(&file).transpose()?.and_then(|bytes| {
        layout::verify(&bytes, NumberedName::parse(name).map(|name| name.checksum))?;
        decode(&bytes)
    });
    Some(decoded.map_err(|error| Damage { file, problem: error.message().into() }))
}

/// Those in [`layout::ASKED`] or [`layout::ACTIVE`].
pub(crate) fn requests(
    run: &impl Files,
    folder: &str,
    damage: &mut Vec<Damage>,
) -> Result<Vec<Request>> {
    let mut found = vec![];
    let names = run.list(folder)?;
    let ids: Vec<&str> = names.iter().filter_map(|name| layout::request_id(name)).collect();
    let contents = run.each(&ids, |run, id| run.read(&layout::request(folder, id)));
    for (id, content) in ids.into_iter().zip(contents) {
        let file = layout::request(folder, id);
        match content?.map(|json| parse::<Request>(&json)) {
            Some(Ok(request)) if folder == layout::ASKED && request.errand.asked().is_none() => {
                damage.push(Damage { file, problem: "it holds no question".into() })
            }
            Some(Ok(request)) if request.id == id => found.push(request),
            Some(Ok(_)) => damage.push(Damage { file, problem: "it holds another id".into() }),
            Some(Err(error)) => damage.push(Damage { file, problem: error.message().into() }),
            None => {}
        }
    }
    Ok(found)
}
