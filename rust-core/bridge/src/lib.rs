//! The shared library that Flink jobs load. It starts no thread and keeps no reference to a Java
//! class, so a job's class loader can be collected, and this copy of the library with it.

mod entry;
mod guard;
mod logging;
mod memory;
mod workers;
