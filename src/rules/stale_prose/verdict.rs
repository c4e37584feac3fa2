//! Weighs a piece of evidence. `trainer/run staleness --fit` writes the weights.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Sign;
use crate::javadoc::Slot;
use crate::model::surprise::Surprise;
use crate::words::Stems;

pub const LOSS_COUNT: usize = 2;

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| serde_json::from_str(include_str!("weights.json")).expect("a test reads it"));

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weights {
    /// For when there is no runtime.
    pub diff_only: Logistic,
    pub with_model: Logistic,
}

/// Gives the log-odds that the finding is worth an author's attention.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logistic {
    pub signs: BTreeMap<Sign, f32>,
    pub losses: [f32; LOSS_COUNT],
}

/// What is kept of a piece of evidence until the model has been heard.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub sign: Sign,
    pub slot: Slot,
    pub phrase: Stems,
}

impl Doubt {
    /// The most that a word has lost under the new code: in the phrase, and in the whole comment.
    pub fn losses(&self, surprise: &Surprise) -> [f32; LOSS_COUNT] {
        let in_phrase = surprise.largest(|slot, word| *slot == self.slot && self.phrase.contains(word));
        [in_phrase, surprise.largest(|_, _| true)].map(f32::ln_1p)
    }

    pub fn probability(&self, weights: &Weights, surprise: Option<&Surprise>) -> f32 {
        let (logistic, losses) = surprise
            .map_or((&weights.diff_only, [0.0; LOSS_COUNT]), |surprise| (&weights.with_model, self.losses(surprise)));
        let log_odds = logistic.signs[&self.sign]
            + losses.iter().zip(logistic.losses).map(|(loss, weight)| loss * weight).sum::<f32>();
        1.0 / (1.0 + (-log_odds).exp())
    }
}
