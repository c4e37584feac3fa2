//! Turns a scope into the old and new version of each changed Java file. The only user of git2.

mod command;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::ByteSlice;
use git2::{Commit, Delta, DiffFindOptions, DiffOptions, ErrorCode, FileMode, Oid};

use crate::files::is_java;

/// About a thousand files.
const LARGE_INDEX_BYTES: u64 = 100_000;

pub struct Repository {
    /// The top of the working tree, without links.
    pub root: PathBuf,
    inner: Mutex<git2::Repository>,
}

/// Which two states of a repository are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// HEAD and the working tree.
    Uncommitted,
    /// HEAD and the index.
    Staged,
    /// The merge base, and `head` or else the working tree.
    Range { base: String, head: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlobId(Oid);

/// Where a file's content is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    WorkingFile,
    Blob(BlobId),
}

#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub path: String,
    /// `None` for a deleted file.
    pub new: Option<Content>,
    /// Its path and content in each parent that has it. There are several during a merge.
    pub old: Vec<(String, BlobId)>,
}

/// What a commit is compared with.
#[derive(Clone, Copy)]
enum NewSide {
    WorkingTree,
    Index,
    Commit(Oid),
}

impl Repository {
    /// The repository around the current folder. In a hook, git's environment says which index holds the commit.
    pub fn from_environment() -> Result<Option<Self>> {
        Self::from(git2::Repository::open_from_env())
    }

    pub fn around(path: &Path) -> Result<Option<Self>> {
        Self::from(git2::Repository::discover(path))
    }

    fn from(opened: Result<git2::Repository, git2::Error>) -> Result<Option<Self>> {
        let repository = match opened {
            Ok(repository) => repository,
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
            Err(error) if error.code() == ErrorCode::Owner => {
                bail!("{}; if you trust it, run `git config --global --add safe.directory PATH`", error.message())
            }
            Err(error) => bail!("cannot open the git repository: {}", error.message()),
        };
        let root = repository.workdir().context("the git repository has no working tree; run comgen in a checkout")?;
        Ok(Some(Self { root: crate::files::real_path(root)?, inner: Mutex::new(repository) }))
    }

    pub fn changed_files(&self, comparison: &Comparison) -> Result<Vec<ChangedFile>> {
        let (parents, new_side) = match comparison {
            Comparison::Uncommitted => (self.parents()?, NewSide::WorkingTree),
            Comparison::Staged => (self.parents()?, NewSide::Index),
            Comparison::Range { base, head } => {
                let (base_id, head_id) = (self.commit_id(base)?, self.commit_id(head.as_deref().unwrap_or("HEAD"))?);
                let new_side = if head.is_some() { NewSide::Commit(head_id) } else { NewSide::WorkingTree };
                (vec![self.merge_base(base, base_id, head_id)?], new_side)
            }
        };
        // libgit2 opens every tree to compare it with the index, where git skips those that the index knows unchanged.
        let git_is_faster = matches!(new_side, NewSide::Index) && self.has_large_index();
        let diff = |parent| {
            let with_git = || command::diff(&self.root, parent, new_side);
            // libgit2 reads neither a split or sparse index nor the blobs that a partial clone left out. git does.
            let with_library = || self.diff(parent, new_side).or_else(|_| with_git());
            if git_is_faster { with_git().or_else(|_| with_library()) } else { with_library() }
        };
        let mut changed = diff(parents.first().copied())?;
        for &parent in parents.iter().skip(1) {
            let others: std::collections::HashMap<_, _> =
                diff(Some(parent))?.into_iter().map(|file| (file.path, file.old)).collect();
            // A file that a merge takes whole from one parent has not changed.
            changed.retain_mut(|file| others.get(&file.path).map(|old| file.old.extend(old.iter().cloned())).is_some());
        }
        Ok(changed)
    }

    pub fn read(&self, blob: BlobId) -> Result<Vec<u8>> {
        let found = self.lock().find_blob(blob.0).map(|blob| blob.content().to_vec());
        found.or_else(|_| command::run(&self.root, &["cat-file", "blob", &blob.0.to_string()]))
    }

    /// The Java files in the index.
    pub fn tracked_files(&self) -> Result<Vec<String>> {
        let with_git = || command::tracked_files(&self.root);
        let with_library = || {
            let listed = self.lock().index().map(|index| index.iter().map(|entry| entry.path).collect());
            listed.or_else(|_| with_git())
        };
        // libgit2 takes several times as long as git to load an index.
        let paths: Vec<Vec<u8>> =
            if self.has_large_index() { with_git().or_else(|_| with_library())? } else { with_library()? };
        Ok(paths.iter().filter(|path| path.ends_with(b".java")).map(|path| path.to_str_lossy().into_owned()).collect())
    }

