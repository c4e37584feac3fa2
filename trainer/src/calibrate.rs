//! Fits a model's confidence: the probability that a sentence agrees with what its author wrote.

use std::path::PathBuf;

use anyhow::Result;
use comgen::model::config::{Arithmetic, CONFIG_FILE};
use comgen::model::{Calibration, Model, ModelSource};
use comgen::words::{self, Stems, is_filler};

use crate::examples::ContextUse;
use crate::{eval, logistic, metrics};

/// A sentence is borne out when it is this close to its author's, or has no word that the author or the signature lacks.
const MIN_ROUGE_L: f64 = 70.0;
/// Words that claim nothing about a particular method.
const NEUTRAL_WORDS: &str = "returns gets creates constructs new instance value object use used otherwise error occurs constructor method checks tests determines true false when \
    there any problem goes wrong something builder chaining current";

#[derive(clap::Args)]
pub struct Args {
    /// Its `model.json` gets the new weights
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    #[arg(long, value_name = "FILE")]
    corpus: PathBuf,
    /// How many methods to sample
    #[arg(long, default_value_t = 2000, value_name = "N")]
    methods: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let questions = eval::questions(&model, &args.corpus, ContextUse::Mixed, args.methods)?;
    let answers = eval::answers(&model, &eval::engines(&model, Arithmetic::Int8)?, &questions)?;
    let mut rows = Vec::new();
    for (question, drafts) in questions.iter().zip(&answers) {
        let said = Stems::of(question.references.iter().map(String::as_str).chain([NEUTRAL_WORDS]));
        for (reference, draft) in question.references.iter().zip(drafts).filter(|(_, draft)| draft.objection.is_none())
        {
            let is_supported = |word| is_filler(word) || said.contains(word) || question.names.contains(word);
            let is_supported = words::alphanumeric(&draft.prose).all(is_supported);
            let closeness = metrics::rouge_l(&metrics::words(&draft.prose), &metrics::words(reference));
            rows.push((draft.signals.to_vec(), is_supported || closeness >= MIN_ROUGE_L));
        }
    }
    let (learning, checking) = rows.split_at(rows.len() * 2 / 3);
    let weights = logistic::fit(learning, &Calibration::default().0, 2.0);

    println!("Confidence  Sentences  Borne out");
    for fifth in 0..5 {
        let in_band = checking
            .iter()
            .filter(|(signals, _)| ((logistic::probability(&weights, signals) * 5.0) as usize).min(4) == fifth);
        let labels: Vec<bool> = in_band.map(|(_, label)| *label).collect();
        let share = labels.iter().filter(|label| **label).count() as f32 / labels.len().max(1) as f32;
        println!("{:.1} to {:.1}  {:9}  {share:9.2}", fifth as f32 / 5.0, (fifth + 1) as f32 / 5.0, labels.len());
    }
    let mut config = model.config;
    config.confidence.0.copy_from_slice(&weights);
    comgen::files::write_atomically(
        &args.model.join(CONFIG_FILE),
        (serde_json::to_string_pretty(&config)? + "\n").as_bytes(),
    )
}
