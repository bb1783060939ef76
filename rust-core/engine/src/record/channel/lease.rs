//! How a worker tells that the asker of a question is still there.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::request::Expectation;
use crate::version::{parse, to_json};

/// An asker's promise to keep rewriting its expectation's file. If it stops, as when it is killed,
/// workers withdraw the expectation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    /// How often the file has been rewritten.
    pub renewals: u64,
    /// How long it holds after the last time.
    pub seconds: u32,
}

impl Lease {
    /// The file of an expectation with this lease.
    pub fn around(self, expectation: &Expectation) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Leased<'a> {
            #[serde(flatten)]
            expectation: &'a Expectation,
            lease: Lease,
        }
        to_json(&Leased { expectation, lease: self })
    }

    pub(crate) fn within(file: &[u8]) -> Result<Option<Lease>> {
        #[derive(Deserialize)]
        struct Leased {
            lease: Option<Lease>,
        }
        parse::<Leased>(file).map(|file| file.lease)
    }
}
