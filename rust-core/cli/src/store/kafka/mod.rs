//! A channel in three compacted topics. Two name the files; the third is read only by offset.

mod listing;
mod oauth;
mod security;
mod topic;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use erebus_engine::record::channel::layout;
use erebus_engine::{Error, Result};
use listing::Listing;
use rskafka::BackoffConfig;
use rskafka::client::ClientBuilder;
use rskafka::client::partition::UnknownTopicHandling;
use tokio::runtime::Runtime;
use topic::{Topic, bounded, cause};

use super::manifest::{Manifest, chunk_key};
use super::{Source, Store};

const INLINE_BYTES: usize = 1024;
const LARGEST_CHUNK_BYTES: u32 = 512 * 1024;

pub struct Kafka {
    topics: Mutex<Topics>,
    location: String,
    runtime: Runtime,
}

struct Topics {
    control: Listing,
    index: Listing,
    data: Topic,
}

fn brokers_and_prefix(after_scheme: &str) -> Option<(Vec<String>, &str)> {
    let (brokers, prefix) = after_scheme.trim_end_matches('/').split_once('/')?;
    let has_only = |text: &str, signs: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    let is_broker = |broker: &str| {
        (broker.rsplit_once(':'))
            .is_some_and(|(host, port)| has_only(host, "._-[]:") && port.parse::<u16>().is_ok())
    };
    (brokers.split(',').all(is_broker) && has_only(prefix, "._-"))
        .then(|| (brokers.split(',').map(String::from).collect(), prefix))
}

impl Kafka {
    pub fn open(location: &str, after_scheme: &str) -> Result<Kafka> {
        let (brokers, prefix) = brokers_and_prefix(after_scheme).ok_or_else(|| {
            Error::input("a channel on Kafka is written kafka://host:port/prefix").help(
                "put commas between brokers, and only letters, digits, '.', '_' and '-' in the prefix",
            )
        })?;
        let backoff = BackoffConfig {
            max_backoff: Duration::from_millis(500),
            deadline: Some(Duration::from_secs(2)),
            ..BackoffConfig::default()
        };
        let client = ClientBuilder::new(brokers).client_id("erebus").backoff_config(backoff);
        let runtime = super::runtime()?;
        let topics = runtime.block_on(Topics::connect(security::secure(client)?, prefix, location));
        Ok(Kafka { topics: Mutex::new(topics?), location: location.into(), runtime })
    }

    fn run<T>(&self, action: impl AsyncFnOnce(&mut Topics) -> Result<T>) -> Result<T> {
        let mut topics = self.topics.lock().unwrap_or_else(PoisonError::into_inner);
        self.runtime.block_on(action(&mut topics))
    }
}

impl Topics {
    async fn connect(client: ClientBuilder, prefix: &str, location: &str) -> Result<Topics> {
        let unreachable = |error| {
            Error::input(format!("cannot reach the channel {location}: {}", cause(&error))).help(
                format!(
                    "for TLS or SASL, set {} to a client's properties file",
                    security::VARIABLE
                ),
            )
        };
        let client = bounded(client.build()).await.map_err(unreachable)?;
        // Asking for a topic by name may have the broker create it, with the wrong settings.
        let known = bounded(client.list_topics()).await.map_err(unreachable)?;
        let open = async |suffix: &str| {
            let name = format!("{prefix}-{suffix}");
            if !known.iter().any(|topic| topic.name == name) {
                return Err(Error::input(format!(
                    "the channel {location} does not exist: there is no topic {name} that you may see"
                ))
                .help("a job creates it when it starts; if it may not, its log says what to create")
                .until_a_job_starts());
            }
            let partition = client.partition_client(name, 0, UnknownTopicHandling::Retry);
            bounded(partition).await.map(Topic).map_err(unreachable)
        };
        Ok(Topics {
            control: Listing::new(open("control").await?),
            index: Listing::new(open("index").await?),
            data: open("data").await?,
        })
    }

    /// What every worker reads is kept apart from the rest.
    fn listing_of(&mut self, path: &str) -> &mut Listing {
        match path.splitn(3, '/').collect::<Vec<_>>()[..] {
            [_, layout::RUN] | [_, layout::ACTIVE, _] => &mut self.control,
            _ => &mut self.index,
        }
    }

    async fn manifest(&mut self, path: &str) -> Result<Option<Manifest>> {
        Ok(self.listing_of(path).catch_up().await?.get(path).cloned())
    }

    async fn paths_under(&mut self, prefix: &str) -> Result<Vec<String>> {
        let mut paths = self.control.paths_under(prefix).await?;
        paths.extend(self.index.paths_under(prefix).await?);
        Ok(paths)
    }

