//! What an analysis found. These are data: the reports only format them.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::pairing::hash;
use super::repair::Repair;
use super::{Edit, Span};
use crate::git::Content;
use crate::model::surprise::{Comparison, Surprise};
use crate::model::{Draft, Request};
use crate::project::Project;
use crate::rules::stale_prose::{Doubt, WEIGHTS};
use crate::rules::{Remedy, Rule, Severity};

pub struct FileReport {
    pub path: String,
    pub package: String,
    pub content: Content,
    /// The methods with findings, in source order.
    pub methods: Vec<MethodReport>,
    /// How many methods need Javadoc, and how many of those have it. Counted only for coverage.
    pub needing: usize,
    pub documented: usize,
    pub(super) source_hash: u64,
}

pub struct MethodReport {
    /// Such as `Cart.add(Item, int)`.
    pub name: String,
    pub findings: Vec<Finding>,
    /// What the model is asked, until it has answered in `drafts`.
    pub request: Option<Box<Request>>,
    pub drafts: Vec<Draft>,
    /// What the model must weigh before [`Self::settle`] can decide on the findings that are in doubt.
    pub comparison: Option<Box<Comparison>>,
    /// `Err` says why this method cannot be edited. `None` where nothing could repair it in this run.
    pub(super) repair: Option<Result<Box<Repair>, &'static str>>,
    /// Set where the file had no earlier version of the method, which may then have come from another.
    pub(super) new_fingerprint: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// The line of source, and the part of it to underline.
    pub excerpt: (String, Range<usize>),
    /// The method had this fault before the change.
    pub is_old: bool,
    pub remedy: Option<Remedy>,
    pub needs_consent: bool,
    pub(super) doubt: Option<Box<Doubt>>,
}

/// A file that was not checked, or not wholly.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl MethodReport {
    /// Keeps the doubts that weigh enough. Of those that would edit the same words, it keeps the likeliest.
    pub fn settle(&mut self, surprise: Option<&Surprise>, min_staleness: f32) {
        let weight =
            |finding: &Finding| finding.doubt.as_ref().map_or(1.0, |doubt| doubt.probability(&WEIGHTS, surprise));
        let mut candidates = std::mem::take(&mut self.findings);
        candidates.retain(|finding| weight(finding) >= min_staleness);
        candidates.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        for candidate in candidates {
            if !self.findings.iter().any(|kept| kept.competes_with(&candidate)) {
                self.findings.push(candidate);
            }
        }
        self.findings.sort_by_key(|finding| finding.span.start.offset);
        if self.findings.iter().filter_map(|finding| finding.remedy.as_ref()).all(|remedy| remedy.slots().is_empty()) {
            self.request = None;
        }
    }
}

impl Finding {
    fn competes_with(&self, other: &Self) -> bool {
        let same_passage =
            self.doubt.as_ref().zip(other.doubt.as_ref()).is_some_and(|(ours, theirs)| ours.slot == theirs.slot);
        match (&self.remedy, &other.remedy) {
            (Some(Remedy::Reword(ours, _)), Some(Remedy::Reword(theirs, _))) => {
                ours.start < theirs.end && theirs.start < ours.end
            }
            _ => same_passage,
        }
    }
}

impl FileReport {
    /// The bytes that were analysed. They are read again, so that a large run does not hold every file.
    pub fn source(&self, project: &Project) -> Result<Vec<u8>> {
        let source = project.read(&self.path, self.content)?;
        ensure!(hash(&source) == self.source_hash, "the file changed while comgen was running; run it again");
        Ok(source)
    }

    /// Moves each finding to the line that it has after `edits`, which are in source order.
    pub fn follow(&mut self, edits: &[&Edit]) {
        let (mut pending, mut shift) = (edits.iter().peekable(), 0);
        for Finding { span, .. } in self.methods.iter_mut().flat_map(|method| &mut method.findings) {
            while let Some(edit) = pending.next_if(|edit| edit.span.end.offset <= span.start.offset) {
                let added = edit.replacement.iter().filter(|&&byte| byte == b'\n').count();
                shift += added as i32 - (edit.span.end.line - edit.span.start.line) as i32;
            }
            (span.start.line, span.end.line) =
                (span.start.line.saturating_add_signed(shift), span.end.line.saturating_add_signed(shift));
        }
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::report::printable(&format!("skipped {}: {}", self.path, self.reason)))
    }
}
