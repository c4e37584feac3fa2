//! The project around the files being checked: its settings, its other files, and facts that span files.

mod build;
mod cache;
mod hierarchy;
mod layout;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use rayon::prelude::*;

use crate::context::{Outline, PathIndex};
use crate::files::{self, relative_name};
use crate::git::{Content, Repository};
use crate::java::{JavaFile, MAX_FILE_BYTES, TripleSlash};
use crate::settings::{SETTINGS_FILE, Settings};
use cache::Cache;
pub use hierarchy::Placed;
pub use layout::is_generated;

/// Files are named by `/`-separated paths from `root`.
pub struct Project {
    /// The top of the repository, or the current folder outside one.
    pub root: PathBuf,
    pub repository: Option<Repository>,
    pub settings: Settings,
    tracked: OnceLock<Vec<String>>,
    path_indexes: Cache<PathIndex>,
    outlines: Cache<Outline>,
    targets_markdown: Cache<bool>,
    exports: Cache<Option<Vec<String>>>,
    supertypes: hierarchy::Supertypes,
}

impl Project {
    /// The project of the current folder, or that of `paths` when they lie in another repository.
    pub fn open(paths: &[PathBuf], settings_file: Option<&Path>) -> Result<Self> {
        let mut repository = Repository::from_environment()?;
        let real_paths: Vec<PathBuf> = paths.iter().filter_map(|path| files::real_path(path).ok()).collect();
        let holds_all = |repository: &Repository| real_paths.iter().all(|path| path.starts_with(&repository.root));
        if let Some(first) = real_paths.first().filter(|_| !repository.as_ref().is_some_and(holds_all)) {
            let folder = if first.is_dir() { first } else { first.parent().unwrap_or(first) };
            repository = Repository::around(folder)?.filter(holds_all).or(repository);
        }
        let root = match &repository {
            Some(repository) => repository.root.clone(),
            None => files::real_path(Path::new("."))?,
        };
        let settings_file =
            settings_file.map(Path::to_owned).or(Some(root.join(SETTINGS_FILE)).filter(|path| path.exists()));
        Ok(Self {
            settings: settings_file.as_deref().map(Settings::read).transpose()?.unwrap_or_default(),
            root,
            repository,
            tracked: OnceLock::new(),
            path_indexes: Cache::default(),
            outlines: Cache::default(),
            targets_markdown: Cache::default(),
            exports: Cache::default(),
            supertypes: hierarchy::Supertypes::default(),
        })
    }

    pub fn repository(&self) -> Result<&Repository> {
        let place = self.root.display();
        self.repository.as_ref().with_context(|| {
            format!("{place} is not in a git repository; to check files without one, name them, as in `comgen check .`")
        })
    }

    /// Reads no more than one byte past the size limit, which parsing then refuses.
    pub fn read(&self, path: &str, content: Content) -> Result<Vec<u8>> {
        if let Content::Blob(blob) = content {
            return self.repository()?.read(blob);
        }
        let full_path = self.root.join(path);
        let metadata = full_path.symlink_metadata().context("the file cannot be read")?;
        ensure!(!metadata.is_symlink(), "the file is a symbolic link, which comgen does not follow");
        ensure!(metadata.is_file(), "it is not a regular file");
        let mut source = Vec::with_capacity((metadata.len() as usize).min(MAX_FILE_BYTES) + 1);
        let file = std::fs::File::open(full_path);
        file.and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut source))
            .context("the file cannot be read")?;
        Ok(source)
    }

    /// `other` is another version of the file, if one is at hand.
    pub fn parse(&self, path: &str, source: Vec<u8>, other: Option<&JavaFile>) -> Result<JavaFile> {
        let is_markdown = self
            .settings
            .markdown_comments
            .unwrap_or_else(|| source.contains_str("///") && self.targets_markdown(files::folder(path)));
        Ok(JavaFile::parse_near(source, if is_markdown { TripleSlash::Javadoc } else { TripleSlash::Comment }, other)?)
    }

    pub fn tracked_files(&self) -> &[String] {
        self.tracked.get_or_init(|| {
            self.repository.as_ref().and_then(|repository| repository.tracked_files().ok()).unwrap_or_default()
        })
    }

    /// The outlines of the working files that are most like `file`. Each is read once, before anything is written.
    pub fn related_outlines(&self, path: &str, file: &JavaFile) -> Vec<Arc<Outline>> {
        let index = if self.repository.is_some() && !Path::new(path).has_root() {
            self.path_indexes.get("\0tracked", || PathIndex::new(self.tracked_files().to_vec()))
        } else {
            // A file outside its package's folder may lie in a home folder, so only its own folder is listed.
            let (top, depth) =
                layout::source_root(path, file).map_or((files::folder(path), Some(1)), |root| (root, None));
            self.path_indexes.get(&format!("{top}{depth:?}"), || {
                let found = files::java_files_under(&self.root.join(top), depth, true).unwrap_or_default();
                PathIndex::new(found.iter().map(|path| relative_name(path, &self.root)).collect())
            })
        };
        let outline = |path: &str| {
            self.outlines.get(path, || self.parse_working_file(path).map(|file| Outline::of(&file)).unwrap_or_default())
        };
        index.related(path, file).into_par_iter().map(outline).collect()
    }

    /// Other files only add knowledge, so one that cannot be read is passed over.
    fn parse_working_file(&self, path: &str) -> Option<JavaFile> {
        self.parse(path, self.read(path, Content::WorkingFile).ok()?, None).ok()
    }
}
