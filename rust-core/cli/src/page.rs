//! The web page as one document that loads nothing, whether it is served or written to a file.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use erebus_engine::terminal::printable_json;
use erebus_engine::{Error, Result};
use serde_json::{Value as Json, json};

const TEMPLATE: &str = include_str!("../page/src/page.html");
const STYLES: [&str; 4] = [
    include_str!("../page/src/base.css"),
    include_str!("../page/src/question.css"),
    include_str!("../page/src/answer.css"),
    include_str!("../page/src/charts.css"),
];
/// Their licence asks that its text go with every copy.
const NOTICES: &str = include_str!("../page/vendor/dagre.LICENSE");

macro_rules! modules {
    ($($name:literal),*) => {
        [
            ("#dagre", include_str!("../page/vendor/dagre.esm.js")),
            $((concat!("#", $name), include_str!(concat!("../page/src/", $name, ".js")))),*
        ]
    };
}

pub struct Page {
    pub html: String,
    /// Its Content-Security-Policy, which it also carries itself.
    #[cfg(feature = "ui")]
    pub policy: String,
}

/// A report's data, and its text for a reader that runs no scripts.
pub struct Contents<'a> {
    pub data: &'a Json,
    pub text: &'a str,
}

/// With no `contents`, the page asks the server that it came from.
pub fn page(contents: Option<Contents>) -> Result<Page> {
    let modules = modules!(
        "completion",
        "detail",
        "dom",
        "form",
        "graph",
        "layout",
        "live",
        "main",
        "nodes",
        "report",
        "server",
        "timeline",
        "tuples",
        "view",
        "words"
    );
    let imports = modules.into_iter().map(|(name, source)| {
        (name, format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source)))
    });
    let nonce = secret()?;
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; \
         connect-src {}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        if contents.is_some() { "'none'" } else { "'self'" }
    );
    let Contents { data, text } =
        contents.unwrap_or(Contents { data: &Json::Null, text: "This page needs JavaScript." });
    let part = |name: &str| match name {
        "policy" => Ok(policy.clone()),
        "nonce" => Ok(nonce.clone()),
        "styles" => Ok(STYLES.concat()),
        "imports" => Ok(json!({"imports": imports.clone().collect::<Json>()}).to_string()),
        // Nothing else can end a script element, or start a comment in one.
        "data" => Ok(printable_json(&data.to_string()).replace('<', "\\u003c")),
        "text" => Ok(text.replace('&', "&amp;").replace('<', "&lt;")),
        "notices" => Ok(NOTICES.into()),
        _ => Err(Error::internal(format!("the page has no part named {name}"))),
    };
    // In one pass, so that a job's text is never taken for the name of a part.
    let pieces = TEMPLATE.split("@@").enumerate();
    let pieces = pieces.map(|(at, piece)| if at % 2 == 0 { Ok(piece.into()) } else { part(piece) });
    Ok(Page {
        html: pieces.collect::<Result<_>>()?,
        #[cfg(feature = "ui")]
        policy,
    })
}

/// 144 random bits, in characters that a URL may have.
pub fn secret() -> Result<String> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contents_add_no_markup() {
        let tags = |text: &str| {
            let html = page(Some(Contents { data: &json!([text]), text })).unwrap().html;
            html.matches('<').count()
        };
        assert_eq!(tags("</script></pre><!-- <script> @@styles@@"), tags("plain"));
    }
}
