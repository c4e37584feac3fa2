//! `missing-javadoc`: a method has no comment, or its summary is empty or an IDE's placeholder.
//!
//! Readers of the API then see a bare signature. The model writes the whole comment. Tags that have text stay.

use super::{Remedy, Rule, Subject, Violation, missing_tag};
use crate::java::jdk;
use crate::javadoc::{Slot, is_placeholder};

pub(super) fn check(subject: &Subject, earlier: Option<&Subject>) -> Option<Violation> {
    if subject.is_documented() || !subject.needs_javadoc() {
        return None;
    }
    let fault = if subject.doc.is_some() { "has no summary in its Javadoc" } else { "has no Javadoc" };
    Some(Violation {
        is_old: earlier.is_some_and(|earlier| !earlier.is_documented() && earlier.needs_javadoc()),
        remedy: Some(Remedy::Write(slots_to_write(subject))),
        ..Violation::new(Rule::MissingJavadoc, &subject.method.name_range, format!("`{}` {fault}", subject.method.name))
    })
}

impl Subject<'_> {
    pub fn is_documented(&self) -> bool {
        self.doc.as_ref().is_some_and(|doc| {
            // An override without a description inherits one.
            let inherits = doc.tags.iter().any(|tag| tag.name == "inheritDoc")
                || !doc.tags.is_empty() && self.method.has_annotation("Override");
            !is_placeholder(&doc.description) || inherits || self.settings.allow_tags_only && !doc.tags.is_empty()
        })
    }
}

fn slots_to_write(subject: &Subject) -> Vec<Slot> {
    let mut slots = vec![Slot::Summary];
    let tags = subject.doc.iter().flat_map(|doc| &doc.tags);
    if tags.clone().any(|tag| Slot::of(tag).is_some()) {
        // Absent tags are the business of the other rules, which know about renames.
        let signature = Slot::of_signature(subject.method);
        let empty = tags.filter(|tag| is_placeholder(&tag.text)).filter_map(Slot::of);
        let has_no_text = |slot: &Slot| {
            subject.doc.as_ref().and_then(|doc| doc.tag(slot)).is_some_and(|first| is_placeholder(&first.text))
        };
        slots.extend(empty.filter(|slot| has_no_text(slot) && signature.iter().any(|own| own.matches(slot))));
        return slots;
    }
    slots.extend(missing_tag::enabled_slots(subject));
    for name in subject.file.escaping_exceptions(subject.method) {
        // What a method without a `throws` clause lets out must be unchecked, or the code would not compile.
        let lineage = subject.surroundings.exception_lineage(&name);
        let is_unchecked = lineage.map_or(subject.method.throws.is_empty(), |lineage| jdk::is_unchecked(&lineage));
        let slot = Slot::Throws(name);
        // An `AssertionError` marks a place that cannot be reached, which is no part of the contract.
        if is_unchecked && !slot.label().ends_with("Error") && !slots.iter().any(|known| known.matches(&slot)) {
            slots.push(slot);
        }
    }
    slots
}
