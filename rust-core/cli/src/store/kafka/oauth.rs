//! Bearer tokens for the mechanism OAUTHBEARER. No message quotes a secret.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use erebus_engine::{Error, Result};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Url};
use rskafka::client::{OauthBearerCredentials, OauthCallback};
use serde_json::Value as Json;

/// Holds a token that was made in some other way, as for Amazon's IAM.
const TOKEN_VARIABLE: &str = "EREBUS_KAFKA_TOKEN";
const ENDPOINT: &str = "sasl.oauthbearer.token.endpoint.url";
const TIMEOUT: Duration = Duration::from_secs(10);

/// OAuth's grant of client credentials.
#[derive(Clone)]
struct Grant {
    endpoint: Url,
    client_id: String,
    client_secret: String,
    scope: Option<String>,
}

/// `setting` reads a key of the properties file, and `option` one of its `sasl.jaas.config`.
pub(super) fn credentials<'a>(
    setting: impl Fn(&str) -> Option<&'a str>,
    option: impl Fn(&str) -> Option<String>,
) -> Result<OauthBearerCredentials> {
    let either = |key: &str, name: &str| {
        setting(&format!("sasl.oauthbearer.{key}")).map(String::from).or_else(|| option(name))
    };
    let required = |key: &str, name: &str| {
        either(key, name).ok_or_else(|| Error::input(format!("sasl.jaas.config gives no {name}")))
    };
    let callback: OauthCallback = match env::var(TOKEN_VARIABLE) {
        Ok(token) => Arc::new(move || Box::pin(std::future::ready(Ok(token.trim().into())))),
        Err(_) => {
            let endpoint = setting(ENDPOINT).and_then(|url| Url::parse(url).ok());
            let grant = Grant {
                endpoint: endpoint.ok_or_else(|| {
                    Error::input(format!("OAUTHBEARER needs a URL in {ENDPOINT}"))
                        .help(format!("or put a token in {TOKEN_VARIABLE}"))
                })?,
                client_id: required("client.credentials.client.id", "clientId")?,
                client_secret: required("client.credentials.client.secret", "clientSecret")?,
                scope: either("scope", "scope"),
            };
            Arc::new(move || {
                let grant = grant.clone();
                Box::pin(async move { Ok(grant.token().await?) })
            })
        }
    };
    // Confluent Cloud asks for these two.
    let extensions = ["logicalCluster", "identityPoolId"].into_iter();
    let bearer_kvs =
        extensions.filter_map(|name| Some((name.into(), option(&format!("extension_{name}"))?)));
    Ok(OauthBearerCredentials { callback, authz_id: None, bearer_kvs: bearer_kvs.collect() })
}

impl Grant {
    async fn token(self) -> Result<String, String> {
        let failed =
            |error: reqwest::Error| format!("{ENDPOINT} gave no token: {}", error.without_url());
        // It fails only if one is installed already.
        let _ = crate::store::cryptography().install_default();
        let mut form = self.endpoint.clone();
        form.query_pairs_mut()
            .clear()
            .append_pair("grant_type", "client_credentials")
            .extend_pairs(self.scope.map(|scope| ("scope", scope)));
        let request = (Client::builder().timeout(TIMEOUT).build().map_err(failed)?)
            .post(self.endpoint)
            .basic_auth(self.client_id, Some(self.client_secret))
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form.query().unwrap_or_default().to_owned());
        let reply = request.send().await.and_then(|reply| reply.error_for_status());
        let body = reply.map_err(failed)?.bytes().await.map_err(failed)?;
        let reply: Json = serde_json::from_slice(&body).unwrap_or_default();
        let token = reply["access_token"].as_str().map(String::from);
        token.ok_or_else(|| format!("{ENDPOINT} gave no access_token"))
    }
}
