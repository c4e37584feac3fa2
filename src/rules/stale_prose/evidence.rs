//! The signs, in a diff, that a passage has become false.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::change::{Change, Version};
use super::phrases::{Passage, Word};
use crate::java::{Token, simple_name};
use crate::javadoc::Slot;
use crate::words::{self, Stems, is_filler, opposites};

const NUMBERS: [&str; 12] =
    ["byte", "short", "int", "long", "float", "double", "Byte", "Short", "Integer", "Long", "Float", "Double"];
const UNITS: [&str; 12] = [
    "nanoseconds",
    "nanos",
    "microseconds",
    "micros",
    "milliseconds",
    "millis",
    "seconds",
    "minutes",
    "hours",
    "days",
    "bytes",
    "bits",
];
const NOT_NULL: [&str; 7] =
    ["never null", "not null", "non null", "not be null", "never be null", "cannot be null", "never returns null"];
const MAY_BE_NULL: [&str; 6] = ["may be null", "can be null", "or null", "null for", "null to", "nullable"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sign {
    /// The passage names the type that the method returned.
    ReturnTypeNamed,
    /// The method returns something of another kind, and the passage does not name either.
    ReturnKindChanged,
    /// The method returns another type of a like name or kind.
    ReturnTypeAdjusted,
    ParameterTypeNamed,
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

const MAX_EVIDENCE: usize = 40;

pub(super) fn gather(change: &Change, passages: &[Passage]) -> Vec<Evidence> {
    let new_stems = change.new.all_stems();
    let mut found = Vec::new();
    for passage in passages.iter().take(MAX_EVIDENCE) {
        let seeker = Seeker { change, passage, new_stems: &new_stems };
        found.extend(
            [seeker.null(), seeker.types(), seeker.exception(), seeker.bound(), seeker.condition()]
                .into_iter()
                .flatten(),
        );
        found.extend(passage.words.iter().take(300).filter_map(|word| seeker.name(word)));
        found.extend(passage.first_sentence().take(100).filter_map(|word| seeker.word(word)));
    }
    found.truncate(MAX_EVIDENCE);
    found
}

struct Seeker<'a> {
    change: &'a Change<'a>,
    passage: &'a Passage<'a>,
    new_stems: &'a Stems,
}

impl Seeker<'_> {
    fn evidence(&self, sign: Sign, phrase: &[Word], fact: String, replacement: Option<String>) -> Option<Evidence> {
        let phrase = phrase.first()?.range.start..phrase.last()?.range.end;
        let proposal = replacement
            .map_or(Proposal::Redraft(self.passage.sentence.clone()), |text| Proposal::Replace(phrase.clone(), text));
        Some(Evidence { sign, slot: self.passage.slot.clone(), phrase, fact, proposal })
    }

    fn about_sentence(&self, sign: Sign, fact: String) -> Option<Evidence> {
        let sentence = self.passage.sentence.clone();
        Some(Evidence {
            sign,
            slot: self.passage.slot.clone(),
            phrase: sentence.clone(),
            fact,
            proposal: Proposal::Redraft(sentence),
        })
    }

    fn types(&self) -> Option<Evidence> {
        let (old, new) = (self.change.old.method, self.change.new.method);
        let type_of = |version: &Version, name: &str| {
            version.method.parameters.iter().find(|own| own.name == name).map(|own| own.type_name.clone())
        };
        let (old_type, new_type, fact) = match &self.passage.slot {
            Slot::Summary | Slot::Return => {
                (old.return_type.clone()?, new.return_type.clone()?, "the method now returns".to_owned())
            }
            Slot::Param(name) => {
                (type_of(&self.change.old, name)?, type_of(&self.change.new, name)?, format!("`{name}` is now"))
            }
            Slot::Throws(_) => return None,
        };
        let (before, after) = (type_words(&old_type), type_words(&new_type));
        // Type arguments that were only added, and a type variable in place of a class, leave the prose true.
        if before.iter().all(|name| after.contains(name)) && simple_name(&old_type) == simple_name(&new_type)
            || after.is_empty()
            || before.is_empty()
        {
            return None;
        }
        let (fact, is_result) =
            (format!("{fact} `{new_type}`, not `{old_type}`"), !matches!(self.passage.slot, Slot::Param(_)));
        // A summary may name the type for the sake of a parameter or the class.
        let still_there = Stems::of(
            after
                .iter()
                .chain(new.parameters.iter().map(|own| &own.type_name).filter(|_| self.passage.slot == Slot::Summary))
                .chain([&new.name]),
        );
        let gone = Stems::of(&before);
        let names_it = |word: &&Word| {
            let is_whole = before.iter().any(|name| name.eq_ignore_ascii_case(word.text) && !after.contains(name));
            (is_whole && (word.is_code || is_spelled_as_name(word.text))
                || gone.contains(word.text)
                    && !still_there.contains(word.text)
                    && !word.text.to_lowercase().starts_with("object"))
                && word.text.len() > 2
        };
        if let Some(word) = self.passage.first_sentence().find(names_it) {
            let successors: Vec<&String> =
                after.iter().filter(|name| !before.contains(name) && name.len() > 2).collect();
            let replacement = successors.first().filter(|_| {
                !["true", "false"].contains(&word.text)
                    && before.iter().any(|name| name.eq_ignore_ascii_case(word.text))
            });
            let sign = if is_result { Sign::ReturnTypeNamed } else { Sign::ParameterTypeNamed };
            return self.evidence(
                sign,
                std::slice::from_ref(word),
                fact,
                replacement.map(|name| spelled_like(word, name)),
            );
        }
        let is_number = |name: &str| NUMBERS.contains(&name);
        let last_word = |name: &str| words::alphanumeric(simple_name(name)).last().map(str::to_lowercase);
        let is_alike = is_number(&old_type) && is_number(&new_type)
            || last_word(&old_type) == last_word(&new_type)
            || Stems::of(&before).overlap(&Stems::of(&after)) >= 0.5;
        match self.passage.slot {
            Slot::Return => {
                self.about_sentence(if is_alike { Sign::ReturnTypeAdjusted } else { Sign::ReturnKindChanged }, fact)
            }
            Slot::Param(_) if !is_alike => self.about_sentence(Sign::ParameterTypeChanged, fact),
            _ => None,
        }
    }

    fn null(&self) -> Option<Evidence> {
        let Change { old, new, .. } = self.change;
        let said = self.passage.find("null")?;
        let denial = self.passage.says_any(&NOT_NULL);
        let returns_null =
            |version: &Version| [["return", "null"], [":", "null"], ["?", "null"]].iter().any(|run| version.has(run));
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

    /// `stale-throws` covers the checked exceptions. This is for the unchecked ones that the body threw.
    fn exception(&self) -> Option<Evidence> {
        let (Slot::Throws(name), Some(tag)) = (&self.passage.slot, self.passage.tag) else { return None };
        let (Change { old, new, .. }, name) = (self.change, simple_name(name));
        if !old.has(&["throw", "new", name]) || new.reaches(&[name]) {
            return None;
        }
        if old.method.throws.iter().any(|declared| simple_name(declared) == name) {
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
            None if new.tokens.windows(2).any(|call| call[1].kind == "(" && !old.has(&[&call[0].text, "("])) => {
                return None;
            }
            None => (Sign::ExceptionGone, format!("the method no longer throws `{name}`"), Proposal::RemoveTag(tag)),
        };
        Some(Evidence { proposal, ..self.about_sentence(sign, fact)? })
    }

    fn bound(&self) -> Option<Evidence> {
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

    fn condition(&self) -> Option<Evidence> {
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

    /// An identifier, constant, number or literal that the passage gives exactly.
    fn name(&self, word: &Word) -> Option<Evidence> {
        let Change { old, new, .. } = self.change;
        let is_number = word.text.starts_with(|c: char| c.is_ascii_digit());
        let is_it = |token: &Token| value(token) == word.text;
        let was_there = old
            .tokens
            .iter()
            .any(|token| is_it(token) && (token.kind.ends_with("identifier") || token.kind.ends_with("literal")));
        let is_exact = word.is_code && word.text != "null" || is_spelled_as_name(word.text) || is_number;
        let is_parameter = old.method.parameters.iter().any(|parameter| parameter.name == word.text);
        // A plain lower-case word in code is as often a package's name, or a variable of an example.
        let is_vague = !is_parameter && !is_number && word.text.len() < 4;
        let is_still_there =
            new.all_tokens().any(|token| is_it(token) || !word.is_code && value(token).eq_ignore_ascii_case(word.text));
        if !is_exact || is_vague || !was_there || is_still_there || old.locals.contains(word.text) && !is_parameter {
            return None;
        }
        let successor =
            self.change.swaps().find(|(gone, come)| is_it(gone) && gone.kind == come.kind).map(|(_, come)| value(come));
        // A variable's type, or `var`, is how the method works and not what it does.
        let declares_local = |pair: &[Token]| {
            !is_it(&pair[0])
                || old.locals.contains(&*pair[1].text)
                    && pair[0].range.start > old.method.body.as_ref().map_or(0, |body| body.start)
        };
        if successor.as_deref() == Some("var") || old.tokens.windows(2).all(declares_local) {
            return None;
        }
        match successor
            .filter(|text| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) && !text.is_empty())
        {
            Some(come) => self.evidence(
                Sign::NameReplaced,
                std::slice::from_ref(word),
                format!("the code now has `{come}` in its place"),
                Some(come),
            ),
            // A number that has gone has most often been given a name.
            None if is_number => None,
            None => {
                self.evidence(Sign::NameGone, std::slice::from_ref(word), "the code no longer uses it".to_owned(), None)
            }
        }
    }

    /// A plain word that was part of a name in the code.
    fn word(&self, word: &Word) -> Option<Evidence> {
        let Change { old, .. } = self.change;
        if word.text.len() < 3 || is_filler(word.text) || is_spelled_as_name(word.text) {
            return None;
        }
        let unit = |text: &str| {
            UNITS.iter().find(|unit| unit.eq_ignore_ascii_case(text)).map(|unit| &unit[..unit.len().min(4)])
        };
        let is_same = |part: &str| {
            words::stem(part) == words::stem(word.text) || unit(part).is_some() && unit(part) == unit(word.text)
        };
        let holds = |token: &Token| {
            (token.kind.ends_with("identifier") || ["true", "false"].contains(&token.kind))
                && !old.locals.contains(&*token.text)
                && words::alphanumeric(&token.text).any(is_same)
        };
        let gone = old.tokens.iter().find(|token| holds(token))?;
        // A summary's verb and a result's `true` leave the code in every tidying, and stay right.
        let is_telling = !["true", "false"].contains(&word.text)
            && (self.passage.slot != Slot::Summary || word.range != self.passage.words[0].range);
        for (gone, come) in self.change.swaps().filter(|(gone, _)| holds(gone)) {
            let added: Vec<&str> =
                words::alphanumeric(&come.text).filter(|part| !Stems::of([&gone.text]).contains(part)).collect();
            let is_reversal = |part: &&&str| {
                opposites(word.text).any(|other| words::stem(other) == words::stem(part))
                    || unit(part).is_some() && unit(word.text).is_some()
            };
            let fact = format!("`{}` has become `{}`", gone.text, come.text);
            let is_said =
                |part: &str| self.passage.words.iter().any(|said| words::stem(said.text) == words::stem(part));
            match (added.iter().find(is_reversal), &added[..]) {
                (Some(part), _) if !is_said(part) && !self.change.new.tokens.iter().any(holds) => {
                    return self.evidence(
                        Sign::MeaningReversed,
                        std::slice::from_ref(word),
                        fact,
                        Some(reversed(word, part)),
                    );
                }
                (None, [part]) if is_telling && *part != "var" && !self.new_stems.contains(word.text) => {
                    return self.evidence(
                        Sign::WordReplaced,
                        std::slice::from_ref(word),
                        fact,
                        Some(spelled_like(word, part)),
                    );
                }
                _ => {}
            }
        }
        let fact = format!("the code no longer uses `{}`", gone.text);
        (is_telling && !self.new_stems.contains(word.text))
            .then(|| self.evidence(Sign::WordGone, std::slice::from_ref(word), fact, None))?
    }
}

/// The names in a type, with words for what its syntax says. Boxing, packages and wildcards make no difference.
fn type_words(type_name: &str) -> Vec<String> {
    let spelled = type_name.replace("[]", " array ").replace("...", " array ");
    let names = spelled.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).map(simple_name);
    let kept = names.filter(|name| name.len() > 1 && !["extends", "super"].contains(name));
    let plain = kept.flat_map(|name| match name {
        "boolean" | "Boolean" => vec!["boolean".to_owned(), "true".to_owned(), "false".to_owned()],
        "int" | "Integer" => vec!["int".to_owned(), "integer".to_owned()],
        _ => vec![if NUMBERS.contains(&name) { name.to_lowercase() } else { name.to_owned() }],
    });
    plain.collect()
}

fn is_spelled_as_name(word: &str) -> bool {
    word.contains('_') || word.chars().skip(1).any(|c| c.is_ascii_uppercase())
}

/// A literal as prose would give it: `30_000L` is `30000`, and `"UTF8"` is `UTF8`.
fn value(token: &Token) -> String {
    match token.kind {
        "decimal_integer_literal" => token.text.replace(['_', 'l', 'L'], ""),
        _ => token.text.trim_matches('"').to_owned(),
    }
}

/// `name` as a name if `word` is one, and else as a plain word.
fn spelled_like(word: &Word, name: &str) -> String {
    let is_plain = !word.is_code && word.text.chars().all(|c| c.is_ascii_lowercase());
    if is_plain && words::alphanumeric(name).count() == 1 { name.to_lowercase() } else { name.to_owned() }
}

/// The word for `part` of a name, to stand where its opposite `word` stood.
fn reversed(word: &Word, part: &str) -> String {
    let part = part.to_lowercase();
    let mut text = match part.as_str() {
        "min" | "max" if word.text.len() > 3 => part + "imum",
        "nanos" | "micros" | "millis" => part + "econds",
        _ if word.text.ends_with('s') && !part.ends_with('s') => part + "s",
        _ => part,
    };
    if word.text.starts_with(char::is_uppercase) {
        text[..1].make_ascii_uppercase();
    }
    text
}
