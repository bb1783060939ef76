//! The graphs and translations that Java holds handles to.

use std::sync::Arc;

use erebus_engine::model::graph::Graph;
use erebus_engine::{Error, Result};
use once_cell::sync::Lazy;

use super::Translation;
use crate::handles::Table;

pub(crate) static GRAPHS: Lazy<Table<Graph>> = Lazy::new(Table::new);
pub(crate) static TRANSLATIONS: Lazy<Table<Translation>> = Lazy::new(Table::new);

pub(crate) fn graph(handle: i64) -> Result<Arc<Graph>> {
    GRAPHS.get(handle).ok_or_else(|| Error::internal("the graph was closed"))
}

pub(crate) fn translation(handle: i64) -> Result<Arc<Translation>> {
    TRANSLATIONS.get(handle).ok_or_else(|| Error::internal("the translation was closed"))
}

pub(crate) fn close(handle: i64) {
    GRAPHS.close(handle);
    TRANSLATIONS.close(handle);
}
