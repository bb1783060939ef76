//! Credentials for a profile that assumes a role, signs in or runs a process. The AWS CLI does that.

use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use erebus_engine::{Error, Result};
use object_store::CredentialProvider;
use object_store::aws::AwsCredential;
use serde_json::Value as Json;

/// The AWS CLI renews credentials well before they expire, so they last at least this long.
const LIFETIME: Duration = Duration::from_secs(300);

pub struct Login {
    profile: String,
    latest: Mutex<(Arc<AwsCredential>, Instant)>,
}

impl Login {
    pub fn start(profile: &str) -> Result<Login> {
        Ok(Login {
            profile: profile.into(),
            latest: Mutex::new((export(profile)?, Instant::now())),
        })
    }
}

/// It may prompt for a code, and says itself what is wrong.
fn export(profile: &str) -> Result<Arc<AwsCredential>> {
    let failed =
        |why: String| Error::input(format!("cannot log in with the AWS profile {profile}: {why}"));
    let output = Command::new("aws")
        .args([
            "configure",
            "export-credentials",
            "--format=process",
            &format!("--profile={profile}"),
        ])
        .stdin(Stdio::inherit())
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| {
            failed(format!("cannot run aws: {error}")).help("it needs version 2 of the AWS CLI")
        })?;
    let json: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let text = |name: &str| json[name].as_str().map(String::from);
    let (key_id, secret_key) = (text("AccessKeyId").zip(text("SecretAccessKey")))
        .ok_or_else(|| failed("aws configure export-credentials returned no credentials".into()))?;
    Ok(Arc::new(AwsCredential { key_id, secret_key, token: text("SessionToken") }))
}

#[async_trait::async_trait]
impl CredentialProvider for Login {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.1.elapsed() >= LIFETIME {
            let failed = |error: Error| object_store::Error::Generic {
                store: "S3",
                source: error.message().into(),
            };
            *latest = (export(&self.profile).map_err(failed)?, Instant::now());
        }
        Ok(latest.0.clone())
    }
}

impl std::fmt::Debug for Login {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the AWS profile {}", self.profile)
    }
}
