//! TLS and SASL, from the properties file that a Java client takes. No message quotes a secret.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;
use std::{env, fs};

use erebus_engine::{Error, Result};
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use rskafka::client::{ClientBuilder, Credentials, SaslConfig};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::{ClientConfig, RootCertStore};

use super::oauth;
use crate::store::properties;

pub const VARIABLE: &str = "EREBUS_KAFKA_CONFIG";
const JKS_MAGIC: [u8; 4] = [0xfe, 0xed, 0xfe, 0xed];

struct Settings(HashMap<String, String>);

/// What a trust store or a key store holds.
#[derive(Default)]
struct Material {
    certificates: Vec<CertificateDer<'static>>,
    key: Option<PrivateKeyDer<'static>>,
}

pub fn secure(client: ClientBuilder) -> Result<ClientBuilder> {
    let Some(path) = env::var_os(VARIABLE).filter(|path| !path.is_empty()) else {
        return Ok(client);
    };
    // Its value is not shown until it has proved to be a path, and not the settings themselves.
    let file = fs::read(&path).map_err(|error| {
        Error::input(format!("cannot read the file that {VARIABLE} names: {error}"))
    })?;
    properties::parse(&file)
        .and_then(|settings| Settings(settings).apply(client))
        .map_err(|error| error.within(path.display()))
}

impl Settings {
    /// The keys may be copied from the job's configuration.
    fn get(&self, key: &str) -> Option<&str> {
        let value = self.0.get(key).or_else(|| self.0.get(&format!("erebus.kafka.{key}")));
        value.map(String::as_str).filter(|value| !value.is_empty())
    }

    fn apply(&self, client: ClientBuilder) -> Result<ClientBuilder> {
        match self.get("security.protocol").unwrap_or("PLAINTEXT").to_ascii_uppercase().as_str() {
            "PLAINTEXT" => Ok(client),
            "SSL" => Ok(client.tls_config(self.tls()?)),
            "SASL_PLAINTEXT" => Ok(client.sasl_config(self.sasl()?)),
            "SASL_SSL" => Ok(client.tls_config(self.tls()?).sasl_config(self.sasl()?)),
            _ => Err(Error::input(
                "security.protocol takes PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
            )),
        }
    }

    fn sasl(&self) -> Result<SaslConfig> {
        let option = |name: &str| properties::jaas_option(self.get("sasl.jaas.config")?, name);
        let mechanism = match self.get("sasl.mechanism").map(str::to_ascii_uppercase).as_deref() {
            Some("PLAIN") => SaslConfig::Plain,
            Some("SCRAM-SHA-256") => SaslConfig::ScramSha256,
            Some("SCRAM-SHA-512") => SaslConfig::ScramSha512,
            Some("OAUTHBEARER") => {
                return oauth::credentials(|key| self.get(key), option)
                    .map(SaslConfig::Oauthbearer);
            }
            _ => {
                return Err(Error::input(
                    "this command takes a sasl.mechanism of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER",
                ));
            }
        };
        let required = |name: &str| {
            option(name).ok_or_else(|| Error::input(format!("sasl.jaas.config gives no {name}")))
        };
        Ok(mechanism(Credentials::new(required("username")?, required("password")?)))
    }

    fn tls(&self) -> Result<Arc<ClientConfig>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match self.material("truststore", &["certificates"])? {
            Some(trusted) => trusted.certificates,
            None => rustls_native_certs::load_native_certs().certs,
        });
        if roots.is_empty() {
            return Err(Error::input("there is no certificate to trust")
                .help("set ssl.truststore.location to a PEM or PKCS12 file that has one"));
        }
        let provider = Arc::new(crate::store::cryptography());
        let tls = (ClientConfig::builder_with_provider(provider))
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .with_root_certificates(roots);
        Ok(Arc::new(match self.material("keystore", &["key", "certificate.chain"])? {
            None => tls.with_no_client_auth(),
            Some(Material { certificates, key: Some(key) }) => {
                (tls.with_client_auth_cert(certificates, key)).map_err(|error| {
                    Error::input(format!("cannot use the key store: {error}")).help(
"an EC key from keytool lacks its public half; give it as the PEM that openssl ec writes")
                })?
            }
            Some(_) => {
                return Err(Error::input("the key store has no key that this command can read")
                    .help("give a PKCS12 file, or a PEM key that is not encrypted"));
            }
        }))
    }

    /// From the store's file, or else from the PEM text in its `inline` settings.
    fn material(&self, store: &str, inline: &[&str]) -> Result<Option<Material>> {
        let setting = |name: &str| self.get(&format!("ssl.{store}.{name}"));
        let Some(path) = setting("location") else {
            let pem: Vec<&str> = inline.iter().filter_map(|name| setting(name)).collect();
            return Ok((!pem.is_empty()).then(|| from_pem(&pem.join("\n"))));
        };
        let failed = |cause: &dyn Display| {
            Error::input(format!("cannot read ssl.{store}.location, {path}: {cause}"))
        };
        let file = fs::read(path).map_err(|error| failed(&error))?;
        if file.starts_with(&JKS_MAGIC) {
            return Err(failed(&"it is in the JKS format").help(format!(
                "convert it: keytool -importkeystore -srckeystore {path} -destkeystore {store}.p12 -deststoretype PKCS12"
            )));
        }
        let text = String::from_utf8_lossy(&file);
        if text.contains("-----BEGIN") {
            return Ok(Some(from_pem(&text)));
        }
        let password = setting("password").unwrap_or_default();
        let entries = KeyStore::from_pkcs12(&file, password, Pkcs12ImportPolicy::Strict)
            .map_err(|error| failed(&error).help(format!("check ssl.{store}.password")))?;
        Ok(Some(from_pkcs12(&entries, store == "keystore")))
    }
}

/// A value that was continued over several lines has lost its line breaks.
fn from_pem(text: &str) -> Material {
    let mut pem = String::new();
    for part in text.split("-----") {
        if part.starts_with("BEGIN ") || part.starts_with("END ") {
            pem += &format!("-----{part}-----\n");
        } else {
            pem.extend(part.split_whitespace().chain(["\n"]));
        }
    }
    Material {
        certificates: CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect(),
        key: PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok(),
    }
}

fn from_pkcs12(store: &KeyStore, wants_key: bool) -> Material {
    let owned = |certificate: &p12_keystore::Certificate| certificate.as_der().to_vec().into();
    if wants_key {
        return store.private_key_chain().map_or_else(Material::default, |(_, chain)| Material {
            certificates: chain.certs().iter().map(owned).collect(),
            key: Some(PrivatePkcs8KeyDer::from(chain.key().as_der().to_vec()).into()),
        });
    }
    let trusted = store.entries().filter_map(|(_, entry)| match entry {
        KeyStoreEntry::Certificate(certificate) => Some(certificate),
        KeyStoreEntry::PrivateKeyChain(chain) => chain.certs().first(),
        KeyStoreEntry::Secret(_) => None,
    });
    Material { certificates: trusted.map(owned).collect(), key: None }
}
