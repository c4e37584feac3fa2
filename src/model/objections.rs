//! Checks a sentence of the model's against the method that it is about.

use std::collections::{BTreeSet, HashSet};

use super::polish::is_compound;
use crate::context::{Context, Sketch};
use crate::java::{JavaFile, Method};
use crate::javadoc::Slot;
use crate::words::{self, Stems, is_filler, opposites};

const NAMES_READ: usize = 2000;
const ALWAYS_KNOWN: [&str; 8] = ["null", "true", "false", "this", "String", "Object", "NaN", "int"];

/// What a sentence about one method is checked against.
pub(super) struct Facts {
    /// The identifiers of the method, and the names of its class and supertypes.
    pub names: BTreeSet<String>,
    /// The whole identifiers and words of the method and its context.
    known: Stems,
    name: Stems,
    /// The words of the method, its class's name and the fields that it uses.
    own_words: Stems,
    /// The words in the names of its neighbours.
    neighbour_names: Stems,
    has_parameters: bool,
}

impl Facts {
    pub(super) fn of(file: &JavaFile, method: &Method, sketch: &Sketch, context: &Context) -> Self {
        let types =
            file.enclosing_types(method).flat_map(|declared| declared.supertypes.iter().chain([&declared.name]));
        let tokens = file.tokens(method).take(NAMES_READ).map(|token| token.text.into_owned());
        let texts: Vec<String> = tokens.chain(types.cloned()).collect();
        let names: BTreeSet<String> = texts.iter().flat_map(|text| identifiers(text)).map(str::to_owned).collect();

        let shown = context.neighbours.iter().chain(&context.callee).flat_map(|other| &other.method.prose);
        let tags = context.tags.iter().map(|(_, tag)| *tag);
        let fields = context.fields.iter().map(|(_, summary)| summary.as_str());
        let prose = shown
            .chain(tags)
            .map(|(_, prose)| prose.as_str())
            .chain(fields.clone())
            .chain([context.class_summary, &context.note]);
        // A neighbour's parameter is no part of this method, though the context names it.
        let parameters = context.neighbours.iter().flat_map(|other| &other.method.sketch.parameters);
        let foreign = Stems::of_whole(parameters.map(|parameter| parameter.name.as_str()));
        let in_context = prose.flat_map(identifiers).filter(|word| !foreign.contains(word));
        let known = Stems::of_whole(in_context.chain(names.iter().map(String::as_str)).chain(ALWAYS_KNOWN));
        Self {
            has_parameters: !method.parameters.is_empty(),
            known,
            name: sketch.name_stems.clone(),
            own_words: Stems::of(names.iter().map(String::as_str).chain(fields).chain([context.note.as_str()])),
            neighbour_names: Stems::of(context.neighbours.iter().map(|other| &other.method.sketch.name)),
            // A run holds the facts of every method at once, and only these names can be misspelt.
            names: names
                .into_iter()
                .filter(|name| name.contains(|c: char| c.is_ascii_uppercase() || c == '_'))
                .collect(),
        }
    }

    /// What is wrong with `prose`, in words that follow "the model's summary".
    pub(super) fn objection(&self, slot: &Slot, prose: &str) -> Option<String> {
        let lower = prose.to_lowercase();
        let words: Vec<&str> = words::alphanumeric(&lower).collect();
        if stops_early(prose, &words) {
            Some("stops in the middle of a sentence".to_owned())
        } else if repeats_itself(prose) {
            Some("repeats itself".to_owned())
        } else if *slot == Slot::Summary && self.denies_signature(&lower) {
            Some("does not fit the method's parameters".to_owned())
        } else if let Some(name) = self.absent_name(prose) {
            Some(format!("names `{name}`, which is not in the method or its context"))
        } else {
            self.opposite(slot, prose)
                .map(|word| format!("says `{word}`, which is the opposite of what the method does"))
        }
    }

    /// Whether `word` names what a neighbour does, and has no ground in this method.
    fn is_borrowed(&self, word: &str) -> bool {
        self.neighbour_names.contains(word) && !self.own_words.contains(word)
    }

