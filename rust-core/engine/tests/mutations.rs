//! Runs the fuzzer's readers on its findings, and on seeded mutants of valid input.

#[path = "../../../fuzz/readers/engine/mod.rs"]
mod engine;
#[path = "../../../fuzz/readers/mutate.rs"]
mod mutate;

macro_rules! readers {
    ($($reader:ident: $cases:literal),*) => {$(
        #[test]
        fn $reader() {
            mutate::check(stringify!($reader), engine::$reader::seeds(), engine::$reader::read, $cases);
        }
    )*};
}

readers!(predicate: 1000, graph: 300, mappings: 200, request: 200, message: 500, tuples: 1000, format1: 300);
