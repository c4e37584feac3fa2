//! Verdicts on what comgen has said, each filed under a digest so that they hold none of other people's code or prose.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

pub const ON_SENTENCES: &str = include_str!("../verdicts/sentences.tsv");
pub const ON_FINDINGS: &str = include_str!("../verdicts/findings.tsv");

pub struct Verdicts(HashMap<String, String>);

impl Verdicts {
    /// Reads lines of a key, a tab and a verdict, from `path` or else from `shipped`.
    pub fn read(path: Option<&Path>, shipped: &str) -> Result<Self> {
        let text = match path {
            Some(path) => std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?,
            None => shipped.to_owned(),
        };
        let pairs = text.lines().filter_map(|line| line.split_once('\t'));
        Ok(Self(pairs.map(|(key, verdict)| (key.to_owned(), verdict.to_owned())).collect()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }
}

pub fn key(parts: &[&str]) -> String {
    comgen::files::sha256(parts.join("\n").as_bytes())[..10].to_owned()
}
