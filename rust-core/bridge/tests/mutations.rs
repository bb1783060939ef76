//! Runs the fuzzer's class reader on its findings, and on seeded mutants of a class file.

#[path = "../../../fuzz/readers/class.rs"]
mod class;
#[path = "../../../fuzz/readers/mutate.rs"]
mod mutate;

#[test]
fn class() {
    mutate::check("class", class::seeds(), class::read, 1000);
}
