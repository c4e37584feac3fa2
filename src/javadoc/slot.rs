//! The parts of a comment that hold prose.

use serde::{Deserialize, Serialize};

use super::{Javadoc, Tag, first_sentence};
use crate::java::{Method, simple_name};

/// One part of a comment. Code decides which slots a method has, and the model writes the prose of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slot {
    Summary,
    /// A parameter's name, or a type parameter's name between angle brackets.
    Param(String),
    Return,
    Throws(String),
}

impl Slot {
    pub fn of(tag: &Tag) -> Option<Self> {
        match tag.name.as_str() {
            "param" => Some(Self::Param(tag.subject.clone())),
            "return" => Some(Self::Return),
            _ => tag.is_throws().then(|| Self::Throws(tag.subject.clone())),
        }
    }

    /// The tags that the signature of `method` calls for, in Javadoc's order.
    pub fn of_signature(method: &Method) -> Vec<Self> {
        let type_parameters = method.type_parameters.iter().map(|name| Self::Param(format!("<{name}>")));
        let parameters = method.parameters.iter().map(|parameter| Self::Param(parameter.name.clone()));
        let result = method.return_type.as_ref().map(|_| Self::Return);
        type_parameters.chain(parameters).chain(result).chain(method.throws.iter().cloned().map(Self::Throws)).collect()
    }

    /// Whether both are one part of a comment. An exception may be named with or without its package.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Throws(ours), Self::Throws(theirs)) => simple_name(ours) == simple_name(theirs),
            _ => self == other,
        }
    }

    /// What stands before the prose, such as `@param count`.
    pub fn label(&self) -> String {
        match self {
            Self::Summary => String::new(),
            Self::Param(name) => format!("@param {name}"),
            Self::Return => "@return".to_owned(),
            Self::Throws(name) => format!("@throws {name}"),
        }
    }
}

impl Javadoc {
    pub fn tag(&self, slot: &Slot) -> Option<&Tag> {
        self.tags.iter().find(|tag| Slot::of(tag).is_some_and(|own| own.matches(slot)))
    }

    /// The first sentence of each slot that has one.
    pub fn prose(&self) -> Vec<(Slot, String)> {
        let tags = self.tags.iter().filter_map(|tag| Some((Slot::of(tag)?, first_sentence(&tag.text))));
        let all = [(Slot::Summary, first_sentence(&self.description))].into_iter().chain(tags);
        all.filter(|(_, prose)| !prose.is_empty() && !prose.contains("{@")).collect()
    }
}
