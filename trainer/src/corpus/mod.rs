//! The corpus: the documented parts of many projects' Java files, as compressed JSON Lines.
//!
//! It holds source, not encoded examples, so that one corpus serves every vocabulary and architecture, and context is
//! built from it by the code that comgen itself uses.

pub mod download;
mod pairs;
mod select;
mod slim;

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use comgen::java::{JavaFile, TripleSlash};
use indicatif::ProgressIterator;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use select::is_usable_tag;

const FORMAT_VERSION: u32 = 1;
/// With `--sources`, one project in this many is kept for validation.
const VALIDATION_EVERY: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with one folder of Java files for each project [default: download the pinned manifest]
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// Take pairs in place of projects: JSON Lines with `code`, and with `comment`, `docstring` or `nl`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sources", "per_project"])]
    pairs: Option<PathBuf>,
    /// The pairs for `eval` to score
    #[arg(long, value_name = "FILE", requires = "pairs")]
    validation_pairs: Option<PathBuf>,
    /// The most methods to train on from one project
    #[arg(long, default_value_t = 6000, value_name = "N")]
    per_project: usize,
    /// The zstd level. 19 takes minutes and gives a file a quarter smaller
    #[arg(long, default_value_t = 9, value_name = "LEVEL")]
    compression: i32,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Train,
    Validation,
}

/// One line of a corpus.
#[derive(Serialize, Deserialize)]
pub struct Project {
    format_version: u32,
    pub name: String,
    pub split: Split,
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    pub source: String,
    /// The indexes of the methods to train on. The others are only context.
    pub targets: Vec<usize>,
}

impl SourceFile {
    pub fn parse(&self) -> Result<JavaFile> {
        JavaFile::parse(self.source.clone().into_bytes(), TripleSlash::Comment).with_context(|| self.path.clone())
    }
}

/// Where the files of a project come from.
struct Origin {
    name: String,
    split: Split,
    /// Folders and source jars.
    places: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut compressed = zstd::Encoder::new(Vec::new(), args.compression)?;
    let mut counts = [0, 0];
    let mut add = |project: Project| -> Result<()> {
        counts[usize::from(project.split == Split::Validation)] +=
            project.files.iter().map(|file| file.targets.len()).sum::<usize>();
        serde_json::to_writer(&mut compressed, &project)?;
        Ok(compressed.write_all(b"\n")?)
    };
    if args.pairs.is_some() {
        for (path, split) in [(&args.validation_pairs, Split::Validation), (&args.pairs, Split::Train)] {
            if let Some(path) = path {
                pairs::read(path, split)?.into_iter().try_for_each(&mut add)?;
            }
        }
    } else {
        let mut origins = args.sources.as_deref().map_or_else(pinned_projects, project_folders)?;
        // Validation goes first, so that a comment which both splits have is dropped from training.
        origins.sort_by_key(|origin| origin.split == Split::Train);
        let mut seen = HashSet::new();
        for origin in origins.iter().progress() {
            add(read_project(origin, args.per_project, &mut seen)?)?;
        }
    }
    ensure!(counts[0] > 0, "there is no documented method to train on");
    comgen::files::write_atomically(&args.out, &compressed.finish()?)?;
    println!("{} methods for training, {} for validation", counts[0], counts[1]);
    Ok(())
}

pub fn read(path: &Path) -> Result<Vec<Project>> {
    let read = || {
        let lines = serde_json::Deserializer::from_reader(BufReader::new(zstd::Decoder::new(File::open(path)?)?));
        let projects: Vec<Project> = lines.into_iter().collect::<Result<_, _>>()?;
        ensure!(
            projects.iter().all(|project| project.format_version == FORMAT_VERSION),
            "it has an unknown format version"
        );
        Ok(projects)
    };
    read().with_context(|| format!("cannot read the corpus {}", path.display()))
}

fn pinned_projects() -> Result<Vec<Origin>> {
    let mut origins: Vec<Origin> = Vec::new();
    for (jar, path) in download::fetch(download::CORPUS)? {
        match origins.iter_mut().find(|origin| origin.name == jar.project) {
            Some(origin) => origin.places.push(path),
            None => origins.push(Origin { name: jar.project.to_owned(), split: jar.split, places: vec![path] }),
        }
    }
    Ok(origins)
}

fn project_folders(folder: &Path) -> Result<Vec<Origin>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut folders: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    folders.retain(|path| path.is_dir());
    folders.sort();
    let origins = folders.into_iter().enumerate().map(|(index, path)| Origin {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        split: if index % VALIDATION_EVERY == 1 { Split::Validation } else { Split::Train },
        places: vec![path],
    });
    Ok(origins.collect())
}

fn read_project(origin: &Origin, limit: usize, seen: &mut HashSet<String>) -> Result<Project> {
    let mut sources = Vec::new();
    for place in &origin.places {
        sources.extend(java_sources(place).with_context(|| format!("cannot read {}", place.display()))?);
    }
    sources.sort();
    sources.dedup_by(|a, b| a.0 == b.0);
    let mut files: Vec<(SourceFile, Vec<(usize, String)>)> = (sources.into_par_iter())
        .filter_map(|(path, source)| {
            let file = SourceFile { source: slim::documented_parts(&path, source)?, path, targets: Vec::new() };
            let candidates = select::candidates(&file.parse().ok()?);
            Some((file, candidates))
        })
        .collect();

    // A large project keeps random runs of neighbouring files, so that they still serve as each other's context.
    let mut runs: Vec<_> = files.chunks_mut(40).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut runs);
    let mut kept = 0;
    for (file, candidates) in runs.into_iter().flatten() {
        if kept >= limit {
            file.source.clear();
            continue;
        }
        file.targets = candidates.drain(..).filter_map(|(index, key)| seen.insert(key).then_some(index)).collect();
        kept += file.targets.len();
    }
    let files = files.into_iter().map(|(file, _)| file).filter(|file| !file.source.is_empty()).collect();
    Ok(Project { format_version: FORMAT_VERSION, name: origin.name.clone(), split: origin.split, files })
}

/// The Java files of a folder or a source jar, by path.
pub fn java_sources(place: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    if place.is_dir() {
        let read = |path: PathBuf| Ok((comgen::files::relative_name(&path, place), std::fs::read(&path)?));
        return comgen::files::java_files_under(place, None, true)?.into_iter().map(read).collect();
    }
    let mut jar = zip::ZipArchive::new(File::open(place)?)?;
    let mut sources = Vec::new();
    for index in 0..jar.len() {
        let mut entry = jar.by_index(index)?;
        if let Some(path) = entry.enclosed_name().filter(|path| path.extension().is_some_and(|ending| ending == "java"))
        {
            let mut source = Vec::new();
            std::io::copy(&mut entry, &mut source)?;
            sources.push((path.to_string_lossy().into_owned(), source));
        }
    }
    Ok(sources)
}
