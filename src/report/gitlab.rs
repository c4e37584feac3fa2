//! GitLab's Code Quality report.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::{Report, streamed, write_json};
use crate::rules::Severity;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let issues = report.entries().map(|entry| {
        json!({
            "description": entry.finding.message,
            "check_name": entry.finding.rule,
            "fingerprint": entry.fingerprint(),
            "severity": if entry.finding.severity == Severity::Error { "major" } else { "minor" },
            "location": {"path": entry.file.path, "lines": {"begin": entry.finding.span.start.line}},
        })
    });
    write_json(&streamed(issues), out)
}
