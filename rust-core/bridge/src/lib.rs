//! The shared library that Flink jobs, plain Java and C programs load. It starts no thread and
//! keeps no reference to a Java class, so a job's class loader can be collected, and this copy of
//! the library with it.

mod arrays;
mod assertion;
mod c;
mod callback;
mod channel;
mod entry;
mod guard;
mod handles;
mod inference;
mod logging;
mod natives;
mod orders;
mod planning;
mod translation;
mod workers;
