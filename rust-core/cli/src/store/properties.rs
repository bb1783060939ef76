//! Java's properties files and JAAS entries, in which Kafka's users keep their client settings.

use std::collections::HashMap;
use std::str::Chars;

use erebus_engine::text::decode;
use erebus_engine::{Error, Result};

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

/// Values are trimmed, as Kafka trims them. Its keys are all in lower case.
pub fn parse(file: &[u8]) -> Result<HashMap<String, String>> {
    let latin1 = || file.iter().copied().map(char::from).collect::<String>();
    let text = decode(file).or_else(|_| decode(latin1().as_bytes())).map_err(Error::input)?;
    let mut lines = text.lines().map(|line| line.trim_start_matches(BLANKS));
    let mut settings = HashMap::new();
    while let Some(first) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut line = first.to_owned();
        while line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            line.pop();
            line.push_str(lines.next().unwrap_or_default());
        }
        let (key, rest) = line.split_at(line.find(['=', ':', ' ', '\t']).unwrap_or(line.len()));
        let rest = rest.trim_start_matches(BLANKS);
        let value =
            unescape_until(&mut rest.strip_prefix(['=', ':']).unwrap_or(rest).chars(), None);
        settings.insert(key.to_ascii_lowercase(), value.trim().to_owned());
    }
    Ok(settings)
}

fn unescape_until(chars: &mut Chars, end: Option<char>) -> String {
    let mut units = vec![];
    while let Some(next) = chars.next().filter(|&next| Some(next) != end) {
        let meant = match (next == '\\').then(|| chars.next()).flatten() {
            None => next,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('u') => {
                units.extend(u16::from_str_radix(&chars.take(4).collect::<String>(), 16));
                continue;
            }
            Some(other) => other,
        };
        units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}

/// An option of an entry such as `a.LoginModule required username="ann" password='x';`.
pub fn jaas_option(entry: &str, wanted: &str) -> Option<String> {
    let mut rest = entry;
    loop {
        let (before, after) = rest.split_once('=')?;
        let after = after.trim_start();
        let mut chars = after.chars();
        let value;
        if let Some(quote @ ('"' | '\'')) = chars.next() {
            value = unescape_until(&mut chars, Some(quote));
            rest = chars.as_str();
        } else {
            let end = after.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(after.len());
            value = after[..end].to_owned();
            rest = &after[end..];
        }
        if before.split_whitespace().last() == Some(wanted) {
            return Some(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"# A comment does not go on \
security.protocol = SASL_SSL
! Nor does this
sasl.mechanism:PLAIN
client.id   caf\u00e9
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \
    username=ann \
    password="a b=c;\\"d\\\\";
ssl.endpoint.identification.algorithm=
"#;

    #[test]
    fn a_file_reads_as_java_reads_it() {
        let settings = parse(FILE.as_bytes()).unwrap();
        assert_eq!(settings.len(), 5);
        assert_eq!(settings["security.protocol"], "SASL_SSL");
        assert_eq!(settings["sasl.mechanism"], "PLAIN");
        assert_eq!(settings["client.id"], "café");
        assert_eq!(settings["ssl.endpoint.identification.algorithm"], "");
        let jaas = &settings["sasl.jaas.config"];
        assert_eq!(jaas_option(jaas, "username").unwrap(), "ann");
        assert_eq!(jaas_option(jaas, "password").unwrap(), r#"a b=c;"d\"#);
        assert_eq!(jaas_option(jaas, "b"), None);
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let saved = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
        let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [saved.as_bytes(), &utf16] {
            assert_eq!(parse(file).unwrap(), parse(FILE.as_bytes()).unwrap());
        }
        assert_eq!(parse(b"Name=caf\xe9 ").unwrap()["name"], "café");
        assert!(parse(&utf16[2..]).unwrap_err().message().contains("save it as UTF-8"));
    }
}
