//! The files that a topic names.

use std::collections::BTreeMap;

use erebus_engine::Result;

use super::topic::Topic;
use crate::store::manifest::Manifest;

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
