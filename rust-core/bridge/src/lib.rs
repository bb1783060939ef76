//! The shared library that Flink jobs, plain Java and C programs load. It starts no thread and
//! keeps no reference to a Java class, so a job's class loader can be collected, and this copy of
//! the library with it.
//!
//! An entry point decodes its arguments, makes one call into the engine inside the `guard`, and
//! encodes the answer. `planning` serves a job's submission, and `entry` its tasks and its worker.
//! `assertion` serves a user's test, and `translation` and `c` the translation without Flink. Java
//! holds numbers from `handles`, never pointers.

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
mod output;
mod planning;
mod translation;
mod workers;
