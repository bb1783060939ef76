//! A channel in a bucket of S3, or of a server that speaks its protocol.

use std::env;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use erebus_engine::{Error, Result};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::Runtime;

use super::aws_login::Login;
use super::aws_profile::Settings;
use super::{Source, Store};

const SECRETS: [&str; 2] = ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

pub struct S3 {
    bucket: AmazonS3,
    root: String,
    location: String,
    /// Those that no message may show.
    secrets: Vec<String>,
    runtime: Runtime,
}

/// As `AmazonS3Builder::from_env`, which knows no profiles, and panics later on a value that cannot be sent.
fn configured(settings: &Settings) -> Result<AmazonS3Builder> {
    let mut builder = AmazonS3Builder::new().with_allow_http(true);
    if let Some(profile) = &settings.delegated {
        builder = builder.with_credentials(Arc::new(Login::start(profile)?));
    }
    for (name, value) in &settings.variables {
        let Ok(key) = name.to_ascii_lowercase().parse() else { continue };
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
fn cause(error: &object_store::Error, secrets: &[String]) -> String {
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
    secrets.iter().fold(text, |text, secret| text.replace(secret, "***"))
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
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let settings = Settings::of(
            &env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect(),
        )?;
        let secrets: Vec<_> =
            SECRETS.iter().filter_map(|name| settings.variables.get(*name).cloned()).collect();
        let bucket = (configured(&settings)?.with_bucket_name(bucket).with_retry(retry).build())
            .map_err(|error| {
                Error::input(format!("cannot use {location}: {}", cause(&error, &secrets)))
            })?;
        let location = location.trim_end_matches('/').into();
        Ok(S3 { bucket, root: root.into(), location, secrets, runtime: super::runtime()? })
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
            Error::input(format!("cannot {action} {}/{path}: {}", self.location, cause(&error, &self.secrets))).help(
                "S3 is reached by AWS_PROFILE, or by AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL",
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

impl Source for S3 {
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

    fn read_ranges(&self, path: &str, ranges: &[Range<u64>]) -> Result<Option<Vec<Vec<u8>>>> {
        self.run("read", path, async |path| {
            // A range past the end would be the server's error, where it is only the file's.
            let Some(object) = if_present(self.bucket.head(&path).await)? else { return Ok(None) };
            let within = ranges.iter().map(|range| range.start..range.end.min(object.size));
            let filled: Vec<_> = within.clone().filter(|range| !range.is_empty()).collect();
            Ok(if_present(self.bucket.get_ranges(&path, &filled).await)?.map(|parts| {
                let mut parts = parts.into_iter().map(Vec::from);
                let part = |range: Range<u64>| if range.is_empty() { None } else { parts.next() };
                within.map(part).map(Option::unwrap_or_default).collect()
            }))
        })
    }
}

impl Store for S3 {
    fn location(&self) -> &str {
        &self.location
    }

    fn size(&self, folder: &str) -> Result<u64> {
        self.run("list", folder, async |folder| {
            self.bucket
                .list(Some(&folder))
                .try_fold(0, async |sum, object| Ok(sum + object.size))
                .await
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
