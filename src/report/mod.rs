//! The output formats, one to a file.

mod github;
mod gitlab;
mod json;
pub mod patch;
mod rdjson;
mod sarif;
mod text;

use std::io::Write;

use anyhow::Result;

use crate::analysis::{Analysis, Edit, FileReport, Finding, MethodReport, Policy};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, with fixes
    Sarif,
    /// GitLab's Code Quality report
    Gitlab,
    /// reviewdog's format, with suggestions
    Rdjson,
}

/// An analysis, and what is needed to present it.
pub struct Report<'a> {
    pub analysis: &'a Analysis,
    pub policy: Policy,
    /// What to run to fix the findings, if that has not just run.
    pub advice: Option<&'a str>,
}

/// One finding with all that the formats say about it.
struct Entry<'a> {
    file: &'a FileReport,
    method: &'a MethodReport,
    finding: &'a Finding,
    /// The edits that repair this finding. All findings of a method share them, since they rewrite one comment.
    edits: Option<Vec<(Edit, String)>>,
    /// No earlier finding has these edits. A format whose reader applies every fix gives them only here.
    is_first_with_edits: bool,
}

impl Report<'_> {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        // These formats have no place for it.
        if matches!(format, Format::Gitlab | Format::Rdjson) {
            self.analysis.skipped.iter().for_each(|skipped| eprintln!("{skipped}"));
        }
        match format {
            Format::Text => text::write(self, out),
            Format::Json => json::write(self, out),
            Format::Github => github::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Gitlab => gitlab::write(self, out),
            Format::Rdjson => rdjson::write(self, out),
        }
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.analysis.methods().flat_map(move |(file, method)| {
            // JSON cannot carry a comment in another encoding. The patch can.
            let as_text = |edit: Edit| String::from_utf8(edit.replacement.clone()).ok().map(|text| (edit, text));
            let edits: Option<Vec<_>> = method.edits(self.policy).into_iter().map(as_text).collect();
            let first = method.findings.iter().position(|finding| method.fixes(finding, self.policy));
            method.findings.iter().enumerate().map(move |(index, finding)| Entry {
                file,
                method,
                finding,
                edits: edits.clone().filter(|_| method.fixes(finding, self.policy)),
                is_first_with_edits: Some(index) == first,
            })
        })
    }
}

impl Entry<'_> {
    /// Stays the same when lines move.
    fn fingerprint(&self) -> String {
        let Self { file, method, finding, .. } = self;
        let repeats = method
            .findings
            .iter()
            .filter(|other| other.message == finding.message && other.span.start.offset < finding.span.start.offset);
        crate::files::sha256(
            format!("{}\n{}\n{}\n{}", file.path, method.name, finding.message, repeats.count()).as_bytes(),
        )
    }
}

/// A JSON array that is written as its items are made, so that a large report is never held whole.
struct Streamed<I>(std::cell::Cell<Option<I>>);

fn streamed<I>(items: I) -> Streamed<I> {
    Streamed(Some(items).into())
}

impl<I: Iterator<Item: serde::Serialize>> serde::Serialize for Streamed<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.take().into_iter().flatten())
    }
}

fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> Result<()> {
    serde_json::to_writer(&mut *out, value).map_err(std::io::Error::from)?;
    Ok(writeln!(out)?)
}

/// `text` without the characters that would move a terminal's cursor or start a new line.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
