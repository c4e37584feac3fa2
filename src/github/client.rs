//! The few REST calls that a review needs, with time-outs and bounded retries.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};

const MAX_ATTEMPTS: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;

pub struct Client {
    agent: Agent,
    api: String,
    token: String,
}

/// Why a call did not succeed.
#[derive(Debug)]
pub(super) enum Failure {
    /// The token may not do this, as on a pull request from a fork.
    Forbidden(String),
    /// GitHub found the request invalid.
    Rejected(String),
    /// It may or may not have taken effect, and can be tried again after this long.
    Uncertain(String, Option<Duration>),
    Other(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Forbidden(text) | Self::Rejected(text) | Self::Uncertain(text, _) | Self::Other(text)) = self;
        f.write_str(text)
    }
}

impl std::error::Error for Failure {}

impl Client {
    pub fn new(api: &str, token: &str) -> Result<Self> {
        let uri: Uri = api.parse().context("GITHUB_API_URL is not a URL")?;
        let is_loopback = matches!(uri.host(), Some("127.0.0.1" | "localhost" | "[::1]"));
        ensure!(
            uri.scheme_str() == Some("https") || is_loopback,
            "GITHUB_API_URL must use https, or the token would travel in the clear"
        );
        let mut config = Agent::config_builder()
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            // No answer can send the token elsewhere: redirects are not followed, and pages are asked for by number.
            .max_redirects(0)
            .user_agent(concat!("comgen/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        if is_loopback {
            config = config.proxy(None);
        }
        Ok(Self {
            agent: config.build().into(),
            api: api.trim_end_matches('/').to_owned(),
            token: token.trim().to_owned(),
        })
    }

    pub(super) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        for attempt in 1.. {
            match self.read(self.authorised(self.agent.get(format!("{}{path}", self.api))).call()) {
                Err(Failure::Uncertain(reason, wait)) => pause(attempt, &reason, wait)?,
                answer => {
                    return serde_json::from_value(answer?)
                        .with_context(|| format!("GitHub's answer for {path} has an unknown form"));
                }
            }
        }
        unreachable!("`pause` ends the attempts")
    }

    pub(super) fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            all.extend(self.get::<Vec<T>>(&format!("{path}?per_page={PAGE_SIZE}&page={page}"))?);
            if all.len() < page * PAGE_SIZE {
                break;
            }
        }
        Ok(all)
    }

    /// One attempt. Only the caller can tell whether an uncertain one took effect.
    pub(super) fn post(&self, path: &str, body: &Value) -> Result<Value, Failure> {
        self.read(self.authorised(self.agent.post(format!("{}{path}", self.api))).send_json(body))
    }

    fn authorised<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request =
            request.header("Accept", "application/vnd.github+json").header("X-GitHub-Api-Version", "2022-11-28");
        request.header("Authorization", format!("Bearer {}", self.token))
    }

    fn read(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Value, Failure> {
        let unreachable = |error| Failure::Uncertain(self.redacted(&format!("cannot reach GitHub: {error}")), None);
        let mut response = response.map_err(unreachable)?;
        let (status, body) =
            (response.status(), response.body_mut().with_config().limit(256 << 20).read_json::<Value>());
        if status.is_success() {
            return body.map_err(unreachable);
        }
        let message = body.ok().and_then(|body| Some(body["message"].as_str()?.to_owned())).unwrap_or_default();
        let text = self.redacted(&format!("GitHub answered {status}: {message}"));
        let number = |name: &str| response.headers().get(name)?.to_str().ok()?.parse::<u64>().ok();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let until_reset = number("x-ratelimit-reset")
            .filter(|_| number("x-ratelimit-remaining") == Some(0))
            .map(|reset| reset.saturating_sub(now) + 1);
        let is_limited = status == StatusCode::TOO_MANY_REQUESTS || message.to_lowercase().contains("rate limit");
        let wait = number("retry-after").or(until_reset).or(is_limited.then_some(60)).map(Duration::from_secs);
        Err(match status.as_u16() {
            403 | 429 if wait.is_some() => Failure::Uncertain(text, wait),
            500.. => Failure::Uncertain(text, wait),
            403 | 404 => Failure::Forbidden(text),
            422 => Failure::Rejected(text),
            _ => Failure::Other(text),
        })
    }

    fn redacted(&self, text: &str) -> String {
        // `##[` starts a workflow command anywhere in a line.
        crate::report::printable(&text.replace(&self.token, "***").replace("##[", "## [")).chars().take(300).collect()
    }
}

/// Waits before the attempt after `attempt`, or gives up.
pub(super) fn pause(attempt: u32, reason: &str, wait: Option<Duration>) -> Result<()> {
    let wait = wait.unwrap_or(Duration::from_secs(1 << (attempt - 1))).max(Duration::from_secs(1));
    if attempt >= MAX_ATTEMPTS || wait > LONGEST_WAIT {
        bail!("{reason}; run the job again later");
    }
    std::thread::sleep(wait);
    Ok(())
}
