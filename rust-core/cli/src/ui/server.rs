//! HTTP: the page, and the routes that it posts to.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::{env, thread};

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use erebus_engine::render::view;
use erebus_engine::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use tokio::net::TcpListener;

use super::access::{Access, TOKEN_VARIABLE};
use super::desk::Desk;
use super::renewal::Renewal;
use crate::arguments::{Common, Ui};
use crate::output::{Output, warn};
use crate::page::page;
use crate::store::runtime;

const MAX_REQUEST_BYTES: usize = 1 << 20;
const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "strict-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Decides who is let in, and tells pages how to come back after a restart.
struct Gate {
    access: Access,
    renewal: Option<Renewal>,
}

impl Gate {
    fn new(common: &Common, ui: &Ui, address: SocketAddr) -> Result<Gate> {
        // What is not UTF-8 becomes a character that no token may have.
        let given = env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().into_owned());
        // An address that was handed to others must be of no use to them after a restart.
        let is_private = ui.bind.is_loopback() && ui.allow_host.is_empty();
        if given.is_some() || !is_private {
            return Ok(Gate { access: Access::new(ui, given)?, renewal: None });
        }
        let renewal = Renewal::new(address, &common.channel)?;
        Ok(Gate { access: Access::new(ui, Some(renewal.token()?))?, renewal: Some(renewal) })
    }
}

pub fn serve(common: &Common, ui: &Ui, output: &mut Output) -> Result<()> {
    let desk = Arc::new(Desk::new(common, ui)?);
    close_on_signal(desk.clone())?;
    runtime()?.block_on(async {
        let wanted = SocketAddr::new(ui.bind, ui.port);
        let listener = TcpListener::bind(wanted).await.map_err(|error| {
            Error::input(format!("cannot listen on {wanted}: {error}"))
                .help("give another --port or --bind; --port 0 takes any that is free")
        })?;
        let mut address = listener.local_addr().map_err(Error::internal)?;
        let gate = Gate::new(common, ui, address)?;
        if !ui.bind.is_loopback() {
            warn("the token and the job's records will cross the network unencrypted");
        }
        if ui.bind.is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        output.line(format!("http://{address}/?token={}", gate.access.token))?;
        output.flush()?;
        eprintln!("Open that in a browser. Ctrl-C stops serving it.");
        axum::serve(listener, routes(desk, gate)).await.map_err(Error::internal)
    })
}

fn routes(desk: Arc<Desk>, gate: Gate) -> Router {
    Router::new()
        .route("/", get(document))
        .route("/overview", call(Desk::overview))
        .route("/ask", call(Desk::ask))
        .route("/find", call(Desk::find))
        .route("/look", call(Desk::look))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(gate), admit))
        .with_state(desk)
}

/// A second signal does not wait for the channel.
fn close_on_signal(desk: Arc<Desk>) -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(Error::internal)?;
    thread::spawn(move || {
        let mut desk = Some(desk);
        for signal in signals.forever() {
            let desk = desk.take();
            thread::spawn(move || {
                desk.inspect(|desk| desk.close());
                emulate_default_handler(signal)
            });
        }
    });
    Ok(())
}

async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let renewal = gate.renewal.as_ref();
    let mut response = match gate.access.check(&request) {
        Ok(()) => {
            let key = renewal.map(|renewal| [("erebus-key", renewal.key.as_str())]);
            (key, next.run(request).await).into_response()
        }
        Err((status, why)) => {
            let salt = renewal.map(|renewal| [("erebus-salt", renewal.salt.as_str())]);
            (status, salt, why).into_response()
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn document() -> Response {
    page(None).map_or_else(failure, |page| {
        let policy = format!("{}; frame-ancestors 'none'", page.policy);
        ([(header::CONTENT_SECURITY_POLICY, policy)], Html(page.html)).into_response()
    })
}

/// Reading a channel blocks, so it is done on a thread of its own.
fn call<T: DeserializeOwned + Send + 'static>(
    work: fn(&Desk, T) -> Result<Value>,
) -> MethodRouter<Arc<Desk>> {
    post(move |State(desk): State<Arc<Desk>>, Json(request): Json<T>| async move {
        let outcome = tokio::task::spawn_blocking(move || work(&desk, request)).await;
        let outcome = outcome.unwrap_or_else(|error| Err(Error::internal(error)));
        outcome.map_or_else(failure, |reply| Json(reply).into_response())
    })
}

fn failure(error: Error) -> Response {
    let status = match error.kind() {
        ErrorKind::Input => StatusCode::BAD_REQUEST,
        ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let mut fault = view::error(&error);
    fault["awaitsJob"] = error.awaits_job().into();
    (status, Json(fault)).into_response()
}
