//! The files of a model folder, and what `model.json` says about them.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub const CONFIG_FILE: &str = "model.json";
pub const VOCABULARY_FILE: &str = "vocabulary.txt";
/// The int8 weights. Every graph reads them from this one file, and training can start from them.
pub const WEIGHTS_FILE: &str = "weights.safetensors";

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelConfig {
    pub format_version: u32,
    pub network: Shape,
    pub training: Training,
    #[serde(default)]
    pub confidence: super::Calibration,
    /// The SHA-256 of each other file in the folder.
    #[serde(default)]
    pub files: std::collections::BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    /// Reads sub-tokens, tokens and statements.
    PaFormer,
    /// Reads sub-tokens only.
    Transformer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub architecture: Architecture,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub width: i64,
    pub heads: i64,
    pub feed_forward: i64,
    pub vocabulary: i64,
}

/// All the training behind a model, earlier runs included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub examples: usize,
    pub seconds: f64,
}

/// How a graph multiplies by the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// In integers, which is fastest on a CPU.
    Int8,
    /// After turning the weights into floats, which CUDA needs.
    Float,
}

impl Arithmetic {
    /// The names of the encoder's graph and the decoder's.
    pub fn graph_files(self) -> [&'static str; 2] {
        match self {
            Self::Int8 => ["encoder.int8.onnx", "decoder.int8.onnx"],
            Self::Float => ["encoder.float.onnx", "decoder.float.onnx"],
        }
    }
}

impl ModelConfig {
    pub fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let invalid = || format!("{CONFIG_FILE} is not valid");
        let Version { format_version } = serde_json::from_slice(json).with_context(invalid)?;
        ensure!(
            format_version == FORMAT_VERSION,
            "the model has format version {format_version}, and this comgen reads version {FORMAT_VERSION}"
        );
        serde_json::from_slice(json).with_context(invalid)
    }
}
