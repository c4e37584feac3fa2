//! Beam search over all the slots of a method at once.

use anyhow::Result;

use super::input::Input;
use super::tensors::PieceTree;
use super::vocabulary::{END, Piece, Vocabulary};
use crate::javadoc::Slot;

const MAX_PIECES: usize = 48;
/// What each piece adds to a sentence's score. Without it, the shortest sentence nearly always wins.
const LENGTH_REWARD: f32 = 0.2;
/// A run of this many pieces may occur once in a sentence, which blocks loops.
const UNIQUE_RUN: usize = 4;

/// How widely to search for one slot.
#[derive(Clone, Copy)]
pub struct Breadth {
    beams: usize,
    /// A beam this far below the best one, in log-probability, is dropped.
    margin: f32,
    /// What each piece adds while the search runs, so that it reaches longer sentences.
    length_reward: f32,
    /// Below 1, unlikely sentences count for more when one is chosen.
    pub sharpness: f32,
}

impl Breadth {
    pub fn usual(beams: usize) -> Self {
        Self { beams, margin: 3.0, length_reward: LENGTH_REWARD, sharpness: 1.0 }
    }

    /// For where no sentence stands out, and the likeliest few are all short.
    pub fn wide(beams: usize) -> Self {
        Self { beams: beams * 5 / 2, margin: 4.5, length_reward: 0.6, sharpness: 0.25 }
    }

    fn promise(&self, candidate: &Candidate) -> f32 {
        candidate.log_probability() + self.length_reward * candidate.pieces.len() as f32
    }
}

/// A network.
pub trait Reader {
    /// Runs the encoder.
    fn read(&mut self, input: &Input) -> Result<impl Decoder>;
}

/// A decoder that has read one method.
pub trait Decoder {
    /// Forgets all pieces, and gives the tree to add new ones to.
    fn restart(&mut self) -> Result<PieceTree>;
    /// Reads the nodes that `tree` has gained. For each, gives a row with the log-probability of every next piece.
    fn step(&mut self, tree: &PieceTree) -> Result<Vec<f32>>;
}

/// A sentence, or the start of one.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub pieces: Vec<Piece>,
    /// One for each piece.
    pub log_probabilities: Vec<f32>,
}

impl Candidate {
    pub fn log_probability(&self) -> f32 {
        self.log_probabilities.iter().sum()
    }

    pub fn score(&self) -> f32 {
        self.log_probability() + LENGTH_REWARD * self.pieces.len() as f32
    }

    pub fn is_finished(&self) -> bool {
        self.pieces.last() == Some(&END)
    }

    fn then(&self, piece: Piece, log_probability: f32) -> Self {
        Self {
            pieces: [&self.pieces[..], &[piece]].concat(),
            log_probabilities: [&self.log_probabilities[..], &[log_probability]].concat(),
        }
    }

    fn would_repeat(&self, piece: Piece) -> bool {
        let Some(start) = self.pieces.len().checked_sub(UNIQUE_RUN - 1) else {
            return self.pieces.last() == Some(&piece);
        };
        let run = [&self.pieces[start..], &[piece]].concat();
        self.pieces.ends_with(&[piece, piece]) || self.pieces.windows(UNIQUE_RUN).any(|earlier| earlier == run)
    }
}

struct Search {
    breadth: Breadth,
    /// Each with the tree node of its last piece.
    live: Vec<(Candidate, usize)>,
    finished: Vec<Candidate>,
}

/// The sentences found for each slot, best first. There is always one.
pub fn beam_search(
    decoder: &mut dyn Decoder,
    vocabulary: &Vocabulary,
    slots: &[(Slot, Breadth)],
) -> Result<Vec<Vec<Candidate>>> {
    let mut tree = decoder.restart()?;
    let mut first_unread = tree.pieces.len();
    let start = |(slot, breadth): &(Slot, Breadth)| Search {
        breadth: *breadth,
        live: vec![(Candidate::default(), tree.extend(None, &vocabulary.encode_prompt(slot)))],
        finished: Vec::new(),
    };
    let mut searches: Vec<Search> = slots.iter().map(start).collect();

    while first_unread < tree.pieces.len() {
        let output = decoder.step(&tree)?;
        let rows: Vec<&[f32]> = output.chunks(vocabulary.pieces().len()).collect();
        let first_read = std::mem::replace(&mut first_unread, tree.pieces.len());
        for search in &mut searches {
            search.advance(&mut tree, vocabulary, |node| rows[node - first_read]);
        }
    }
    Ok(searches.into_iter().map(|search| search.finished).collect())
}

