//! `comgen coverage`

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::options::ScopeOptions;
use super::{Outcome, print};
use crate::analysis::{Analysis, Needs};
use crate::git::Comparison;
use crate::report::printable;

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("The files and folders to count [default: the whole project]")))]
pub(super) struct Args {
    /// Exit with 1 when less than this percentage is documented
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    scope: ScopeOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, Default)]
struct Count {
    methods: usize,
    documented: usize,
}

impl Count {
    fn percent(self) -> f64 {
        if self.methods == 0 { 100.0 } else { 100.0 * self.documented as f64 / self.methods as f64 }
    }

    /// Rounded down, so that 100 means all.
    fn shown_percent(self) -> f64 {
        (self.percent() * 10.0).floor() / 10.0
    }
}

pub(super) fn run(args: &Args) -> Result<Outcome> {
    let (project, mut scope) = (args.scope.open_project()?, args.scope.scope());
    if scope.comparison == Some(Comparison::Uncommitted) {
        (scope.comparison, scope.paths) = (None, vec![project.root.clone()]);
    }
    let analysis = Analysis::run(&project, &scope, Needs { coverage: true, ..Needs::default() })?;
    let (mut packages, mut total) = (BTreeMap::<&str, Count>::new(), Count::default());
    for file in &analysis.files {
        for count in [packages.entry(&file.package).or_default(), &mut total] {
            *count = Count { methods: count.methods + file.needing, documented: count.documented + file.documented };
        }
    }

    print(false, |out| match args.format {
        Format::Text => write_table(&packages, total, &analysis, out),
        Format::Json => {
            let row = |name: Option<&str>, count: Count| json!({"package": name, "methods": count.methods, "documented": count.documented, "percent": count.shown_percent()});
            let rows: Vec<_> = packages.iter().map(|(name, count)| row(Some(name), *count)).collect();
            Ok(writeln!(
                out,
                "{}",
                json!({"version": 1, "packages": rows, "total": row(None, total), "skipped": analysis.skipped})
            )?)
        }
    })?;
    let missed = args.fail_under.filter(|&least| total.percent() < least);
    if let Some(least) = missed {
        eprintln!("{}% is below the {least}% that --fail-under asks for.", total.shown_percent());
    }
    Ok(Outcome::failed_if(missed.is_some()))
}

fn write_table(packages: &BTreeMap<&str, Count>, total: Count, analysis: &Analysis, out: &mut dyn Write) -> Result<()> {
    let named = packages.iter().map(|(name, count)| (if name.is_empty() { "(default package)" } else { name }, *count));
    let rows: Vec<(&str, Count)> = named.chain([("Total", total)]).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).clamp(7, 200);
    writeln!(out, "{:width$}  Documented  Methods  Coverage", "Package")?;
    for (name, count) in rows {
        writeln!(
            out,
            "{:width$}  {:10}  {:7}  {:7.1}%",
            printable(name),
            count.documented,
            count.methods,
            count.shown_percent()
        )?;
    }
    for skipped in &analysis.skipped {
        writeln!(out, "{skipped}")?;
    }
    Ok(())
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|value| (0.0..=100.0).contains(value))
        .ok_or("expected a number from 0 to 100")
}
