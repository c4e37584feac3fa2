//! `stale-return`: a constructor or `void` method has a `@return` tag, or a method has two.
//!
//! The fix removes the tag.

use super::{Rule, Subject, Violation, head};
use crate::javadoc::{Javadoc, Slot};

pub(super) fn check(subject: &Subject, doc: &Javadoc, earlier: Option<&Subject>) -> Vec<Violation> {
    if subject.method.return_type.is_some() {
        return repeats(subject, doc, earlier);
    }
    let had_result = earlier.is_some_and(|earlier| earlier.method.return_type.is_some());
    let violation = |range, is_old: bool| {
        let message = format!("`{}` returns nothing, but its Javadoc has a `@return`", subject.method.name);
        Violation { is_old: is_old && !had_result, ..Violation::new(Rule::StaleReturn, &range, message) }
    };
    let had_tag = earlier.is_some_and(|earlier| earlier.has_tag(&Slot::Return));
    let tags = doc.tags.iter().enumerate().filter(|(_, tag)| tag.name == "return");
    let mut found: Vec<Violation> =
        tags.map(|(index, tag)| violation(head(tag), had_tag).removing(index, doc, had_result)).collect();
    if doc.has_inline_return() {
        // It is the summary too, so only its author can replace it.
        let had_inline = earlier.and_then(|earlier| earlier.doc.as_ref()).is_some_and(Javadoc::has_inline_return);
        found.push(violation(doc.description_range.start..doc.description_range.start + "{@return".len(), had_inline));
    }
    found
}

fn repeats(subject: &Subject, doc: &Javadoc, earlier: Option<&Subject>) -> Vec<Violation> {
    let violation = |(index, tag)| {
        let message = format!("the Javadoc of `{}` has `@return` twice", subject.method.name);
        let is_old =
            earlier.and_then(|earlier| earlier.doc.as_ref()).is_some_and(|old| old.tags_named("return").count() > 1);
        Violation { is_old, ..Violation::new(Rule::StaleReturn, &head(tag), message) }.removing(index, doc, false)
    };
    doc.tags.iter().enumerate().filter(|(_, tag)| tag.name == "return").skip(1).map(violation).collect()
}
