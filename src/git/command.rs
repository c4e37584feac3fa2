//! Asks the `git` command for what libgit2 cannot read, or reads slowly.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use git2::{ObjectFormat, Oid};

use super::{BlobId, ChangedFile, Content, NewSide};

pub(super) fn run(root: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    // A hook's index is named relative to where comgen runs.
    for name in ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE"] {
        if let Some(path) = std::env::var_os(name) {
            git.env(name, std::path::absolute(path)?);
        }
    }
    let output = git.arg("--no-optional-locks").args(arguments).current_dir(root).stdin(Stdio::null()).output();
    let output = output.context("this repository can only be read with the `git` command, which cannot be run")?;
    ensure!(output.status.success(), "git {} failed: {}", arguments[0], output.stderr.trim().as_bstr());
    Ok(output.stdout)
}

pub(super) fn tracked_files(root: &Path) -> Result<Vec<Vec<u8>>> {
    Ok(run(root, &["ls-files", "-z"])?.split_str("\0").map(<[u8]>::to_vec).collect())
}

pub(super) fn diff(root: &Path, parent: Option<Oid>, new_side: NewSide) -> Result<Vec<ChangedFile>> {
    let old = match parent {
        Some(parent) => parent.to_string(),
        None => run(root, &["hash-object", "-t", "tree", "--stdin"])?.trim().to_str_lossy().into_owned(),
    };
    let head;
    let sides = match new_side {
        NewSide::WorkingTree => vec!["diff-index", &old],
        NewSide::Index => vec!["diff-index", "--cached", &old],
        NewSide::Commit(commit) => {
            head = commit.to_string();
            vec!["diff-tree", "-r", &old, &head]
        }
    };
    let listing = run(root, &[&sides[..], &["--raw", "-z", "--no-abbrev", "--find-renames", "--", "*.java"]].concat())?;

    // Each entry is `:MODE MODE ID ID STATUS`, then its path, then for a rename its new path.
    let mut fields = listing.split_str("\0").map(ByteSlice::to_str_lossy);
    let mut changed = Vec::new();
    while let (Some(entry), Some(old_path)) = (fields.next(), fields.next()) {
        let [old_mode, new_mode, old_id, new_id, status] = entry.split(' ').collect::<Vec<_>>()[..] else {
            bail!("git printed an unexpected entry: {entry}");
        };
        let path = if status.starts_with('R') {
            fields.next().context("git printed half a rename")?
        } else {
            old_path.clone()
        };
        let new = match (status, new_side) {
            ("D", _) => None,
            ("U", _) => Some(Content::WorkingFile),
            _ if !new_mode.starts_with("100") => continue,
            (_, NewSide::WorkingTree) => Some(Content::WorkingFile),
            _ => Some(Content::Blob(blob_id(new_id)?)),
        };
        let old =
            if old_mode.starts_with(":100") { vec![(old_path.into_owned(), blob_id(old_id)?)] } else { Vec::new() };
        changed.push(ChangedFile { path: path.into_owned(), new, old });
    }
    if matches!(new_side, NewSide::WorkingTree) {
        let untracked = run(root, &["ls-files", "-z", "--others", "--exclude-standard", "--", "*.java"])?;
        let paths =
            untracked.split_str("\0").filter(|path| !path.is_empty()).map(|path| path.to_str_lossy().into_owned());
        changed.extend(paths.map(|path| ChangedFile { path, new: Some(Content::WorkingFile), old: Vec::new() }));
    }
    Ok(changed)
}

fn blob_id(hex: &str) -> Result<BlobId> {
    Ok(BlobId(Oid::from_str_ext(hex, if hex.len() == 64 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 })?))
}
