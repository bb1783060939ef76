//! How a page that is open goes on after `erebus ui` is started again.
//!
//! Each start has a new token: a random salt, signed with a key that outlives the server. A page
//! that has the token is given the key. When its token is refused, it is told the new salt, and
//! signs that itself. The key never travels back, so whoever listens on the port while we are away
//! hears only tokens that no later start accepts.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use erebus_engine::{Error, Result};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::output::warn;
use crate::page::secret;

pub struct Renewal {
    /// It is good for one address and one channel.
    pub key: String,
    pub salt: String,
}

impl Renewal {
    pub fn new(address: SocketAddr, channel: &str) -> Result<Renewal> {
        let fresh = secret()?;
        let of_user = remember(&fresh).unwrap_or_else(|error| {
            warn(format!("after a restart, pages will need the new address: {error}"));
            fresh
        });
        Ok(Renewal { key: sign(&of_user, &format!("{address} {channel}"))?, salt: secret()? })
    }

    pub fn token(&self) -> Result<String> {
        sign(&self.key, &self.salt)
    }
}

/// HMAC-SHA-256 in hexadecimal, as `sign` in the page's `server.js`.
fn sign(key: &str, text: &str) -> Result<String> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).map_err(Error::internal)?;
    let bytes = mac.chain_update(text).finalize().into_bytes();
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The secret that this user has kept. If there is none, `fresh` becomes it.
fn remember(fresh: &str) -> io::Result<String> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let state = state.or_else(|| Some(env::home_dir()?.join(".local/state")));
    let folder = state.ok_or_else(|| io::Error::other("there is no home folder"))?.join("erebus");
    let path = folder.join("ui-key");
    if let Some(kept) = fs::read_to_string(&path).ok().filter(|kept| kept.len() == fresh.len()) {
        return Ok(kept);
    }
    (DirBuilder::new().recursive(true).mode(0o700).create(&folder))
        .and_then(|()| {
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&path)
        })
        .and_then(|mut file| file.write_all(fresh.as_bytes()))
        .map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display())))?;
    Ok(fresh.into())
}