    fn denies_signature(&self, summary: &str) -> bool {
        let takes_nothing = ["default constructor", "no-arg", "empty constructor"];
        if self.has_parameters {
            takes_nothing.iter().any(|phrase| summary.contains(phrase))
        } else {
            ["the given", "the supplied", "the provided"].iter().any(|phrase| summary.contains(phrase))
        }
    }

    fn absent_name<'prose>(&self, prose: &'prose str) -> Option<&'prose str> {
        named(prose).find(|name| !self.known.contains(name) && !self.own_words.contains(name))
    }

    fn opposite<'prose>(&self, slot: &Slot, prose: &'prose str) -> Option<&'prose str> {
        // What `decode` takes is rightly called encoded, so only a summary and a result must agree with the name.
        let follows_name = matches!(slot, Slot::Summary | Slot::Return);
        let said = Stems::of([prose]);
        words::alphanumeric(prose).find(|word| {
            opposites(word).filter(|other| !said.contains(other)).any(|other| {
                // The name says it most surely. For the rest of the code, the word must have no ground at all.
                follows_name
                    && self.name.contains(other)
                    && !self.name.contains(word)
                    && (!self.own_words.contains(word) || self.neighbour_names.contains(word))
                    || self.is_borrowed(word) && self.own_words.contains(other)
            })
        })
    }
}

/// The names and numbers in `prose`.
fn named(prose: &str) -> impl Iterator<Item = &str> {
    prose.split('`').enumerate().flat_map(|(index, span)| {
        identifiers(span).filter(move |word| {
            index % 2 == 1 || is_compound(word) || word.parse::<u32>().is_ok_and(|number| number > 1)
        })
    })
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn stops_early(prose: &str, words: &[&str]) -> bool {
    let count = |mark| prose.matches(mark).count();
    let is_dangling = !prose.ends_with(['`', ')'])
        && words
            .last()
            .is_none_or(|last| ["the", "an", "and", "or", "if", "that", "whether", "given", "which"].contains(last));
    is_dangling && !prose.ends_with("is given")
        || count('`') % 2 == 1
        || count('"') % 2 == 1
        || count('(') != count(')')
}

/// Finds "the name of the name", "keys and keys", and a phrase that comes back.
fn repeats_itself(prose: &str) -> bool {
    let content: Vec<&str> = identifiers(prose).filter(|word| !is_filler(word)).collect();
    let returns_at_once = |length: usize| content.windows(2 * length).any(|run| run[..length] == run[length..]);
    // Sound sentences do say three words twice, as in "true if the list is empty, false if the list is not".
    let runs: Vec<&[&str]> = content.windows(4).collect();
    (1..=3).any(returns_at_once) || runs.iter().collect::<HashSet<_>>().len() < runs.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Outline;
    use crate::java::TripleSlash;

    #[test]
    fn each_kind_of_fault_is_found() {
        let source = "class Range { /** Finds the minimum. */ int min(int low) { return 0; } int max(int startIndex) { return a; } }";
        let file = JavaFile::parse(source.into(), TripleSlash::Comment).unwrap();
        let (method, outline) = (&file.methods[1], Outline::of(&file));
        let facts =
            Facts::of(&file, method, &Sketch::of(&file, method), &Context::gather(&file, method, &outline, &[]));
        for (prose, fault) in [
            ("finds the maximum after startIndex in this `Range`", ""),
            ("finds the minimum", "opposite"),
            ("finds the maximum after endIndex", "names `endIndex`"),
            ("finds the maximum above `low`", "names `low`"),
            ("default constructor", "parameters"),
            ("finds the value of the value", "repeats"),
            ("finds the maximum of the", "stops"),
        ] {
            let objection = facts.objection(&Slot::Summary, prose).unwrap_or_default();
            assert!(objection.contains(fault) && objection.is_empty() == fault.is_empty(), "{prose}: {objection}");
        }
    }
}
