//! Runs the encoder and the decoder in ONNX Runtime.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ort::environment::Environment;
use ort::ep::CUDA;
use ort::session::builder::GraphOptimizationLevel;
use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, Tensor};

use super::Model;
use super::config::{Arithmetic, Shape, WEIGHTS_FILE};
use super::input::Input;
use super::search::Decoder;
use super::tensors::{EncoderArrays, PieceTree};
use super::vocabulary::PAD;

/// How and where to run a network.
#[derive(Clone, Copy)]
pub struct EngineOptions {
    pub arithmetic: Arithmetic,
    pub use_cuda: bool,
    pub threads: usize,
}

/// A loaded network. It works on one method at a time, with all of that method's slots and beams as one batch.
/// No method is ever padded to the length of another, so its comment is the same whatever else is being written.
pub struct Engine {
    encoder: Session,
    decoder: Session,
    shape: Shape,
}

impl Engine {
    /// `weights` are those of `model`. Engines share them.
    pub(super) fn load(
        environment: &Environment,
        model: &Model,
        weights: &Arc<[u8]>,
        options: EngineOptions,
    ) -> Result<Self> {
        let session = |name: &str| -> Result<Session> {
            let graph = model.read(name)?;
            let build = || -> ort::Result<Session> {
                let mut builder = Session::builder(environment)?
                    .with_intra_threads(options.threads)?
                    .with_optimization_level(optimisation_level(options))?
                    // Shapes change at every step, so a plan of the memory would never be used twice.
                    .with_memory_pattern(false)?
                    // Without this, processors that lack VNNI saturate in their 8-bit products.
                    .with_precise_qmm()?
                    .with_config_entry("session.force_spinning_stop", "1")?
                    .with_config_entry("session.use_external_initializer_file_buffers_directly", "1")?
                    .with_external_initializer_file_in_memory(WEIGHTS_FILE, weights.clone())?;
                if options.use_cuda {
                    builder = builder.with_execution_providers([CUDA::default().build().error_on_failure()])?;
                }
                builder.commit_from_memory(&graph)
            };
            build().map_err(|error| anyhow!("{error}"))
        };
        let [encoder, decoder] = options.arithmetic.graph_files();
        let (encoder, decoder) = rayon::join(|| session(encoder), || session(decoder));
        Ok(Self { encoder: encoder?, decoder: decoder?, shape: model.config.network })
    }

    /// Runs the encoder.
    pub fn read(&mut self, input: &Input) -> Result<Reading<'_>> {
        let fine = input.pieces.len();
        let upper = input.upper_length(self.shape.architecture);
        let mut arrays = EncoderArrays::default();
        arrays.push(input, fine, upper);
        let source_pieces = Tensor::from_array(([1, fine], arrays.pieces))?.into_dyn();
        let mut outputs = self.encoder.run(ort::inputs! {
            "source_pieces" => &source_pieces,
            "features" => Tensor::from_array(([1, fine, 3], arrays.features))?,
            "upper_types" => Tensor::from_array(([1, upper], arrays.upper_types))?,
            "pooling" => Tensor::from_array(([1, upper, fine], arrays.pooling))?,
            "relations" => Tensor::from_array(([1, fine + upper, fine + upper], arrays.relations))?,
        })?;
        let names: Vec<String> = outputs.keys().map(str::to_owned).collect();
        let mut memory: Vec<_> =
            names.into_iter().filter_map(|name| outputs.remove(&name).map(|value| (name, value))).collect();
        memory.push(("source_pieces".into(), source_pieces));
        memory.push(("source_twins".into(), Tensor::from_array(([1, fine, fine], arrays.twins))?.into_dyn()));
        Ok(Reading { decoder: &mut self.decoder, shape: self.shape, memory, past: Vec::new(), read: 0 })
    }
}

/// Optimising an int8 graph costs more than it saves. It runs only where it is needed: to fold the float weights, and
/// to rewrite the products for a processor without VNNI.
fn optimisation_level(options: EngineOptions) -> GraphOptimizationLevel {
    #[cfg(target_arch = "x86_64")]
    let has_vnni = is_x86_feature_detected!("avx512vnni");
    #[cfg(not(target_arch = "x86_64"))]
    let has_vnni = false;
    if has_vnni && options.arithmetic == Arithmetic::Int8 {
        GraphOptimizationLevel::Disable
    } else {
        GraphOptimizationLevel::Level2
    }
}

/// The decoder's state for one method.
pub struct Reading<'engine> {
    decoder: &'engine mut Session,
    shape: Shape,
    memory: Vec<(String, DynValue)>,
    past: Vec<(String, DynValue)>,
    /// How many nodes of the tree `past` covers.
    read: usize,
}

impl Decoder for Reading<'_> {
    fn restart(&mut self) -> Result<PieceTree> {
        // The cache starts with one position that nothing attends to, so that it is never an empty tensor.
        let (heads, head_width) = (self.shape.heads, self.shape.width / self.shape.heads);
        self.past.clear();
        for layer in 0..self.shape.decoder_layers {
            for (part, size) in [("keys", [1, heads, head_width, 1]), ("values", [1, heads, 1, head_width])] {
                let zeros = Tensor::from_array((size, vec![0f32; self.shape.width as usize]))?;
                self.past.push((format!("past.{layer}.{part}"), zeros.into_dyn()));
            }
        }
        let mut tree = PieceTree::default();
        self.read = tree.extend(None, &[PAD]) + 1;
        Ok(tree)
    }

    fn step(&mut self, tree: &PieceTree) -> Result<Vec<f32>> {
        let (total, new) = (tree.pieces.len(), tree.pieces.len() - self.read);
        let pieces: Vec<i64> = tree.pieces[self.read..].iter().map(|&piece| piece.into()).collect();
        let mut inputs = ort::inputs! {
            "pieces" => Tensor::from_array(([1, new], pieces))?,
            "relations" => Tensor::from_array(([1, new, total], tree.relations(self.read, total)))?,
        };
        let kept = self.memory.iter().chain(&self.past);
        inputs.extend(kept.map(|(name, value)| (name.as_str().into(), SessionInputValue::from(value))));
        let mut outputs = self.decoder.run(inputs)?;
        for (name, value) in &mut self.past {
            *value = outputs.remove(name.replacen("past", "present", 1)).context("the decoder returns no cache")?;
        }
        self.read = total;
        let log_probabilities = outputs.get("log_probabilities").context("the decoder returns no probabilities")?;
        Ok(log_probabilities.try_extract_tensor::<f32>()?.1.to_vec())
    }
}
