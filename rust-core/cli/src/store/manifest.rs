//! What a file's record in Kafka says of it. The format is in rust-core/engine/FORMATS.md.

const INLINE: u8 = 1;
const CHUNKED: u8 = 2;
const MAX_CHUNKS: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Manifest {
    Inline(Vec<u8>),
    Chunked { chunk_bytes: u32, chunks: u32, last_offset: i64 },
}

pub fn chunk_key(path: &str, chunk_bytes: u32, number: u32) -> String {
    format!("{path}#{chunk_bytes}#{number}")
}

impl Manifest {
    /// `None` for a record that is not ours.
    pub fn decode(value: &[u8]) -> Option<Manifest> {
        match value.split_first()? {
            (&INLINE, content) => Some(Manifest::Inline(content.into())),
            (&CHUNKED, fields) => {
                let chunk_bytes = u32::from_be_bytes(*fields.first_chunk()?);
                let chunks = u32::from_be_bytes(*fields.get(4..)?.first_chunk()?);
                let last_offset = i64::from_be_bytes(*fields.get(8..)?.first_chunk()?);
                let manifest = Manifest::Chunked { chunk_bytes, chunks, last_offset };
                (1..=MAX_CHUNKS).contains(&chunks).then_some(manifest)
            }
            _ => None,
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        match self {
            Manifest::Inline(content) => [&[INLINE], &content[..]].concat(),
            Manifest::Chunked { chunk_bytes, chunks, last_offset } => {
                let sizes = [chunk_bytes.to_be_bytes(), chunks.to_be_bytes()];
                [&[CHUNKED], sizes.as_flattened(), &last_offset.to_be_bytes()].concat()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The adapter's ManifestTest reads it too.
    const VERSION_1: &str = include_str!("../../tests/kafka-records-1.txt");

    fn stored(key: &str) -> Vec<u8> {
        let mut records = VERSION_1.lines().filter_map(|line| line.split_once(' '));
        let (_, hex) = records.find(|(found, _)| *found == key).expect("a stored key");
        hex.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
    }

    #[test]
    fn records_of_version_1_are_read_and_written() {
        let chunked = Manifest::Chunked { chunk_bytes: 4, chunks: 2, last_offset: 258 };
        for (key, manifest) in
            [("run/run.json", Manifest::Inline(b"{}".into())), ("run/graph.json", chunked)]
        {
            assert_eq!(manifest.encode(), stored(key));
            assert_eq!(Manifest::decode(&stored(key)), Some(manifest));
        }
        assert!(stored(&chunk_key("run/graph.json", 4, 1)).starts_with(&257_i64.to_be_bytes()));
    }

    #[test]
    fn any_other_record_is_no_file() {
        let whole = stored("run/graph.json");
        assert!((0..whole.len()).all(|length| Manifest::decode(&whole[..length]).is_none()));
        assert_eq!(Manifest::decode(&[CHUNKED; 17]), None);
        assert_eq!(Manifest::decode(b"{}"), None);
    }
}
