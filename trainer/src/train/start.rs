//! Decides what a run starts from.

use anyhow::{Result, ensure};
use comgen::model::config::{FORMAT_VERSION, ModelConfig, Shape, Training};
use tch::Device;

use super::checkpoint::{Checkpoint, Progress};
use super::optimizer::State;
use super::recipe::Recipe;
use super::t5::T5;
use super::{Args, vocabulary};
use crate::corpus::Project;
use crate::export::weights;
use crate::network::parameters;

const VOCABULARY_SIZE: usize = 8192;
const HEAD_WIDTH: i64 = 64;

pub(super) fn resume_or_begin(
    args: &Args,
    recipe: &Recipe,
    projects: &[&Project],
    device: Device,
) -> Result<Checkpoint> {
    let checkpoint = if Checkpoint::exists(&args.out) {
        Checkpoint::load(&args.out, device)?
    } else {
        begin(args, recipe, projects, device)?
    };
    let found = checkpoint.config.network.architecture;
    ensure!(
        args.arch.is_none() && args.preset.is_none() || found == recipe.architecture,
        "the weights to start from are those of a {found:?}, not of a {:?}",
        recipe.architecture
    );
    Ok(checkpoint)
}

fn begin(args: &Args, recipe: &Recipe, projects: &[&Project], device: Device) -> Result<Checkpoint> {
    tch::manual_seed(args.seed);
    let (config, vocabulary, weights) = if let Some(model) = &args.init {
        weights::read_model(model)?
    } else {
        let vocabulary = vocabulary::build(recipe.input.encoding, projects, VOCABULARY_SIZE)?;
        let config = ModelConfig {
            format_version: FORMAT_VERSION,
            network: shape(recipe, vocabulary.pieces().len() as i64)?,
            input: recipe.input,
            beams: recipe.beams,
            training: Training::default(),
            confidence: Default::default(),
            files: Default::default(),
        };
        config.check()?;
        let weights = match recipe.scratch_layers {
            Some(_) => parameters::random(config.network),
            None => T5::download()?.parameters(config.network, &vocabulary),
        };
        (config, vocabulary, weights)
    };
    let state = State::new(weights.into_iter().map(|(name, weight)| (name, weight.to(device))).collect());
    Ok(Checkpoint { config, vocabulary, progress: Progress::default(), state })
}

fn shape(recipe: &Recipe, vocabulary: i64) -> Result<Shape> {
    let base = T5::shape(recipe.architecture, recipe.copying, vocabulary);
    let Some(layers) = recipe.scratch_layers else {
        ensure!(recipe.width == base.width, "--width needs --from-scratch or --preset");
        return Ok(base);
    };
    let (width, heads) = (recipe.width, (recipe.width / HEAD_WIDTH).max(2));
    ensure!(
        layers > 0 && width % heads == 0,
        "--from-scratch needs a layer, and a --width that is a multiple of {HEAD_WIDTH}"
    );
    Ok(Shape { encoder_layers: layers, decoder_layers: layers, width, heads, feed_forward: 4 * width, ..base })
}
