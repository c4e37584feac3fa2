//! Times generation as comgen runs it, against the same network and search in libtorch's eager mode with floats.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use comgen::model::config::Arithmetic;
use comgen::model::input::Input;
use comgen::model::search::{Decoder, Reader};
use comgen::model::tensors::{EncoderArrays, PieceTree};
use comgen::model::{DeviceChoice, Draft, EnginePool, Model, ModelSource, runtime};
use comgen::settings::DEFAULT_MIN_CONFIDENCE;
use tch::Tensor;

use crate::eval::{self, Question};
use crate::examples::ContextUse;
use crate::export::weights;
use crate::network::torch::Torch;
use crate::network::{DecoderInputs, KeysAndValues, Memory, Network};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    #[arg(long, value_name = "FILE")]
    corpus: PathBuf,
    /// The sizes of the jobs to time
    #[arg(long, default_values_t = [3, 1000], value_name = "N", num_args = 1..)]
    methods: Vec<usize>,
    /// With `cuda`, the peer is the float graph on the CPU, which CUDA should agree with
    #[arg(long, value_enum, default_value = "cpu")]
    device: DeviceChoice,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let (_, _, parameters) = weights::read_model(&args.model)?;
    let all = eval::questions(&model, &args.corpus, ContextUse::Warm, args.methods.iter().copied().max().unwrap_or(0))?;
    let float_pool =
        (args.device == DeviceChoice::Cuda).then(|| eval::engines(&model, Arithmetic::Float)).transpose()?;
    let _no_gradients = tch::no_grad_guard();
    let ops = Torch { parameters: &parameters, dropout: 0.0 };
    let eager = |question: &Question| {
        question.request.answer(&model, &mut Network { ops: &ops, shape: model.config.network }, DEFAULT_MIN_CONFIDENCE)
    };

    println!("Methods  comgen (s)  Peer (s)  Ratio  Same sentences");
    for &count in &args.methods {
        let questions = &all[..count.min(all.len())];
        let pool = EnginePool::load(&runtime::find_or_install()?, &model, args.device, count)?;
        // A small job is over too soon to be timed once.
        let repeats = if count < 100 { 5 } else { 1 };
        let (ours, our_drafts) = fastest(repeats, || eval::answers(&model, &pool, questions, DEFAULT_MIN_CONFIDENCE))?;
        let (theirs, their_drafts) = fastest(repeats, || match &float_pool {
            Some(pool) => eval::answers(&model, pool, questions, DEFAULT_MIN_CONFIDENCE),
            None => questions.iter().map(eager).collect(),
        })?;
        let same: Vec<bool> =
            our_drafts.iter().flatten().zip(their_drafts.iter().flatten()).map(|(a, b)| a.prose == b.prose).collect();
        let share = 100.0 * same.iter().filter(|same| **same).count() as f64 / same.len() as f64;
        println!("{:7}  {ours:10.3}  {theirs:8.3}  {:5.1}  {share:13.1}%", questions.len(), theirs / ours);
    }
    Ok(())
}

fn fastest(repeats: usize, job: impl Fn() -> Result<Vec<Vec<Draft>>>) -> Result<(f64, Vec<Vec<Draft>>)> {
    let (mut seconds, mut drafts) = (f64::MAX, Vec::new());
    for _ in 0..repeats {
        let start = Instant::now();
        drafts = job()?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    Ok((seconds, drafts))
}

/// The decoder in libtorch, with the same cache of keys and values that the exported one has.
struct Eager<'a> {
    network: &'a Network<'a, Torch<'a>>,
    memory: Memory<Tensor>,
    source_pieces: Tensor,
    source_twins: Tensor,
    past: Vec<KeysAndValues<Tensor>>,
    read: usize,
}

impl Reader for Network<'_, Torch<'_>> {
    fn read(&mut self, input: &Input) -> Result<impl Decoder> {
        let (fine, upper) = (input.pieces.len(), input.upper_length(self.shape.architecture));
        let mut arrays = EncoderArrays::default();
        arrays.push(input, fine, upper);
        let (inputs, source_twins) = self.ops.encoder_inputs(&arrays, [1, fine as i64, upper as i64]);
        Ok(Eager {
            memory: self.encode(&inputs),
            network: self,
            source_pieces: inputs.pieces,
            source_twins,
            past: Vec::new(),
            read: 0,
        })
    }
}

impl Decoder for Eager<'_> {
    fn restart(&mut self) -> Result<PieceTree> {
        (self.past, self.read) = (Vec::new(), 0);
        Ok(PieceTree::default())
    }

    fn step(&mut self, tree: &PieceTree) -> Result<Vec<f32>> {
        let pieces: Vec<i64> = tree.pieces[self.read..].iter().map(|&piece| piece.into()).collect();
        let (ops, new, total) = (self.network.ops, pieces.len() as i64, tree.pieces.len());
        let (log_probabilities, present) = self.network.decode(&DecoderInputs {
            pieces: ops.ids(&pieces, &[1, new]),
            relations: ops.ids(&tree.relations(self.read, total), &[1, new, total as i64]),
            past: std::mem::take(&mut self.past),
            memory: &self.memory,
            source_pieces: &self.source_pieces,
            source_twins: &self.source_twins,
            source_mask: None,
        });
        (self.past, self.read) = (present, total);
        Ok(log_probabilities.view([-1]).try_into()?)
    }
}
