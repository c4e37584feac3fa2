//! The files of a model folder, and what `model.json` says about them.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub const CONFIG_FILE: &str = "model.json";
/// The int8 weights. Every graph reads them from this one file, and training can start from them.
pub const WEIGHTS_FILE: &str = "weights.safetensors";

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelConfig {
    pub format_version: u32,
    pub network: Shape,
    pub input: InputFormat,
    /// The width of the search.
    pub beams: usize,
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
    /// Reads sub-tokens and AST nodes as one sequence.
    ComformerSingle,
    /// Reads sub-tokens and AST nodes apart, with one encoder.
    ComformerShared,
    /// Reads sub-tokens and AST nodes apart, with an encoder for each.
    ComformerJoint,
}

impl Architecture {
    pub fn is_comformer(self) -> bool {
        matches!(self, Self::ComformerSingle | Self::ComformerShared | Self::ComformerJoint)
    }
}

/// How the decoder takes pieces over from its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Copying {
    /// A pointer raises the odds of pieces in the input, which leaves pretrained weights working.
    Bonus,
    /// A gate mixes the pointer's distribution with the vocabulary's, as in the PA-former paper.
    Gate,
    /// It has no pointer, as in the ComFormer paper.
    None,
}

/// What a model reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFormat {
    pub encoding: Encoding,
    /// The most pieces that are read of a method's code.
    pub code_pieces: usize,
    /// Whether the method's class and the project's Javadoc are read too.
    pub context: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// The telling tokens as common words and fragments, with the pyramid.
    Words,
    /// All tokens in byte-level BPE with literals masked, with Sim_SBT.
    Bpe,
}

impl Encoding {
    pub fn vocabulary_file(self) -> &'static str {
        match self {
            Self::Words => "vocabulary.txt",
            Self::Bpe => "tokenizer.json",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub architecture: Architecture,
    pub copying: Copying,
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
        let config: Self = serde_json::from_slice(json).with_context(invalid)?;
        config.check().with_context(invalid)?;
        Ok(config)
    }

    /// Refuses settings that cannot work together.
    pub fn check(&self) -> Result<()> {
        let (architecture, encoding) = (self.network.architecture, self.input.encoding);
        ensure!(architecture != Architecture::PaFormer || encoding == Encoding::Words, "a PA-former reads `words`");
        ensure!(!architecture.is_comformer() || encoding == Encoding::Bpe, "a ComFormer reads `bpe`");
        ensure!((1..=32).contains(&self.beams), "`beams` must be from 1 to 32");
        ensure!((48..=512).contains(&self.input.code_pieces), "`code_pieces` must be from 48 to 512");
        Ok(())
    }
}
