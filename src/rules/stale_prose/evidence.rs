//! The signs, in a diff, that a passage has become false.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::change::Change;
use super::phrases::{Comment, Passage, Word};
use crate::javadoc::Slot;
use crate::words::Stems;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sign {
    /// The passage names the type that the method returned.
    ReturnTypeNamed,
    /// The method returns many in place of one, one in place of many, or an object in place of a primitive.
    ReturnShapeChanged,
    /// The method returns something of another kind, and the passage does not name either.
    ReturnKindChanged,
    /// The method returns another type of a like name or kind.
    ReturnTypeAdjusted,
    ParameterTypeNamed,
    /// The passage has only a word from the old type's name, or the new type's name includes the old one.
    TypeHinted,
    ParameterTypeChanged,
    /// An identifier or literal in the passage was swapped for another.
    NameReplaced,
    /// An identifier or literal in the passage has left the code.
    NameGone,
    /// A word of the passage was swapped for its opposite, or for another unit.
    MeaningReversed,
    WordReplaced,
    WordGone,
    NullNoLongerReturned,
    NullNowReturned,
    NullNowRefused,
    /// The method has begun to return `null`, and the comment never mentions it.
    NullUnsaid,
    BecameStub,
    NoLongerStub,
    ExceptionReplaced,
    ExceptionGone,
    BoundChanged,
    /// The only change is that a boolean result is negated.
    ConditionFlipped,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub sign: Sign,
    pub slot: Slot,
    /// The phrase that is in doubt.
    pub phrase: Range<usize>,
    /// What follows "but" in the finding.
    pub fact: String,
    pub proposal: Proposal,
}

#[derive(Clone, Debug)]
pub enum Proposal {
    Replace(Range<usize>, String),
    RemoveTag(usize),
    RenameTag(usize, String),
    /// No few words will do, so the model writes this sentence anew.
    Redraft(Range<usize>),
}

/// Whether the first type extends the second, by their simple names.
pub type IsSubtype<'a> = &'a dyn Fn(&str, &str) -> bool;

const MAX_EVIDENCE: usize = 40;

pub(super) fn gather(change: &Change, passages: &[Passage], comment: Comment, is_subtype: IsSubtype) -> Vec<Evidence> {
    let new_stems = change.new.all_stems();
    let mut found = Vec::new();
    for passage in passages.iter().take(MAX_EVIDENCE) {
        let seeker = Seeker { change, passage, comment, new_stems: &new_stems, is_subtype };
        found.extend(
            [
                seeker.null(),
                seeker.unsaid_null(),
                seeker.stub(),
                seeker.types(),
                seeker.exception(),
                seeker.bound(),
                seeker.condition(),
            ]
            .into_iter()
            .flatten(),
        );
        found.extend(passage.words.iter().take(300).filter_map(|word| seeker.name(word)));
        found.extend(passage.first_sentence().take(100).filter_map(|word| seeker.word(word)));
    }
    found.truncate(MAX_EVIDENCE);
    found
}

/// Looks for evidence against one passage.
pub(super) struct Seeker<'a> {
    pub change: &'a Change<'a>,
    pub passage: &'a Passage<'a>,
    pub comment: Comment,
    pub new_stems: &'a Stems,
    pub is_subtype: IsSubtype<'a>,
}

impl Seeker<'_> {
    pub(super) fn evidence(
        &self,
        sign: Sign,
        phrase: &[Word],
        fact: String,
        replacement: Option<String>,
    ) -> Option<Evidence> {
        let phrase = phrase.first()?.range.start..phrase.last()?.range.end;
        let proposal = replacement
            .map_or(Proposal::Redraft(self.passage.sentence.clone()), |text| Proposal::Replace(phrase.clone(), text));
        Some(Evidence { sign, slot: self.passage.slot.clone(), phrase, fact, proposal })
    }

    pub(super) fn about_sentence(&self, sign: Sign, fact: String) -> Option<Evidence> {
        let sentence = self.passage.sentence.clone();
        Some(Evidence {
            sign,
            slot: self.passage.slot.clone(),
            phrase: sentence.clone(),
            fact,
            proposal: Proposal::Redraft(sentence),
        })
    }
}
