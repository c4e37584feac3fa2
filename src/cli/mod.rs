//! The commands, one to a file.

mod apply;
mod check;
mod coverage;
mod install;
mod interactive;
mod options;
mod review;
mod session;
mod suggest;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::model::ModelSource;

const EXAMPLES: &str = "\
Examples:
  comgen install                    Check every commit in this repository
  comgen check                      What is wrong in my uncommitted changes?
  comgen apply --staged             Write the Javadoc that the staged methods need
  comgen suggest --base main        The same for a branch, as a patch
  comgen apply --interactive src    Go through a whole folder, one comment at a time

Exit status: 0 without errors, 1 with error-level findings, 2 when comgen could not do its job.";

#[derive(Parser)]
#[command(name = "comgen", version, about, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report missing and outdated Javadoc. Writes nothing and downloads nothing
    #[command(
        after_help = "Examples:\n  comgen check --staged\n  comgen check --base origin/main --format github\n  comgen check src/main/java"
    )]
    Check(check::Args),
    /// Print the fixes as a patch that `git apply` accepts
    #[command(after_help = "Examples:\n  comgen suggest --staged\n  comgen suggest --shard 2/8 . > javadoc.patch")]
    Suggest(suggest::Args),
    /// Write the fixes into the files
    #[command(
        after_help = "Examples:\n  comgen apply --staged && git add --update\n  comgen apply --interactive src/main/java"
    )]
    Apply(apply::Args),
    /// Post the fixes to a pull request as suggestions. The token is read from GITHUB_TOKEN
    #[command(after_help = "Examples:\n  comgen review\n  comgen review --repo acme/shop --pr 41 --fail")]
    Review(review::Args),
    /// Show the share of documented methods, by package
    #[command(
        after_help = "Examples:\n  comgen coverage\n  comgen coverage --fail-under 80 --format json src/main/java"
    )]
    Coverage(coverage::Args),
    /// Install the pre-commit hook in this repository, and the model's runtime
    Install(install::Args),
    /// Remove the pre-commit hook
    Uninstall,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  comgen completions bash > ~/.local/share/bash-completion/completions/comgen")]
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, when it could do its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Passed }
    }
}

impl Cli {
    /// `built_in` is the model to use without `--model`.
    pub fn run(self, built_in: ModelSource) -> Result<Outcome> {
        match self.command {
            Command::Check(args) => check::run(&args, built_in),
            Command::Suggest(args) => suggest::run(&args, built_in),
            Command::Apply(args) => apply::run(&args, built_in),
            Command::Review(args) => review::run(&args, built_in),
            Command::Coverage(args) => coverage::run(&args),
            Command::Install(args) => install::install(&args),
            Command::Uninstall => install::uninstall(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "comgen", &mut script);
                print(false, |out| Ok(out.write_all(&script)?))?;
                Ok(Outcome::Passed)
            }
        }
    }
}

/// Writes to standard output. Styled text loses its colours where they are not wanted, and all else goes as it is.
fn print(is_styled: bool, write: impl FnOnce(&mut dyn std::io::Write) -> Result<()>) -> Result<()> {
    use std::io::{BufWriter, ErrorKind, Write};
    let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(Box::new(std::io::stdout().lock()));
    let mut styled;
    let out: &mut dyn Write = if is_styled {
        styled = anstream::AutoStream::new(
            Box::new(out) as Box<dyn Write>,
            anstream::AutoStream::choice(&std::io::stdout()),
        );
        &mut styled
    } else {
        &mut out
    };
    match write(out).and_then(|()| Ok(out.flush()?)) {
        // The reader has seen enough, as `head` does.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        result => result,
    }
}
