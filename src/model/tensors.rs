//! Lays out inputs as the flat arrays that the network takes, in training and in inference alike.
//!
//! Attention is steered by one table of biases. For each pair of positions, a relation id picks its row: a bucket of
//! their distance, a link between grains, or `HIDDEN`, whose bias is so low that it acts as a mask.

use super::grammar::GRAMMAR_TYPE_COUNT;
pub use super::grammar::NODE_TYPE_COUNT;
use super::input::Input;
use super::vocabulary::{PAD, Piece};
use crate::java::STATEMENT_KINDS;

/// T5's number of distance buckets.
pub const BUCKETS: usize = 32;
pub const HIDDEN: i64 = 0;
/// The decoder's relations: `HIDDEN`, then the distance buckets.
pub const DECODER_RELATIONS: usize = 1 + BUCKETS;
/// The encoder has buckets for each of its three grains, and then two relations for each pair of grains.
pub const FIRST_CROSS_GRAIN: usize = 1 + 3 * BUCKETS;
pub const ENCODER_RELATIONS: usize = FIRST_CROSS_GRAIN + 3 * 3 * 2;
pub const UPPER_TYPE_COUNT: usize = GRAMMAR_TYPE_COUNT + STATEMENT_KINDS.len();

/// The encoder's inputs for one method, with `fine` sub-token positions and `upper` positions for tokens and
/// statements, or for AST nodes.
#[derive(Default)]
pub struct EncoderArrays {
    /// `[fine]`
    pub pieces: Vec<i64>,
    /// `[fine, 3]`
    pub features: Vec<i64>,
    /// `[upper]`
    pub upper_types: Vec<i64>,
    /// `[upper, fine]`: each row averages the sub-tokens of one token or statement.
    pub pooling: Vec<f32>,
    /// `[fine + upper, fine + upper]`
    pub relations: Vec<i64>,
    /// `[fine, fine]`: each row marks the first position with the same piece, where their copy scores are summed.
    pub twins: Vec<f32>,
}

/// Where a position stands in the pyramid.
#[derive(Clone, Copy)]
struct Place {
    grain: usize,
    index: usize,
    token: Option<usize>,
    statement: Option<u8>,
}

impl EncoderArrays {
    /// Adds `input`, padded to the given lengths, as one more row of a batch. An `upper` of 0 leaves the pyramid out.
    pub fn push(&mut self, input: &Input, fine: usize, upper: usize) {
        self.pieces.extend(padded(input.pieces.iter().map(|&piece| piece.into()), PAD.into(), fine));
        self.features.extend(padded(input.features.iter().flatten().map(|&id| id.into()), 0, 3 * fine));
        let token_types = input.tokens.iter().map(|token| i64::from(token.grammar_type));
        let statement_types = input.statements.iter().map(|&kind| GRAMMAR_TYPE_COUNT as i64 + i64::from(kind));
        self.upper_types.extend(padded(
            token_types.chain(statement_types).chain(input.nodes.iter().map(|&node| node.into())),
            0,
            upper,
        ));

        for piece in (0..fine).map(|index| input.pieces.get(index)) {
            let first = input.pieces.iter().position(|other| Some(other) == piece);
            self.twins.extend((0..fine).map(|index| f32::from(Some(index) == first)));
        }

        let places = places(input, fine, upper);
        for owner in &places[fine..] {
            let belongs =
                |place: &Option<Place>| place.zip(*owner).is_some_and(|(place, owner)| is_linked(place, owner));
            let share = 1.0 / places[..fine].iter().filter(|place| belongs(place)).count().max(1) as f32;
            self.pooling.extend(places[..fine].iter().map(|place| if belongs(place) { share } else { 0.0 }));
        }
        let buckets: Vec<usize> = (0..places.len()).map(|distance| bucket(distance, BUCKETS / 2)).collect();
        for query in &places {
            self.relations.extend(places.iter().map(|key| match (query, key) {
                (Some(query), Some(key)) if query.grain == key.grain => {
                    let direction = if key.index > query.index { BUCKETS / 2 } else { 0 };
                    (1 + query.grain * BUCKETS + direction + buckets[key.index.abs_diff(query.index)]) as i64
                }
                (Some(query), Some(key)) => {
                    (FIRST_CROSS_GRAIN + (query.grain * 3 + key.grain) * 2 + usize::from(is_linked(*query, *key)))
                        as i64
                }
                _ => HIDDEN,
            }));
        }
    }
}

fn places(input: &Input, fine: usize, upper: usize) -> Vec<Option<Place>> {
    let mut places = vec![None; fine + upper];
    for (index, place) in places.iter_mut().enumerate().take(input.pieces.len()) {
        *place = Some(Place { grain: 0, index, token: None, statement: None });
    }
    if upper == 0 {
        return places;
    }
    for (index, token) in input.tokens.iter().enumerate() {
        let place = Place { grain: 1, index, token: Some(index), statement: Some(token.statement) };
        places[fine + index] = Some(place);
        for piece in token.pieces.clone().map(usize::from) {
            places[piece] = Some(Place { grain: 0, index: piece, ..place });
        }
    }
    for index in 0..input.nodes.len() {
        places[fine + index] = Some(Place { grain: 1, index, token: Some(index), statement: None });
    }
    for index in 0..input.statements.len() {
        places[fine + input.tokens.len() + index] =
            Some(Place { grain: 2, index, token: None, statement: Some(index as u8) });
    }
    places
}

/// Whether, of two positions in different grains, one is part of the other.
fn is_linked(a: Place, b: Place) -> bool {
    if a.grain.max(b.grain) == 2 { a.statement == b.statement } else { a.token == b.token }
}

/// T5's buckets: one for each short distance, then logarithmic up to 128.
fn bucket(distance: usize, count: usize) -> usize {
    let exact = count / 2;
    if distance < exact {
        return distance;
    }
    let scaled = (distance as f64 / exact as f64).log2() / (128.0 / exact as f64).log2();
    (exact + (scaled * exact as f64) as usize).min(count - 1)
}

fn padded(values: impl Iterator<Item = i64>, padding: i64, length: usize) -> impl Iterator<Item = i64> {
    values.chain(std::iter::repeat(padding)).take(length)
}

/// The pieces that the decoder has read for one method. Each sees only its own ancestors.
///
/// In training, every slot is a chain of its own. In a search, the beams of every slot branch from each other, so they
/// share one cache that is never reordered.
#[derive(Clone, Default)]
pub struct PieceTree {
    pub pieces: Vec<Piece>,
    parents: Vec<Option<usize>>,
}

impl PieceTree {
    /// Adds `pieces` as a chain under `parent`, and returns the last node.
    pub fn extend(&mut self, mut parent: Option<usize>, pieces: &[Piece]) -> usize {
        for &piece in pieces {
            self.pieces.push(piece);
            self.parents.push(parent);
            parent = Some(self.pieces.len() - 1);
        }
        parent.expect("a chain has a piece or a parent")
    }

    /// The relations of the nodes from `first` on to all nodes, as rows of length `width`.
    pub fn relations(&self, first: usize, width: usize) -> Vec<i64> {
        let mut relations = vec![HIDDEN; (self.pieces.len() - first) * width];
        for (row, node) in relations.chunks_mut(width).zip(first..) {
            for (distance, ancestor) in std::iter::successors(Some(node), |&node| self.parents[node]).enumerate() {
                row[ancestor] = 1 + bucket(distance, BUCKETS) as i64;
            }
        }
        relations
    }
}
