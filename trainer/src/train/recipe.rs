//! What a run builds and how it learns: comgen's own recipe or a paper's, changed by the options given.

use std::num::NonZeroUsize;
use std::time::Duration;

use comgen::model::config::{Architecture, Copying, Encoding, InputFormat};
use tch::Device;

use super::Args;
use super::optimizer::Stride;
use crate::examples::ContextUse;

/// Both papers train for this long.
pub const PRESET_EPOCHS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// 6+6 layers from scratch, a copy gate, and the schedule of the paper's Table 8
    PaFormer,
    /// 6+6 layers from scratch, the single encoder, no copying, a constant rate and a beam of 5
    Comformer,
}

pub struct Recipe {
    pub architecture: Architecture,
    pub copying: Copying,
    /// `None` starts from T5.
    pub scratch_layers: Option<usize>,
    pub width: i64,
    pub input: InputFormat,
    pub beams: usize,
    pub context: ContextUse,
    /// `None` takes all examples alike in each epoch. Otherwise an epoch draws this share of them, by weight.
    pub epoch_share: Option<f32>,
    pub batch_size: usize,
    pub batches_per_step: usize,
    pub dropout: f64,
    pub save_every: Duration,
    peak: Stride,
    warm_up_steps: usize,
    /// The share of the peak rate, for the share of the run that is done.
    decay: fn(f64) -> f64,
}

impl Recipe {
    pub fn new(args: &Args, device: Device) -> Self {
        let base = match args.preset {
            None => Self::own(device),
            Some(Preset::PaFormer) => Self::pa_former(device),
            Some(Preset::Comformer) => Self::comformer(device),
        };
        let architecture = args.arch.unwrap_or(base.architecture);
        let encoding = if architecture.is_comformer() { Encoding::Bpe } else { base.input.encoding };
        let encoding = args.encoding.unwrap_or(encoding);
        // BPE keeps the punctuation, so it needs more pieces for the same code.
        let code_pieces = base.input.code_pieces.max(if encoding == Encoding::Bpe { 120 } else { 0 });
        let context = args.context.unwrap_or(base.context);
        Self {
            architecture,
            copying: args.copying.unwrap_or(base.copying),
            scratch_layers: args.from_scratch.or(base.scratch_layers),
            width: args.width.unwrap_or(base.width),
            input: InputFormat { encoding, code_pieces, context: context != ContextUse::Cold },
            context,
            batch_size: args.batch_size.map_or(base.batch_size, NonZeroUsize::get),
            dropout: args.dropout.unwrap_or(base.dropout),
            peak: Stride { learning_rate: args.learning_rate.unwrap_or(base.peak.learning_rate), ..base.peak },
            ..base
        }
    }

    /// The stride of `step`, which counts from 1, when the share `done` of the run is over.
    pub fn stride(&self, step: usize, done: f64) -> Stride {
        let warmth = (step as f64 / self.warm_up_steps as f64).min(1.0);
        Stride { learning_rate: self.peak.learning_rate * warmth * (self.decay)(done), ..self.peak }
    }

    fn own(device: Device) -> Self {
        // A GPU sees each example many times and needs dropout. On a CPU it would only cost time.
        let (batch_size, batches_per_step, dropout) = if device == Device::Cpu { (8, 4, 0.0) } else { (128, 2, 0.1) };
        Self {
            architecture: Architecture::PaFormer,
            copying: Copying::Bonus,
            scratch_layers: None,
            width: 512,
            input: InputFormat { encoding: Encoding::Words, code_pieces: 80, context: true },
            beams: 4,
            context: ContextUse::Mixed,
            epoch_share: Some(0.5),
            batch_size,
            batches_per_step,
            dropout,
            save_every: Duration::from_secs(if device == Device::Cpu { 300 } else { 120 }),
            peak: Stride { learning_rate: 3e-3, is_relative: true, max_gradient_norm: 1.0 },
            warm_up_steps: 50,
            // It holds for the first 30%, then falls in a line.
            decay: |done| ((1.0 - done) / 0.7).clamp(0.02, 1.0),
        }
    }

    fn pa_former(device: Device) -> Self {
        Self {
            copying: Copying::Gate,
            scratch_layers: Some(6),
            input: InputFormat { encoding: Encoding::Words, code_pieces: 196, context: false },
            context: ContextUse::Cold,
            epoch_share: None,
            batch_size: 32,
            batches_per_step: 1,
            dropout: 0.1,
            peak: Stride { learning_rate: 2e-4, is_relative: false, max_gradient_norm: 5.0 },
            warm_up_steps: 1500,
            decay: |done| {
                let passed = [16.0, 24.0, 28.0].into_iter().filter(|epoch| done * PRESET_EPOCHS as f64 >= *epoch);
                0.1f64.powi(passed.count() as i32)
            },
            ..Self::own(device)
        }
    }

    /// Where the paper is silent, as on the network's size and the warm-up, this follows the other one.
    fn comformer(device: Device) -> Self {
        let other = Self::pa_former(device);
        Self {
            architecture: Architecture::ComformerSingle,
            copying: Copying::None,
            input: InputFormat { encoding: Encoding::Bpe, code_pieces: 200, context: false },
            beams: 5,
            peak: Stride { learning_rate: 5e-4, ..other.peak },
            decay: |_| 1.0,
            ..other
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pa_former_preset_follows_table_8() {
        let recipe = Recipe::pa_former(Device::Cpu);
        for (step, epoch, rate) in
            [(750, 0.1, 1e-4), (9000, 15.9, 2e-4), (9000, 16.1, 2e-5), (9000, 24.1, 2e-6), (9000, 29.0, 2e-7)]
        {
            assert!((recipe.stride(step, epoch / 30.0).learning_rate / rate - 1.0).abs() < 1e-9);
        }
    }
}
