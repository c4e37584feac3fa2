//! The parts of a comment that hold prose.

use serde::{Deserialize, Serialize};

use super::{Javadoc, Tag, first_sentence};
use crate::java::{JavaFile, Method, simple_name};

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

    /// The slots of a whole new comment for `method`, in Javadoc's order.
    pub fn all_of(file: &JavaFile, method: &Method) -> Vec<Self> {
        let mut slots = vec![Self::Summary];
        slots.extend(method.type_parameters.iter().map(|name| Self::Param(format!("<{name}>"))));
        slots.extend(method.parameters.iter().map(|parameter| Self::Param(parameter.name.clone())));
        slots.extend(method.return_type.as_ref().map(|_| Self::Return));
        let escaping = file.escaping_exceptions(method).into_iter().filter(|name| file.is_surely_unchecked(method, name));
        let mut thrown: Vec<String> = Vec::new();
        for name in method.throws.iter().cloned().chain(escaping) {
            if thrown.iter().all(|earlier| simple_name(earlier) != simple_name(&name)) {
                thrown.push(name);
            }
        }
        slots.extend(thrown.into_iter().map(Self::Throws));
        slots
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
    /// The first sentence of each slot that has one.
    pub fn prose(&self) -> Vec<(Slot, String)> {
        let tags = self.tags.iter().filter_map(|tag| Some((Slot::of(tag)?, first_sentence(&tag.text))));
        let all = [(Slot::Summary, first_sentence(&self.description))].into_iter().chain(tags);
        all.filter(|(_, prose)| !prose.is_empty() && !prose.contains("{@")).collect()
    }
}
