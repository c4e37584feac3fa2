//! Starts the sub-token path from the weights of T5-small.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use comgen::model::config::{Architecture, Copying, Shape};
use comgen::model::tensors::BUCKETS;
use comgen::model::vocabulary::{JOINED, SPECIAL_PIECES, Vocabulary};
use tch::{Kind, Tensor};

use crate::network::parameters::{self, Parameters};

const REPOSITORY: &str = "google-t5/t5-small";
const REVISION: &str = "df1b051c49625cf57a3d0d8d3863ed4d13564fe4";
/// Half of T5's decoder is kept, because it runs once for every piece written.
const DECODER_LAYERS: [usize; 3] = [0, 3, 5];
const WORD_START: char = '▁';
/// The T5 pieces that stand in for `SPECIAL_PIECES`.
const SPECIAL_STAND_INS: [&str; SPECIAL_PIECES.len()] =
    ["<pad>", ".", "<unk>", "<pad>", "▁parameter", "▁type", "▁returns", "▁throw", "▁", "▁", "_", "_", "_"];

pub struct T5 {
    weights: HashMap<String, Tensor>,
    /// Each piece's id and log-probability.
    pieces: HashMap<String, (i64, f64)>,
}

impl T5 {
    pub fn download() -> Result<Self> {
        let folder =
            dirs::cache_dir().context("there is no cache folder")?.join("comgen").join(format!("t5-small-{REVISION}"));
        let files = ["model.safetensors", "tokenizer.json"];
        if !files.iter().all(|file| folder.join(file).exists()) {
            let status = Command::new("hf")
                .args(["download", REPOSITORY, files[0], files[1], "--revision", REVISION, "--local-dir"])
                .arg(&folder)
                .stdout(Stdio::null())
                .status()
                .context("cannot run `hf`; install it with `pip install huggingface_hub`")?;
            ensure!(status.success(), "cannot download {REPOSITORY}");
        }
        let [weights, tokenizer]: [PathBuf; 2] = files.map(|file| folder.join(file));
        Ok(Self { weights: Tensor::read_safetensors(weights)?.into_iter().collect(), pieces: read_pieces(&tokenizer)? })
    }

    pub fn shape(architecture: Architecture, copying: Copying, vocabulary: i64) -> Shape {
        let decoder_layers = DECODER_LAYERS.len();
        Shape {
            architecture,
            copying,
            encoder_layers: 6,
            decoder_layers,
            width: 512,
            heads: 8,
            feed_forward: 2048,
            vocabulary,
        }
    }

