//! The first partition of one topic.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::DateTime;
use erebus_engine::{Error, Result};
use rskafka::client::error::{Error as KafkaError, ProtocolError};
use rskafka::client::partition::{Compression, OffsetAt, PartitionClient};
use rskafka::record::{Record, RecordAndOffset};

const TIMEOUT: Duration = Duration::from_secs(20);
const FETCH_BYTES: i32 = 1 << 20;

type Reply<T> = std::result::Result<T, KafkaError>;

pub struct Topic(pub PartitionClient);

/// Some records, the offset to go on from, and the end of the topic.
pub struct Page {
    pub records: Vec<RecordAndOffset>,
    pub next: i64,
    pub end: i64,
}

pub async fn bounded<T>(request: impl Future<Output = Reply<T>>) -> Reply<T> {
    tokio::time::timeout(TIMEOUT, request).await.unwrap_or(Err(KafkaError::Timeout))
}

fn code(error: &KafkaError) -> Option<ProtocolError> {
    match error {
        KafkaError::ServerError { protocol_error, .. } => Some(*protocol_error),
        _ => None,
    }
}

/// The client wraps a cause in a layer for each level that tried again.
pub fn cause(error: &KafkaError) -> String {
    let text = code(error).map_or_else(|| error.to_string(), |code| code.to_string());
    text.rsplit("Source: ").next().unwrap_or_default().into()
}

impl Topic {
    fn failed(&self, action: &str, error: &KafkaError) -> Error {
        Error::input(format!("cannot {action} the topic {}: {}", self.0.topic(), cause(error)))
    }

    pub async fn start(&self) -> Result<i64> {
        let start = bounded(self.0.get_offset(OffsetAt::Earliest)).await;
        start.map_err(|error| self.failed("read", &error))
    }

    /// `None` if the topic does not have that offset.
    pub async fn page(&self, offset: i64) -> Result<Option<Page>> {
        self.fetch(offset, FETCH_BYTES).await
    }

    async fn fetch(&self, offset: i64, bytes: i32) -> Result<Option<Page>> {
        match bounded(self.0.fetch_records(offset, 0..bytes + 1, 0)).await {
            Ok((records, end)) => {
                // Compaction can leave a batch with no record in it.
                let past_gap = offset.max(end.min(offset.saturating_add(1)));
                let next = records.last().map_or(past_gap, |last| last.offset + 1);
                Ok(Some(Page { records, next, end }))
            }
            Err(error) if code(&error) == Some(ProtocolError::OffsetOutOfRange) => Ok(None),
            Err(error) => Err(self.failed("read", &error)),
        }
    }

    /// If the key was written twice, compaction may have left only the later record.
    pub async fn find(&self, key: &str, offset: i64) -> Result<Option<Vec<u8>>> {
        // A broker sends the first batch whole, however little is asked for.
        let mut page = self.fetch(offset, 1).await?;
        while let Some(Page { records, next, end }) = page {
            let mut records = records.into_iter().map(|found| found.record);
            let found = records.find(|record| record.key.as_deref() == Some(key.as_bytes()));
            if found.is_some() || next >= end {
                return Ok(found.and_then(|record| record.value));
            }
            page = self.page(next).await?;
        }
        Ok(None)
    }

    /// Returns the record's offset, or `None` if it is too large for the topic.
    pub async fn append(&self, key: &str, value: Option<Vec<u8>>) -> Result<Option<i64>> {
        let record = Record {
            key: Some(key.into()),
            value,
            headers: BTreeMap::new(),
            timestamp: DateTime::from_timestamp_millis(crate::now()).unwrap_or_default(),
        };
        match bounded(self.0.produce(vec![record], Compression::NoCompression)).await {
            Ok(offsets) => Ok(offsets.first().copied()),
            Err(error) => match code(&error) {
                Some(ProtocolError::MessageTooLarge | ProtocolError::RecordListTooLarge) => {
                    Ok(None)
                }
                _ => Err(self.failed("write to", &error)),
            },
        }
    }
}