    /// Each chunk starts with the offset of the one before it.
    async fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let (chunk_bytes, chunks, mut offset) = match self.manifest(path).await? {
            None => return Ok(None),
            Some(Manifest::Inline(content)) => return Ok(Some(content)),
            Some(Manifest::Chunked { chunk_bytes, chunks, last_offset }) => {
                (chunk_bytes, chunks, last_offset)
            }
        };
        let mut parts = vec![];
        for number in (0..chunks).rev() {
            let value = self.data.find(&chunk_key(path, chunk_bytes, number), offset).await?;
            let Some((earlier, part)) = value.as_deref().and_then(<[u8]>::split_first_chunk) else {
                return Ok(None);
            };
            offset = i64::from_be_bytes(*earlier);
            parts.push(part.to_vec());
        }
        parts.reverse();
        Ok(Some(parts.concat()))
    }

    /// Every chunk but the last is full.
    async fn size(&mut self, path: &str) -> Result<Option<u64>> {
        Ok(match self.manifest(path).await? {
            None => None,
            Some(Manifest::Inline(content)) => Some(content.len() as u64),
            Some(Manifest::Chunked { chunk_bytes, chunks, last_offset }) => {
                let last =
                    self.data.find(&chunk_key(path, chunk_bytes, chunks - 1), last_offset).await?;
                let last = last.map_or(0, |value| value.len().saturating_sub(size_of::<i64>()));
                Some(u64::from(chunk_bytes) * u64::from(chunks - 1) + last as u64)
            }
        })
    }

    /// We may not be allowed to ask for a topic's limit, so we find it by trying.
    async fn write(&mut self, path: &str, content: &[u8]) -> Result<()> {
        let mut manifest =
            (content.len() <= INLINE_BYTES).then(|| Manifest::Inline(content.into()));
        let mut chunk_bytes = LARGEST_CHUNK_BYTES;
        while manifest.is_none() && chunk_bytes as usize >= INLINE_BYTES {
            manifest = self.send_chunks(path, content, chunk_bytes).await?;
            chunk_bytes /= 2;
        }
        if let Some(value) = manifest.as_ref().map(Manifest::encode)
            && self.listing_of(path).topic.append(path, Some(value)).await?.is_some()
        {
            return Ok(());
        }
        Err(Error::input("the channel's topics refuse records of 2 kB")
            .help("raise their max.message.bytes"))
    }

    /// `None` if they are too large.
    async fn send_chunks(
        &self,
        path: &str,
        content: &[u8],
        chunk_bytes: u32,
    ) -> Result<Option<Manifest>> {
        let (mut chunks, mut last_offset) = (0, -1_i64);
        for chunk in content.chunks(chunk_bytes as usize) {
            let value = [&last_offset.to_be_bytes(), chunk].concat();
            let key = chunk_key(path, chunk_bytes, chunks);
            let Some(offset) = self.data.append(&key, Some(value)).await? else { return Ok(None) };
            (chunks, last_offset) = (chunks + 1, offset);
        }
        Ok(Some(Manifest::Chunked { chunk_bytes, chunks, last_offset }))
    }

    /// The name goes last, so that a second attempt still finds the chunks.
    async fn delete(&mut self, path: &str) -> Result<()> {
        let Some(manifest) = self.manifest(path).await? else { return Ok(()) };
        if let Manifest::Chunked { chunk_bytes, chunks, .. } = manifest {
            for number in 0..chunks {
                self.data.append(&chunk_key(path, chunk_bytes, number), None).await?;
            }
        }
        self.listing_of(path).topic.append(path, None).await.map(drop)
    }
}

fn prefix_of(folder: &str) -> String {
    match folder.trim_end_matches('/') {
        "" => String::new(),
        folder => format!("{folder}/"),
    }
}

impl Source for Kafka {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let prefix = prefix_of(folder);
        let paths = self.run(async |topics| topics.paths_under(&prefix).await)?;
        let names = paths.iter().filter_map(|path| path[prefix.len()..].split('/').next());
        Ok(names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.run(async |topics| topics.read(path).await)
    }
}

impl Store for Kafka {
    fn location(&self) -> &str {
        &self.location
    }

    fn size(&self, folder: &str) -> Result<u64> {
        self.run(async |topics| {
            let mut sum = 0;
            for path in topics.paths_under(&prefix_of(folder)).await? {
                sum += topics.size(&path).await?.unwrap_or(0);
            }
            Ok(sum)
        })
    }

    fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        self.run(async |topics| topics.write(path, content).await)
    }

    fn delete(&self, path: &str) -> Result<()> {
        self.run(async |topics| topics.delete(path).await)
    }

    fn delete_folder(&self, folder: &str) -> Result<()> {
        self.run(async |topics| {
            for path in topics.paths_under(&prefix_of(folder)).await? {
                topics.delete(&path).await?;
            }
            Ok(())
        })
    }

    fn poll_period(&self) -> Duration {
        Duration::from_millis(100)
    }
}
