//! History that workers move to the channel while the job runs, so that it outlasts them.

mod bundle;
mod shelf;
mod sweep;

pub(crate) use bundle::{Bundle, BundleName, Entry};
pub(crate) use shelf::Shelves;
pub(crate) use sweep::sweep;
