//! `missing-param`, `missing-return` and `missing-throws`: a comment leaves out part of the signature.
//!
//! The model writes the tag. A comment with no such tags at all is a style, and is asked only for what a change adds.

use super::{Remedy, Rule, Severity, Subject, Violation};
use crate::java::{MethodKind, TypeKind, simple_name};
use crate::javadoc::{Javadoc, Slot};

pub(super) fn check(
    subject: &Subject,
    doc: &Javadoc,
    earlier: Option<&Subject>,
    found: &[Violation],
) -> Vec<Violation> {
    let is_handled = |slot: &Slot| {
        found.iter().any(|violation| match (&violation.remedy, slot) {
            (Some(Remedy::RenameTag(_, name) | Remedy::NameTag(_, name)), Slot::Param(own) | Slot::Throws(own)) => {
                name == own
            }
            (Some(Remedy::Write(slots)), _) => slots.contains(slot),
            _ => false,
        })
    };
    let is_required = |slot: &Slot| match slot {
        Slot::Return => {
            !doc.has_inline_return() && subject.method.return_type.as_deref().map(simple_name) != Some("Void")
        }
        Slot::Param(_) => !is_canonical_constructor(subject),
        _ => true,
    };
    let mut missing = enabled_slots(subject);
    missing.retain(|slot| is_absent(doc, slot) && is_required(slot) && !is_handled(slot));
    if missing.is_empty() || doc.inherits() || !subject.needs_javadoc() {
        return Vec::new();
    }

    let is_summary_only = subject.settings.allow_summary_only && doc.tags.iter().all(|tag| Slot::of(tag).is_none());
    let violation = |slot: &Slot| {
        let before = earlier.and_then(|earlier| Some((earlier, earlier_slot(slot, subject, earlier)?)));
        if is_summary_only && (earlier.is_none() || before.is_some()) {
            return None;
        }
        let message = format!("the Javadoc of `{}` has no `{}`", subject.method.name, slot.label());
        Some(Violation {
            is_old: before.is_some_and(|(earlier, slot)| {
                earlier.doc.as_ref().is_none_or(|doc| is_absent(doc, &slot)) && earlier.needs_javadoc()
            }),
            // One tag ends the summary-only style, so the others come with it.
            remedy: Some(Remedy::Write(if is_summary_only { missing.clone() } else { vec![slot.clone()] })),
            ..Violation::new(rule(slot), &subject.method.name_range, message)
        })
    };
    missing.iter().filter_map(violation).collect()
}

/// The tags of the signature whose rules are not turned off.
pub(super) fn enabled_slots(subject: &Subject) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for slot in Slot::of_signature(subject.method) {
        if subject.settings.severity(rule(&slot)) != Severity::Off && !slots.iter().any(|known| known.matches(&slot)) {
            slots.push(slot);
        }
    }
    slots
}

/// A bare `@return` says nothing at all. A bare `@param` still names its parameter.
fn is_absent(doc: &Javadoc, slot: &Slot) -> bool {
    doc.tag(slot).is_none_or(|tag| *slot == Slot::Return && tag.text.is_empty())
}

fn rule(slot: &Slot) -> Rule {
    match slot {
        Slot::Summary => Rule::MissingJavadoc,
        Slot::Param(_) => Rule::MissingParam,
        Slot::Return => Rule::MissingReturn,
        Slot::Throws(_) => Rule::MissingThrows,
    }
}

/// What `slot` was before the change, following a rename. `None` if the change added it.
fn earlier_slot(slot: &Slot, subject: &Subject, earlier: &Subject) -> Option<Slot> {
    let (before, now) = (Slot::of_signature(earlier.method), Slot::of_signature(subject.method));
    let renamed = || {
        let place = now.iter().position(|own| own == slot)?;
        before.get(place).filter(|old| matches!((old, slot), (Slot::Param(_), Slot::Param(_))) && !now.contains(old))
    };
    before.iter().find(|old| old.matches(slot)).or_else(renamed).cloned()
}

/// The record's own comment documents these parameters.
fn is_canonical_constructor(subject: &Subject) -> bool {
    let owner = subject.file.owner(subject.method);
    subject.method.kind == MethodKind::Constructor
        && owner.kind == TypeKind::Record
        && owner.record_components == subject.method.parameters
}
