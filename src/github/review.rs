//! Decides what a review says, and posts it once.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Deserialize;
use serde_json::{Value, json};

use super::anchor::{self, Suggestion};
use super::client::{Client, Failure, pause};
use super::{PullRequest, markdown};
use crate::analysis::{Analysis, Edit, Policy, safely_edited};
use crate::files::sha256;
use crate::project::Project;
use crate::rules::Rule;

/// GitHub often times out on a review with more.
const MAX_COMMENTS: usize = 30;
const MARKER_START: &str = "<!-- comgen:";

/// What a review says about one method.
pub struct Item {
    pub(super) path: String,
    pub(super) method: String,
    pub(super) line: u32,
    pub(super) messages: Vec<(Rule, String)>,
    /// The lines of the proposed comment, if there is one.
    pub(super) comment: Vec<String>,
    /// The comment is not one that `apply` would write.
    pub(super) is_draft: bool,
    suggestions: Vec<Suggestion>,
}

pub enum Posted {
    /// With this many suggestions, and this many methods in its body.
    Review {
        suggestions: usize,
        others: usize,
    },
    NothingNew,
    /// The token cannot post, for this reason.
    ReadOnly(String),
}

impl Item {
    /// Neither line numbers nor the model's prose are part of it, since a push changes both.
    pub(super) fn marker(&self) -> String {
        format!("{MARKER_START}{} -->\n", &sha256(format!("{}\n{}", self.path, self.method).as_bytes())[..20])
    }
}

pub fn items(project: &Project, analysis: &Analysis, policy: Policy) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for file in analysis.files.iter().filter(|file| !file.methods.is_empty()) {
        let source = file.source(project)?;
        let lines: Vec<&[u8]> = source.lines_with_terminator().collect();
        let edits: Vec<Vec<Edit>> = file.methods.iter().map(|method| method.edits(policy)).collect();
        let is_safe = safely_edited(&source, edits.iter().flatten()).is_ok();
        for (method, edits) in file.methods.iter().zip(edits) {
            let comment = method.comment(policy).or_else(|| method.comment(Policy::OFFER)).unwrap_or_default();
            let tidy = |line: &[u8]| {
                format!("{}{}", if line.trim().starts_with(b"*") { " " } else { "" }, line.trim().as_bstr())
            };
            items.push(Item {
                path: file.path.clone(),
                method: method.name.clone(),
                line: method.findings[0].span.start.line,
                messages: method.findings.iter().map(|finding| (finding.rule, finding.message.clone())).collect(),
                comment: comment.lines().map(tidy).collect(),
                is_draft: edits.is_empty(),
                suggestions: if is_safe { anchor::suggestions(&lines, &edits) } else { Vec::new() },
            });
        }
    }
    Ok(items)
}

/// Posts the items that no earlier review of comgen's holds.
pub fn post(client: &Client, pull: &PullRequest, items: &[Item]) -> Result<Posted> {
    match post_new(client, pull, items) {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Forbidden(_))) => {
            Ok(Posted::ReadOnly(error.to_string()))
        }
        result => result,
    }
}

fn post_new(client: &Client, pull: &PullRequest, items: &[Item]) -> Result<Posted> {
    let known = if items.is_empty() { HashSet::new() } else { posted_markers(client, pull)? };
    let new: Vec<&Item> = items.iter().filter(|item| !known.contains(&item.marker())).collect();
    if new.is_empty() {
        return Ok(Posted::NothingNew);
    }
    let mut hunks = hunks_by_path(client, pull)?;
    for attempt in 1.. {
        let (review, suggestions) = review(pull, &new, &hunks);
        let posted = Posted::Review { suggestions, others: new.len() - suggestions };
        match client.post(&pull.path("reviews"), &review) {
            Ok(_) => return Ok(posted),
            // One anchor that GitHub dislikes fails the whole review, so this time everything goes in the body.
            Err(Failure::Rejected(reason)) if suggestions > 0 => {
                hunks.clear();
                pause(1, &reason, None)?;
            }
            Err(Failure::Uncertain(reason, wait)) => {
                let paused = pause(attempt, &reason, wait);
                // A review that timed out may have been posted all the same.
                if wait.is_none() && posted_markers(client, pull)?.len() > known.len() {
                    return Ok(posted);
                }
                paused?;
            }
            Err(failure) => return Err(failure.into()),
        }
    }
    unreachable!("`pause` ends the attempts")
}

/// The request, and how many comments it has.
fn review(pull: &PullRequest, items: &[&Item], hunks: &HashMap<String, Vec<RangeInclusive<usize>>>) -> (Value, usize) {
    let (mut anchored, mut others, mut comments) = (Vec::new(), Vec::new(), Vec::new());
    let mut last_used: HashMap<&str, usize> = HashMap::new();
    for &item in items {
        let fits = |suggestion: &&Suggestion| {
            let (first, last) = (suggestion.lines.start(), suggestion.lines.end());
            hunks.get(&item.path).is_some_and(|hunks| hunks.iter().any(|hunk| hunk.contains(first) && hunk.contains(last)))
                // GitHub cannot apply two suggestions to one line.
                && last_used.get(item.path.as_str()).is_none_or(|used| used < first)
                && markdown::comment(item, suggestion).len() < markdown::MAX_BODY_BYTES
        };
        let Some(suggestion) = item.suggestions.iter().find(fits).filter(|_| comments.len() < MAX_COMMENTS) else {
            others.push(item);
            continue;
        };
        let (first, last) = (*suggestion.lines.start(), *suggestion.lines.end());
        let mut comment =
            json!({"path": item.path, "line": last, "side": "RIGHT", "body": markdown::comment(item, suggestion)});
        if first < last {
            (comment["start_line"], comment["start_side"]) = (first.into(), "RIGHT".into());
        }
        last_used.insert(&item.path, last);
        comments.push(comment);
        anchored.push(item);
    }
    (
        json!({"commit_id": pull.head, "event": "COMMENT", "body": markdown::review_body(&anchored, &others), "comments": comments}),
        anchored.len(),
    )
}

/// A resolved thread is still listed, so what a person has dealt with is not posted again.
fn posted_markers(client: &Client, pull: &PullRequest) -> Result<HashSet<String>> {
    #[derive(Deserialize)]
    struct Text {
        body: Option<String>,
    }
    let mut texts: Vec<Text> = client.list(&pull.path("reviews"))?;
    texts.extend(client.list::<Text>(&pull.path("comments"))?);
    let lines = texts.iter().filter_map(|text| text.body.as_deref()).flat_map(str::lines);
    Ok(lines.filter(|line| line.starts_with(MARKER_START)).map(|line| format!("{line}\n")).collect())
}

fn hunks_by_path(client: &Client, pull: &PullRequest) -> Result<HashMap<String, Vec<RangeInclusive<usize>>>> {
    #[derive(Deserialize)]
    struct File {
        filename: String,
        /// Absent where the diff is large.
        patch: Option<String>,
    }
    let files: Vec<File> = client.list(&pull.path("files"))?;
    Ok(files.into_iter().map(|file| (file.filename, anchor::hunks(&file.patch.unwrap_or_default()))).collect())
}
