//! A file of tuples that release 0.1.0 wrote, as the command makes an answer of it.

use super::folder;

pub fn seeds() -> Vec<Vec<u8>> {
    folder::seeds(&[".arrows", ".bundle"])
}

pub fn read(input: &[u8]) -> bool {
    folder::read(&[".arrows", ".bundle"], input)
}
