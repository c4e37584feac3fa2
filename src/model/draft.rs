//! Asks the model for the prose of a method, and chooses among its sentences.

use anyhow::Result;

use super::Model;
use super::choice::agreements;
use super::confidence::{Signals, signals};
use super::grounds::Grounds;
use super::input::Input;
use super::objections::Facts;
use super::polish::{is_imperative, mark_names, third_person};
use super::search::{Breadth, Candidate, Reader, beam_search};
use crate::context::{Context, Sketch};
use crate::java::{JavaFile, Method};
use crate::javadoc::Slot;

/// Bounds the memory of a search, which grows with the square of its slots.
const SLOTS_PER_SEARCH: usize = 8;

pub struct Request {
    /// The method with its context, and then without it. Context gives richer sentences, and most of the false ones.
    views: Vec<(Input, Grounds)>,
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
    /// The probability that the prose is true and makes sense.
    pub confidence: f32,
    /// Why the prose is rejected, whatever its confidence.
    pub objection: Option<String>,
}

/// A draft, with what the choice among drafts goes by.
pub struct Sentence {
    pub draft: Draft,
    pub signals: Signals,
    agreement: f32,
}

impl Request {
    pub fn new(model: &Model, file: &JavaFile, method: &Method, context: &Context, slots: Vec<Slot>) -> Self {
        let mut summaries =
            context.neighbours.iter().chain(&context.callee).filter_map(|other| other.method.get(&Slot::Summary));
        let sketch = Sketch::of(file, method);
        let view = |context| {
            (
                Input::encode(&model.vocabulary, model.config.input, file, method, context),
                Grounds::of(file, method, &sketch, context),
            )
        };
        let alone = Context::default();
        let mut views = vec![view(context), view(&alone)];
        views.dedup_by(|a, b| a.0 == b.0);
        Self {
            views,
            slots,
            facts: Facts::of(file, method, &sketch, context),
            likes_commands: summaries.any(is_imperative),
        }
    }

    /// The [`chosen`] draft for each slot.
    pub fn answer(&self, model: &Model, network: &mut impl Reader, min_confidence: f32) -> Result<Vec<Draft>> {
        let all = self.sentences(model, network, |found| is_settled(found, min_confidence))?;
        Ok(all.iter().map(|found| chosen(found, min_confidence).clone()).collect())
    }

    /// All that is found for each slot, the likeliest first. A slot that `is_settled` is not searched without context.
    pub fn sentences(
        &self,
        model: &Model,
        network: &mut impl Reader,
        is_settled: impl Fn(&[Sentence]) -> bool,
    ) -> Result<Vec<Vec<Sentence>>> {
        let mut all: Vec<Vec<Sentence>> = self.slots.iter().map(|_| Vec::new()).collect();
        for (input, grounds) in &self.views {
            let open: Vec<usize> =
                (0..all.len()).filter(|&index| all[index].is_empty() || !is_settled(&all[index])).collect();
            if open.is_empty() {
                break;
            }
            let mut decoder = network.read(input)?;
            for indexes in open.chunks(SLOTS_PER_SEARCH) {
                let slots: Vec<_> = indexes
                    .iter()
                    .map(|&index| &self.slots[index])
                    .map(|slot| (slot.clone(), self.breadth(model, slot)))
                    .collect();
                for (&index, found) in indexes.iter().zip(beam_search(&mut decoder, &model.vocabulary, &slots)?) {
                    all[index].extend(self.judged(model, grounds, &self.slots[index], &found));
                }
            }
        }
        Ok(all)
    }

    fn breadth(&self, model: &Model, slot: &Slot) -> Breadth {
        let lacks_context = model.config.input.context && self.views.len() == 1;
        if lacks_context && *slot == Slot::Summary {
            Breadth::wide(model.config.beams)
        } else {
            Breadth::usual(model.config.beams)
        }
    }

    /// Sorted by agreement, with the rejected ones last.
    fn judged(&self, model: &Model, grounds: &Grounds, slot: &Slot, found: &[Candidate]) -> Vec<Sentence> {
        let judge = |((candidate, agreement), signals): ((&Candidate, f32), Signals)| {
            let prose = self.polished(slot, &model.vocabulary.decode_prose(&candidate.pieces));
            let unfinished = (!candidate.is_finished()).then(|| "does not come to an end".to_owned());
            let objection = unfinished.or_else(|| self.facts.objection(slot, &prose));
            let confidence = model.config.confidence.confidence(&signals);
            Sentence { draft: Draft { slot: slot.clone(), prose, confidence, objection }, signals, agreement }
        };
        let signals = signals(&model.vocabulary, grounds, slot, found);
        let mut sentences: Vec<Sentence> =
            found.iter().zip(agreements(found, self.breadth(model, slot).sharpness)).zip(signals).map(judge).collect();
        sentences.sort_by(|a, b| {
            a.draft.objection.is_some().cmp(&b.draft.objection.is_some()).then(b.agreement.total_cmp(&a.agreement))
        });
        sentences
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

/// The sentence that an author would likeliest write, if it is well above `min_confidence`. Else the surest one that
/// passes, which is mostly plainer. If none passes, the likeliest again, for a person to edit.
pub fn chosen(found: &[Sentence], min_confidence: f32) -> &Draft {
    let passing = found.iter().map(|sentence| &sentence.draft).filter(|draft| draft.passes(min_confidence));
    let surest = passing.max_by(|a, b| a.confidence.total_cmp(&b.confidence));
    surest.filter(|_| !is_settled(found, min_confidence)).unwrap_or(&found[0].draft)
}

/// The square root allows about half the risk that the threshold does.
fn is_settled(found: &[Sentence], min_confidence: f32) -> bool {
    found[0].draft.passes(min_confidence.sqrt())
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
