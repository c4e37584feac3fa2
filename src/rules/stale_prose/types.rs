//! Evidence from a result or a parameter whose type changed.

use super::change::Version;
use super::evidence::{Evidence, Seeker, Sign};
use super::phrases::{Word, is_spelled_as_name, spelled_like};
use crate::java::simple_name;
use crate::javadoc::Slot;
use crate::words::{self, Stems};

const NUMBERS: [&str; 12] =
    ["byte", "short", "int", "long", "float", "double", "Byte", "Short", "Integer", "Long", "Float", "Double"];
const CONTAINERS: [&str; 7] = ["List", "Set", "Map", "Collection", "Iterable", "Iterator", "Stream"];

impl Seeker<'_> {
    pub(super) fn types(&self) -> Option<Evidence> {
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
        let is_result = !matches!(self.passage.slot, Slot::Param(_));
        if self.keeps_promise(&old_type, &new_type, is_result) {
            return None;
        }
        let fact = format!("{fact} `{new_type}`, not `{old_type}`");
        // A summary may name the type for the sake of a parameter or the class.
        let still_there = Stems::of(
            after
                .iter()
                .chain(new.parameters.iter().map(|own| &own.type_name).filter(|_| self.passage.slot == Slot::Summary))
                .chain(new.parameters.iter().map(|own| &own.name))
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
            let is_exact = before.iter().any(|name| name.eq_ignore_ascii_case(word.text))
                && !new_type.to_lowercase().contains(&word.text.to_lowercase());
            let sign = match (is_exact, is_result) {
                (false, _) => Sign::TypeHinted,
                (true, true) => Sign::ReturnTypeNamed,
                (true, false) => Sign::ParameterTypeNamed,
            };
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
        let describes_result = self.passage.slot == Slot::Return
            || self.passage.slot == Slot::Summary
                && !self.comment.has_return_tag
                && self.passage.says_any(&["returns", "return", "gets", "get"]).is_some();
        let is_plural = |name: &str| {
            name.ends_with(']') || CONTAINERS.iter().any(|container| simple_name(name).ends_with(container))
        };
        let is_reshaped = is_plural(&old_type) != is_plural(&new_type)
            || [&old_type, &new_type].map(|name| name.starts_with(char::is_lowercase)) == [true, false]
                && !is_number(&new_type);
        match self.passage.slot {
            _ if describes_result && is_reshaped => self.about_sentence(Sign::ReturnShapeChanged, fact),
            _ if describes_result => {
                self.about_sentence(if is_alike { Sign::ReturnTypeAdjusted } else { Sign::ReturnKindChanged }, fact)
            }
            Slot::Param(_) if !is_alike => self.about_sentence(Sign::ParameterTypeChanged, fact),
            _ => None,
        }
    }

    /// Whether what was true of the old type is true of the new: a result may narrow, and a parameter may widen.
    fn keeps_promise(&self, old_type: &str, new_type: &str, is_result: bool) -> bool {
        let (before, after) = (type_words(old_type), type_words(new_type));
        let (old_name, new_name) = (simple_name(old_type), simple_name(new_type));
        let (narrow, wide) = if is_result { (new_name, old_name) } else { (old_name, new_name) };
        let is_type_variable = before.is_empty() || after.is_empty();
        // As from `FieldProperty` to `Property`.
        let is_shortened = old_type.ends_with(new_type);
        let keeps_arguments = type_words(&old_type.replacen(old_name, "", 1)).iter().all(|name| after.contains(name));
        is_type_variable
            || is_shortened
            || !is_result && wide == "Object"
            || keeps_arguments && (narrow == wide || (self.is_subtype)(narrow, wide))
    }
}

/// The names in a type, with words for what its syntax says. Boxing, packages and wildcards make no difference.
fn type_words(type_name: &str) -> Vec<String> {
    let spelled = type_name.replace("[]", " array ").replace("...", " array ");
    let names = spelled.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).map(simple_name);
    let kept = names.filter(|name| name.len() > 1 && !["extends", "super"].contains(name));
    let plain = kept.flat_map(|name| match name {
        "boolean" | "Boolean" => vec!["boolean".to_owned(), "true".to_owned(), "false".to_owned()],
        "char" | "Character" => vec!["char".to_owned(), "character".to_owned()],
        "int" | "Integer" => vec!["int".to_owned(), "integer".to_owned()],
        _ => vec![if NUMBERS.contains(&name) { name.to_lowercase() } else { name.to_owned() }],
    });
    plain.collect()
}
