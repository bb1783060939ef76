//! Where a channel's files are kept. Paths are relative to the channel, and joined by `/`.

mod access;
#[cfg(feature = "s3")]
mod aws_login;
#[cfg(any(feature = "s3", test))]
mod aws_profile;
mod frozen;
#[cfg(feature = "kafka")]
mod kafka;
mod local;
#[cfg(any(feature = "kafka", test))]
mod manifest;
#[cfg(any(feature = "kafka", test))]
mod properties;
#[cfg(feature = "s3")]
mod s3;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use erebus_engine::record::channel::cut_out;
use erebus_engine::{Error, Result};

pub use frozen::Frozen;

/// The reading of a store.
pub trait Source: Send + Sync {
    /// The names of the files and folders in a folder, and none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<String>>;
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
    /// Parts of a file. One that reaches past its end is cut short.
    fn read_ranges(&self, path: &str, ranges: &[Range<u64>]) -> Result<Option<Vec<Vec<u8>>>> {
        Ok(self.read(path)?.map(|content| cut_out(&content, ranges)))
    }
}

pub trait Store: Source {
    /// The channel's location as it is shown to people, with no secret in it.
    fn location(&self) -> &str;
    /// The bytes of all the files within a folder.
    fn size(&self, folder: &str) -> Result<u64>;
    /// Only a file system has folders that are empty.
    fn create_folder(&self, _folder: &str) -> Result<()> {
        Ok(())
    }
    /// No reader ever sees a part of it.
    fn write(&self, path: &str, content: &[u8]) -> Result<()>;
    /// A file that is not there is no error.
    fn delete(&self, path: &str) -> Result<()>;
    fn delete_folder(&self, folder: &str) -> Result<()>;
    /// How long to wait before looking again for an answer.
    fn poll_period(&self) -> Duration;
}

pub fn open(location: &str) -> Result<Arc<dyn Store>> {
    if let Some(path) = location.strip_prefix("file:") {
        return Ok(Arc::new(local::Local::open(&format!("/{}", path.trim_start_matches('/')))?));
    }
    let Some((scheme, rest)) = location.split_once("://") else {
        return Ok(Arc::new(local::Local::open(location)?));
    };
    if has_password(rest) {
        return Err(Error::input("a channel's location takes no password, since it is printed")
            .help("use AWS_SECRET_ACCESS_KEY, or the file that EREBUS_KAFKA_CONFIG names"));
    }
    match scheme.to_ascii_lowercase().as_str() {
        #[cfg(feature = "kafka")]
        "kafka" => Ok(Arc::new(kafka::Kafka::open(location, rest)?)),
        #[cfg(not(feature = "kafka"))]
        "kafka" => Err(built_without("kafka")),
        #[cfg(feature = "s3")]
        "s3" | "s3a" | "s3p" => Ok(Arc::new(s3::S3::open(location, rest)?)),
        #[cfg(not(feature = "s3"))]
        "s3" | "s3a" | "s3p" => Err(built_without("s3")),
        _ => Err(Error::input(format!("this command cannot read a channel on {scheme}"))
            .help("give a local or mounted folder, s3://bucket/path or kafka://host:port/prefix")),
    }
}

/// A password may have slashes in it, and the path after a port may have an at sign.
fn has_password(after_scheme: &str) -> bool {
    after_scheme.split_once(':').is_some_and(|(user, rest)| {
        let is_port = rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('/');
        !user.contains(['/', '[']) && !is_port && rest.contains('@')
    })
}

#[cfg(not(all(feature = "kafka", feature = "s3", feature = "ui")))]
pub fn built_without(feature: &str) -> Error {
    Error::input(format!("this erebus was built without the {feature} feature"))
        .help("make dist and cargo install build one that has it")
}

/// The clients and the server are asynchronous, and the command is not.
#[cfg(any(feature = "kafka", feature = "s3", feature = "ui"))]
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal)
}

/// rustls would rather have aws-lc, for its post-quantum key exchange. That is a long build in C,
/// and rskafka brings ring in any case.
#[cfg(any(feature = "kafka", feature = "s3"))]
#[allow(deprecated)]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(location: &str) -> String {
        open(location).err().expect("it is refused").to_string()
    }

    #[test]
    fn a_password_in_a_location_is_refused_and_not_shown() {
        for location in [
            "kafka://ann:hunter2@127.0.0.1:1/erebus",
            "s3://KEY:hunter2/with+slash@bucket/erebus",
            "hdfs://ann:hunter2@127.0.0.1/erebus",
        ] {
            let text = refusal(location);
            assert!(text.contains("takes no password") && !text.contains("hunter2"), "{text}");
        }
        for harmless in ["host:8020/user/ann@example", "box@account/erebus", "bucket/a:b@c"] {
            assert!(!has_password(harmless), "{harmless}");
        }
    }

    #[cfg(not(any(feature = "kafka", feature = "s3")))]
    #[test]
    fn a_missing_feature_is_named() {
        assert!(refusal("kafka://127.0.0.1:1/erebus").contains("without the kafka feature"));
        assert!(refusal("s3a://bucket/erebus").contains("without the s3 feature"));
    }
}
