//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::Write;

use anyhow::Result;

use super::Report;
use crate::rules::Severity;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    // GitHub shows ten annotations of each level, so the errors that the change brought must not wait behind old ones.
    for level in [Severity::Error, Severity::Warning] {
        for (file, _, finding) in report.analysis.findings().filter(|(.., finding)| finding.severity == level) {
            let (path, start) = (property(&file.path), finding.span.start);
            let place = format!("file={path},line={},col={},title=comgen {}", start.line, start.column, finding.rule);
            writeln!(out, "::{level} {place}::{}", data(&finding.message))?;
        }
    }
    for skipped in &report.analysis.skipped {
        writeln!(out, "::notice file={},title=comgen::{}", property(&skipped.path), data(&skipped.reason))?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
