//! Where the words of a sentence come from: the signature, the code, the context, or nowhere.

use crate::context::{Context, Neighbour, Sketch};
use crate::java::{JavaFile, Method};
use crate::javadoc::Slot;
use crate::words::{self, Stems, is_filler};

/// Words that claim nothing about a particular method.
const NEUTRAL_WORDS: &str = "\
    returns gets sets creates constructs new instance value object use used otherwise error occurs constructor method \
    checks tests determines true false when there any problem goes wrong something builder chaining current";

/// A word has the first of these that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Origin {
    Filler,
    /// The name of what the slot is about: the method, a parameter or an exception.
    Topic,
    /// The type of the result or the parameter.
    TopicType,
    Neutral,
    MethodName,
    ClassName,
    OtherParameter,
    Code,
    /// Several sentences of the context, or a field's.
    CommonContext,
    OneSentence,
    Nowhere,
}

/// What the sentences for one method can draw on.
pub(super) struct Grounds {
    name: String,
    class_name: Stems,
    /// The name and the type of each.
    parameters: Vec<(String, String)>,
    return_type: String,
    pub code: Stems,
    fields: Stems,
    precedents: Vec<Precedent>,
    pub is_constructor: bool,
    pub has_body: bool,
}

/// A sentence about another method that the model has read.
pub(super) struct Precedent {
    pub slot: Slot,
    pub words: Stems,
    pub is_overload: bool,
    /// The names and types of that method's parameters.
    pub parameters: Stems,
}

impl Grounds {
    pub(super) fn of(file: &JavaFile, method: &Method, sketch: &Sketch, context: &Context) -> Self {
        let precedent = |(other, (slot, prose)): (&Neighbour, &(Slot, String))| Precedent {
            slot: slot.clone(),
            words: content(prose),
            is_overload: other.method.sketch.name == method.name,
            parameters: Stems::of(other.method.sketch.parameters.iter().flat_map(|own| [&own.name, &own.type_name])),
        };
        let main = context.neighbours.iter().chain(&context.callee).flat_map(|other| {
            let prose = other.method.prose.iter().filter(|(slot, _)| matches!(slot, Slot::Summary | Slot::Return));
            prose.map(move |prose| (other, prose))
        });
        Self {
            name: method.name.clone(),
            class_name: Stems::of([&file.owner(method).name]),
            parameters: method.parameters.iter().map(|own| (own.name.clone(), own.type_name.clone())).collect(),
            return_type: method.return_type.clone().unwrap_or_default(),
            code: sketch.code_stems.clone(),
            fields: Stems::of(context.fields.iter().map(|(_, summary)| summary)),
            precedents: main.chain(context.tags.iter().map(|(other, tag)| (other, *tag))).map(precedent).collect(),
            is_constructor: method.is_constructor(),
            has_body: method.body.is_some(),
        }
    }

    /// The name and the type of what `slot` is about.
    pub(super) fn topic<'a>(&'a self, slot: &'a Slot) -> (&'a str, &'a str) {
        match slot {
            Slot::Summary | Slot::Return => (&self.name, &self.return_type),
            Slot::Param(name) | Slot::Throws(name) => {
                (name, self.parameters.iter().find(|(own, _)| own == name).map_or("", |(_, type_name)| type_name))
            }
        }
    }

    /// Those for the same kind of slot.
    pub(super) fn precedents(&self, slot: &Slot) -> impl Iterator<Item = &Precedent> {
        let kind = std::mem::discriminant(slot);
        self.precedents.iter().filter(move |other| std::mem::discriminant(&other.slot) == kind)
    }

    /// Gives the origin of each word in a sentence for `slot`.
    pub(super) fn origins(&self, slot: &Slot) -> impl Fn(&str) -> Origin {
        let (topic, topic_type) = self.topic(slot);
        let others = self.parameters.iter().filter(|(name, _)| name != topic);
        let ranked = [
            (Origin::Topic, Stems::of([topic])),
            (Origin::TopicType, Stems::of([topic_type])),
            (Origin::Neutral, Stems::of([NEUTRAL_WORDS])),
            (Origin::MethodName, Stems::of([&self.name])),
            (Origin::ClassName, self.class_name.clone()),
            (Origin::OtherParameter, Stems::of(others.flat_map(|(name, type_name)| [name, type_name]))),
            (Origin::Code, self.code.clone()),
            (Origin::CommonContext, self.fields.clone()),
        ];
        move |word| {
            if !word.starts_with(|c: char| c.is_ascii_alphanumeric()) || is_filler(word) {
                return Origin::Filler;
            }
            let in_context = || match self.precedents(slot).filter(|other| other.words.contains(word)).count() {
                0 => Origin::Nowhere,
                1 => Origin::OneSentence,
                _ => Origin::CommonContext,
            };
            ranked.iter().find(|(_, stems)| stems.contains(word)).map_or_else(in_context, |(origin, _)| *origin)
        }
    }
}

pub(super) fn content_words(text: &str) -> impl Iterator<Item = &str> {
    words::alphanumeric(text).filter(|word| !is_filler(word))
}

pub(super) fn content(text: &str) -> Stems {
    Stems::of_whole(content_words(text))
}
