//! Collects methods whose code changed, from successive releases or from a git history.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use comgen::java::{JavaFile, Method, TripleSlash, Visibility};
use comgen::javadoc::{Javadoc, Slot};
use comgen::words::{self, Stems, is_filler};
use indicatif::ProgressIterator;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::corpus::{download, java_sources};

/// One sweeping edit must not stand for a whole project.
const MAX_PER_FILE: usize = 4;
const MAX_PER_PROJECT: usize = 150;

#[derive(clap::Args)]
pub struct Args {
    /// Read the last 3,000 commits of these git repositories [default: the pinned releases]
    #[arg(long, value_name = "REPOSITORY", num_args = 1..)]
    history: Vec<PathBuf>,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// A public method whose code changed while its parameters kept their names.
#[derive(Serialize, Deserialize)]
pub struct Case {
    pub project: String,
    /// A class with the method first and then its helpers. Both versions have the old Javadoc.
    pub before: String,
    pub after: String,
    /// What the authors' Javadoc says after the change.
    pub rewritten: Vec<(Slot, String)>,
    /// They dropped a word from the summary, a `@param` or the `@return`. Otherwise they left all of it alone.
    pub is_outdated: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut cases = if args.history.is_empty() { from_releases()? } else { Vec::new() };
    for repository in &args.history {
        cases.extend(from_history(repository)?);
    }
    fastrand::Rng::with_seed(0).shuffle(&mut cases);
    let mut counts: HashMap<(String, bool), usize> = HashMap::new();
    cases.retain(|case| {
        *counts.entry((case.project.clone(), case.is_outdated)).and_modify(|count| *count += 1).or_default()
            < MAX_PER_PROJECT
    });

    let lines: String = cases.iter().map(|case| Ok(serde_json::to_string(case)? + "\n")).collect::<Result<_>>()?;
    comgen::files::write_atomically(&args.out, lines.as_bytes())?;
    println!(
        "{} changed methods, {} with an outdated comment",
        cases.len(),
        cases.iter().filter(|case| case.is_outdated).count()
    );
    Ok(())
}

fn from_releases() -> Result<Vec<Case>> {
    let (earlier, latest) = (download::fetch(download::RELEASES)?, download::fetch(download::CORPUS)?);
    let mut cases = Vec::new();
    for (jar, path) in latest.iter().progress() {
        let own = earlier.iter().filter(|(other, _)| other.coordinates[..2] == jar.coordinates[..2]);
        let paths: Vec<&PathBuf> = own.map(|(_, path)| path).chain([path]).collect();
        for pair in paths.windows(2) {
            let old: HashMap<String, Vec<u8>> = java_sources(pair[0])?.into_iter().collect();
            let changed = java_sources(pair[1])?
                .into_par_iter()
                .filter_map(|(name, new)| Some((old.get(&name).filter(|old| **old != new)?.clone(), new)));
            cases.par_extend(changed.flat_map_iter(|(old, new)| compare(jar.project, old, new)));
        }
    }
    Ok(cases)
}

fn from_history(repository: &Path) -> Result<Vec<Case>> {
    let git = |arguments: &[&str]| {
        let output =
            Command::new("git").arg("-C").arg(repository).args(arguments).output().context("cannot run git")?;
        ensure!(output.status.success(), "git {} failed in {}", arguments[0], repository.display());
        Ok(output.stdout)
    };
    let log = git(&[
        "log",
        "-3000",
        "--no-merges",
        "--format=",
        "--raw",
        "--no-abbrev",
        "--diff-filter=M",
        "--",
        "*.java",
        ":!*[tT]est*",
    ])?;
    let (log, name) = (String::from_utf8_lossy(&log), repository.display().to_string());
    let blobs: Vec<Vec<&str>> = log.lines().map(|entry| entry.split(' ').skip(2).take(2).collect()).collect();
    let compare =
        |ids: &Vec<&str>| Ok(compare(&name, git(&["cat-file", "blob", ids[0]])?, git(&["cat-file", "blob", ids[1]])?));
    let cases: Vec<Vec<Case>> = blobs.par_iter().filter(|ids| ids.len() == 2).map(compare).collect::<Result<_>>()?;
    Ok(cases.into_iter().flatten().collect())
}

fn compare(project: &str, old: Vec<u8>, new: Vec<u8>) -> Vec<Case> {
    let [Ok(old), Ok(new)] = [old, new].map(|source| JavaFile::parse(source, TripleSlash::Comment)) else {
        return Vec::new();
    };
    let olds = by_name(&old);
    let case = |(key, method): ((String, String), &Method)| {
        let earlier = *olds.get(&key)?;
        let names =
            |method: &Method| method.parameters.iter().map(|parameter| parameter.name.clone()).collect::<HashSet<_>>();
        if old.source[earlier.range.clone()] == new.source[method.range.clone()]
            || names(earlier) != names(method)
            || code(&old, earlier) == code(&new, method)
        {
            return None;
        }
        let (before, after) = (
            Javadoc::parse(&old.source, earlier.doc.clone()?).prose(),
            Javadoc::parse(&new.source, method.doc.clone()?).prose(),
        );
        let main = |prose: &[(Slot, String)]| {
            prose
                .iter()
                .filter(|(slot, _)| !matches!(slot, Slot::Throws(_)))
                .map(|(_, text)| text.clone())
                .collect::<Vec<_>>()
        };
        let kept = Stems::of(main(&after));
        let is_outdated = main(&before)
            .iter()
            .flat_map(|text| words::alphanumeric(text))
            .any(|word| !is_filler(word) && !kept.contains(word));
        let doc = old.text(earlier.doc.clone()?);
        let case = Case {
            project: project.to_owned(),
            before: excerpt(&old, earlier, &doc),
            after: excerpt(&new, method, &doc),
            rewritten: after.clone(),
            is_outdated,
        };
        (before.first()?.0 == Slot::Summary
            && after.first()?.0 == Slot::Summary
            && (is_outdated || main(&before) == main(&after)))
        .then_some(case)
    };
    let mut methods: Vec<_> = by_name(&new).into_iter().filter(|_| !new.is_generated()).collect();
    methods.sort_by_key(|(_, method)| method.range.start);
    methods.into_iter().filter_map(case).take(MAX_PER_FILE).collect()
}

/// The public, documented methods that are not overloaded.
fn by_name(file: &JavaFile) -> HashMap<(String, String), &Method> {
    let mut all: HashMap<(String, String), Vec<&Method>> = HashMap::new();
    for method in &file.methods {
        all.entry((file.owner(method).name.clone(), method.name.clone())).or_default().push(method);
    }
    let is_usable = |method: &Method| {
        method.visibility == Visibility::Public && method.doc.is_some() && method.body.is_some() && !method.has_error
    };
    all.into_iter()
        .filter(|(_, overloads)| overloads.len() == 1 && is_usable(overloads[0]))
        .map(|(key, overloads)| (key, overloads[0]))
        .collect()
}

/// The tokens that are more than a matter of style.
fn code(file: &JavaFile, method: &Method) -> Vec<String> {
    let tokens = file.pyramid(method).tokens.into_iter().filter(|token| !token.in_annotation);
    tokens
        .filter(|token| !["final", "this", ".", "{", "}"].contains(&token.token.kind))
        .map(|token| token.token.text.into_owned())
        .collect()
}

fn excerpt(file: &JavaFile, method: &Method, doc: &str) -> String {
    let members: Vec<_> =
        [method].into_iter().chain(file.helpers(method)).map(|member| file.text(member.range.clone())).collect();
    format!("class {} {{\n{doc}\n{}\n}}\n", file.owner(method).name, members.join("\n"))
}
