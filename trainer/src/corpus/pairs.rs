//! Reads a benchmark's pairs of code and comment from JSON Lines. They are neither filtered nor deduplicated.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use comgen::javadoc::{Javadoc, Slot};
use rayon::prelude::*;
use serde::Deserialize;

use super::{FORMAT_VERSION, Project, SourceFile, Split};

/// A project is parsed whole, so this bounds the memory.
const PAIRS_PER_PROJECT: usize = 2000;

#[derive(Deserialize)]
struct Pair {
    code: String,
    #[serde(flatten)]
    comment: Prose,
}

/// The names that benchmarks give the comment.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Prose {
    Comment(String),
    Docstring(String),
    Nl(String),
}

pub(super) fn read(path: &Path, split: Split) -> Result<Vec<Project>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut pairs: Vec<(usize, Pair)> = Vec::new();
    for (line, number) in BufReader::new(file).lines().zip(1..) {
        let invalid = || format!("line {number} of {} is not a JSON object with `code` and `comment`", path.display());
        let line = line.with_context(invalid)?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            pairs.push((number, serde_json::from_str(line).with_context(invalid)?));
        }
    }
    let files: Vec<SourceFile> = pairs.par_iter().filter_map(|(number, pair)| pair.as_file(*number)).collect();
    if files.len() < pairs.len() {
        let left_out = pairs.len() - files.len();
        eprintln!(
            "note: {left_out} of the pairs in {} lack a Java method or a summary, and are left out",
            path.display()
        );
    }
    let project = |(index, files): (usize, &[SourceFile])| Project {
        format_version: FORMAT_VERSION,
        name: format!("{}-{index}", path.file_stem().unwrap_or_default().display()),
        split,
        files: files.to_vec(),
    };
    Ok(files.chunks(PAIRS_PER_PROJECT).enumerate().map(project).collect())
}

impl Pair {
    fn as_file(&self, line: usize) -> Option<SourceFile> {
        let (Prose::Comment(comment) | Prose::Docstring(comment) | Prose::Nl(comment)) = &self.comment;
        // The class's name has no word in it, as the pair gives none.
        let source = format!("class $ {{\n/** {} */\n{}\n}}", comment.replace("*/", "*&#47;"), self.code);
        let file = SourceFile { path: format!("{line}/$.java"), source, targets: vec![0] };
        let parsed = file.parse().ok()?;
        let prose = Javadoc::parse(&parsed.source, parsed.methods.first()?.doc.clone()?).prose();
        prose.iter().any(|(slot, _)| *slot == Slot::Summary).then_some(file)
    }
}
