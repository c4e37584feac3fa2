//! Turns the remedies of one method into edits of its file.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::position::{Lines, apply_edits};
use super::{Edit, Finding, MethodReport, Span};
use crate::java::{JavaFile, Method, TripleSlash, starts_its_line};
use crate::javadoc::{Editor, Slot, Style, bare_lines};
use crate::model::Draft;
use crate::rules::{Remedy, Rule, Violation};

/// A method has at most 255 parameters, so a comment with more faults than this is not one that a person wrote.
const MAX_REMEDIES: usize = 600;

/// Which remedies may be applied.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub min_confidence: f32,
    /// Someone will see the change and agree to it, so it may take or change an author's words.
    pub has_consent: bool,
    /// The user has asked for outdated sentences to be reworded.
    pub may_reword: bool,
}

impl Policy {
    /// Everything that comgen can offer to someone who reads it first.
    pub const OFFER: Self = Self { min_confidence: 0.0, has_consent: true, may_reword: true };
}

/// What is needed to edit a method's comment once the file is no longer in memory.
pub(super) struct Repair {
    editor: Editor,
    /// The order of the method's tags.
    order: Vec<Slot>,
    /// The comment being edited, if there is one.
    existing: Option<Span>,
    /// The start of the declaration, where a new or moved comment goes.
    insertion: Span,
    /// Something else stands before the declaration on its line.
    shares_line: bool,
    /// Takes a misplaced comment out of the declaration.
    removal: Option<Edit>,
    /// A plain comment directly above, with its words.
    note: Option<(Span, String)>,
}

impl Repair {
    pub(super) fn prepare(
        file: &JavaFile,
        method: &Method,
        violations: &[Violation],
        lines: &Lines,
        style: Style,
    ) -> Result<Self, &'static str> {
        let order = Slot::of_signature(method);
        if method.has_error {
            return Err("the method has a syntax error");
        } else if order.iter().any(|slot| slot.label().contains(char::REPLACEMENT_CHARACTER)) {
            return Err("a name in its signature is not valid UTF-8");
        } else if violations.len() > MAX_REMEDIES || order.len() > MAX_REMEDIES {
            return Err("it has more than 600 faults or parameters");
        }
        let (source, start) = (&file.source, method.range.start);
        let line = &source[lines.line(start)];
        let indentation = &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()];
        let comment = method.doc.clone().or(method.misplaced_doc.clone());
        let note = method.plain_comment.clone().filter(|_| comment.is_none()).and_then(|range| {
            let text = str::from_utf8(&source[range.clone()]).ok().filter(|text| text.is_ascii())?;
            let words = bare_lines(text).join(" ");
            words.contains(char::is_alphabetic).then(|| (lines.span(&(range.start..start)), words))
        });
        Ok(Self {
            editor: Editor::new(comment.clone().map(|range| &source[range]), indentation, lines.newline(start), style),
            order,
            existing: comment.map(|range| lines.span(&range)),
            insertion: lines.span(&(start..start)),
            shares_line: !starts_its_line(source, start) && lines.position(start).column > 1,
            removal: method.misplaced_doc.clone().map(|range| removal(source, range, lines)),
            note,
        })
    }

    /// Puts `comment` in its place above the declaration.
    fn place(&self, comment: Vec<u8>, is_moved: bool) -> Vec<Edit> {
        if let Some(span) = self.existing.filter(|_| !is_moved) {
            return vec![Edit { span, replacement: comment }];
        }
        let line_break = self.editor.line_break();
        let replacement = [if self.shares_line { &line_break[..] } else { b"" }, &comment, &line_break].concat();
        [Edit { span: self.insertion, replacement }].into_iter().chain(self.removal.clone()).collect()
    }
}

/// Takes out a comment with the space on one side of it, so that the tokens around it keep their lines.
fn removal(source: &[u8], comment: Range<usize>, lines: &Lines) -> Edit {
    let before = source[..comment.start].trim_ascii_end().len()..comment.start;
    let after = comment.end..source.len() - source[comment.end..].trim_ascii_start().len();
    let keeps_space_before = starts_its_line(source, comment.start) || after.is_empty();
    let range = if keeps_space_before { comment.start..after.end } else { before.start..comment.end };
    Edit {
        span: lines.span(&range),
        replacement: if before.is_empty() && after.is_empty() { b" ".into() } else { Vec::new() },
    }
}

impl MethodReport {
    /// Whether `policy` lets [`Self::edits`] repair `finding`.
    pub fn fixes(&self, finding: &Finding, policy: Policy) -> bool {
        let is_allowed = !finding.needs_consent
            || if finding.rule == Rule::StaleProse { policy.may_reword } else { policy.has_consent };
        let is_drafted = |slot| self.draft(slot).is_some_and(|draft| draft.passes(policy.min_confidence));
        let is_ready = finding.remedy.as_ref().is_some_and(|remedy| remedy.slots().iter().all(is_drafted));
        is_allowed && is_ready && matches!(self.repair, Some(Ok(_)))
    }

    /// The model's confidence in the least certain part of what `finding` needs.
    pub fn confidence(&self, finding: &Finding) -> Option<f32> {
        let slots = finding.remedy.as_ref()?.slots();
        slots.iter().filter_map(|slot| self.draft(slot)).map(|draft| draft.confidence).reduce(f32::min)
    }

