//! The bundles that a run's archive still holds.

use std::collections::BTreeMap;

use super::{Bundle, BundleName};
use crate::error::Result;
use crate::lang::time::Span;
use crate::record::channel::{Archived, Damage, Files, ProbeId, layout};

pub(crate) struct Shelves<'a, F> {
    files: &'a F,
    by_worker: BTreeMap<String, Shelf>,
}

/// One worker's bundles. They expire from the oldest on, so only a later one can be missing.
#[derive(Default)]
struct Shelf {
    names: BTreeMap<u64, BundleName>,
    /// The oldest that could be read, once it has been.
    oldest: Option<(u64, Bundle)>,
}

impl<'a, F: Files> Shelves<'a, F> {
    pub(crate) fn list(files: &'a F) -> Result<Self> {
        let mut by_worker: BTreeMap<String, Shelf> = BTreeMap::new();
        for name in files.list(layout::ARCHIVE)?.iter().filter_map(|name| BundleName::parse(name)) {
            by_worker.entry(name.worker.clone()).or_default().names.insert(name.number, name);
        }
        Ok(Shelves { files, by_worker })
    }

    pub(crate) fn bytes(&self) -> u64 {
        let names = self.by_worker.values().flat_map(|shelf| shelf.names.values());
        names.fold(0, |sum, name| sum.saturating_add(name.bytes))
    }

    pub(crate) fn names(&self, worker: &str) -> impl Iterator<Item = &BundleName> {
        self.by_worker.get(worker).into_iter().flat_map(|shelf| shelf.names.values())
    }

    /// `None` if it has expired since it was listed. An unreachable channel is an error, not damage.
    pub(crate) fn read(&self, name: &BundleName) -> Result<Option<Result<Bundle, Damage>>> {
        read(self.files, name)
    }

    /// The first bundle of the probe that has not expired, and the time that those before it cover.
    pub(crate) fn start(
        &mut self,
        probe: ProbeId,
        archived: &Archived,
        with_links: bool,
    ) -> Result<(u64, Option<Span>)> {
        let all_gone = (archived.until, archived.cover(with_links));
        let Some(shelf) = self.by_worker.get_mut(&archived.worker) else { return Ok(all_gone) };
        if shelf.names.first_key_value().is_some_and(|(oldest, _)| *oldest <= archived.first) {
            return Ok((archived.first, None));
        }
        for (number, name) in &shelf.names {
            if shelf.oldest.is_some() {
                break;
            }
            shelf.oldest = read(self.files, name)?.and_then(|read| Some((*number, read.ok()?)));
        }
        Ok(match &shelf.oldest {
            Some((number, bundle)) if *number < archived.until => {
                (*number, bundle.earlier(probe, with_links))
            }
            _ => all_gone,
        })
    }
}

fn read(files: &impl Files, name: &BundleName) -> Result<Option<Result<Bundle, Damage>>> {
    let damage =
        |error: crate::Error| Damage { file: name.path(), problem: error.message().into() };
    Ok(files.read(&name.path())?.map(|content| Bundle::decode(name, content).map_err(damage)))
}
