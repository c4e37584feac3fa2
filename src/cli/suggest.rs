//! `comgen suggest`

use std::io::Write;

use anyhow::Result;

use super::options::{ModelOptions, ScopeOptions};
use super::session::{Prose, Session};
use super::{Outcome, print};
use crate::analysis::{Analysis, Edit, Policy, Skipped, safely_edited};
use crate::model::ModelSource;
use crate::project::Project;
use crate::report::{Format, Report, patch, plural};

#[derive(clap::Args)]
pub(super) struct Args {
    /// `text` is the patch. The others are those of `check`, with the model's fixes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also reword the sentences that the change outdated
    #[arg(long)]
    reword: bool,
    #[command(flatten)]
    scope: ScopeOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub(super) fn run(args: &Args, built_in: ModelSource) -> Result<Outcome> {
    let session = Session::open(&args.scope, &args.model, built_in)?;
    let policy = Policy { may_reword: args.reword, ..session.policy };
    // `git apply` changes the working files, so the patch is made for them unless a commit was named.
    let mut analysis = session.analyse(Prose::Always, args.scope.head.is_none())?;
    session.write_prose(&mut analysis, |_| {})?;
    if args.format != Format::Text {
        print(false, |out| Report { analysis: &analysis, policy, advice: None }.write(args.format, out))?;
        return Ok(Outcome::Passed);
    }

    print(false, |out| write_patch(&session.project, &analysis, policy, out))?;
    for skipped in &analysis.skipped {
        eprintln!("{skipped}");
    }
    let left = analysis.findings().filter(|(_, method, finding)| !method.fixes(finding, policy)).count();
    if left > 0 {
        eprintln!(
            "The patch leaves {}. `{} --interactive` shows the drafts.",
            plural(left, "finding"),
            args.scope.apply_command()
        );
    }
    Ok(Outcome::Passed)
}

pub(super) fn write_patch(project: &Project, analysis: &Analysis, policy: Policy, out: &mut dyn Write) -> Result<()> {
    for file in &analysis.files {
        let edits: Vec<Edit> = file.methods.iter().flat_map(|method| method.edits(policy)).collect();
        if edits.is_empty() {
            continue;
        }
        match file.source(project).and_then(|source| Ok((safely_edited(&source, &edits)?, source))) {
            Ok((edited, source)) => patch::write(&file.path, &source, &edited, out)?,
            Err(error) => eprintln!("{}", Skipped { path: file.path.clone(), reason: format!("{error:#}") }),
        }
    }
    Ok(())
}