    /// Why `finding` stays under `policy`, where there is more to say than that a person must decide.
    pub fn why_unfixed(&self, finding: &Finding, policy: Policy) -> Option<String> {
        match (&self.repair, &finding.remedy) {
            _ if self.fixes(finding, policy) => None,
            (Some(Err(reason)), _) => Some(format!("comgen cannot edit this method: {reason}")),
            (_, Some(Remedy::Write(slots))) => {
                let doubtful = slots
                    .iter()
                    .filter_map(|slot| self.draft(slot))
                    .find(|draft| !draft.passes(policy.min_confidence))?;
                Some(doubtful.doubt(policy.min_confidence))
            }
            (_, Some(_)) => {
                Some("the fix would change an author's words; `comgen apply --interactive` offers it".to_owned())
            }
            (_, None) => None,
        }
    }

    /// The edits that repair all the findings that `policy` allows. They touch nothing but this method's comment.
    pub fn edits(&self, policy: Policy) -> Vec<Edit> {
        self.comment(policy).map(|comment| self.edits_for(comment, policy)).unwrap_or_default()
    }

    /// The edits that give the method `comment`, which may be a person's own version of [`Self::comment`].
    pub fn edits_for(&self, comment: Vec<u8>, policy: Policy) -> Vec<Edit> {
        let is_moved = self.remedies(policy).any(|remedy| *remedy == Remedy::Move);
        self.repair().map(|repair| repair.place(comment, is_moved)).unwrap_or_default()
    }

    /// The repaired comment. `None` if nothing is repaired.
    pub fn comment(&self, policy: Policy) -> Option<Vec<u8>> {
        self.remedies(policy).next()?;
        Some(self.edited(policy, None))
    }

    /// The edits that make the plain comment above the method its summary.
    pub fn promotion(&self) -> Option<Vec<Edit>> {
        let repair = self.repair()?;
        let (span, words) = repair.note.as_ref()?;
        let replacement = [self.edited(Policy::OFFER, Some(words)), repair.editor.line_break()].concat();
        Some(vec![Edit { span: *span, replacement }])
    }

    fn edited(&self, policy: Policy, summary: Option<&str>) -> Vec<u8> {
        let repair = self.repair().expect("a remedy is allowed only with a repair");
        let mut editor = repair.editor.clone();
        let remedies: Vec<&Remedy> = self.remedies(policy).collect();
        // Offsets and indexes refer to the comment as it was, so later parts are edited first.
        for remedy in remedies.iter().rev() {
            match remedy {
                Remedy::Reword(range, text) => editor.splice(range.clone(), text.as_bytes()),
                Remedy::Redraft(range, slot) => {
                    editor.replace_sentence(range.clone(), slot, &self.draft(slot).expect("it is ready").prose)
                }
                _ => {}
            }
        }
        for remedy in remedies.iter().rev() {
            match remedy {
                Remedy::RenameTag(index, subject) => editor.rename_tag(*index, subject),
                Remedy::NameTag(index, subject) => editor.name_tag(*index, subject),
                Remedy::RemoveTag(index) => editor.remove_tag(*index),
                Remedy::Write(_) | Remedy::Move | Remedy::Reword(..) | Remedy::Redraft(..) => {}
            }
        }
        let is_wanted =
            |slot: &Slot| remedies.iter().any(|remedy| matches!(remedy, Remedy::Write(slots) if slots.contains(slot)));
        for draft in self.drafts.iter().filter(|draft| is_wanted(&draft.slot)) {
            match summary.filter(|_| draft.slot == Slot::Summary) {
                Some(words) => editor.write(&draft.slot, words, &repair.order),
                None => editor.write(&draft.slot, &draft.prose, &repair.order),
            }
        }
        editor.finish(remedies.iter().any(|remedy| matches!(remedy, Remedy::Write(_) | Remedy::RemoveTag(_))))
    }

    fn remedies(&self, policy: Policy) -> impl Iterator<Item = &Remedy> {
        self.findings
            .iter()
            .filter(move |finding| self.fixes(finding, policy))
            .filter_map(|finding| finding.remedy.as_ref())
    }

    fn draft(&self, slot: &Slot) -> Option<&Draft> {
        self.drafts.iter().find(|draft| draft.slot == *slot)
    }

    fn repair(&self) -> Option<&Repair> {
        self.repair.as_ref()?.as_deref().ok()
    }
}

pub fn safely_edited<'a>(source: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Result<Vec<u8>> {
    let edited = apply_edits(source, edits);
    verify(source, &edited).map(|()| edited)
}

/// Confirms, by parsing both, that `edited` differs from `source` in comments only.
pub fn verify(source: &[u8], edited: &[u8]) -> Result<()> {
    let parse = |bytes: &[u8]| JavaFile::parse(bytes.to_vec(), TripleSlash::Comment);
    let (before, after) = rayon::join(|| parse(source), || parse(edited));
    let (before, after) = (before?, after?);
    let has_new_error = before.first_error.is_none() && after.first_error.is_some();
    ensure!(
        before.same_tokens(&after) && !has_new_error,
        "the edit would change more than comments, so it was left out"
    );
    Ok(())
}
