//! A file of the archive, as the command makes an answer of it.

use super::folder;

pub fn seeds() -> Vec<Vec<u8>> {
    folder::seeds(".bundle")
}

pub fn read(input: &[u8]) -> bool {
    folder::read(".bundle", input)
}
