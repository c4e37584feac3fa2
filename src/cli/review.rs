//! `comgen review`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::options::{ModelOptions, ScopeOptions};
use super::session::{Prose, Session};
use super::suggest::write_patch;
use super::{Outcome, print};
use crate::analysis::Policy;
use crate::files::write_atomically;
use crate::github::{self, Client, Posted, PullRequest};
use crate::model::ModelSource;
use crate::report::{Format, Report, plural};

#[derive(clap::Args)]
#[command(mut_arg("staged", |arg| arg.hide(true).conflicts_with("repo")))]
#[command(mut_arg("paths", |arg| arg.help("Review only these files and folders")))]
#[command(mut_arg("base", |arg| arg.help("Compare with REF instead of the pull request's base")))]
#[command(mut_arg("head", |arg| arg.help("With --base, read this commit instead of the pull request's head")))]
pub(super) struct Args {
    /// The repository on GitHub
    #[arg(long, env = "GITHUB_REPOSITORY", value_name = "OWNER/NAME")]
    repo: String,
    /// The pull request [default: the one in the workflow's event]
    #[arg(long, value_name = "NUMBER")]
    pr: Option<u64>,
    /// Exit with 1 when an error-level finding exists
    #[arg(long)]
    fail: bool,
    /// Where to write the fixes as a patch when the token cannot post [default: comgen.patch in RUNNER_TEMP]
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    #[command(flatten)]
    scope: ScopeOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub(super) fn run(args: &Args, built_in: ModelSource) -> Result<Outcome> {
    let api = variable("GITHUB_API_URL").unwrap_or("https://api.github.com".to_owned());
    let client = variable("GITHUB_TOKEN").map(|token| Client::new(&api, &token)).transpose()?;
    let mut pull = PullRequest::find(&args.repo, args.pr, client.as_ref())?;

    // The default checkout is a merge commit, whose line numbers are not those that a review refers to.
    let (base, head) =
        (args.scope.base.clone().unwrap_or(pull.base.clone()), args.scope.head.clone().unwrap_or(pull.head.clone()));
    let session = Session::open(
        &ScopeOptions { base: Some(base.clone()), head: Some(head.clone()), ..args.scope.clone() },
        &args.model,
        built_in,
    )?;
    let repository = session.project.repository()?;
    if args.scope.base.is_none() {
        repository.fetch_to_merge_base(&base, &head)?;
    }
    pull.head = repository.commit_id(&head)?.to_string();
    let mut analysis = session.analyse(Prose::Always, false)?;
    session.write_prose(&mut analysis, |_| {})?;

    // A suggestion is accepted by someone who has read it, so it may reword a sentence.
    let policy = Policy { may_reword: true, ..session.policy };
    let items = github::items(&session.project, &analysis, policy)?;
    let posted = client.map_or(Ok(Posted::ReadOnly("GITHUB_TOKEN is not set".to_owned())), |client| {
        github::post(&client, &pull, &items)
    });
    let mut remark = "";
    if !items.is_empty() && !matches!(posted, Ok(Posted::Review { .. } | Posted::NothingNew)) {
        print(false, |out| Report { analysis: &analysis, policy, advice: None }.write(Format::Github, out))?;
        let mut patch = Vec::new();
        write_patch(&session.project, &analysis, policy, &mut patch)?;
        if !patch.is_empty() {
            let path = args
                .patch
                .clone()
                .unwrap_or_else(|| PathBuf::from(variable("RUNNER_TEMP").unwrap_or_default()).join("comgen.patch"));
            write_atomically(&path, &patch)?;
            append("GITHUB_OUTPUT", &format!("patch={}\n", path.display()))?;
            println!("Wrote the fixes to {}.", path.display());
            remark = "No review could be posted. This run's `comgen-patch` artifact holds the fixes, for `git apply`.";
        }
    } else {
        let skipped = crate::analysis::Analysis { skipped: analysis.skipped.clone(), ..Default::default() };
        print(false, |out| Report { analysis: &skipped, policy, advice: None }.write(Format::Github, out))?;
    }
    append("GITHUB_STEP_SUMMARY", &github::job_summary(&items, remark))?;

    match posted? {
        _ if items.is_empty() => println!("No findings in {}.", plural(analysis.files_examined, "Java file")),
        Posted::Review { suggestions, others } => println!(
            "Posted a review with {}, and {} in its body.",
            plural(suggestions, "suggestion"),
            plural(others, "method")
        ),
        Posted::NothingNew => println!("Earlier reviews hold every finding, so nothing was posted."),
        Posted::ReadOnly(reason) => {
            println!("No review was posted ({reason}). Posting needs `pull-requests: write`, which a fork never has.")
        }
    }
    Ok(Outcome::failed_if(args.fail && analysis.has_errors()))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Adds to one of the files through which a step talks to GitHub Actions.
fn append(name: &str, text: &str) -> Result<()> {
    let Some(path) = variable(name) else { return Ok(()) };
    let file = std::fs::OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes())).with_context(|| format!("cannot write to {name}"))
}