impl Search {
    fn advance<'rows>(&mut self, tree: &mut PieceTree, vocabulary: &Vocabulary, row: impl Fn(usize) -> &'rows [f32]) {
        let breadth @ Breadth { beams, margin, .. } = self.breadth;
        let mut extended: Vec<(Candidate, usize)> = Vec::new();
        for (candidate, node) in self.live.drain(..) {
            let is_allowed = |piece| match piece {
                END => vocabulary.decode_prose(&candidate.pieces).contains(|c: char| c.is_ascii_alphanumeric()),
                _ => vocabulary.is_prose(piece) && !candidate.would_repeat(piece),
            };
            extended.extend(
                best_pieces(row(node), beams, is_allowed)
                    .into_iter()
                    .map(|(piece, value)| (candidate.then(piece, value), node)),
            );
        }
        extended.sort_by(|a, b| breadth.promise(&b.0).total_cmp(&breadth.promise(&a.0)));

        let best = extended
            .first()
            .map(|(candidate, _)| candidate)
            .into_iter()
            .chain(self.finished.iter().filter(|done| done.is_finished()));
        let floor = best.map(|candidate| breadth.promise(candidate)).fold(f32::MIN, f32::max) - margin;
        for (candidate, parent) in extended.into_iter().take_while(|(candidate, _)| breadth.promise(candidate) >= floor)
        {
            if self.live.len() == beams {
                break;
            } else if candidate.is_finished() || candidate.pieces.len() == MAX_PIECES {
                self.finished.push(candidate);
            } else {
                let node = tree.extend(Some(parent), &candidate.pieces[candidate.pieces.len() - 1..]);
                self.live.push((candidate, node));
            }
        }
        self.finished.sort_by(|a, b| b.is_finished().cmp(&a.is_finished()).then(b.score().total_cmp(&a.score())));
    }
}

/// The likeliest allowed pieces of a row.
fn best_pieces(row: &[f32], count: usize, is_allowed: impl Fn(Piece) -> bool) -> Vec<(Piece, f32)> {
    let mut best: Vec<(Piece, f32)> = Vec::with_capacity(count + 1);
    let mut floor = f32::NEG_INFINITY;
    for (&value, piece) in row.iter().zip(0..) {
        if value > floor && is_allowed(piece) {
            best.insert(best.partition_point(|&(_, better)| better >= value), (piece, value));
            best.truncate(count);
            floor = best.get(count - 1).map_or(floor, |&(_, worst)| worst);
        }
    }
    best
}

/// How likely the model finds each given sentence, piece by piece.
pub fn score(decoder: &mut dyn Decoder, vocabulary: &Vocabulary, prose: &[(Slot, String)]) -> Result<Vec<Candidate>> {
    let mut tree = decoder.restart()?;
    let first = tree.pieces.len();
    let mut add = |(slot, prose): &(Slot, String)| {
        let mut pieces = vocabulary.encode_target(prose);
        pieces.truncate(2 * MAX_PIECES);
        let prompt_end = tree.extend(None, &vocabulary.encode_prompt(slot));
        tree.extend(Some(prompt_end), &pieces[..pieces.len() - 1]);
        (prompt_end - first, pieces)
    };
    let chains: Vec<_> = prose.iter().map(&mut add).collect();
    let output = decoder.step(&tree)?;
    let scored = chains.into_iter().map(|(start, pieces)| {
        let rows = output.chunks(vocabulary.pieces().len()).skip(start);
        Candidate {
            log_probabilities: rows.zip(&pieces).map(|(row, &piece)| row[usize::from(piece)]).collect(),
            pieces,
        }
    });
    Ok(scored.collect())
}
