//! Which files a command looks at.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use crate::files::{is_java, java_files_under, real_path, relative_name, sha256};
use crate::git::{ChangedFile, Comparison, Content};
use crate::project::Project;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// `None` takes every method in `paths`.
    pub comparison: Option<Comparison>,
    /// With a comparison, these limit it unless there are none.
    pub paths: Vec<PathBuf>,
    pub shard: Option<Shard>,
}

/// One of several parts of the work, counted from 1. A file's part depends on its path alone.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, count) = text.split_once('/').context("expected K/N, as in 2/8")?;
        let (number, count) = (number.parse()?, count.parse()?);
        ensure!((1..=count).contains(&number), "K must be from 1 to N");
        Ok(Self { number, count })
    }
}

impl Shard {
    fn holds(self, path: &str) -> bool {
        u64::from_str_radix(&sha256(path.as_bytes())[..15], 16).expect("a hash is hexadecimal") % self.count
            == self.number - 1
    }
}

impl Scope {
    pub fn is_change(&self) -> bool {
        self.comparison.is_some()
    }

    /// The files to examine, by path, and the rest of the change, which methods may have moved from.
    pub(super) fn files(&self, project: &Project) -> Result<(Vec<ChangedFile>, Vec<ChangedFile>)> {
        let mut limits = Vec::new();
        let mut files = match &self.comparison {
            Some(comparison) => {
                limits = self.paths.iter().map(|path| limit(project, path)).collect::<Result<_>>()?;
                project.repository()?.changed_files(comparison)?
            }
            None => {
                let names: Vec<Vec<String>> =
                    self.paths.iter().map(|path| files_at(project, path)).collect::<Result<_>>()?;
                names
                    .into_iter()
                    .flatten()
                    .map(|path| ChangedFile { path, new: Some(Content::WorkingFile), old: Vec::new() })
                    .collect()
            }
        };
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        let limits: std::collections::HashSet<PathBuf> = limits.into_iter().collect();
        Ok(files.into_iter().partition(|file| {
            file.new.is_some()
                && (limits.is_empty() || project.root.join(&file.path).ancestors().any(|above| limits.contains(above)))
                && project.settings.selects(&file.path)
                && self.shard.is_none_or(|shard| shard.holds(&file.path))
        }))
    }
}

/// A staged or committed file need not be in the working tree.
fn limit(project: &Project, path: &Path) -> Result<PathBuf> {
    real_path(path).or_else(|error| {
        let absolute = real_path(Path::new("."))?.join(path);
        let is_tracked =
            project.tracked_files().iter().any(|tracked| project.root.join(tracked).starts_with(&absolute));
        if is_tracked { Ok(absolute) } else { Err(error) }
    })
}

fn files_at(project: &Project, given: &Path) -> Result<Vec<String>> {
    let path = real_path(given)?;
    // A link inside the project keeps its own name if it leads out, and reading it is then refused.
    let named = real_path(Path::new("."))?.join(given).components().collect::<PathBuf>();
    if given.is_symlink() && !path.is_dir() && named.starts_with(&project.root) && !path.starts_with(&project.root) {
        return Ok(vec![relative_name(&named, &project.root)]);
    }
    if !path.is_dir() {
        return Ok(is_java(&path).then(|| relative_name(&path, &project.root)).into_iter().collect());
    }
    // A submodule is another project, with its own history and settings.
    let is_in_repository = project.repository.is_some() && path.starts_with(&project.root);
    let mut names: Vec<String> = java_files_under(&path, None, !is_in_repository)?
        .iter()
        .map(|file| relative_name(file, &project.root))
        .collect();
    if is_in_repository {
        // An ignore pattern such as `build` also matches a package of that name, whose files git tracks all the same.
        let found: std::collections::HashSet<String> = names.iter().cloned().collect();
        let is_missed = |name: &&String| {
            !found.contains(*name) && project.root.join(name).starts_with(&path) && project.root.join(name).exists()
        };
        names.extend(project.tracked_files().iter().filter(is_missed).cloned());
    }
    Ok(names)
}
