//! What happens inside a running job, and the files in which it tells of that.
//!
//! A [`worker`] holds the probes of one JVM. It keeps their batches as history, matches them against
//! the active questions, and moves them to the `archive`. [`channel`] has the files' formats, and
//! the reader that the command uses.

pub(crate) mod archive;
pub mod channel;
pub(crate) mod matcher;
pub mod worker;
