//! Asks the model for the prose of a method, and judges what comes back.

use anyhow::Result;

use super::Model;
use super::engine::Engine;
use super::input::Input;
use super::search::beam_search;
use crate::context::Context;
use crate::java::{JavaFile, Method};
use crate::javadoc::Slot;

/// Bounds the memory of a search, which grows with the square of its slots.
const SLOTS_PER_SEARCH: usize = 8;

pub struct Request {
    input: Input,
    slots: Vec<Slot>,
}

/// The model's prose for one slot.
#[derive(Clone, Debug)]
pub struct Draft {
    pub slot: Slot,
    pub prose: String,
    pub confidence: f32,
    /// Why the prose is rejected, whatever its confidence.
    pub objection: Option<String>,
}

impl Request {
    pub fn new(model: &Model, file: &JavaFile, method: &Method, context: &Context, slots: Vec<Slot>) -> Self {
        Self { input: Input::encode(&model.vocabulary, file, method, context), slots }
    }

    pub fn answer(&self, model: &Model, engine: &mut Engine) -> Result<Vec<Draft>> {
        let mut reading = engine.read(&self.input)?;
        let mut drafts = Vec::new();
        for slots in self.slots.chunks(SLOTS_PER_SEARCH) {
            for (slot, candidates) in slots.iter().zip(beam_search(&mut reading, &model.vocabulary, slots)?) {
                let best = &candidates[0];
                let confidence = (best.log_probability() / best.pieces.len() as f32).exp();
                drafts.push(Draft {
                    slot: slot.clone(),
                    prose: model.vocabulary.decode_prose(&best.pieces),
                    confidence,
                    objection: None,
                });
            }
        }
        Ok(drafts)
    }
}

impl Draft {
    /// A threshold of 0 lets everything pass.
    pub fn passes(&self, min_confidence: f32) -> bool {
        min_confidence == 0.0 || self.objection.is_none() && self.confidence >= min_confidence
    }

    /// Why this draft does not pass.
    pub fn doubt(&self, min_confidence: f32) -> String {
        let part = if self.slot == Slot::Summary { "summary".to_owned() } else { format!("`{}`", self.slot.label()) };
        match &self.objection {
            Some(objection) => format!("the model's {part} {objection}"),
            None => format!(
                "the model is unsure of its {part} (confidence {:.2}, below {min_confidence:.2})",
                self.confidence
            ),
        }
    }
}
