//! Tells credentials by the names that they go under, and by their place in an address.

/// A name that has one of these in it, in any case and underscores aside, may be a secret's.
pub const SECRET_WORDS: &[&str] = &[
    "accesskey",
    "accountkey",
    "apikey",
    "auth",
    "bearer",
    "credential",
    "encryptionkey",
    "hmac",
    "jaas",
    "jwt",
    "licensekey",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "pwd",
    "salt",
    "secret",
    "signingkey",
    "token",
];

const HIDDEN: &str = "***";

/// Whether a field, a variable or a setting of that name is likely to hold a secret.
pub fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-', '.'], "");
    let name = name.replace("authoriz", "auth").replace("authoris", "auth").replace("author", "");
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// What a credential comes right after, in a header or in the query of an address.
const INTRODUCERS: [&str; 8] =
    ["Bearer ", ": Basic ", "?key=", "&key=", "?sig=", "&sig=", "Signature=", "signature="];

/// The text with `***` for the `user:password` of an address, for the value in `password=value` or
/// in JSON's `"password": value`, and for the token of a header or of a signed address.
pub fn without_credentials(text: &str) -> String {
    let text = without_users(&without_users(text, "://", "/?"), ":thin:", "");
    let text = without_values(&without_values(&text, "="), "\":");
    INTRODUCERS.iter().fold(text, |text, introducer| without_word_after(&text, introducer))
}

fn without_word_after(text: &str, introducer: &str) -> String {
    let parts = text.split(introducer).enumerate().map(|(at, part)| match value_length(part) {
        length if at > 0 && length > 0 => format!("{HIDDEN}{}", &part[length..]),
        _ => part.to_owned(),
    });
    parts.collect::<Vec<_>>().join(introducer)
}

/// An address's host and user come after `start`, and end at a blank or at one of `ends`.
fn without_users(text: &str, start: &str, ends: &str) -> String {
    let parts = text.split(start).enumerate().map(|(at, part)| {
        let authority = part.split(|c: char| c.is_whitespace() || ends.contains(c)).next();
        match authority.and_then(|authority| authority.rfind('@')) {
            Some(end) if at > 0 && end > 0 => format!("{HIDDEN}{}", &part[end..]),
            _ => part.to_owned(),
        }
    });
    parts.collect::<Vec<_>>().join(start)
}

fn without_values(text: &str, separator: &str) -> String {
    let (mut shown, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(separator) {
        let value = after.trim_start();
        shown.push_str(&rest[..rest.len() - value.len()]);
        let is_in_a_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let name = before.trim_end_matches([' ', '\'', '"']).rsplit(|c| !is_in_a_name(c)).next();
        let length = if name.is_some_and(names_a_secret) { value_length(value) } else { 0 };
        if length > 0 {
            shown.push_str(HIDDEN);
        }
        rest = &value[length..];
    }
    shown + rest
}

/// Of the value that the text starts with, its quotes included.
fn value_length(text: &str) -> usize {
    let end = match text.chars().next() {
        Some(quote @ ('\'' | '"')) => text[1..].find(quote).map(|at| at + 2),
        _ => text.find(|c: char| c.is_whitespace() || "&;".contains(c)),
    };
    end.unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_hidden_and_the_rest_of_an_address_is_shown() {
        for (text, shown) in [
            ("amqp://ann:p@ss@queue:5672/orders", "amqp://***@queue:5672/orders"),
            (
                "jdbc:mysql://db/shop?user=a&password=x1&ssl=1",
                "jdbc:mysql://db/shop?user=a&password=***&ssl=1",
            ),
            ("Login required password=\"a b\";", "Login required password=***;"),
            (r#"{"user":"ann","apiKey": "k"}"#, r#"{"user":"ann","apiKey": ***}"#),
            ("Authorization: Bearer abc.def was refused", "Authorization: Bearer *** was refused"),
            ("GET https://api/v1?key=abc&q=1", "GET https://api/v1?key=***&q=1"),
            ("jdbc:oracle:thin:scott/tiger@db:1521", "jdbc:oracle:thin:***@db:1521"),
            ("Calc(where=[api_key = 'k'])", "Calc(where=[api_key = ***])"),
        ] {
            assert_eq!(without_credentials(text), shown);
        }
        for text in
            ["s3://bucket/a@b", "Tokenizer: words", "author=ann", "token=", "ann@example.org"]
        {
            assert_eq!(without_credentials(text), text);
        }
    }
}