    pub fn parameters(&self, shape: Shape, vocabulary: &Vocabulary) -> Parameters {
        let mut all = parameters::random(shape);
        let theirs = |name: String| self.weights[&format!("{name}.weight")].to_kind(Kind::Float);
        let mut set = |name: String, value: Tensor| {
            // A Transformer has no pyramid to set.
            if let Some(own) = all.get_mut(&name) {
                own.copy_(&value);
            }
        };

        let encoders = (0..shape.encoder_layers).map(|index| ("encoder", index, index, &["attention"][..]));
        let decoders = DECODER_LAYERS
            .into_iter()
            .enumerate()
            .map(|(ours, index)| ("decoder", ours, index, &["attention", "cross"][..]));
        for (stack, ours, index, attentions) in encoders.chain(decoders) {
            let (layer, block) = (format!("{stack}.{ours}"), format!("{stack}.block.{index}.layer"));
            for (number, (attention, module)) in attentions.iter().zip(["SelfAttention", "EncDecAttention"]).enumerate()
            {
                set(format!("{layer}.{attention}.norm"), theirs(format!("{block}.{number}.layer_norm")));
                for part in ["query", "key", "value", "output"] {
                    set(
                        format!("{layer}.{attention}.{part}"),
                        theirs(format!("{block}.{number}.{module}.{}", &part[..1])),
                    );
                }
            }
            let feed = format!("{block}.{}", attentions.len());
            set(format!("{layer}.feed.norm"), theirs(format!("{feed}.layer_norm")));
            set(format!("{layer}.feed.in"), theirs(format!("{feed}.DenseReluDense.wi")));
            set(format!("{layer}.feed.out"), theirs(format!("{feed}.DenseReluDense.wo")));
            // A token then looks to attention much like the mean of its sub-tokens.
            let gain = theirs(format!("{block}.0.layer_norm"));
            set(format!("{layer}.pool.gain"), gain.ones_like() * 30.0 / gain.abs().mean(None));
            set(format!("{layer}.pool.norm"), gain);
        }
        let (encoder_gain, decoder_gain) =
            (theirs("encoder.final_layer_norm".into()), theirs("decoder.final_layer_norm".into()));
        set("encoder.norm".into(), encoder_gain.shallow_clone());
        set("decoder.norm".into(), decoder_gain / (shape.width as f64).sqrt());
        let table = self.piece_table(vocabulary);
        let table_scale = table.square().mean(None).sqrt();
        set("pieces".into(), table);

        for (name, scale) in [
            ("encoder.features", &table_scale),
            ("encoder.upper_types", &table_scale),
            ("copy.key", &encoder_gain.abs().mean(None).reciprocal()),
        ] {
            if let Some(own) = all.get_mut(name) {
                *own *= scale;
            }
        }
        for (stack, grains) in [("encoder", 3), ("decoder", 1)] {
            let distances = theirs(format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"));
            all[&format!("{stack}.relations")]
                .narrow(0, 1, grains * BUCKETS as i64)
                .copy_(&distances.repeat([grains, 1]));
        }
        all
    }

    /// Each piece starts as the mean of the T5 pieces that spell it, at their usual length.
    fn piece_table(&self, vocabulary: &Vocabulary) -> Tensor {
        let shared = self.weights["shared.weight"].to_kind(Kind::Float);
        let row = |(index, piece): (usize, &String)| {
            let ids = match (SPECIAL_STAND_INS.get(index), piece.strip_prefix(JOINED)) {
                (Some(stand_in), _) => Some(vec![self.pieces[*stand_in].0]),
                (None, Some(rest)) => self.spell(rest),
                (None, None) => self.spell(&format!("{WORD_START}{piece}")),
            };
            let rows = shared.index_select(0, &Tensor::from_slice(&ids.unwrap_or(vec![self.pieces["<unk>"].0])));
            let mean = rows.mean_dim(0, false, None);
            let length = rows.norm_scalaropt_dim(2, [1], false).mean(None);
            // Noise parts the pieces that share a stand-in.
            let is_shared = index < SPECIAL_PIECES.len() || !piece.ends_with(|c: char| c.is_ascii_alphanumeric());
            let noisy = &mean + mean.randn_like() * mean.std(true) * if is_shared { 0.4 } else { 0.0 };
            &noisy * (length / noisy.norm())
        };
        Tensor::stack(&vocabulary.pieces().iter().enumerate().map(row).collect::<Vec<_>>(), 0)
    }

    /// The likeliest T5 pieces for `text`, without a lone word-start mark.
    fn spell(&self, text: &str) -> Option<Vec<i64>> {
        let mut best: Vec<Option<(f64, Vec<i64>)>> = vec![None; text.len() + 1];
        best[0] = Some((0.0, Vec::new()));
        for end in 1..=text.len() {
            let options = (0..end).filter_map(|start| {
                let ((score, ids), (id, piece_score)) =
                    (best[start].as_ref()?, self.pieces.get(text.get(start..end)?)?);
                Some((score + piece_score, [&ids[..], &[*id]].concat()))
            });
            best[end] = options.max_by(|a, b| a.0.total_cmp(&b.0));
        }
        let (_, mut ids) = best.pop()??;
        ids.retain(|&id| id != self.pieces[&WORD_START.to_string()].0);
        Some(ids)
    }
}

fn read_pieces(tokenizer: &Path) -> Result<HashMap<String, (i64, f64)>> {
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(tokenizer)?)?;
    let listed: Vec<(String, f64)> = serde_json::from_value(json["model"]["vocab"].take())?;
    Ok(listed.into_iter().zip(0..).map(|((piece, score), id)| (piece, (id, score))).collect())
}
