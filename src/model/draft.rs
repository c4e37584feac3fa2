//! Asks the model for the prose of a method, and chooses among its sentences.

use anyhow::Result;

use super::Model;
use super::choice::agreements;
use super::confidence::{SIGNAL_COUNT, Signals};
use super::engine::Engine;
use super::input::Input;
use super::objections::Facts;
use super::polish::{is_imperative, mark_names, third_person};
use super::search::{Candidate, Decoder, beam_search};
use crate::context::Context;
use crate::java::{JavaFile, Method};
use crate::javadoc::Slot;

/// Bounds the memory of a search, which grows with the square of its slots.
const SLOTS_PER_SEARCH: usize = 8;

pub struct Request {
    input: Input,
    slots: Vec<Slot>,
    facts: Facts,
    /// The project writes "Add an item", not "Adds an item".
    likes_commands: bool,
}

/// The model's prose for one slot.
#[derive(Clone, Debug)]
pub struct Draft {
    pub slot: Slot,
    pub prose: String,
    pub confidence: f32,
    /// Why the prose is rejected, whatever its confidence.
    pub objection: Option<String>,
    /// What the confidence was computed from, for the trainer to calibrate it.
    pub signals: [f32; SIGNAL_COUNT],
}

impl Request {
    pub fn new(model: &Model, file: &JavaFile, method: &Method, context: &Context, slots: Vec<Slot>) -> Self {
        let mut summaries =
            context.neighbours.iter().chain(&context.callee).filter_map(|other| other.method.get(&Slot::Summary));
        Self {
            input: Input::encode(&model.vocabulary, file, method, context),
            slots,
            facts: Facts::of(file, method, context),
            likes_commands: summaries.any(is_imperative),
        }
    }

    pub fn answer(&self, model: &Model, engine: &mut Engine) -> Result<Vec<Draft>> {
        self.answer_with(model, &mut engine.read(&self.input)?)
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// `decoder` has read [`Self::input`].
    pub fn answer_with(&self, model: &Model, decoder: &mut dyn Decoder) -> Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        for slots in self.slots.chunks(SLOTS_PER_SEARCH) {
            let found = beam_search(decoder, &model.vocabulary, slots)?;
            drafts.extend(slots.iter().zip(found).map(|(slot, candidates)| self.choose(model, slot, &candidates)));
        }
        Ok(drafts)
    }

    fn choose(&self, model: &Model, slot: &Slot, candidates: &[Candidate]) -> Draft {
        let judge = |(candidate, agreement): (&Candidate, f32)| {
            let prose = self.polished(slot, &model.vocabulary.decode_prose(&candidate.pieces));
            let unfinished = (!candidate.is_finished()).then(|| "does not come to an end".to_owned());
            let signals = Signals::of(model, slot, candidate, agreement, &self.facts);
            let objection = unfinished.or_else(|| self.facts.objection(slot, &prose));
            (
                agreement,
                Draft {
                    slot: slot.clone(),
                    prose,
                    confidence: signals.confidence(&model.config.confidence),
                    objection,
                    signals: signals.0,
                },
            )
        };
        let judged = candidates.iter().zip(agreements(candidates)).map(judge);
        let best =
            judged.max_by(|a, b| a.1.objection.is_none().cmp(&b.1.objection.is_none()).then(a.0.total_cmp(&b.0)));
        best.expect("a search finds a sentence").1
    }

    fn polished(&self, slot: &Slot, prose: &str) -> String {
        let prose = mark_names(prose, &self.facts.names);
        if *slot != Slot::Summary {
            return prose;
        }
        // Checkstyle's Google rules forbid this opening.
        let prose = prose.strip_prefix("this method returns").map_or(prose.clone(), |rest| format!("returns{rest}"));
        if self.likes_commands { prose } else { third_person(&prose) }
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
