//! History, or an answer's tuples, as the command makes an answer of it.

use super::folder;

pub fn seeds() -> Vec<Vec<u8>> {
    folder::seeds(".arrows")
}

pub fn read(input: &[u8]) -> bool {
    folder::read(".arrows", input)
}
