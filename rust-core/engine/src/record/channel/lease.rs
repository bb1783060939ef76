//! How a worker tells that the asker of a question is still there.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::request::Request;
use crate::version::{parse, to_json};

/// An asker's promise to keep rewriting its request's file. If it stops, as when it is killed,
/// workers withdraw the request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    /// How often the file has been rewritten.
    pub renewals: u64,
    /// How long it holds after the last time.
    pub seconds: u32,
}

impl Lease {
    /// The file of a request with this lease.
    pub fn around(self, request: &Request) -> Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Leased<'a> {
            #[serde(flatten)]
            request: &'a Request,
            lease: Lease,
        }
        to_json(&Leased { request, lease: self })
    }

    pub(crate) fn within(file: &[u8]) -> Result<Option<Lease>> {
        #[derive(Deserialize)]
        struct Leased {
            lease: Option<Lease>,
        }
        parse::<Leased>(file).map(|file| file.lease)
    }
}
