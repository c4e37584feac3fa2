//! How likely a sentence of the model's is to be true.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::grounds::{Grounds, Origin, content, content_words};
use super::search::Candidate;
use super::vocabulary::Vocabulary;
use crate::javadoc::Slot;
use crate::words::{self, Stems};

/// A sentence is compared with this many of the likeliest, so that the breadth of the search does not matter.
const MAX_RIVALS: usize = 6;

/// What a sentence's confidence is computed from, by name. Every sentence has the same names.
pub type Signals = BTreeMap<String, f32>;

/// The weight of each signal, which `trainer/run calibrate` fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration(pub BTreeMap<String, f32>);

impl Default for Calibration {
    /// Goes by the mean log-probability alone.
    fn default() -> Self {
        Self([("base".to_owned(), 3.0), ("mean log-probability".to_owned(), 4.0)].into())
    }
}

impl Calibration {
    pub fn confidence(&self, signals: &Signals) -> f32 {
        let log_odds: f32 = self.0.iter().map(|(name, weight)| weight * signals.get(name).unwrap_or(&0.0)).sum();
        1.0 / (1.0 + (-log_odds).exp())
    }
}

/// The signals of each of the sentences that one search found for `slot`.
pub(super) fn signals(vocabulary: &Vocabulary, grounds: &Grounds, slot: &Slot, found: &[Candidate]) -> Vec<Signals> {
    let sentences: Vec<String> = found.iter().map(|candidate| vocabulary.decode_prose(&candidate.pieces)).collect();
    let contents: Vec<Stems> = sentences.iter().map(|sentence| content(sentence)).collect();
    let rivals = &contents[..contents.len().min(MAX_RIVALS)];
    let origin = grounds.origins(slot);
    let signals = |((candidate, sentence), said): ((&Candidate, &String), &Stems)| {
        let words = vocabulary.encode_prose(sentence).into_iter().map(|(_, word)| word).chain([""]);
        let pieces: Vec<_> =
            words.zip(&candidate.log_probabilities).map(|(word, value)| (origin(word), word, *value)).collect();
        let support = |stem| rivals.iter().filter(|other| other.has(stem)).count() as f32 / rivals.len() as f32;
        let is_plain = pieces
            .iter()
            .all(|(origin, ..)| matches!(origin, Origin::Filler | Origin::Topic | Origin::TopicType | Origin::Neutral));
        let whole = [
            ("base", 1.0),
            ("mean log-probability", candidate.log_probability() / candidate.pieces.len() as f32),
            ("length", (candidate.pieces.len() as f32).ln()),
            ("least support among rivals", said.iter().map(support).fold(1.0, f32::min)),
            ("only its topic", f32::from(is_plain)),
            ("only its parameter", f32::from(is_plain && matches!(slot, Slot::Param(_)))),
        ];
        let named =
            whole.into_iter().chain(of_topic(grounds, slot, sentence, said)).chain(of_precedents(grounds, slot, said));
        named.map(|(name, value)| (name.to_owned(), value)).chain(by_origin(&pieces)).collect()
    };
    found.iter().zip(&sentences).zip(&contents).map(signals).collect()
}

/// Doubt about wording costs little. Doubt about a word that the signature does not bear out is how errors start.
fn by_origin(pieces: &[(Origin, &str, f32)]) -> impl Iterator<Item = (String, f32)> {
    Origin::iter().flat_map(|origin| {
        let own = || pieces.iter().filter(move |piece| piece.0 == origin);
        let count = Stems::of_whole(own().map(|(_, word, _)| *word)).iter().count() as f32;
        let doubt = -own().map(|(.., log_probability)| log_probability).sum::<f32>();
        [(format!("{origin} words"), count.ln_1p()), (format!("{origin} doubt"), doubt.ln_1p())]
    })
}

/// How well the sentence keeps to what its slot is about.
fn of_topic(grounds: &Grounds, slot: &Slot, sentence: &str, said: &Stems) -> [(&'static str, f32); 14] {
    let (topic, topic_type) = grounds.topic(slot);
    let share_said = |name: &str| {
        let wanted = content(name);
        wanted.iter().filter(|stem| said.has(*stem)).count() as f32 / wanted.iter().count().max(1) as f32
    };
    let [name, words]: [Vec<u32>; 2] = [topic, sentence].map(|text| content_words(text).map(words::stem).collect());
    let in_order = name.windows(2).filter(|pair| words.windows(2).any(|other| other == *pair)).count();
    let [is_param, is_return] = [matches!(slot, Slot::Param(_)), *slot == Slot::Return].map(f32::from);
    let is_accessor = words::alphanumeric(topic).next().is_some_and(|verb| ["get", "set", "is", "has"].contains(&verb));
    let is_object = topic_type.starts_with(char::is_uppercase) && topic_type != "String";
    [
        ("param", is_param),
        ("return", is_return),
        ("throws", f32::from(matches!(slot, Slot::Throws(_)))),
        ("constructor", f32::from(grounds.is_constructor && *slot == Slot::Summary)),
        ("accessor", f32::from(is_accessor) * (1.0 - is_param)),
        ("no body", f32::from(!grounds.has_body)),
        ("topic said", share_said(topic)),
        ("parameter said", share_said(topic) * is_param),
        ("topic in order", in_order as f32 / (name.len().max(2) - 1) as f32),
        ("type said", share_said(topic_type)),
        ("return type said", share_said(topic_type) * is_return),
        ("returned class unsaid", f32::from(is_object && share_said(topic_type) == 0.0) * is_return),
        ("word said twice", f32::from(words.len() > said.iter().count())),
        (
            "new without ground",
            f32::from(said.contains("new") && !grounds.code.contains("new") && !grounds.is_constructor),
        ),
    ]
}

/// How the sentence stands to the one in the context that it is most like.
fn of_precedents(grounds: &Grounds, slot: &Slot, said: &Stems) -> [(&'static str, f32); 5] {
    let scored = grounds.precedents(slot).map(|other| (other, other.words.overlap(said)));
    let (nearest, overlap) = scored.max_by(|a, b| a.1.total_cmp(&b.1)).unzip();
    let overlap = overlap.unwrap_or(0.0);
    let is_foreign = |stem| nearest.is_some_and(|other| other.parameters.has(stem)) && !grounds.code.has(stem);
    let is_tag = matches!(slot, Slot::Param(_) | Slot::Throws(_));
    [
        ("like a precedent", overlap),
        ("same as a precedent", f32::from(overlap == 1.0)),
        ("like an overload", overlap * f32::from(nearest.is_some_and(|other| other.is_overload))),
        (
            "same as the tag elsewhere",
            f32::from(is_tag && overlap == 1.0 && nearest.is_some_and(|other| other.slot == *slot)),
        ),
        ("another method's parameter", f32::from(said.iter().any(is_foreign))),
    ]
}
