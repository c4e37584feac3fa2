//! A model's files, read and checked.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::config::{CONFIG_FILE, ModelConfig, WEIGHTS_FILE};
use super::vocabulary::Vocabulary;
use crate::files::sha256;

/// Where a model's files are. The library holds no model itself: the binary passes in the one that it embeds.
#[derive(Clone)]
pub enum ModelSource {
    Embedded(&'static [(&'static str, &'static [u8])]),
    Folder(PathBuf),
}

/// The small part of a model, which is enough to encode inputs.
pub struct Model {
    pub config: ModelConfig,
    pub vocabulary: Vocabulary,
    source: ModelSource,
}

impl Model {
    pub fn open(source: ModelSource) -> Result<Self> {
        let open = || -> Result<Self> {
            let config = ModelConfig::parse(&source.read(CONFIG_FILE)?)?;
            let encoding = config.input.encoding;
            let vocabulary = source.read_checked(encoding.vocabulary_file(), &config)?;
            let vocabulary = Vocabulary::parse(encoding, str::from_utf8(&vocabulary)?)?;
            ensure!(
                vocabulary.pieces().len() as i64 == config.network.vocabulary,
                "the vocabulary does not fit the network"
            );
            Ok(Self { config, vocabulary, source: source.clone() })
        };
        open().with_context(|| source.failure())
    }

    pub(super) fn read(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        self.source.read_checked(name, &self.config).with_context(|| self.source.failure())
    }

    pub(super) fn weights(&self) -> Result<Arc<[u8]>> {
        Ok(self.read(WEIGHTS_FILE)?.into())
    }
}

impl ModelSource {
    fn read(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        let bytes = match self {
            Self::Embedded(files) => files
                .iter()
                .find(|(own, _)| *own == name)
                .map(|(_, bytes)| Cow::Borrowed(*bytes))
                .context("it is not embedded"),
            Self::Folder(folder) => std::fs::read(folder.join(name)).map(Cow::Owned).map_err(Into::into),
        };
        bytes.with_context(|| format!("cannot read {name}"))
    }

    /// Damaged weights would still load, and write nonsense. A test checks the embedded ones.
    fn read_checked(&self, name: &str, config: &ModelConfig) -> Result<Cow<'static, [u8]>> {
        let bytes = self.read(name)?;
        let is_intact = matches!(self, Self::Embedded(_)) || config.files.get(name) == Some(&sha256(&bytes));
        ensure!(
            is_intact,
            "{name} does not have the checksum that {CONFIG_FILE} gives; copy or export the model again"
        );
        Ok(bytes)
    }

    fn failure(&self) -> String {
        match self {
            Self::Embedded(_) => "cannot load the built-in model".to_owned(),
            Self::Folder(folder) => format!("cannot load the model in {}", folder.display()),
        }
    }
}
