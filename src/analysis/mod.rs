//! The way from a scope to findings with their repairs.

mod examine;
mod finding;
mod pairing;
mod position;
mod repair;
mod scope;

use std::collections::HashMap;

use anyhow::Result;
use rayon::prelude::*;

use crate::model::Model;
use crate::project::Project;
pub use finding::{FileReport, Finding, MethodReport, Skipped};
pub use position::{Edit, Position, Span, apply_edits};
pub use repair::{Policy, safely_edited, verify};
pub use scope::{Scope, Shard};

/// What a command needs beyond the findings.
#[derive(Clone, Copy, Default)]
pub struct Needs<'a> {
    /// Gives the model, so that inputs can be encoded for it. It is called only when there is work for it.
    pub model: Option<&'a (dyn Fn() -> Result<&'a Model> + Sync)>,
    /// Prepare the requests for missing prose.
    pub prose: bool,
    /// Where the scope names staged or committed content, examine the same methods in the working files.
    pub working_files: bool,
    /// Count the methods that need Javadoc and those that have it.
    pub coverage: bool,
}

#[derive(Default)]
pub struct Analysis {
    /// The files with something to report, by path.
    pub files: Vec<FileReport>,
    pub skipped: Vec<Skipped>,
    /// How many Java files the scope held.
    pub files_examined: usize,
}

impl Analysis {
    pub fn run(project: &Project, scope: &Scope, needs: Needs) -> Result<Self> {
        // Each of these waits for a git process.
        let (files, ()) = rayon::join(
            || scope.files(project),
            || {
                if scope.is_change() {
                    project.prepare_lookups()
                }
            },
        );
        let (inside, outside) = files?;
        let examined: Vec<examine::Outcome> = inside
            .par_iter()
            .map(|file| examine::file(project, file, scope.is_change(), needs))
            .collect::<Result<_>>()?;

        let mut analysis = Self { files_examined: inside.len(), ..Self::default() };
        let mut vanished = Vec::new();
        for outcome in examined {
            analysis.files.extend(outcome.report);
            analysis.skipped.extend(outcome.skipped);
            vanished.extend(outcome.vanished);
        }
        if scope.is_change() && analysis.methods().any(|(_, method)| method.new_fingerprint.is_some()) {
            vanished.par_extend(outside.par_iter().flat_map_iter(|file| examine::vanished(project, file)));
            analysis.drop_moved_methods(vanished);
        }
        Ok(analysis)
    }

    pub fn methods(&self) -> impl Iterator<Item = (&FileReport, &MethodReport)> {
        self.files.iter().flat_map(|file| file.methods.iter().map(move |method| (file, method)))
    }

    pub fn findings(&self) -> impl Iterator<Item = (&FileReport, &MethodReport, &Finding)> {
        self.methods().flat_map(|(file, method)| method.findings.iter().map(move |finding| (file, method, finding)))
    }

    pub fn has_errors(&self) -> bool {
        self.findings().any(|(.., finding)| finding.severity == crate::rules::Severity::Error)
    }

    /// A method that left one file and entered another as it was has not changed.
    fn drop_moved_methods(&mut self, vanished: Vec<u64>) {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        vanished.into_iter().for_each(|fingerprint| *counts.entry(fingerprint).or_default() += 1);
        for file in &mut self.files {
            file.methods.retain(|method| {
                let left = method
                    .new_fingerprint
                    .and_then(|fingerprint| counts.get_mut(&fingerprint))
                    .filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            });
        }
    }
}
