//! SARIF 2.1.0, with fixes.

use std::io::Write;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Entry, Report, streamed, write_json};
use crate::analysis::Span;
use crate::rules::{Rule, Severity};

/// GitHub rejects a run with more results.
const MAX_RESULTS: usize = 25_000;
const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Serialize)]
struct Log<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<Results>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<Results> {
    tool: Value,
    column_kind: &'static str,
    invocations: Value,
    results: Results,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let rules = Rule::ALL.map(|rule| {
        json!({"id": rule, "shortDescription": {"text": rule.description()}, "defaultConfiguration": {"level": rule.default_severity()}})
    });
    let skipped = report.analysis.skipped.iter().map(|skipped| format!("{}: {}", skipped.path, skipped.reason));
    let left_out = report.analysis.findings().count().checked_sub(MAX_RESULTS).filter(|&count| count > 0);
    let left_out = left_out
        .map(|count| format!("{count} findings are left out, because a run may hold {MAX_RESULTS}; use --shard"));
    if let Some(message) = &left_out {
        eprintln!("warning: {message}");
    }
    let notifications: Vec<Value> =
        skipped.chain(left_out).map(|text| json!({"level": "warning", "message": {"text": text}})).collect();
    let of_level = |level| report.entries().filter(move |entry| entry.finding.severity == level);
    let run = Run {
        tool: json!({"driver": {"name": "comgen", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        column_kind: "unicodeCodePoints",
        invocations: json!([{"executionSuccessful": true, "toolExecutionNotifications": notifications}]),
        results: streamed(of_level(Severity::Error).chain(of_level(Severity::Warning)).take(MAX_RESULTS).map(result)),
    };
    write_json(&Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, out)
}

fn result(entry: Entry) -> Value {
    let artifact = json!({"uri": utf8_percent_encode(&entry.file.path, NOT_IN_PATH).to_string()});
    let mut result = json!({
        "ruleId": entry.finding.rule,
        "level": entry.finding.severity,
        "message": {"text": entry.finding.message},
        "locations": [{
            "physicalLocation": {"artifactLocation": artifact, "region": region(entry.finding.span)},
            "logicalLocations": [{"fullyQualifiedName": entry.method.name, "kind": "function"}],
        }],
        "partialFingerprints": {"comgen/v1": entry.fingerprint()},
    });
    if let Some(edits) = entry.edits.filter(|_| entry.is_first_with_edits) {
        let replacements = edits
            .iter()
            .map(|(edit, text)| json!({"deletedRegion": region(edit.span), "insertedContent": {"text": text}}));
        result["fixes"] = json!([{
            "description": {"text": "Update the Javadoc"},
            "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements.collect::<Vec<_>>()}],
        }]);
    }
    result
}

fn region(Span { start, end }: Span) -> Value {
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}
