//! History, or an answer's tuples, as the command makes an answer of it.

use super::folder;

pub fn seeds() -> Vec<Vec<u8>> {
    folder::seeds(&[".segment"])
}

pub fn read(input: &[u8]) -> bool {
    folder::read(&[".segment"], input)
}
