//! Writes a run's network as a model folder that `comgen --model` runs.

pub mod weights;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use comgen::files::{sha256, write_atomically};
use comgen::model::config::{Arithmetic, CONFIG_FILE, Copying, Shape, WEIGHTS_FILE};
use tch::{Device, Tensor};

use crate::network::onnx::{FLOAT, INT64, Onnx};
use crate::network::{DecoderInputs, EncoderInputs, KeysAndValues, Memory, Network};
use crate::train::checkpoint::Checkpoint;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `train --out` wrote
    #[arg(long, value_name = "RUN")]
    pub run: PathBuf,
    #[arg(long, value_name = "MODEL")]
    pub out: PathBuf,
    /// The model that the run started from. The export takes the mean of its weights and the run's
    #[arg(long, value_name = "MODEL")]
    pub average_with: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let Checkpoint { mut config, vocabulary, mut state, .. } = Checkpoint::load(&args.run, Device::Cpu)?;
    if let Some(model) = &args.average_with {
        let (its_config, its_vocabulary, its_weights) = weights::read_model(model)?;
        ensure!(
            its_config.network == config.network && its_vocabulary.pieces() == vocabulary.pieces(),
            "the run did not start from {}: their networks or vocabularies differ",
            model.display()
        );
        for (name, weight) in &mut state.weights {
            *weight = weight.lerp(&its_weights[name], 0.5);
        }
    }
    let scratch = tempfile::NamedTempFile::new()?;
    Tensor::write_safetensors(&weights::quantise(&state.weights).into_iter().collect::<Vec<_>>(), scratch.path())?;
    let weights = std::fs::read(scratch.path())?;

    let mut files = vec![(config.input.encoding.vocabulary_file(), vocabulary.to_text()?.into_bytes())];
    for arithmetic in [Arithmetic::Int8, Arithmetic::Float] {
        let [encoder, decoder] = arithmetic.graph_files();
        files.push((encoder, encoder_graph(Onnx::new(&weights, arithmetic)?, config.network)));
        files.push((decoder, decoder_graph(Onnx::new(&weights, arithmetic)?, config.network)));
    }
    files.push((WEIGHTS_FILE, weights));
    config.files = files.iter().map(|(name, bytes)| (name.to_string(), sha256(bytes))).collect();
    files.push((CONFIG_FILE, (serde_json::to_string_pretty(&config)? + "\n").into_bytes()));

    std::fs::create_dir_all(&args.out)?;
    for (name, bytes) in &files {
        write_atomically(&args.out.join(name), bytes)?;
    }
    let megabytes = files.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() as f64 / 1e6;
    println!("wrote {} ({megabytes:.1} MB)", args.out.display());
    Ok(())
}

fn encoder_graph(ops: Onnx, shape: Shape) -> Vec<u8> {
    let memory = Network { ops: &ops, shape }.encode(&EncoderInputs {
        pieces: ops.input("source_pieces", INT64),
        features: ops.input("features", INT64),
        upper_types: ops.input("upper_types", INT64),
        pooling: ops.input("pooling", FLOAT),
        relations: ops.input("relations", INT64),
    });
    cache_outputs(&ops, "memory", &memory.layers);
    if let Some(keys) = &memory.copy_keys {
        ops.output("copy_keys", keys);
    }
    ops.finish()
}

fn decoder_graph(ops: Onnx, shape: Shape) -> Vec<u8> {
    let cache_inputs = |cache: &str| {
        let input = |layer, part| ops.input(&format!("{cache}.{layer}.{part}"), FLOAT);
        (0..shape.decoder_layers)
            .map(|layer| KeysAndValues { keys: input(layer, "keys"), values: input(layer, "values") })
            .collect()
    };
    let (log_probabilities, present) = Network { ops: &ops, shape }.decode(&DecoderInputs {
        pieces: ops.input("pieces", INT64),
        relations: ops.input("relations", INT64),
        past: cache_inputs("past"),
        memory: &Memory {
            layers: cache_inputs("memory"),
            copy_keys: (shape.copying != Copying::None).then(|| ops.input("copy_keys", FLOAT)),
        },
        source_pieces: &ops.input("source_pieces", INT64),
        source_twins: &ops.input("source_twins", FLOAT),
        source_mask: None,
    });
    ops.output("log_probabilities", &log_probabilities);
    cache_outputs(&ops, "present", &present);
    ops.finish()
}

fn cache_outputs(ops: &Onnx, cache: &str, layers: &[KeysAndValues<String>]) {
    for (layer, KeysAndValues { keys, values }) in layers.iter().enumerate() {
        ops.output(&format!("{cache}.{layer}.keys"), keys);
        ops.output(&format!("{cache}.{layer}.values"), values);
    }
}
