//! How likely a sentence of the model's is to be right.

use serde::{Deserialize, Serialize};

use super::Model;
use super::objections::Facts;
use super::search::Candidate;
use crate::javadoc::Slot;
use crate::words::{Stems, is_filler};

pub const SIGNAL_COUNT: usize = 14;

/// The weight of each signal, which `trainer/run calibrate` fits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration(pub [f32; SIGNAL_COUNT]);

impl Default for Calibration {
    /// Goes by the mean log-probability alone.
    fn default() -> Self {
        Self(std::array::from_fn(|index| [2.0, 4.0].get(index).copied().unwrap_or(0.0)))
    }
}

/// What a sentence's confidence is computed from.
pub(super) struct Signals(pub [f32; SIGNAL_COUNT]);

impl Signals {
    pub(super) fn of(model: &Model, slot: &Slot, candidate: &Candidate, agreement: f32, facts: &Facts) -> Self {
        // Doubt about wording costs little. Doubt about a word that the code does not bear out is how errors start.
        let prose = model.vocabulary.decode_prose(&candidate.pieces);
        let words =
            model.vocabulary.encode_prose(&prose).into_iter().map(|(_, word)| word).zip(&candidate.log_probabilities);
        let content =
            words.filter(|(word, _)| word.starts_with(|c: char| c.is_ascii_alphanumeric()) && !is_filler(word));
        let (grounded, ungrounded): (Vec<_>, Vec<_>) = content.partition(|(word, _)| facts.own_words.contains(word));
        let total = |words: &[(&str, &f32)]| words.iter().map(|(_, value)| **value).sum::<f32>();
        let said = Stems::of([&prose]);
        Self([
            1.0,
            candidate.log_probability() / candidate.pieces.len() as f32,
            agreement,
            total(&grounded),
            total(&ungrounded),
            ungrounded.len() as f32,
            f32::from(ungrounded.iter().any(|(word, _)| facts.is_borrowed(word))),
            f32::from(ungrounded.is_empty() && *slot != Slot::Summary),
            f32::from(facts.names_a_stranger(&prose)),
            facts.blind_copying(&said),
            if *slot == Slot::Summary { facts.name_left_out(&said) } else { 0.0 },
            f32::from(matches!(slot, Slot::Param(_))),
            f32::from(*slot == Slot::Return),
            f32::from(matches!(slot, Slot::Throws(_))),
        ])
    }

    pub(super) fn confidence(&self, calibration: &Calibration) -> f32 {
        let log_odds: f32 = self.0.iter().zip(calibration.0).map(|(signal, weight)| signal * weight).sum();
        1.0 / (1.0 + (-log_odds).exp())
    }
}
