//! The weights file of an exported model: large matrices in int8, the rest in floats.

use std::path::Path;

use anyhow::{Context, Result};
use comgen::model::config::{CONFIG_FILE, ModelConfig, WEIGHTS_FILE};
use comgen::model::vocabulary::Vocabulary;
use tch::{Kind, Tensor};

use crate::network::parameters::Parameters;

/// The ending of the name of a matrix's scales, one for each output.
pub const SCALES: &str = ".scales";

/// Stores each linear layer's matrix as `[inputs, outputs]`, which is how ONNX multiplies.
pub fn quantise(parameters: &Parameters) -> Parameters {
    let mut stored = Parameters::new();
    for (name, weight) in parameters {
        if weight.dim() == 1 || ["features", "relations", "upper_types"].iter().any(|table| name.ends_with(table)) {
            stored.insert(name.clone(), weight.contiguous());
            continue;
        }
        let scales = weight.abs().amax([1], false).clamp_min(1e-12) / 127.0;
        stored.insert(name.clone(), (weight.tr() / &scales).round().to_kind(Kind::Int8).contiguous());
        stored.insert(format!("{name}{SCALES}"), scales);
    }
    stored
}

pub fn dequantise(stored: &Parameters) -> Parameters {
    let restore = |(name, value): (&String, &Tensor)| match stored.get(&format!("{name}{SCALES}")) {
        Some(scales) => (name.clone(), (value * scales).tr().contiguous()),
        None => (name.clone(), value.copy()),
    };
    stored.iter().filter(|(name, _)| !name.ends_with(SCALES)).map(restore).collect()
}

pub fn read_model(folder: &Path) -> Result<(ModelConfig, Vocabulary, Parameters)> {
    let read = || -> Result<_> {
        let config = ModelConfig::parse(&std::fs::read(folder.join(CONFIG_FILE))?)?;
        let encoding = config.input.encoding;
        let vocabulary =
            Vocabulary::parse(encoding, &std::fs::read_to_string(folder.join(encoding.vocabulary_file()))?)?;
        Ok((
            config,
            vocabulary,
            dequantise(&Tensor::read_safetensors(folder.join(WEIGHTS_FILE))?.into_iter().collect()),
        ))
    };
    read().with_context(|| format!("cannot read the model in {}", folder.display()))
}
