//! The version of the files that Erebus writes, and the JSON that carries it.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// The release of this build.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// That of graphs, questions, statuses and reports.
pub(crate) const FORMAT_VERSION: u32 = 1;
/// That of a run's description and its segments, which say how its tuples are stored.
pub(crate) const STORE_VERSION: u32 = 2;

pub(crate) fn check_version(version: u32, newest: u32) -> Result<()> {
    match (1..=newest).contains(&version) {
        true => Ok(()),
        false => Err(Error::input(format!(
            "it has format version {version}, and this Erebus reads {}{newest}",
            if newest > 1 { "up to " } else { "" }
        ))
        .help("use the release that wrote it, or a later one")
        .of_another_release()),
    }
}

/// Checks the version before anything else, since another version may differ in every other way.
pub(crate) fn versioned(json: &[u8]) -> Result<&[u8]> {
    versioned_up_to(FORMAT_VERSION, json)
}

fn versioned_up_to(newest: u32, json: &[u8]) -> Result<&[u8]> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    if let Ok(Versioned { version }) = serde_json::from_slice(json) {
        check_version(version, newest)?;
    }
    Ok(json)
}

/// Reads a JSON file of ours. It fails if that has another version, or is not a `T`.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(versioned(json)?).map_err(|error| Error::input(error.to_string()))
}

/// As [`parse`], for the files that have the [`STORE_VERSION`].
pub(crate) fn parse_store<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(versioned_up_to(STORE_VERSION, json)?)
        .map_err(|error| Error::input(error.to_string()))
}

/// The content of a JSON file of ours.
pub fn to_json(message: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(message).map_err(Error::internal)
}
