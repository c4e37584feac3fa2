//! A run's checkpoint: one safetensors file with the weights, the optimiser's state and the progress.

use std::path::Path;

use anyhow::{Context, Result};
use comgen::model::config::ModelConfig;
use comgen::model::vocabulary::Vocabulary;
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

use super::optimizer::State;
use crate::network::parameters::Parameters;

const FILE: &str = "checkpoint.safetensors";

pub struct Checkpoint {
    pub config: ModelConfig,
    pub vocabulary: Vocabulary,
    pub progress: Progress,
    pub state: State,
}

/// How far this run has come. The config also counts the runs that it started from.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    pub steps: usize,
    pub seconds: f64,
}

impl Checkpoint {
    pub fn exists(run: &Path) -> bool {
        run.join(FILE).exists()
    }

    pub fn save(&self, run: &Path) -> Result<()> {
        let text = |name: &str, text: String| (name.to_owned(), Tensor::from_slice(text.as_bytes()));
        let mut tensors = vec![
            text("config", serde_json::to_string(&self.config)?),
            text("progress", serde_json::to_string(&self.progress)?),
            text("vocabulary", self.vocabulary.to_text()?),
        ];
        let State { weights, first_moments, second_moments } = &self.state;
        for (group, parameters) in [("weight", weights), ("first", first_moments), ("second", second_moments)] {
            tensors.extend(parameters.iter().map(|(name, value)| (format!("{group}/{name}"), value.to(Device::Cpu))));
        }
        std::fs::create_dir_all(run)?;
        let unfinished = run.join(format!("{FILE}.part"));
        Tensor::write_safetensors(&tensors, &unfinished)
            .with_context(|| format!("cannot write {}", unfinished.display()))?;
        Ok(std::fs::rename(unfinished, run.join(FILE))?)
    }

    pub fn load(run: &Path, device: Device) -> Result<Self> {
        let load = || -> Result<Self> {
            let tensors: Parameters = Tensor::read_safetensors(run.join(FILE))?.into_iter().collect();
            let bytes = |name: &str| -> Result<Vec<u8>> {
                Ok(tensors.get(name).with_context(|| format!("it has no {name}"))?.try_into()?)
            };
            let group = |prefix: &str| {
                let members = tensors
                    .iter()
                    .filter_map(|(name, value)| Some((name.strip_prefix(prefix)?.to_owned(), value.to(device))));
                members.collect()
            };
            let config = ModelConfig::parse(&bytes("config")?)?;
            Ok(Self {
                vocabulary: Vocabulary::parse(config.input.encoding, &String::from_utf8(bytes("vocabulary")?)?)?,
                config,
                progress: serde_json::from_slice(&bytes("progress")?)?,
                state: State {
                    weights: group("weight/"),
                    first_moments: group("first/"),
                    second_moments: group("second/"),
                },
            })
        };
        load().with_context(|| format!("cannot read the checkpoint in {}", run.display()))
    }
}
