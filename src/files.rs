//! Finds, names and writes files.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// The Java files under `folder` that no ignore file excludes, in order. Links are not followed.
pub fn java_files_under(folder: &Path, max_depth: Option<usize>, enter_repositories: bool) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.ignore(false).max_depth(max_depth).filter_entry(move |entry| {
        enter_repositories
            || !entry.file_type().is_some_and(|kind| kind.is_dir())
            || !entry.path().join(".git").exists()
    });
    for entry in walk.build() {
        let entry = entry?;
        if entry.file_type().is_some_and(|kind| !kind.is_dir()) && is_java(entry.path()) {
            paths.push(entry.into_path());
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java")
}

/// An absolute path without links.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).with_context(|| format!("cannot find {}", path.display()))
}

/// `path` as seen from `root`, with `/` on every system.
pub fn relative_name(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The folder of such a name with its closing `/`, or nothing at the top.
pub fn folder(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Replaces `path`, keeping its permissions. Whatever goes wrong, the file is wholly old or wholly new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file =
            tempfile::Builder::new().prefix(".comgen-").make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            // Root in a container must not take over a user's file. Anyone else may not give a file away, and keeps it.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
