//! Finds out which pull request to review.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Client;

pub struct PullRequest {
    /// As `owner/name`.
    repository: String,
    number: u64,
    pub base: String,
    pub head: String,
}

#[derive(Deserialize)]
struct Event {
    pull_request: Option<Details>,
}

#[derive(Deserialize)]
struct Details {
    number: u64,
    base: Commit,
    head: Commit,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
}

impl PullRequest {
    /// The one with `number`, or else the one in the workflow's event.
    pub fn find(repository: &str, number: Option<u64>, client: Option<&Client>) -> Result<Self> {
        let is_name = |part: &str| {
            part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) && !part.trim_matches('.').is_empty()
        };
        ensure!(
            repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)),
            "--repo must be OWNER/NAME"
        );
        let Details { number, base, head } = match number {
            Some(number) => client
                .context("--pr needs a token in GITHUB_TOKEN")?
                .get(&format!("/repos/{repository}/pulls/{number}"))?,
            None => from_event()?
                .context("there is no pull request to review; run this on a `pull_request` event, or pass --pr")?,
        };
        let is_id = |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_hexdigit());
        ensure!(is_id(&base.sha) && is_id(&head.sha), "the pull request names no valid commits");
        Ok(Self { repository: repository.to_owned(), number, base: base.sha, head: head.sha })
    }

    /// The API path of something that belongs to this pull request.
    pub(super) fn path(&self, part: &str) -> String {
        format!("/repos/{}/pulls/{}/{part}", self.repository, self.number)
    }
}

fn from_event() -> Result<Option<Details>> {
    let Some(path) = std::env::var_os("GITHUB_EVENT_PATH") else { return Ok(None) };
    let event: Event = serde_json::from_slice(&std::fs::read(path).context("cannot read GITHUB_EVENT_PATH")?)
        .context("the workflow's event is not valid")?;
    Ok(event.pull_request)
}
