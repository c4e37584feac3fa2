//! Asks the model for the prose of a method, and chooses among its sentences.

use anyhow::Result;

use super::Model;
use super::confidence::{SIGNAL_COUNT, Signals};
use super::engine::Engine;
use super::input::Input;
use super::objections::Facts;
use super::polish::{is_imperative, mark_names, third_person};
use super::search::{Candidate, beam_search};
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
    pub debug: String,
}

impl Request {
    pub fn new(model: &Model, file: &JavaFile, method: &Method, context: &Context, slots: Vec<Slot>) -> Self {
        let summaries =
            context.neighbours.iter().chain(&context.callee).filter_map(|other| other.method.get(&Slot::Summary));
        Self {
            input: Input::encode(&model.vocabulary, file, method, context),
            slots,
            facts: Facts::of(file, method, context),
            likes_commands: summaries.into_iter().any(is_imperative),
        }
    }

    pub fn answer(&self, model: &Model, engine: &mut Engine) -> Result<Vec<Draft>> {
        let mut reading = engine.read(&self.input)?;
        let mut drafts = Vec::new();
        for slots in self.slots.chunks(SLOTS_PER_SEARCH) {
            let found = beam_search(&mut reading, &model.vocabulary, slots)?;
            drafts.extend(slots.iter().zip(found).map(|(slot, candidates)| self.choose(model, slot, &candidates)));
        }
        Ok(drafts)
    }

    fn choose(&self, model: &Model, slot: &Slot, candidates: &[Candidate]) -> Draft {
        let judge = |candidate: &Candidate| {
            let prose = model.vocabulary.decode_prose(&candidate.pieces);
            let objection = if candidate.is_finished() {
                self.facts.objection(&prose)
            } else {
                Some("does not come to an end".to_owned())
            };
            (prose, objection)
        };
        let mut judged: Vec<(String, Option<String>)> = candidates.iter().map(judge).collect();
        let debug = serde_json::to_string(
            &candidates
                .iter()
                .zip(&judged)
                .map(|(c, j)| {
                    (
                        j,
                        &c.log_probabilities,
                        third_person(&j.0),
                        self.likes_commands,
                        Signals::of(model, slot, c, &self.facts).0,
                    )
                })
                .collect::<Vec<_>>(),
        )
        .unwrap();
        let best = judged.iter().position(|(_, objection)| objection.is_none()).unwrap_or(0);
        let (mut prose, objection) = judged.swap_remove(best);
        if *slot == Slot::Summary {
            prose = prose
                .strip_prefix("this method ")
                .filter(|rest| rest.split(' ').next().is_some_and(|verb| verb.ends_with('s') && verb != "is"))
                .unwrap_or(&prose)
                .to_owned();
            prose = if self.likes_commands { prose } else { third_person(&prose) };
        }
        let signals = Signals::of(model, slot, &candidates[best], &self.facts);
        Draft {
            slot: slot.clone(),
            prose: mark_names(&prose, &self.facts.names),
            confidence: signals.confidence(),
            objection,
            signals: signals.0,
            debug,
        }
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