    /// Fetches two commits from `origin`, with as much history as their merge base needs. Does nothing if it is here.
    pub fn fetch_to_merge_base(&self, base: &str, head: &str) -> Result<()> {
        for depth in [Some("--depth=200"), Some("--depth=5000"), Some("--unshallow"), None] {
            // libgit2 reads the list of shallow commits once, so each look needs a fresh handle.
            let git_folder = self.lock().path().to_owned();
            *self.lock() = git2::Repository::open(git_folder)?;
            if self.commit_id(base).and_then(|base_id| self.merge_base(base, base_id, self.commit_id(head)?)).is_ok() {
                return Ok(());
            }
            let depth = depth.filter(|_| self.lock().is_shallow());
            let arguments: Vec<&str> =
                ["fetch", "--quiet", "--no-tags"].into_iter().chain(depth).chain(["origin", base, head]).collect();
            command::run(&self.root, &arguments)
                .context("cannot fetch the pull request's commits; check out with `fetch-depth: 0`")?;
        }
        Ok(())
    }

    /// Where git looks for hooks. All worktrees share them.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let repository = self.lock();
        let configured = repository.config()?.get_path("core.hooksPath");
        Ok(configured.map_or_else(|_| repository.commondir().join("hooks"), |path| self.root.join(path)))
    }

    fn has_large_index(&self) -> bool {
        self.lock().path().join("index").metadata().is_ok_and(|index| index.len() > LARGE_INDEX_BYTES)
    }

    fn lock(&self) -> MutexGuard<'_, git2::Repository> {
        self.inner.lock().expect("no holder of the lock panics")
    }

    /// HEAD, and the other sides of a merge in progress. Empty before the first commit.
    fn parents(&self) -> Result<Vec<Oid>> {
        let mut repository = self.lock();
        let mut parents = match repository.head().and_then(|head| head.peel_to_commit()) {
            Ok(head) => vec![head.id()],
            Err(error) if error.code() == ErrorCode::UnbornBranch => return Ok(Vec::new()),
            Err(error) => bail!("cannot read HEAD: {}", error.message()),
        };
        if repository.state() == git2::RepositoryState::Merge {
            repository.mergehead_foreach(|&parent| {
                parents.push(parent);
                true
            })?;
        }
        Ok(parents)
    }

    pub fn commit_id(&self, revision: &str) -> Result<Oid> {
        let repository = self.lock();
        let commit = repository.revparse_single(revision).and_then(|object| object.peel_to_commit());
        let remedy = if repository.is_shallow() {
            "this clone is shallow, so fetch it or use `fetch-depth: 0`"
        } else {
            "check its spelling, or fetch it"
        };
        commit.as_ref().map(Commit::id).map_err(|_| anyhow!("unknown revision `{revision}`; {remedy}"))
    }

    fn merge_base(&self, name: &str, base: Oid, head: Oid) -> Result<Oid> {
        let repository = self.lock();
        match repository.merge_base(base, head) {
            Ok(found) => Ok(found),
            Err(_) if repository.is_shallow() => {
                bail!(
                    "this shallow clone does not reach the merge base with `{name}`; run `git fetch --unshallow`, or use `fetch-depth: 0`"
                )
            }
            Err(error) if error.code() == ErrorCode::NotFound => Ok(base),
            Err(error) => bail!("cannot find the merge base with `{name}`: {}", error.message()),
        }
    }

    fn diff(&self, parent: Option<Oid>, new_side: NewSide) -> Result<Vec<ChangedFile>> {
        let repository = self.lock();
        let tree = |commit| repository.find_commit(commit)?.tree();
        let old_tree = parent.map(tree).transpose()?;
        // libgit2 takes the files that a sparse checkout leaves out for deleted.
        let is_sparse = repository.config()?.get_bool("core.sparseCheckout").unwrap_or(false);
        ensure!(!is_sparse || !matches!(new_side, NewSide::WorkingTree), "the checkout is sparse");
        let mut options = DiffOptions::new();
        options.pathspec("*.java")?.ignore_submodules(true).update_index(false).skip_binary_check(true);
        let mut diff = match new_side {
            NewSide::Index => {
                repository.diff_tree_to_index(old_tree.as_ref(), Some(&repository.index()?), Some(&mut options))?
            }
            NewSide::Commit(head) => {
                repository.diff_tree_to_tree(old_tree.as_ref(), Some(&tree(head)?), Some(&mut options))?
            }
            NewSide::WorkingTree => {
                options.include_untracked(true).recurse_untracked_dirs(true);
                repository.diff_tree_to_workdir_with_index(old_tree.as_ref(), Some(&mut options))?
            }
        };
        diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true).ignore_whitespace(true)))?;

        let mut changed = Vec::new();
        for delta in diff.deltas() {
            let (old, new) = (delta.old_file(), delta.new_file());
            let name = |file: &git2::DiffFile| file.path_bytes().unwrap_or_default().to_str_lossy().into_owned();
            let is_regular =
                |file: &git2::DiffFile| !matches!(file.mode(), FileMode::Link | FileMode::Commit | FileMode::Tree);
            let content = match (delta.status(), new_side) {
                (Delta::Deleted, _) => None,
                (Delta::Conflicted, _) | (_, NewSide::WorkingTree) => Some(Content::WorkingFile),
                _ => Some(Content::Blob(BlobId(new.id()))),
            };
            if is_regular(&new) && is_java(Path::new(&name(&new))) {
                let old = (is_regular(&old) && !old.id().is_zero()).then(|| (name(&old), BlobId(old.id())));
                changed.push(ChangedFile { path: name(&new), new: content, old: old.into_iter().collect() });
            }
        }
        Ok(changed)
    }
}
