//! Examines one file: finds the methods in scope, runs the rules on them, and prepares their repairs.

use std::cell::LazyCell;
use std::collections::HashSet;

use anyhow::Result;

use super::pairing::{History, Pairing, fingerprint, hash};
use super::position::Lines;
use super::repair::Repair;
use super::{FileReport, Finding, MethodReport, Needs, Skipped};
use crate::context::{Context, Outline};
use crate::git::{ChangedFile, Content};
use crate::java::JavaFile;
use crate::javadoc::{Slot, Style, Wrapping};
use crate::model::Request;
use crate::model::surprise::Comparison;
use crate::project::{Placed, Project, is_generated};
use crate::rules::{Remedy, Severity, Subject, Violation, is_file_silenced};

#[derive(Default)]
pub(super) struct Outcome {
    pub report: Option<FileReport>,
    pub skipped: Option<Skipped>,
    pub vanished: Vec<u64>,
}

/// A file, and the versions that it is compared with.
struct Versions {
    content: Content,
    new: JavaFile,
    old: Vec<(String, JavaFile)>,
    /// The methods in scope, each with the old version and the method there that it comes from.
    selected: Vec<(usize, Option<(usize, usize)>)>,
    vanished: Vec<u64>,
}

/// Fails only when the model does. A file that cannot be read is skipped, and the run goes on.
pub(super) fn file(project: &Project, changed: &ChangedFile, is_change: bool, needs: Needs) -> Result<Outcome> {
    let skipped = |reason: String| Some(Skipped { path: changed.path.clone(), reason });
    let versions = match Versions::read(project, changed, needs.working_files) {
        Ok(versions) => versions,
        Err(error) => return Ok(Outcome { skipped: skipped(format!("{error:#}")), ..Outcome::default() }),
    };
    let placed = Placed::new(project, &changed.path, &versions.new);
    if is_file_silenced(&versions.new) || !project.settings.generated && is_generated(placed.path, placed.file) {
        return Ok(Outcome { vanished: versions.vanished, ..Outcome::default() });
    }
    let report = check(&placed, &versions, is_change, needs)?;
    let error_line = versions.new.first_error.map(|offset| Lines::of(&versions.new.source).position(offset).line);
    Ok(Outcome {
        report: Some(report).filter(|report| !report.methods.is_empty() || report.needing > 0),
        skipped: error_line
            .and_then(|line| skipped(format!("syntax error on line {line}; only the parts that parsed were checked"))),
        vanished: versions.vanished,
    })
}

/// The fingerprints of the methods that a file outside the scope has lost.
pub(super) fn vanished(project: &Project, changed: &ChangedFile) -> Vec<u64> {
    if changed.old.is_empty() {
        return Vec::new();
    }
    if changed.new.is_some() {
        return Versions::read(project, changed, false).map(|versions| versions.vanished).unwrap_or_default();
    }
    let old = old_versions(project, changed, None);
    old.iter().flat_map(|(_, file)| file.methods.iter().map(|method| fingerprint(file, method))).collect()
}

impl Versions {
    fn read(project: &Project, changed: &ChangedFile, working_file: bool) -> Result<Self> {
        let content = changed.new.unwrap_or(Content::WorkingFile);
        let read = |content| project.read(&changed.path, content);
        let new = project.parse(&changed.path, read(content)?, None)?;
        let old = old_versions(project, changed, Some(&new));
        let mut versions = Self::compare(content, new, old);
        if !working_file || content == Content::WorkingFile {
            return Ok(versions);
        }
        let source = read(Content::WorkingFile)?;
        if source == versions.new.source {
            return Ok(Self { content: Content::WorkingFile, ..versions });
        }
        // The working file differs from the staged one. Take the staged methods, as they are there now.
        let staged: HashSet<usize> = versions.selected.iter().map(|&(index, _)| index).collect();
        let working = project.parse(&changed.path, source, None)?;
        let names: HashSet<String> =
            staged.iter().map(|&index| versions.new.display_name(&versions.new.methods[index])).collect();
        let since_staging = Pairing::of(&versions.new, &working).histories;
        versions = Self::compare(Content::WorkingFile, working, versions.old);
        let file = &versions.new;
        versions.selected.retain(|&(index, _)| match since_staging[index] {
            History::Changed(from) => staged.contains(&from),
            _ => names.contains(&file.display_name(&file.methods[index])),
        });
        Ok(versions)
    }

    /// In a merge, a method has changed only if it differs from its version in every parent.
    fn compare(content: Content, new: JavaFile, old: Vec<(String, JavaFile)>) -> Self {
        let pairings: Vec<Pairing> = old.iter().map(|(_, old)| Pairing::of(old, &new)).collect();
        let select = |index: usize| {
            let mut histories = pairings.iter().map(|pairing| pairing.histories[index]).enumerate();
            let is_changed = histories.clone().all(|(_, history)| history != History::Unchanged);
            let earlier =
                histories.find_map(
                    |(version, history)| {
                        if let History::Changed(from) = history { Some((version, from)) } else { None }
                    },
                );
            is_changed.then_some((index, earlier))
        };
        let selected = (0..new.methods.len()).filter_map(select).collect();
        Self {
            content,
            new,
            old,
            selected,
            vanished: pairings.into_iter().flat_map(|pairing| pairing.vanished).collect(),
        }
    }
}

