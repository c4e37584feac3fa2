//! Runs the encoder and the decoder in ONNX Runtime.

use std::fmt::Debug;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ort::environment::Environment;
use ort::ep::CUDA;
use ort::memory::{AllocationDevice, AllocatorType, MemoryInfo, MemoryType};
use ort::session::Session;
use ort::session::builder::GraphOptimizationLevel;
use ort::value::{DynValue, PrimitiveTensorElementType, Tensor};

use super::Model;
use super::config::{Arithmetic, Shape, WEIGHTS_FILE};
use super::input::Input;
use super::search::{Decoder, Reader};
use super::tensors::{EncoderArrays, PieceTree};
use super::vocabulary::PAD;

const PROBABILITIES: &str = "log_probabilities";

/// How and where to run a network.
#[derive(Clone, Copy)]
pub(super) struct EngineOptions {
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
    use_cuda: bool,
    /// The sessions read these bytes in place, so this field must be dropped after them.
    _weights: Arc<[u8]>,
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
        Ok(Self {
            encoder: encoder?,
            decoder: decoder?,
            shape: model.config.network,
            use_cuda: options.use_cuda,
            _weights: weights.clone(),
        })
    }
}

impl Reader for Engine {
    fn read(&mut self, input: &Input) -> Result<impl Decoder> {
        let fine = input.pieces.len();
        let upper = input.upper_length(self.shape.architecture);
        let mut arrays = EncoderArrays::default();
        arrays.push(input, fine, upper);
        let mut inputs = vec![
            tensor("source_pieces", [1, fine], arrays.pieces)?,
            tensor("features", [1, fine, 3], arrays.features)?,
            tensor("upper_types", [1, upper], arrays.upper_types)?,
            tensor("pooling", [1, upper, fine], arrays.pooling)?,
            tensor("relations", [1, fine + upper, fine + upper], arrays.relations)?,
        ];
        let mut memory = run(&mut self.encoder, &inputs, self.use_cuda)?;
        memory.extend([inputs.swap_remove(0), tensor("source_twins", [1, fine, fine], arrays.twins)?]);
        Ok(Reading { engine: self, memory, past: Vec::new(), read: 0 })
    }
}

type Named = (String, DynValue);

fn tensor<T: PrimitiveTensorElementType + Clone + Debug + 'static, const N: usize>(
    name: &str,
    size: [usize; N],
    values: Vec<T>,
) -> Result<Named> {
    Ok((name.to_owned(), Tensor::from_array((size, values))?.into_dyn()))
}

/// Runs a graph. Only the probabilities come back to the CPU: keys and values stay on the device, for the next step.
fn run<'a>(session: &mut Session, inputs: impl IntoIterator<Item = &'a Named>, use_cuda: bool) -> Result<Vec<Named>> {
    let mut binding = session.create_binding()?;
    for (name, value) in inputs {
        binding.bind_input(name, value)?;
    }
    let names: Vec<String> = session.outputs().iter().map(|output| output.name().to_owned()).collect();
    for name in &names {
        let device = if use_cuda && name != PROBABILITIES { AllocationDevice::CUDA } else { AllocationDevice::CPU };
        binding
            .bind_output_to_device(name, &MemoryInfo::new(device, 0, AllocatorType::Device, MemoryType::Default)?)?;
    }
    let mut outputs = session.run_binding(&binding)?;
    Ok(names.into_iter().filter_map(|name| outputs.remove(&name).map(|value| (name, value))).collect())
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
struct Reading<'engine> {
    engine: &'engine mut Engine,
    memory: Vec<Named>,
    past: Vec<Named>,
    /// How many nodes of the tree `past` covers.
    read: usize,
}

impl Decoder for Reading<'_> {
    fn restart(&mut self) -> Result<PieceTree> {
        // The cache starts with one position that nothing attends to, so that it is never an empty tensor.
        let Shape { width, heads, decoder_layers, .. } = self.engine.shape;
        let (heads, head_width) = (heads as usize, (width / heads) as usize);
        self.past.clear();
        for layer in 0..decoder_layers {
            for (part, size) in [("keys", [1, heads, head_width, 1]), ("values", [1, heads, 1, head_width])] {
                self.past.push(tensor(&format!("past.{layer}.{part}"), size, vec![0f32; heads * head_width])?);
            }
        }
        let mut tree = PieceTree::default();
        self.read = tree.extend(None, &[PAD]) + 1;
        Ok(tree)
    }

    fn step(&mut self, tree: &PieceTree) -> Result<Vec<f32>> {
        let (total, new) = (tree.pieces.len(), tree.pieces.len() - self.read);
        let pieces: Vec<i64> = tree.pieces[self.read..].iter().map(|&piece| piece.into()).collect();
        let own = [
            tensor("pieces", [1, new], pieces)?,
            tensor("relations", [1, new, total], tree.relations(self.read, total))?,
        ];
        let inputs = own.iter().chain(&self.memory).chain(&self.past);
        let mut outputs = run(&mut self.engine.decoder, inputs, self.engine.use_cuda)?;
        let (_, probabilities) = outputs
            .extract_if(.., |(name, _)| name == PROBABILITIES)
            .next()
            .context("the decoder gives no probabilities")?;
        self.past = outputs.into_iter().map(|(name, value)| (name.replacen("present", "past", 1), value)).collect();
        self.read = total;
        Ok(probabilities.try_extract_tensor::<f32>()?.1.to_vec())
    }
}
