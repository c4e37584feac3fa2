//! `stale-prose`: a method's code changed, its Javadoc did not, and a sentence is now false.
//!
//! The diff gives evidence against single phrases. Weights that were fitted on real releases turn that evidence, and
//! how much less likely the model finds the prose under the new code, into a verdict.

mod change;
mod contract;
mod evidence;
mod names;
mod phrases;
mod stubs;
mod types;
mod verdict;

use change::Change;
pub use evidence::{Evidence, IsSubtype, Proposal, Sign};
use phrases::{Comment, Passage};

use super::{Remedy, Rule, Subject, Violation};
use crate::java::{JavaFile, Method};
use crate::javadoc::{Javadoc, plain_text};
use crate::words::Stems;
pub use verdict::{Doubt, LOSS_COUNT, Logistic, WEIGHTS, Weights};

const MAX_QUOTE_CHARS: usize = 60;

/// Each of these is still a doubt, and is reported only if it weighs enough.
pub(super) fn check(subject: &Subject, earlier: &Subject) -> Vec<Violation> {
    let (file, Some(doc)) = (subject.file, &subject.method.doc) else { return Vec::new() };
    let in_comment = |range: std::ops::Range<usize>| range.start - doc.start..range.end - doc.start;
    let violation = |found: Evidence| {
        let lines: Vec<_> = file
            .text(found.phrase.clone())
            .lines()
            .map(|line| line.trim_start_matches([' ', '\t', '*', '/']).to_owned())
            .collect();
        let said = plain_text(&lines.join(" ")).replace('`', "");
        let quote = if said.chars().count() > MAX_QUOTE_CHARS {
            said.chars().take(MAX_QUOTE_CHARS).chain("...".chars()).collect()
        } else {
            said
        };
        let part = if found.slot == crate::javadoc::Slot::Summary {
            "description".to_owned()
        } else {
            format!("`{}`", found.slot.label())
        };
        let message = format!("the {part} of `{}` says `{quote}`, but {}", subject.method.name, found.fact);
        let doubt = Some(Box::new(found.doubt(file)));
        let remedy = match found.proposal {
            Proposal::Replace(range, text) => Remedy::Reword(in_comment(range), text),
            Proposal::Redraft(range) => Remedy::Redraft(in_comment(range), found.slot),
            Proposal::RemoveTag(index) => Remedy::RemoveTag(index),
            Proposal::RenameTag(index, name) => Remedy::RenameTag(index, name),
        };
        Violation {
            remedy: Some(remedy),
            needs_consent: true,
            doubt,
            ..Violation::new(Rule::StaleProse, &found.phrase, message)
        }
    };
    let is_subtype = |narrow: &str, wide: &str| subject.surroundings.is_subtype(narrow, wide);
    evidence((earlier.file, earlier.method), (file, subject.method), &is_subtype).into_iter().map(violation).collect()
}

impl Evidence {
    pub fn doubt(&self, file: &JavaFile) -> Doubt {
        Doubt { sign: self.sign, slot: self.slot.clone(), phrase: Stems::of([file.text(self.phrase.clone())]) }
    }
}

/// All that the diff holds against the passages that the change left as they were.
pub fn evidence(old: (&JavaFile, &Method), new: (&JavaFile, &Method), is_subtype: IsSubtype) -> Vec<Evidence> {
    let passages =
        |(file, method): (&'_ JavaFile, &Method)| method.doc.clone().map(|range| Javadoc::parse(&file.source, range));
    let (Some(old_doc), Some(doc)) = (passages(old), passages(new)) else { return Vec::new() };
    let old_passages = Passage::all(&old.0.source, &old_doc);
    let mut passages = Passage::all(&new.0.source, &doc);
    let comment = Comment::of(&passages);
    passages.retain(|passage| {
        old_passages.iter().any(|old| {
            old.slot == passage.slot
                && old.words.iter().map(|word| word.text).eq(passage.words.iter().map(|word| word.text))
        })
    });
    if passages.is_empty() || old.1.has_error || new.1.has_error {
        return Vec::new();
    }
    evidence::gather(&Change::between(old, new), &passages, comment, is_subtype)
}
