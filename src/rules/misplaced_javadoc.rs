//! `misplaced-javadoc`: a doc comment stands after an annotation or modifier.
//!
//! Javadoc ignores it there. The fix moves it above the whole declaration.

use super::{Remedy, Rule, Subject, Violation};

pub(super) fn check(subject: &Subject, earlier: Option<&Subject>) -> Option<Violation> {
    let range = subject.method.misplaced_doc.as_ref()?;
    let message =
        format!("the Javadoc of `{}` stands after an annotation or modifier, where it is ignored", subject.method.name);
    Some(Violation {
        is_old: earlier.is_some_and(|earlier| earlier.method.misplaced_doc.is_some()),
        // Two comments need an author to merge them.
        remedy: subject.method.doc.is_none().then_some(Remedy::Move),
        // In its right place, `@deprecated` would deprecate the compiled method.
        needs_consent: subject.doc.as_ref().is_some_and(|doc| doc.has_tag("deprecated"))
            && !subject.method.has_annotation("Deprecated"),
        ..Violation::new(Rule::MisplacedJavadoc, &(range.start..range.start + 3), message)
    })
}
