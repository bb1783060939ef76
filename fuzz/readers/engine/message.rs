//! The run's description, a status, a report or an end record, as the command makes an answer of it.

use super::folder;

pub fn seeds() -> Vec<Vec<u8>> {
    folder::seeds(&[".json"])
}

pub fn read(input: &[u8]) -> bool {
    folder::read(&[".json"], input)
}
