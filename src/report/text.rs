//! Findings for a person: each with its line of source, then the totals and the next command.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::Result;

use super::{Report, plural, printable};
use crate::analysis::{FileReport, Finding, MethodReport, Policy};
use crate::rules::{Remedy, Rule, Severity};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let renderer = Renderer::styled();
    let (mut errors, mut warnings, mut fixable, mut withheld) = (0, 0, 0, false);
    for (file, method, finding) in report.analysis.findings() {
        writeln!(out, "{}\n", render(&renderer, file, method, finding, report.policy))?;
        *if finding.severity == Severity::Error { &mut errors } else { &mut warnings } += 1;
        fixable += usize::from(finding.remedy.is_some() && !finding.needs_consent);
        withheld |= finding.remedy.is_some() && (report.advice.is_none() || finding.needs_consent);
    }
    for skipped in &report.analysis.skipped {
        writeln!(out, "{skipped}")?;
    }
    let files = plural(report.analysis.files_examined, "Java file");
    if errors + warnings == 0 {
        return Ok(writeln!(out, "No findings in {files}.")?);
    }
    writeln!(out, "{} and {} in {files}.", plural(errors, "error"), plural(warnings, "warning"))?;
    if let Some(advice) = report.advice.filter(|_| fixable > 0) {
        writeln!(out, "To fix {}, run {advice}.", if errors + warnings == 1 { "it" } else { "them" })?;
    } else {
        let offer = if withheld { "Add `--interactive` to `comgen apply` to accept or edit each draft. " } else { "" };
        writeln!(out, "{offer}To silence a method, put `// comgen: ignore` above it.")?;
    }
    Ok(())
}

fn render(renderer: &Renderer, file: &FileReport, method: &MethodReport, finding: &Finding, policy: Policy) -> String {
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let ((line, underlined), start) = (&finding.excerpt, finding.span.start);
    let (path, rule) = (printable(&file.path), finding.rule.to_string());
    let snippet = Snippet::source(line)
        .path(&path)
        .line_start(start.line as usize)
        .annotation(AnnotationKind::Primary.span(underlined.clone()));
    let mut group = level.primary_title(&finding.message).id(&rule).element(snippet);
    if finding.is_old && finding.severity == Severity::Warning {
        group = group.element(Level::NOTE.message("this was so before the change, so it does not block"));
    }
    if let Some(reason) = method.why_unfixed(finding, policy).filter(|_| finding.rule != Rule::StaleProse) {
        group = group.element(Level::NOTE.message(printable(&reason)));
    }
    if let Some(Remedy::Reword(_, text)) = &finding.remedy {
        group = group.element(Level::HELP.message(format!("it could say `{text}`")));
    }
    if let Some(slots) = finding.remedy.as_ref().map(Remedy::slots) {
        let drafts = method.drafts.iter().filter(|draft| slots.contains(&draft.slot));
        let lines: Vec<String> =
            drafts.map(|draft| format!("{} {}", draft.slot.label(), draft.prose).trim().to_owned()).collect();
        if !lines.is_empty() {
            group = group.element(Level::HELP.with_name("draft").message(lines.join("\n")));
        }
    }
    renderer.render(&[group])
}