/// An old version that is not readable Java holds no method to compare with.
fn old_versions(project: &Project, changed: &ChangedFile, new: Option<&JavaFile>) -> Vec<(String, JavaFile)> {
    let parse = |path: &str, blob| project.parse(path, project.read(path, Content::Blob(blob))?, new);
    changed.old.iter().filter_map(|(path, blob)| Some((path.clone(), parse(path, *blob).ok()?))).collect()
}

fn check(placed: &Placed, versions: &Versions, is_change: bool, needs: Needs) -> Result<FileReport> {
    let (project, file, settings) = (placed.project, placed.file, &placed.project.settings);
    let old_placed: Vec<Placed> = versions.old.iter().map(|(path, old)| Placed::new(project, path, old)).collect();
    let lines = LazyCell::new(|| Lines::of(&file.source));
    let outlines = LazyCell::new(|| (Outline::of(file), project.related_outlines(placed.path, file)));
    let style = |width: &dyn Fn() -> usize| Style::of(file, settings.line_width.unwrap_or_else(width));
    // Other files are read only where prose is written, so that the hook reads none.
    let own_style = LazyCell::new(|| style(&|| Wrapping::of(file).width(std::iter::empty())));
    let project_style =
        LazyCell::new(|| style(&|| outlines.0.wrapping.width(outlines.1.iter().map(|other| &other.wrapping))));
    let mut report = FileReport {
        path: placed.path.to_owned(),
        package: file.package.clone(),
        content: versions.content,
        methods: Vec::new(),
        needing: 0,
        documented: 0,
        source_hash: 0,
    };

    for &(index, earlier) in &versions.selected {
        let method = &file.methods[index];
        if file.has_broken_signature(method) {
            continue;
        }
        let subject = Subject::new(file, method, placed, settings);
        if needs.coverage {
            let is_counted = subject.needs_javadoc() && !subject.is_silenced();
            report.needing += usize::from(is_counted);
            report.documented += usize::from(is_counted && subject.is_documented() && method.doc.is_some());
            continue;
        }
        let earlier = earlier.map(|(version, from)| {
            let old = &old_placed[version];
            Subject::new(old.file, &old.file.methods[from], old, settings)
        });
        let violations = subject.check(earlier.as_ref());
        if violations.is_empty() {
            continue;
        }

        let slots = wanted_slots(&violations);
        let is_mechanical =
            |violation: &Violation| violation.remedy.as_ref().is_some_and(|remedy| remedy.slots().is_empty());
        let can_repair = needs.prose || violations.iter().any(is_mechanical);
        let repair = can_repair.then(|| {
            Repair::prepare(
                file,
                method,
                &violations,
                &lines,
                if needs.prose && !slots.is_empty() { *project_style } else { *own_style },
            )
            .map(Box::new)
        });
        let request = match needs.model {
            Some(model) if needs.prose && !slots.is_empty() && matches!(repair, Some(Ok(_))) => {
                let related: Vec<&Outline> = outlines.1.iter().map(|outline| &**outline).collect();
                Some(Box::new(Request::new(
                    model()?,
                    file,
                    method,
                    &Context::gather(file, method, &outlines.0, &related),
                    slots,
                )))
            }
            _ => None,
        };
        let comparison = match (needs.model, &earlier) {
            (Some(model), Some(earlier)) if violations.iter().any(|violation| violation.doubt.is_some()) => {
                Some(Box::new(Comparison::new(model()?, (earlier.file, earlier.method), (file, method))))
            }
            _ => None,
        };
        report.methods.push(MethodReport {
            name: file.display_name(method),
            findings: findings(violations, &lines, project),
            request,
            drafts: Vec::new(),
            comparison,
            repair,
            new_fingerprint: (is_change && earlier.is_none()).then(|| fingerprint(file, method)),
        });
    }
    if !report.methods.is_empty() {
        report.source_hash = hash(&file.source);
    }
    Ok(report)
}

fn wanted_slots(violations: &[Violation]) -> Vec<Slot> {
    let mut wanted = Vec::new();
    for slot in violations.iter().filter_map(|violation| violation.remedy.as_ref()).flat_map(Remedy::slots) {
        if !wanted.contains(slot) {
            wanted.push(slot.clone());
        }
    }
    wanted
}

fn findings(violations: Vec<Violation>, lines: &Lines, project: &Project) -> Vec<Finding> {
    let finding = |Violation { rule, range, message, is_old, remedy, needs_consent, doubt }| {
        let limit = if is_old && !project.settings.strict { Severity::Warning } else { Severity::Error };
        let severity = project.settings.severity(rule).min(limit);
        Finding {
            rule,
            severity,
            span: lines.span(&range),
            message,
            excerpt: lines.excerpt(&range),
            is_old,
            remedy,
            needs_consent,
            doubt,
        }
    };
    let mut findings: Vec<Finding> = violations.into_iter().map(finding).collect();
    findings.sort_by_key(|finding| finding.span.start.offset);
    findings
}
