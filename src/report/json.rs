//! comgen's own JSON. Fields may be added, and none is ever removed.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Entry, Report, streamed, write_json};
use crate::analysis::{Edit, Skipped};

#[derive(Serialize)]
struct Document<'a, Findings> {
    version: u32,
    findings: Findings,
    skipped: &'a [Skipped],
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let findings = report.entries().map(|Entry { file, method, finding, edits, .. }| {
        let edit = |(edit, text): &(Edit, String)| json!({"start": edit.span.start.offset, "end": edit.span.end.offset, "replacement": text});
        json!({
            "rule": finding.rule,
            "severity": finding.severity,
            "path": file.path,
            "line": finding.span.start.line,
            "column": finding.span.start.column,
            "method": method.name,
            "message": finding.message,
            "old": finding.is_old,
            "fix": edits.map(|edits| json!({"edits": edits.iter().map(edit).collect::<Vec<_>>()})),
            "confidence": method.confidence(finding).map(|confidence| (f64::from(confidence) * 1000.0).round() / 1000.0),
            "note": method.why_unfixed(finding, report.policy),
        })
    });
    write_json(&Document { version: 1, findings: streamed(findings), skipped: &report.analysis.skipped }, out)
}
