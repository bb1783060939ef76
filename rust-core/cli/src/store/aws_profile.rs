//! Finds the credentials, the region and the endpoint for S3 where the AWS CLI does: in the `AWS_*`
//! variables, and then in the chosen profile.

use std::collections::BTreeMap;
use std::path::PathBuf;

use erebus_engine::{Error, Result};
use ini::{Ini, ParseOption};

use crate::text_file::read_text;

type Entries = BTreeMap<String, String>;

/// Each is also the name of a variable, in upper case.
const KEYS: [&str; 3] = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"];
/// A profile with one of these logs in by a way that the AWS CLI knows.
const LOGINS: [&str; 5] =
    ["role_arn", "sso_session", "sso_start_url", "login_session", "credential_process"];

#[derive(Debug, PartialEq)]
pub struct Settings {
    /// The `AWS_*` variables, with those that the profile stands for.
    pub variables: Entries,
    /// The profile, if its credentials have to be asked of the AWS CLI.
    pub delegated: Option<String>,
}

impl Settings {
    /// It fails if a profile is named that does not exist, or if a file cannot be read.
    pub fn of(environment: &Entries) -> Result<Settings> {
        // A file of variables that was saved on Windows leaves a carriage return.
        let trimmed =
            environment.iter().map(|(name, value)| (name.clone(), value.trim().to_owned()));
        let mut variables: Entries = trimmed.filter(|(_, value)| !value.is_empty()).collect();
        let named = variables.get("AWS_PROFILE").or(variables.get("AWS_DEFAULT_PROFILE")).cloned();
        let name = named.as_deref().unwrap_or("default");
        let profile = match profile(&variables, name)? {
            None if named.is_some() => {
                return Err(Error::input(format!("there is no AWS profile named {name}"))
                    .help("aws configure list-profiles lists the profiles that exist"));
            }
            found => found.unwrap_or_default(),
        };
        variables.retain(|name, _| name.starts_with("AWS_"));

        let has_own = variables.contains_key("AWS_ACCESS_KEY_ID");
        let has_keys = profile.contains_key(KEYS[0]);
        // Keys come after a role or a session, and before a process.
        let logs_in =
            |key: &&str| profile.contains_key(*key) && (*key != "credential_process" || !has_keys);
        let delegated = (!has_own && LOGINS.iter().any(logs_in)).then(|| name.to_owned());
        if !has_own && delegated.is_none() && !variables.contains_key("AWS_WEB_IDENTITY_TOKEN_FILE")
        {
            let keys = KEYS
                .iter()
                .filter_map(|key| Some((key.to_uppercase(), profile.get(*key)?.clone())));
            variables.extend(keys);
        }
        for (key, variable) in
            [("region", "AWS_DEFAULT_REGION"), ("endpoint_url", "AWS_ENDPOINT_URL")]
        {
            if let Some(value) = profile.get(key) {
                variables.entry(variable.into()).or_insert_with(|| value.clone());
            }
        }
        Ok(Settings { variables, delegated })
    }
}

/// What both files say of it. That of credentials has the last word.
fn profile(variables: &Entries, name: &str) -> Result<Option<Entries>> {
    let (in_config, mut found) = (format!("profile {name}"), None::<Entries>);
    for (variable, usual) in
        [("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials")]
    {
        let given = variables.get(variable).cloned().unwrap_or_else(|| format!("~/.aws/{usual}"));
        let file = match given.strip_prefix("~/").zip(variables.get("HOME")) {
            Some((within, home)) => PathBuf::from(home).join(within),
            None => given.into(),
        };
        if !file.is_file() {
            continue;
        }
        let as_written =
            ParseOption { enabled_quote: false, enabled_escape: false, ..ParseOption::default() };
        let sections = Ini::load_from_str_opt(&read_text(&file)?, as_written).map_err(|error| {
            Error::input(format!(
                "cannot read {}: line {} is not a setting",
                file.display(),
                error.line
            ))
        })?;
        let is_its = |section: &str| match usual {
            "config" => section == in_config || section == name && name == "default",
            _ => section == name,
        };
        for (_, entries) in sections.iter().filter(|(section, _)| section.is_some_and(is_its)) {
            let entries = entries.iter().filter(|(_, value)| !value.is_empty());
            found
                .get_or_insert_default()
                .extend(entries.map(|(key, value)| (key.to_lowercase(), value.into())));
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const CONFIG: &str = "\u{feff}# mine\r\n[default]\r\nregion = eu-west-1\r\ns3 =\r\n  max_queue_size = 9\r\n\r\n\
        [profile lab]\r\nregion=us-east-2\r\nendpoint_url = http://127.0.0.1:9\r\naws_access_key_id = OLD\r\n\
        [profile admin]\r\nrole_arn = arn:aws:iam::1:role/a\r\nsource_profile = default\r\n";
    const CREDENTIALS: &str = "[default]\naws_access_key_id = A\naws_secret_access_key = a/+=#;\n\
        [lab]\nAWS_ACCESS_KEY_ID = B\naws_secret_access_key = b\naws_session_token = t\n";

    fn settings(variables: &str) -> Result<(String, Option<String>)> {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir(home.path().join(".aws")).unwrap();
        fs::write(home.path().join(".aws/config"), CONFIG).unwrap();
        fs::write(home.path().join(".aws/credentials"), CREDENTIALS).unwrap();
        let given = variables.split(' ').filter_map(|it| it.split_once('='));
        let all = given.chain([("HOME", home.path().to_str().unwrap())]);
        let found = Settings::of(&all.map(|(name, value)| (name.into(), value.into())).collect())?;
        let shown = found.variables.iter().map(|(name, value)| format!("{}={value}", &name[4..]));
        Ok((shown.collect::<Vec<_>>().join(" "), found.delegated))
    }

    #[test]
    fn a_profile_fills_in_what_the_variables_leave_open() {
        let variables = |given| settings(given).unwrap().0;
        assert_eq!(
            variables(""),
            "ACCESS_KEY_ID=A DEFAULT_REGION=eu-west-1 SECRET_ACCESS_KEY=a/+=#;"
        );
        assert_eq!(
            variables("AWS_PROFILE=lab\r"),
            "ACCESS_KEY_ID=B DEFAULT_REGION=us-east-2 ENDPOINT_URL=http://127.0.0.1:9 PROFILE=lab SECRET_ACCESS_KEY=b SESSION_TOKEN=t"
        );
        assert_eq!(
            variables(
                "AWS_PROFILE=lab AWS_ACCESS_KEY_ID=C AWS_DEFAULT_REGION=x AWS_ENDPOINT_URL=y"
            ),
            "ACCESS_KEY_ID=C DEFAULT_REGION=x ENDPOINT_URL=y PROFILE=lab"
        );
    }

    #[test]
    fn a_role_is_left_to_the_aws_cli_and_an_unknown_profile_is_an_error() {
        assert_eq!(
            settings("AWS_PROFILE=admin").unwrap(),
            ("PROFILE=admin".into(), Some("admin".into()))
        );
        assert_eq!(settings("AWS_PROFILE=admin AWS_ACCESS_KEY_ID=C").unwrap().1, None);
        assert!(
            settings("AWS_PROFILE=nope")
                .unwrap_err()
                .message()
                .contains("no AWS profile named nope")
        );
    }
}
