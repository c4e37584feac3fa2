//! Groups examples of like length, and turns a group into tensors and a loss.

use comgen::model::config::{Architecture, Shape};
use comgen::model::tensors::{EncoderArrays, PieceTree};
use comgen::model::vocabulary::PAD;
use tch::{Reduction, Tensor};

use crate::examples::{self, Example};
use crate::network::parameters::HIDDEN_BIAS;
use crate::network::torch::Torch;
use crate::network::{DecoderInputs, Network};

/// Lengths are padded to multiples of this, because each new shape costs a compiled kernel.
const LENGTH_STEP: usize = 8;
/// How many batches are sorted by length together.
const POOL_BATCHES: usize = 256;
const NO_LABEL: i64 = -100;

/// The endless stream of batches. It depends only on its arguments, so a run resumes exactly.
pub fn stream(
    examples: &[Example],
    epoch_share: f32,
    size: usize,
    examples_seen: usize,
) -> impl Iterator<Item = Vec<&Example>> {
    let mut skipped = 0;
    (0..)
        .flat_map(move |number| {
            let order: Vec<&Example> =
                examples::epoch(examples, epoch_share, number).into_iter().map(|index| &examples[index]).collect();
            let mut random = fastrand::Rng::with_seed(number as u64);
            let pools = order.chunks(size * POOL_BATCHES).flat_map(|pool| {
                let mut batches = by_length(pool.to_vec(), size);
                random.shuffle(&mut batches);
                batches
            });
            pools.collect::<Vec<_>>()
        })
        .skip_while(move |batch| {
            skipped += batch.len();
            skipped <= examples_seen
        })
}

pub fn by_length(mut examples: Vec<&Example>, size: usize) -> Vec<Vec<&Example>> {
    examples.sort_by_key(|example| example.input.pieces.len());
    for alike in examples.chunks_mut(size * 16) {
        alike.sort_by_key(|example| example.decoder_length());
        for closer in alike.chunks_mut(size * 3) {
            closer.sort_by_key(|example| example.input.tokens.len() + example.input.nodes.len());
        }
    }
    examples.chunks(size).map(<[_]>::to_vec).collect()
}

pub struct Batch {
    pub examples: usize,
    /// How many pieces the loss is summed over.
    pub labels: usize,
    lengths: [i64; 3],
    encoder: EncoderArrays,
    decoder_pieces: Vec<i64>,
    decoder_relations: Vec<i64>,
    next_pieces: Vec<i64>,
}

impl Batch {
    pub fn new(examples: &[&Example], architecture: Architecture) -> Self {
        let longest = |length: &dyn Fn(&Example) -> usize| {
            examples.iter().map(|e| length(e)).max().unwrap_or(0).next_multiple_of(LENGTH_STEP)
        };
        let fine = longest(&|example| example.input.pieces.len());
        let upper = longest(&|example| example.input.upper_length(architecture));
        let written = longest(&Example::decoder_length);
        let mut batch = Self {
            examples: examples.len(),
            labels: examples.iter().flat_map(|example| &example.slots).map(|(_, target)| target.len()).sum(),
            lengths: [fine, upper, written].map(|length| length as i64),
            encoder: EncoderArrays::default(),
            decoder_pieces: Vec::new(),
            decoder_relations: Vec::new(),
            next_pieces: Vec::new(),
        };
        for example in examples {
            batch.encoder.push(&example.input, fine, upper);
            let mut tree = PieceTree::default();
            for (prompt, target) in &example.slots {
                tree.extend(None, &[prompt, &target[..target.len() - 1]].concat());
                batch.next_pieces.extend(vec![NO_LABEL; prompt.len() - 1]);
                batch.next_pieces.extend(target.iter().map(|&piece| i64::from(piece)));
            }
            while tree.pieces.len() < written {
                tree.extend(None, &[PAD]);
                batch.next_pieces.push(NO_LABEL);
            }
            batch.decoder_pieces.extend(tree.pieces.iter().map(|&piece| i64::from(piece)));
            batch.decoder_relations.extend(tree.relations(0, written));
        }
        batch
    }

    /// The summed negative log-likelihood of the authors' prose.
    pub fn loss(&self, ops: &Torch, shape: Shape) -> Tensor {
        let (batch, [fine, upper, written]) = (self.examples as i64, self.lengths);
        let kind = ops.parameters["pieces"].kind();
        let (inputs, twins) = ops.encoder_inputs(&self.encoder, [batch, fine, upper]);
        let mut is_padding = inputs.pieces.eq(i64::from(PAD));
        if shape.architecture.is_comformer() {
            is_padding = Tensor::cat(&[is_padding, inputs.upper_types.eq(0)], 1);
        }
        let network = Network { ops, shape };
        let (log_probabilities, _) = network.decode(&DecoderInputs {
            pieces: ops.ids(&self.decoder_pieces, &[batch, written]),
            relations: ops.ids(&self.decoder_relations, &[batch, written, written]),
            past: Vec::new(),
            memory: &network.encode(&inputs),
            source_pieces: &inputs.pieces,
            source_twins: &twins,
            source_mask: Some(&(is_padding.to_kind(kind) * HIDDEN_BIAS).view([batch, 1, 1, -1])),
        });
        let labels = ops.ids(&self.next_pieces, &[batch * written]);
        log_probabilities.flatten(0, 1).g_nll_loss::<Tensor>(&labels, None, Reduction::Sum, NO_LABEL)
    }
}
