//! Each reader is a module with `seeds`, which are valid inputs, and `read`, which says whether it
//! took an input and must never panic. The crates' `mutations` tests run the same modules.

pub mod class;
mod engine;

pub use engine::*;

/// Where `SEEDS` names a folder, it is filled before the fuzzer reads its corpus.
#[macro_export]
macro_rules! target {
    ($reader:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: {
                // libFuzzer's hook would also abort at a panic that the reader catches.
                drop(std::panic::take_hook());
                if let Some(folder) = std::env::var_os("SEEDS") {
                    for (at, seed) in $crate::$reader::seeds().iter().enumerate() {
                        let file = std::path::Path::new(&folder).join(format!("seed-{at}"));
                        std::fs::write(file, seed).unwrap();
                    }
                }
            },
            |input: &[u8]| {
                $crate::$reader::read(input);
            }
        );
    };
}
