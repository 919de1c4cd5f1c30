//! One HTTP request, bounded in size and in time without progress.

use std::error::Error as StdError;
use std::io;
use std::iter::successors;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use url::Url;

use super::location::without_credentials;
use super::{read_limited, stall_limit};
use crate::error::{Error, Result};

pub(super) fn get(url: &Url) -> Result<Vec<u8>> {
    let limit = stall_limit()?;
    fetch(url, limit).map_err(|error| {
        let failed = |reason: String| Error::new(format!("cannot download {}: {reason}", without_credentials(url)));
        match error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>()) {
            Some(inner) if inner.is_timeout() => failed(format!("no progress for {} s", limit.as_secs_f64()))
                .help("try again later, or allow more seconds with STACKWRIGHT_TIMEOUT"),
            _ => failed(root_cause(&error)).help("check the URL and the network, then try again"),
        }
    })
}

fn fetch(url: &Url, limit: Duration) -> io::Result<Vec<u8>> {
    let response = client(limit)
        .and_then(|client| client.get(url.clone()).send())
        .map_err(|error| io::Error::other(error.without_url()))?;
    let status = response.status();
    if !status.is_success() {
        return Err(io::Error::other(format!("the server answered {status}")));
    }
    let announced = response.content_length();
    read_limited(response, announced)
}

/// Built on first use, since it starts a thread and loads the system's certificates.
fn client(limit: Duration) -> reqwest::Result<&'static Client> {
    static CLIENT: OnceLock<Client> = OnceLock::new();
    if let Some(client) = CLIENT.get() {
        return Ok(client);
    }
    let client = Client::builder()
        .user_agent(concat!("stackwright/", env!("CARGO_PKG_VERSION")))
        // The blocking client applies this to each read, so a slow download may take longer.
        .timeout(limit)
        // A referrer would hand the query, and any token in it, to the target of a redirect.
        .referer(false)
        .redirect(Policy::custom(|attempt| {
            let was_secure = attempt.previous().iter().any(|url| url.scheme() == "https");
            if was_secure && attempt.url().scheme() != "https" {
                attempt.error("it redirects from https to an unencrypted address")
            } else {
                Policy::default().redirect(attempt)
            }
        }))
        .build()?;
    Ok(CLIENT.get_or_init(|| client))
}

/// The outer errors say only which step failed; the innermost says why.
fn root_cause(error: &(dyn StdError + 'static)) -> String {
    successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
