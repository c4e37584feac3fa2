//! Evidence from a changed contract: `null`, exceptions, bounds and conditions.

use super::change::{Change, Version};
use super::evidence::{Evidence, Proposal, Seeker, Sign};
use crate::java::{Token, simple_name};
use crate::javadoc::Slot;

const NOT_NULL: [&str; 7] =
    ["never null", "not null", "non null", "not be null", "never be null", "cannot be null", "never returns null"];
const MAY_BE_NULL: [&str; 6] = ["may be null", "can be null", "or null", "null for", "null to", "nullable"];

impl Seeker<'_> {
    pub(super) fn null(&self) -> Option<Evidence> {
        let Change { old, new, .. } = self.change;
        let said = self.passage.find("null")?;
        let denial = self.passage.says_any(&NOT_NULL);
        match &self.passage.slot {
            Slot::Summary | Slot::Return if denial.is_some() => {
                let fact = "the method now returns `null`".to_owned();
                (new.has(&["return", "null"]) && !old.reaches(&["null"]))
                    .then(|| self.evidence(Sign::NullNowReturned, denial?, fact, None))?
            }
            Slot::Summary | Slot::Return => {
                let is_optional = |version: &Version| {
                    version.method.return_type.as_deref().is_some_and(|name| simple_name(name).starts_with("Optional"))
                };
                if is_optional(new) && !is_optional(old) {
                    return self.evidence(
                        Sign::NullNoLongerReturned,
                        said,
                        "the method now returns `Optional`".to_owned(),
                        Some(if said[0].is_code { "Optional.empty()" } else { "empty" }.to_owned()),
                    );
                }
                // Only a result that is plainly something else shows that `null` has gone. A call may still give it.
                let successor = (1..new.tokens.len())
                    .filter(|&at| ["return", "throw"].contains(&new.tokens[at - 1].kind))
                    .find_map(|at| {
                        let statement: Vec<&str> = new.tokens[at - 1..]
                            .iter()
                            .take_while(|token| token.kind != ";")
                            .map(|token| &*token.text)
                            .collect();
                        let is_plain = statement[0] == "throw"
                            || statement
                                .iter()
                                .any(|text| text.to_lowercase().contains("empty") || ["\"\"", "0"].contains(text));
                        (is_plain && !old.has(&statement)).then(|| statement[0])
                    })?;
                let still_gives_null = returns_null(new)
                    || new.reaches(&["return", "null"])
                    || new.reaches(&["=", "null"])
                    || new.reaches(&["(", "null"]);
                let fact = format!(
                    "the method now {} instead",
                    if successor == "throw" { "throws" } else { "returns an empty value" }
                );
                (returns_null(old) && !still_gives_null).then(|| {
                    self.evidence(
                        Sign::NullNoLongerReturned,
                        said,
                        fact,
                        (successor != "throw").then(|| "empty".to_owned()),
                    )
                })?
            }
            Slot::Param(name) => {
                let refuses = |version: &Version| {
                    ["requireNonNull", "checkNotNull", "notNull"].iter().any(|check| version.has(&[check, "(", name]))
                        || version.has(&[name, "==", "null", ")", "{", "throw"])
                        || version.has(&[name, "==", "null", ")", "throw"])
                };
                let allowance = self
                    .passage
                    .says_any(&MAY_BE_NULL)
                    .filter(|_| denial.is_none() && refuses(new) && !refuses(old))?;
                let replacement =
                    (allowance.len() == 3 && !allowance[2].is_code).then(|| "must not be null".to_owned());
                self.evidence(
                    Sign::NullNowRefused,
                    allowance,
                    format!("the method now refuses a `null` for `{name}`"),
                    replacement,
                )
            }
            Slot::Throws(_) => None,
        }
    }

    pub(super) fn unsaid_null(&self) -> Option<Evidence> {
        let Change { old, new, .. } = self.change;
        let is_new = self.passage.slot == Slot::Return
            && !self.comment.says_null
            && returns_null(new)
            && !old.all_stems().contains("null");
        is_new.then(|| self.about_sentence(Sign::NullUnsaid, "the method can now return `null`".to_owned()))?
    }

    /// `stale-throws` covers the checked exceptions. This is for the unchecked ones that the body threw.
    pub(super) fn exception(&self) -> Option<Evidence> {
        let (Slot::Throws(name), Some(tag)) = (&self.passage.slot, self.passage.tag) else { return None };
        let (Change { old, new, .. }, name) = (self.change, simple_name(name));
        if !old.has(&["throw", "new", name]) || new.reaches(&[name]) {
            return None;
        }
        if old.method.throws.iter().any(|declared| simple_name(declared) == name) {
            return None;
        }
        let throws_subclass =
            |run: &[Token]| run[0].kind == "throw" && run[1].kind == "new" && (self.is_subtype)(&run[2].text, name);
        if new.tokens.windows(3).any(throws_subclass) {
            return None;
        }
        let mut swaps =
            self.change.swaps().filter(|(gone, come)| gone.text == name && new.has(&["throw", "new", &come.text]));
        let (sign, fact, proposal) = match swaps.next() {
            Some((_, come)) => (
                Sign::ExceptionReplaced,
                format!("the method now throws `{}`, not `{name}`", come.text),
                Proposal::RenameTag(tag, come.text.to_string()),
            ),
            // A new call may be a check, in another class, that throws the same.
            None if self.change.may_delegate() => return None,
            None => (Sign::ExceptionGone, format!("the method no longer throws `{name}`"), Proposal::RemoveTag(tag)),
        };
        Some(Evidence { proposal, ..self.about_sentence(sign, fact)? })
    }

    pub(super) fn bound(&self) -> Option<Evidence> {
        self.change.swapped_comparisons().find_map(|(old, new)| {
            let text = |tokens: &[Token]| tokens.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ");
            let fact = format!("`{}` has become `{}`", text(old), text(new));
            let is_about_it = match &self.passage.slot {
                Slot::Param(name) => old.iter().any(|token| token.text == *name),
                _ => true,
            };
            let wordings = |operator: &str| match operator {
                "<" => ["less than", "negative", "non negative", "before", "exclusive"],
                "<=" => ["less than or equal to", "not positive", "positive", "at or before", "inclusive"],
                ">" => ["greater than", "positive", "not positive", "after", "exceeds"],
                _ => ["greater than or equal to", "non negative", "negative", "at or after", "reaches"],
            };
            // The longest wording is tried first, since "less than" is also the start of "less than or equal to".
            let (before, after) = (wordings(old[1].kind), wordings(new[1].kind));
            let mut pairs: Vec<_> = before.iter().zip(after).collect();
            pairs.sort_by_key(|(said, _)| std::cmp::Reverse(said.len()));
            let (phrase, replacement) =
                pairs.into_iter().find_map(|(said, right)| Some((self.passage.find(said)?, right)))?;
            let is_already_right = self.passage.find(replacement).is_some_and(|right| right.len() > phrase.len());
            (is_about_it && !is_already_right)
                .then(|| self.evidence(Sign::BoundChanged, phrase, fact, Some(replacement.replace("non ", "non-"))))?
        })
    }

    pub(super) fn condition(&self) -> Option<Evidence> {
        let Change { old, new, .. } = self.change;
        let said = self
            .passage
            .says_any(&["true", "whether"])
            .filter(|_| matches!(self.passage.slot, Slot::Summary | Slot::Return))?;
        // Without its negations the code is the same, and it has one more or one fewer of them.
        let plain = |version: &Version| {
            version
                .tokens
                .iter()
                .filter(|token| token.kind != "!")
                .map(|token| token.text.replace("!=", "=="))
                .collect::<Vec<_>>()
        };
        let negations =
            |version: &Version| version.tokens.iter().filter(|token| ["!", "!="].contains(&token.kind)).count();
        let is_flipped =
            new.method.statement_count == 1 && negations(old).abs_diff(negations(new)) == 1 && plain(old) == plain(new);
        let replacement = (said[0].text == "true" && self.passage.find("false").is_none()).then(|| "false".to_owned());
        is_flipped.then(|| {
            self.evidence(Sign::ConditionFlipped, said, "the condition is now negated".to_owned(), replacement)
        })?
    }
}

fn returns_null(version: &Version) -> bool {
    [["return", "null"], [":", "null"], ["?", "null"]].iter().any(|run| version.has(run))
}
