//! Evidence from names, literals and words that were replaced or have left the code.

use super::change::Change;
use super::evidence::{Evidence, Seeker, Sign};
use super::phrases::{Word, is_spelled_as_name, spelled_like};
use crate::java::Token;
use crate::javadoc::Slot;
use crate::words::{self, Stems, is_filler, opposites};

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

impl Seeker<'_> {
    /// An identifier, constant, number or literal that the passage gives exactly.
    pub(super) fn name(&self, word: &Word) -> Option<Evidence> {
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
        let is_in_signature =
            old.tokens.iter().any(|token| is_it(token) && token.range.start < old.method.signature_end());
        if self.change.only_delegates() && !is_in_signature {
            return None;
        }
        let is_capital = |token: &Token| token.text.starts_with(char::is_uppercase);
        let mut swaps = self.change.swaps_in_place().filter(|(gone, come)| is_it(gone) && gone.kind == come.kind);
        let swap = swaps.find(|(gone, come)| is_capital(gone) == is_capital(come) || come.text == "var");
        // A type variable, a subtype that is named after its parent, and a respelt constant leave the prose true.
        let is_as_true = |(gone, come): (&Token, &Token)| match gone.kind {
            "type_identifier" => come.text.len() <= 2 || come.text.ends_with(&*gone.text),
            _ => !is_parameter && gone.text.replace('_', "") == come.text.replace('_', ""),
        };
        if swap.is_some_and(is_as_true) || self.is_still_covered(word.text) {
            return None;
        }
        let successor = swap.map(|(_, come)| value(come));
        // A variable's type, or `var`, is how the method works and not what it does.
        let declares_local = |pair: &[Token]| {
            !is_it(&pair[0]) || old.locals.contains(&*pair[1].text) && pair[0].range.start > old.method.signature_end()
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

    /// Whether the type `name` gave way to a subtype, or in a parameter's tag to a supertype.
    fn is_still_covered(&self, name: &str) -> bool {
        let is_parameter = matches!(self.passage.slot, Slot::Param(_));
        let mut swaps = self.change.swaps().filter(|(gone, _)| gone.kind == "type_identifier" && gone.text == name);
        swaps
            .any(|(_, come)| (self.is_subtype)(&come.text, name) || is_parameter && (self.is_subtype)(name, &come.text))
    }

    /// A plain word that was part of a name in the code.
    pub(super) fn word(&self, word: &Word) -> Option<Evidence> {
        let Change { old, .. } = self.change;
        if self.change.only_delegates() || word.text.len() < 3 || is_filler(word.text) || is_spelled_as_name(word.text)
        {
            return None;
        }
        // "true if it is open" gives a condition, which stays right when a constant result flips.
        if ["true", "false"].contains(&word.text) && self.passage.says_any(&["true if", "false if"]).is_some() {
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
        let gone = old.tokens.iter().find(|token| holds(token)).filter(|gone| !self.is_still_covered(&gone.text))?;
        // A summary's verb and a result's `true` leave the code in every tidying, and stay right.
        let is_telling = !["true", "false"].contains(&word.text)
            && (self.passage.slot != Slot::Summary || word.range != self.passage.words[0].range);
        // `checkClosed` and `checkOpen` are two names for one guard.
        let is_guard =
            |token: &Token| ["check", "ensure", "assert", "require"].iter().any(|verb| token.text.starts_with(verb));
        for (gone, come) in self.change.swaps().filter(|(gone, _)| holds(gone) && !is_guard(gone)) {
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

/// A literal as prose would give it: `30_000L` is `30000`, and `"UTF8"` is `UTF8`.
fn value(token: &Token) -> String {
    match token.kind {
        "decimal_integer_literal" => token.text.replace(['_', 'l', 'L'], ""),
        _ => token.text.trim_matches('"').to_owned(),
    }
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
