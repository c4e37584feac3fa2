//! Decides which comments are good enough to learn from.

use std::sync::LazyLock;

use comgen::java::JavaFile;
use comgen::javadoc::{Javadoc, Slot};
use comgen::words;
use regex::Regex;

/// Reminders, disabled code, links, and sentences that only point elsewhere or are about the code's history.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?ix) todo | fixme | \bxxx\b | document\ me | http | www\. | [{};@?] | & \#? \w+ ; | \*\* | -- | \(non-javadoc\)
        | ^(see|same\ as|like|as\ |note|deprecated|internal|warning|do\ not|don't|implemented|overrid|inherit|copied|description|insert\ the|auto-generated|no\ description|for\ (internal|testing)|visible\ for|exposed\ for|since)
        | ^(constructor|method|getter|setter)\ `?\w+`?$"#,
    )
    .expect("a valid pattern")
});

/// The methods of `file` that can be trained on, each with a key that near-duplicates share.
pub(super) fn candidates(file: &JavaFile) -> Vec<(usize, String)> {
    let candidate = |index: usize| {
        let method = &file.methods[index];
        let doc = Javadoc::parse(&file.source, method.doc.clone()?);
        let (_, summary) = doc.prose().into_iter().find(|(slot, _)| *slot == Slot::Summary)?;
        let is_wanted = (3..=30).contains(&summary.split(' ').count())
            && summary.starts_with(|c: char| c.is_ascii_alphabetic())
            && is_clean(&summary)
            && !doc.has_tag("deprecated")
            && !method.has_annotation("Deprecated");
        let key = words::alphanumeric(&method.name).chain(words::alphanumeric(&summary));
        is_wanted.then(|| (index, key.filter(|word| word.parse::<u64>().is_err()).collect::<String>().to_lowercase()))
    };
    (0..file.methods.len()).filter_map(candidate).collect()
}

/// Whether the prose of a `@param`, `@return` or `@throws` is worth learning.
pub fn is_usable_tag(prose: &str) -> bool {
    // One word, as in `@param name name` or `@return boolean`, says nothing.
    (2..=26).contains(&prose.split(' ').count()) && is_clean(prose)
}

fn is_clean(prose: &str) -> bool {
    let count = |mark| prose.matches(mark).count();
    prose.is_ascii() && count('`') % 2 == 0 && count('"') % 2 == 0 && count('(') == count(')') && !NOISE.is_match(prose)
}
