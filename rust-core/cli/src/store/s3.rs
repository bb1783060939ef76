//! A channel in a bucket of S3, or of a server that speaks its protocol.

use std::env;
use std::time::Duration;

use erebus_engine::{Error, Result};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::Runtime;

use super::Store;

const SECRETS: [&str; 2] = ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

pub struct S3 {
    bucket: AmazonS3,
    root: String,
    location: String,
    runtime: Runtime,
}

/// As `AmazonS3Builder::from_env`, which panics later on a value that cannot be sent.
fn configured() -> Result<AmazonS3Builder> {
    let mut builder = AmazonS3Builder::new().with_allow_http(true);
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        // A file of variables that was saved on Windows leaves a carriage return.
        let value = value.trim();
        let key = name.to_ascii_lowercase().parse().ok().filter(|_| name.starts_with("AWS_"));
        let Some(key) = key.filter(|_| !value.is_empty()) else { continue };
        let is_plain_url = |url: reqwest::Url| {
            matches!(url.scheme(), "http" | "https") && url.password().is_none()
        };
        if name.starts_with("AWS_ENDPOINT") && !value.parse().is_ok_and(is_plain_url) {
            return Err(Error::input(format!(
                "{name} takes an http or https URL with no password"
            )));
        }
        if value.contains(char::is_control) {
            return Err(Error::input(format!("{name} has a control character in it")));
        }
        builder = builder.with_config(key, value);
    }
    Ok(builder)
}

/// Only the gist of a server's answer: the rest may quote the request, with its session token.
fn cause(error: &object_store::Error) -> String {
    let mut text = error.to_string();
    let mut source = std::error::Error::source(error);
    while let Some(deeper) = source {
        source = deeper.source();
        if source.is_none() && !text.contains(&deeper.to_string()) {
            text = format!("{text}: {deeper}");
        }
    }
    let element = |name: &str| {
        let (_, rest) = text.split_once(&format!("<{name}>"))?;
        rest.split('<').next()
    };
    if let Some(code) = element("Code") {
        text = format!("{code}: {}", element("Message").unwrap_or_default());
    }
    let secrets = SECRETS.iter().flat_map(env::var).filter(|secret| !secret.trim().is_empty());
    secrets.fold(text, |text, secret| text.replace(secret.trim(), "***"))
}

impl S3 {
    pub fn open(location: &str, after_scheme: &str) -> Result<S3> {
        let (bucket, root) = after_scheme.split_once('/').unwrap_or((after_scheme, ""));
        let is_name = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if bucket.is_empty() || !bucket.chars().all(is_name) {
            return Err(Error::input("a channel on S3 is written s3://bucket/path"));
        }
        // It fails only if a provider is there already.
        let _ = super::cryptography().install_default();
        let retry = RetryConfig {
            max_retries: 4,
            retry_timeout: Duration::from_secs(15),
            ..RetryConfig::default()
        };
        let bucket = (configured()?.with_bucket_name(bucket).with_retry(retry).build())
            .map_err(|error| Error::input(format!("cannot use {location}: {}", cause(&error))))?;
        let location = location.trim_end_matches('/').into();
        Ok(S3 { bucket, root: root.into(), location, runtime: super::runtime()? })
    }

    fn run<T>(
        &self,
        action: &str,
        path: &str,
        request: impl AsyncFnOnce(Path) -> object_store::Result<T>,
    ) -> Result<T> {
        let parts: Vec<&str> =
            self.root.split('/').chain(path.split('/')).filter(|part| !part.is_empty()).collect();
        let outcome = self.runtime.block_on(async { request(Path::parse(parts.join("/"))?).await });
        outcome.map_err(|error| {
            Error::input(format!("cannot {action} {}/{path}: {}", self.location, cause(&error))).help(
                "S3 is reached by AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL",
            )
        })
    }
}

fn if_present<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

impl Store for S3 {
    fn location(&self) -> &str {
        &self.location
    }

    fn list(&self, folder: &str) -> Result<Vec<String>> {
        self.run("list", folder, async |folder| {
            let listed = self.bucket.list_with_delimiter(Some(&folder)).await?;
            let files = listed.objects.into_iter().map(|object| object.location);
            // Hadoop marks a folder by an object of the same name.
            let entries = files.chain(listed.common_prefixes).filter(|entry| *entry != folder);
            Ok(entries.filter_map(|entry| entry.filename().map(String::from)).collect())
        })
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.run("read", path, async |path| match if_present(self.bucket.get(&path).await)? {
            Some(object) => Ok(if_present(object.bytes().await)?.map(Vec::from)),
            None => Ok(None),
        })
    }

    fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        // flink-s3-fs-native takes an empty object for a folder, and cannot delete it.
        let content = if content.is_empty() { b"\n" } else { content };
        self.run("write", path, async |path| {
            self.bucket.put(&path, content.to_vec().into()).await.map(drop)
        })
    }

    fn delete(&self, path: &str) -> Result<()> {
        self.run("delete", path, async |path| if_present(self.bucket.delete(&path).await).map(drop))
    }

    fn delete_folder(&self, folder: &str) -> Result<()> {
        self.run("delete", folder, async |folder| {
            let paths = self.bucket.list(Some(&folder)).map_ok(|object| object.location);
            self.bucket.delete_stream(Box::pin(paths)).try_for_each(async |_| Ok(())).await
        })
    }

    fn poll_period(&self) -> Duration {
        Duration::from_millis(500)
    }
}
