//! reviewdog's diagnostic format. Its columns count bytes.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Report, streamed, write_json};
use crate::analysis::{Position, Span};

#[derive(Serialize)]
struct Document<Diagnostics> {
    source: Value,
    diagnostics: Diagnostics,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let diagnostics = report.entries().map(|entry| {
        let edits = entry.edits.iter().flatten().filter(|_| entry.is_first_with_edits);
        json!({
            "message": entry.finding.message,
            "location": {"path": entry.file.path, "range": range(entry.finding.span)},
            "severity": entry.finding.severity.to_string().to_uppercase(),
            "code": {"value": entry.finding.rule},
            "suggestions": edits.map(|(edit, text)| json!({"range": range(edit.span), "text": text})).collect::<Vec<_>>(),
        })
    });
    write_json(&Document { source: json!({"name": "comgen"}), diagnostics: streamed(diagnostics) }, out)
}

fn range(span: Span) -> Value {
    let position = |position: Position| json!({"line": position.line, "column": position.byte_column});
    json!({"start": position(span.start), "end": position(span.end)})
}
