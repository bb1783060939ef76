//! Which requests are answered. Every user of the machine can reach loopback, and a browser lets
//! any site send some requests there.

use std::net::IpAddr;

use erebus_engine::{Error, Result};
use http::uri::Authority;
use http::{Method, Request, StatusCode};
use subtle::ConstantTimeEq;

use crate::arguments::Ui;
use crate::page::secret;

pub const TOKEN_VARIABLE: &str = "EREBUS_UI_TOKEN";
const MIN_TOKEN_CHARS: usize = 16;

type Refusal = (StatusCode, &'static str);

pub struct Access {
    pub token: String,
    is_loopback: bool,
    hosts: Vec<String>,
}

impl Access {
    pub fn new(ui: &Ui, token: Option<String>) -> Result<Access> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~".contains(c);
        let is_loopback = ui.bind.is_loopback();
        let token = match token {
            Some(token) if token.len() < MIN_TOKEN_CHARS || !token.chars().all(is_plain) => {
                return Err(Error::input(format!("{TOKEN_VARIABLE} is not a valid token"))
                    .help(format!("give at least {MIN_TOKEN_CHARS} letters, digits or -._~")));
            }
            Some(token) => token,
            None => secret()?,
        };
        Ok(Access { token, is_loopback, hosts: ui.allow_host.clone() })
    }

    pub fn check<B>(&self, request: &Request<B>) -> Result<(), Refusal> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        let host = header("host").filter(|host| self.is_ours(host)).ok_or((
            StatusCode::FORBIDDEN,
            "This server does not accept that host name. See erebus ui --allow-host.",
        ))?;

        // A link from elsewhere may open the page, which holds no data and asks nothing by itself.
        let is_page = request.method() == Method::GET || request.method() == Method::HEAD;
        let is_own = match header("origin") {
            Some(origin) => {
                ["http://", "https://"].iter().any(|s| origin.strip_prefix(s) == Some(host))
            }
            None => is_page,
        };
        if !is_own {
            return Err((StatusCode::FORBIDDEN, "Only this server's own page may ask it."));
        }

        let mut query = request.uri().query().unwrap_or("").split('&');
        let given = (header("authorization").and_then(|value| value.strip_prefix("Bearer ")))
            .or_else(|| query.find_map(|pair| pair.strip_prefix("token=")))
            .unwrap_or("");
        if !bool::from(self.token.as_bytes().ct_eq(given.as_bytes())) {
            return Err((
                StatusCode::UNAUTHORIZED,
                "This server needs its token. Open the address that erebus ui printed.",
            ));
        }
        Ok(())
    }

    /// Any other name may be one that its owner has pointed at us. The port may be a tunnel's.
    fn is_ours(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
            return false;
        };
        let name = authority.host();
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || !self.is_loopback => true,
            _ => (self.hosts.iter().map(String::as_str).chain(["localhost"]))
                .any(|ours| ours.eq_ignore_ascii_case(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing is bound or sent: requests are only looked at.
    fn access(bind: &str, allow_host: &[&str]) -> Access {
        let allow_host = allow_host.iter().map(ToString::to_string).collect();
        let ui =
            Ui { port: 0, bind: bind.parse().unwrap(), allow_host, tz: "UTC".into(), timeout: 1 };
        Access::new(&ui, None).unwrap()
    }

    fn status(access: &Access, host: &str, token: &str) -> u16 {
        let request = Request::get(format!("/?token={token}")).header("host", host);
        let checked = access.check(&request.body(()).unwrap());
        checked.map_or_else(|(status, _)| status.as_u16(), |()| 200)
    }

    #[test]
    fn there_is_always_a_token() {
        let local = access("127.0.0.1", &[]);
        assert_eq!(status(&local, "localhost:8765", ""), 401);
        assert_eq!(status(&local, "localhost:8765", &local.token), 200);
        let open = access("0.0.0.0", &["erebus.test"]);
        let token = open.token.clone();
        assert_eq!(status(&open, "192.0.2.1:8765", ""), 401);
        assert_eq!(status(&open, "localhost:8765", &token[1..]), 401);
        assert_eq!(status(&open, "192.0.2.1:8765", &token), 200);
        assert_eq!(status(&open, "Erebus.test", &token), 200);
        assert_eq!(status(&open, "other.test", &token), 403);
    }
}
