//! Measures how much less likely a comment's words are under a method's new code than under its old.

use anyhow::Result;

use super::Model;
use super::engine::Engine;
use super::input::Input;
use super::search::{Reader, score};
use crate::context::Context;
use crate::java::{JavaFile, Method};
use crate::javadoc::{Javadoc, Slot};

const MAX_SLOTS: usize = 10;

/// The two versions of a method, and the sentences to weigh. Neither gets context, which would hide the code's effect.
pub struct Comparison {
    inputs: [Input; 2],
    prose: Vec<(Slot, String)>,
}

/// For each slot, its words and the log-probability that each has lost.
#[derive(Clone, Debug, Default)]
pub struct Surprise(Vec<(Slot, Vec<(String, f32)>)>);

impl Comparison {
    pub fn new(model: &Model, old: (&JavaFile, &Method), new: (&JavaFile, &Method)) -> Self {
        let mut prose = new.1.doc.clone().map(|range| Javadoc::parse(&new.0.source, range).prose()).unwrap_or_default();
        prose.truncate(MAX_SLOTS);
        Self {
            inputs: [old, new].map(|(file, method)| {
                Input::encode(&model.vocabulary, model.config.input, file, method, &Context::default())
            }),
            prose,
        }
    }

    pub fn measure(&self, model: &Model, engine: &mut Engine) -> Result<Surprise> {
        if self.prose.is_empty() || self.inputs[0] == self.inputs[1] {
            return Ok(Surprise::default());
        }
        let mut scores = |input| score(&mut engine.read(input)?, &model.vocabulary, &self.prose);
        let (before, after) = (scores(&self.inputs[0])?, scores(&self.inputs[1])?);
        let slots = self.prose.iter().zip(before.iter().zip(&after)).map(|((slot, prose), (before, after))| {
            let losses =
                before.log_probabilities.iter().zip(&after.log_probabilities).map(|(before, after)| before - after);
            let pieces: Vec<(&str, f32)> =
                model.vocabulary.encode_prose(prose).into_iter().map(|(_, word)| word).zip(losses).collect();
            let words = pieces.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
            (
                slot.clone(),
                words.map(|pieces| (pieces[0].0.to_owned(), pieces.iter().map(|(_, loss)| loss).sum())).collect(),
            )
        });
        Ok(Surprise(slots.collect()))
    }
}

impl Surprise {
    /// The largest loss among the words that `is_counted` accepts, and at least 0.
    pub fn largest(&self, is_counted: impl Fn(&Slot, &str) -> bool) -> f32 {
        let words = self.0.iter().flat_map(|(slot, words)| words.iter().map(move |(word, loss)| (slot, word, *loss)));
        words.filter(|(slot, word, _)| is_counted(slot, word)).map(|(.., loss)| loss).fold(0.0, f32::max)
    }
}
