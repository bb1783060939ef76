//! The JVM as the analysis sees it: the classes, and the values and objects that their code handles.

pub(crate) mod class;
pub(crate) mod shape;
pub(crate) mod value;
pub(crate) mod world;
