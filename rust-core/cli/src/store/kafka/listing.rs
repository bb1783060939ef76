//! The files that a topic names. The format of its records is in docs/channels.md.

use std::collections::BTreeMap;

use erebus_engine::Result;

use super::topic::Topic;

const INLINE: u8 = 1;
const CHUNKED: u8 = 2;
const MAX_CHUNKS: u32 = 1 << 20;

#[derive(Clone)]
pub enum Manifest {
    Inline(Vec<u8>),
    Chunked { chunk_bytes: u32, chunks: u32, last_offset: i64 },
}

pub fn chunk_key(path: &str, chunk_bytes: u32, number: u32) -> String {
    format!("{path}#{chunk_bytes}#{number}")
}

impl Manifest {
    /// `None` for a record that is not ours.
    fn decode(value: &[u8]) -> Option<Manifest> {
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

pub struct Listing {
    pub topic: Topic,
    files: BTreeMap<String, Manifest>,
    position: i64,
}

impl Listing {
    pub fn new(topic: Topic) -> Listing {
        Listing { topic, files: BTreeMap::new(), position: 0 }
    }

    /// Reads up to where the topic ended when it was called.
    pub async fn catch_up(&mut self) -> Result<&BTreeMap<String, Manifest>> {
        let mut until = None;
        while until.is_none_or(|end| self.position < end) {
            let Some(page) = self.topic.page(self.position).await? else {
                // Its oldest records have expired, or it has been made anew.
                self.files.clear();
                self.position = self.topic.start().await?;
                until = None;
                continue;
            };
            for record in page.records.into_iter().map(|found| found.record) {
                let Some(Ok(path)) = record.key.map(String::from_utf8) else { continue };
                match record.value.as_deref().and_then(Manifest::decode) {
                    Some(manifest) => self.files.insert(path, manifest),
                    None => self.files.remove(&path),
                };
            }
            self.position = page.next;
            until = Some(page.end.min(until.unwrap_or(i64::MAX)));
        }
        Ok(&self.files)
    }

    pub async fn paths_under(&mut self, prefix: &str) -> Result<Vec<String>> {
        let paths = self.catch_up().await?.range(prefix.to_owned()..).map(|(path, _)| path);
        Ok(paths.take_while(|path| path.starts_with(prefix)).cloned().collect())
    }
}
