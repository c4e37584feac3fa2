//! Decides what a run starts from.

use anyhow::{Result, ensure};
use comgen::model::config::{FORMAT_VERSION, ModelConfig, Shape, Training};
use tch::Device;

use super::checkpoint::{Checkpoint, Progress};
use super::optimizer::State;
use super::t5::T5;
use super::{Args, vocabulary};
use crate::corpus::Project;
use crate::export::weights;
use crate::network::parameters;

const VOCABULARY_SIZE: usize = 8192;
const HEAD_WIDTH: i64 = 64;

pub(super) fn resume_or_begin(args: &Args, projects: &[&Project], device: Device) -> Result<Checkpoint> {
    let checkpoint = if Checkpoint::exists(&args.out) {
        Checkpoint::load(&args.out, device)?
    } else {
        begin(args, projects, device)?
    };
    let found = checkpoint.config.network.architecture;
    ensure!(found == args.arch, "the weights to start from are those of a {found:?}, not of the --arch given");
    Ok(checkpoint)
}

fn begin(args: &Args, projects: &[&Project], device: Device) -> Result<Checkpoint> {
    tch::manual_seed(0);
    let (config, vocabulary, weights) = if let Some(model) = &args.init {
        weights::read_model(model)?
    } else {
        let vocabulary = vocabulary::build(projects, VOCABULARY_SIZE)?;
        let mut network = T5::shape(args.arch, vocabulary.pieces().len() as i64);
        let weights = if let Some(layers) = args.from_scratch {
            let (width, heads) = (args.width, (args.width / HEAD_WIDTH).max(2));
            ensure!(
                layers > 0 && width % heads == 0,
                "--from-scratch needs a layer, and a --width that is a multiple of {HEAD_WIDTH}"
            );
            network = Shape {
                encoder_layers: layers,
                decoder_layers: layers,
                width,
                heads,
                feed_forward: 4 * width,
                ..network
            };
            parameters::random(network)
        } else {
            T5::download()?.parameters(network, &vocabulary)
        };
        let config = ModelConfig {
            format_version: FORMAT_VERSION,
            network,
            training: Training::default(),
            confidence: Default::default(),
            files: Default::default(),
        };
        (config, vocabulary, weights)
    };
    let state = State::new(weights.into_iter().map(|(name, weight)| (name, weight.to(device))).collect());
    Ok(Checkpoint { config, vocabulary, progress: Progress::default(), state })
}
