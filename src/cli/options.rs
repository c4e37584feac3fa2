//! The options that several commands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::analysis::{Scope, Shard};
use crate::git::Comparison;
use crate::model::DeviceChoice;
use crate::project::Project;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Scope")]
pub struct ScopeOptions {
    /// Every method in these files and folders. With --staged or --base, only their changed methods
    /// [default: the methods changed since HEAD]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The methods changed in the index
    #[arg(long, conflicts_with = "base")]
    pub staged: bool,
    /// The methods changed since the merge base with REF
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// With --base, read this commit instead of the working files
    #[arg(long, value_name = "REF", requires = "base")]
    pub head: Option<String>,
    /// Do part K of N of the work
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Ask for Javadoc on every method: private ones, overrides, accessors, tests and the rest
    #[arg(long)]
    pub all_methods: bool,
    /// Make errors of the faults that a changed method had before the change
    #[arg(long)]
    pub strict: bool,
    /// The settings file [default: .comgen.yml at the top of the repository]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// Write nothing that the model is less sure of than this. 0 writes every comment
    #[arg(long, value_name = "0..1", value_parser = share)]
    pub min_confidence: Option<f32>,
    /// Where the model runs
    #[arg(long, value_enum, default_value_t)]
    pub device: DeviceChoice,
    /// A model folder to use instead of the built-in model
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
}

impl ScopeOptions {
    pub fn open_project(&self) -> Result<Project> {
        let mut project = Project::open(&self.paths, self.config.as_deref())?;
        if self.all_methods {
            project.settings.ask_for_all_methods();
        }
        project.settings.strict |= self.strict;
        Ok(project)
    }

    pub fn scope(&self) -> Scope {
        // pre-commit runs one hook for a commit and for a range, and names the range only in these variables.
        let range = || Some((std::env::var("PRE_COMMIT_FROM_REF").ok()?, std::env::var("PRE_COMMIT_TO_REF").ok()?));
        let comparison = match (&self.base, range()) {
            (Some(base), _) => Some(Comparison::Range { base: base.clone(), head: self.head.clone() }),
            (None, Some((base, head))) if self.staged => Some(Comparison::Range { base, head: Some(head) }),
            _ if self.staged => Some(Comparison::Staged),
            _ => self.paths.is_empty().then_some(Comparison::Uncommitted),
        };
        Scope { comparison, paths: self.paths.clone(), shard: self.shard }
    }

    /// The `apply` command for the same methods, as it would be typed.
    pub fn apply_command(&self) -> String {
        let mut words = vec!["comgen".into(), "apply".into()];
        match self.scope().comparison {
            // `git commit --all` and `git commit PATH` stage into a locked copy, which is gone once the hook stops them.
            Some(Comparison::Staged) if std::env::var("GIT_INDEX_FILE").is_ok_and(|index| index.ends_with(".lock")) => {
            }
            Some(Comparison::Staged) => words.push("--staged".to_owned()),
            Some(Comparison::Range { base, .. }) => words.extend(["--base".to_owned(), base]),
            _ => {}
        }
        words.extend(self.all_methods.then(|| "--all-methods".to_owned()));
        words.extend(self.config.iter().flat_map(|file| ["--config".to_owned(), file.display().to_string()]));
        match self.paths.len() {
            _ if self.staged => {}
            0..=3 => words.extend(self.paths.iter().map(|path| path.display().to_string())),
            _ => words.push("PATH...".to_owned()),
        }
        crate::report::printable(&shell_words::join(words))
    }
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}
