//! `stale-throws`: a `@throws` tag names a checked exception that the method does not declare.
//!
//! Unchecked exceptions, subclasses of declared ones, and types that cannot be resolved are left alone. The fix follows
//! a change from one declared exception to another, or removes the tag.

use super::{Remedy, Rule, Subject, Violation, head};
use crate::java::{jdk, simple_name};
use crate::javadoc::{Javadoc, Slot};

pub(super) fn check(subject: &Subject, doc: &Javadoc, earlier: Option<&Subject>) -> Vec<Violation> {
    let mut found = Vec::new();
    let stale: Vec<_> = doc
        .tags
        .iter()
        .enumerate()
        .filter(|(_, tag)| tag.is_throws() && cannot_throw(subject, earlier, &tag.subject))
        .collect();
    for &(index, tag) in &stale {
        let was_thrown = earlier.is_some_and(|earlier| !cannot_throw(earlier, None, &tag.subject));
        let message = format!("`{}` does not declare `{}`", subject.method.name, tag.subject);
        let is_old = !was_thrown && earlier.is_some_and(|earlier| earlier.has_tag(&Slot::Throws(tag.subject.clone())));
        let violation = Violation { is_old, ..Violation::new(Rule::StaleThrows, &head(tag), message) };

        let is_new = |name: &&String| {
            earlier.is_some_and(|earlier| !declares(earlier, name)) && !subject.has_tag(&Slot::Throws(name.to_string()))
        };
        found.push(match subject.method.throws.iter().filter(is_new).collect::<Vec<_>>()[..] {
            [successor] if was_thrown && stale.len() == 1 => {
                Violation { remedy: Some(Remedy::RenameTag(index, successor.clone())), ..violation }
            }
            _ => violation.removing(index, doc, was_thrown),
        });
    }
    found
}

fn declares(subject: &Subject, name: &str) -> bool {
    subject.method.throws.iter().any(|declared| simple_name(declared) == simple_name(name))
}

fn cannot_throw(subject: &Subject, earlier: Option<&Subject>, name: &str) -> bool {
    if name.is_empty() || declares(subject, name) {
        return false;
    }
    // A change that drops an exception often drops its import too, and then only the earlier file can resolve it.
    let lineage =
        subject.surroundings.exception_lineage(name).or_else(|| earlier?.surroundings.exception_lineage(name));
    let Some(lineage) = lineage.filter(|lineage| !jdk::is_unchecked(lineage)) else { return false };
    subject.method.throws.iter().all(|declared| {
        let is_subclass = lineage.iter().any(|above| above == simple_name(declared));
        // `@throws IOException` still describes a method that now declares a subclass of it.
        !is_subclass
            && subject.surroundings.exception_lineage(declared).is_some_and(|theirs| !theirs.contains(&lineage[0]))
    })
}
