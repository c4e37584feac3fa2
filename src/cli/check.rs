//! `comgen check`

use anyhow::Result;

use super::options::{ModelOptions, ScopeOptions};
use super::session::{Prose, Session};
use super::{Outcome, print};
use crate::git::Comparison;
use crate::model::ModelSource;
use crate::report::{Format, Report};

#[derive(clap::Args)]
pub(super) struct Args {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    scope: ScopeOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub(super) fn run(args: &Args, built_in: ModelSource) -> Result<Outcome> {
    let session = Session::open(&args.scope, &args.model, built_in)?;
    // Only the formats that exist to carry fixes wait for the model.
    let prose = if matches!(args.format, Format::Sarif | Format::Rdjson) { Prose::IfInstalled } else { Prose::Never };
    let mut analysis = session.analyse(prose, false)?;
    session.write_prose(&mut analysis, |_| {})?;
    let then = if session.scope.comparison == Some(Comparison::Staged) { ", then `git add` the files" } else { "" };
    let advice = format!("`{}`{then}", args.scope.apply_command());
    let report = Report { analysis: &analysis, policy: session.policy, advice: Some(&advice) };
    print(args.format == Format::Text, |out| report.write(args.format, out))?;
    Ok(Outcome::failed_if(analysis.has_errors()))
}
