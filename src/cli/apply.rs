//! `comgen apply`

use std::sync::Mutex;

use anyhow::{Result, bail, ensure};

use super::interactive::Dialogue;
use super::options::{ModelOptions, ScopeOptions};
use super::session::{Prose, Session};
use super::{Outcome, print};
use crate::analysis::{Edit, FileReport, Policy, Skipped, safely_edited};
use crate::files::{real_path, write_atomically};
use crate::model::ModelSource;
use crate::project::Project;
use crate::report::{Format, Report, plural, printable};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Show each change, and ask: accept, edit, skip or quit
    #[arg(long, short)]
    interactive: bool,
    /// Also reword the sentences that the change outdated
    #[arg(long)]
    reword: bool,
    /// How to print the findings that remain
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    scope: ScopeOptions,
    #[command(flatten)]
    model: ModelOptions,
}

/// For each method of a file, the edits to make and the policy that says which findings they repair.
pub(super) type Choices = Vec<Option<(Vec<Edit>, Policy)>>;

#[derive(Default)]
struct Tally {
    findings: usize,
    files: usize,
    failures: Vec<Skipped>,
}

pub(super) fn run(args: &Args, built_in: ModelSource) -> Result<Outcome> {
    let session = Session::open(&args.scope, &args.model, built_in)?;
    let (project, policy) = (&session.project, Policy { may_reword: args.reword, ..session.policy });
    let mut analysis = session.analyse(Prose::Always, true)?;

    let tally = Mutex::new(Tally::default());
    let commit = |file: &mut FileReport, choices: Choices| {
        let result = rewrite(project, file, choices);
        let mut tally = tally.lock().expect("no holder of the lock panics");
        match result {
            Ok(fixed) => (tally.findings, tally.files) = (tally.findings + fixed, tally.files + usize::from(fixed > 0)),
            Err(error) => tally.failures.push(Skipped { path: file.path.clone(), reason: format!("{error:#}") }),
        }
    };
    if args.interactive {
        session.write_prose(&mut analysis, |_| {})?;
        let mut dialogue = Dialogue::new(session.policy);
        for file in &mut analysis.files {
            let choices = dialogue.ask_about(project, file)?;
            commit(file, choices);
        }
    } else {
        session.write_prose(&mut analysis, |file| {
            let choices = file.methods.iter().map(|method| Some((method.edits(policy), policy))).collect();
            commit(file, choices);
        })?;
    }

    let tally = tally.into_inner().expect("no holder of the lock panics");
    let is_quiet = args.format == Format::Text
        && tally.findings > 0
        && analysis.findings().next().is_none()
        && analysis.skipped.is_empty();
    if !is_quiet {
        print(args.format == Format::Text, |out| {
            Report { analysis: &analysis, policy, advice: None }.write(args.format, out)
        })?;
    }
    if tally.findings > 0 {
        let then = if args.scope.staged { " Read the changes, then `git add` them." } else { "" };
        let summary = format!("Fixed {} in {}.{then}", plural(tally.findings, "finding"), plural(tally.files, "file"));
        if args.format == Format::Text {
            print(false, |out| Ok(writeln!(out, "{summary}")?))?
        } else {
            eprintln!("{summary}")
        }
    }
    if !tally.failures.is_empty() {
        let reasons: Vec<String> =
            tally.failures.iter().map(|failure| printable(&format!("{}: {}", failure.path, failure.reason))).collect();
        bail!("{} left unchanged:\n  {}", plural(reasons.len(), "file"), reasons.join("\n  "));
    }
    Ok(Outcome::failed_if(analysis.has_errors()))
}

/// Writes the file, and leaves in `file` only the findings that remain. Returns how many were fixed.
fn rewrite(project: &Project, file: &mut FileReport, choices: Choices) -> Result<usize> {
    let edits: Vec<&Edit> = choices.iter().flatten().flat_map(|(edits, _)| edits).collect();
    if edits.is_empty() {
        return Ok(0);
    }
    let edited = safely_edited(&file.source(project)?, edits.iter().copied())?;
    let path = project.root.join(&file.path);
    ensure!(real_path(&path)? == path, "a folder above it is a symbolic link, which comgen does not follow");
    ensure!(!path.metadata()?.permissions().readonly(), "the file is read-only");
    // Verifying takes a moment, in which an editor may have saved the file.
    file.source(project)?;
    write_atomically(&path, &edited)?;

    let before: usize = file.methods.iter().map(|method| method.findings.len()).sum();
    for (method, choice) in file.methods.iter_mut().zip(&choices) {
        if let Some((_, policy)) = choice {
            method.findings =
                method.findings.iter().filter(|finding| !method.fixes(finding, *policy)).cloned().collect();
        }
    }
    file.methods.retain(|method| !method.findings.is_empty());
    file.follow(&edits);
    Ok(before - file.methods.iter().map(|method| method.findings.len()).sum::<usize>())
}
