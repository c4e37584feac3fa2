//! Fits a model's confidence to verdicts on its sentences, and reports how often it then writes something false.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use comgen::files::write_atomically;
use comgen::model::config::{Arithmetic, CONFIG_FILE};
use comgen::model::{Calibration, Draft, Model, ModelSource, Sentence, chosen};
use rayon::prelude::*;
use serde_json::json;

use crate::eval::{self, Question};
use crate::examples::ContextUse;
use crate::logistic;
use crate::verdicts::{self, Verdicts};

/// Fewer verdicts than this cannot fit the weights.
const MIN_VERDICTS: usize = 500;
const THRESHOLDS: [f32; 10] = [0.0, 0.5, 0.7, 0.8, 0.84, 0.87, 0.9, 0.92, 0.94, 0.96];

#[derive(clap::Args)]
pub struct Args {
    /// Its `model.json` gets the new weights
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    #[arg(long, value_name = "FILE")]
    corpus: PathBuf,
    /// How many methods to sample
    #[arg(long, default_value_t = 1400, value_name = "N")]
    methods: usize,
    /// Lines of a sentence's key, a tab, and `true`, `false` or `garbled` [default: those on the pinned corpus]
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,
    /// Write the sentences that could be chosen and have no verdict here, with their keys, as JSON Lines
    #[arg(long, value_name = "FILE")]
    unjudged: Option<PathBuf>,
}

/// The sentences for each slot of each method.
type Found = Vec<Vec<Vec<Sentence>>>;

fn key(question: &Question, draft: &Draft) -> String {
    verdicts::key(&[&question.code, &draft.slot.label(), &draft.prose])
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let verdicts = Verdicts::read(args.verdicts.as_deref(), verdicts::ON_SENTENCES)?;
    let pool = eval::engines(&model, Arithmetic::Int8)?;
    let mut settings = Vec::new();
    for (name, context) in [("warm", ContextUse::Warm), ("cold", ContextUse::Cold)] {
        let questions = eval::questions(&model, &args.corpus, context, args.methods)?;
        let search =
            |question: &Question| pool.with_engine(|engine| question.request.sentences(&model, engine, |_| false));
        let found: Found = pool.install(|| questions.par_iter().map(search).collect::<Result<_>>())?;
        settings.push((name, questions, found));
    }
    if let Some(path) = &args.unjudged {
        let lines = settings.iter().flat_map(|(_, questions, found)| questions.iter().zip(found));
        write_atomically(
            path,
            lines.map(|(question, found)| unjudged(question, found, &verdicts)).collect::<String>().as_bytes(),
        )?;
    }

    let calibration = fit(settings.iter().flat_map(|(_, questions, found)| questions.iter().zip(found)), &verdicts)?;
    println!("Context  Threshold  Written  Judged  False");
    for (name, questions, found) in &mut settings {
        for sentence in found.iter_mut().flatten().flatten() {
            sentence.draft.confidence = calibration.confidence(&sentence.signals);
        }
        THRESHOLDS.into_iter().for_each(|threshold| report(name, threshold, questions, found, &verdicts));
    }
    let mut config = model.config;
    config.confidence = calibration;
    write_atomically(&args.model.join(CONFIG_FILE), (serde_json::to_string_pretty(&config)? + "\n").as_bytes())
}

fn fit<'a>(
    methods: impl Iterator<Item = (&'a Question, &'a Vec<Vec<Sentence>>)>,
    verdicts: &Verdicts,
) -> Result<Calibration> {
    let (mut rows, mut names) = (Vec::new(), Vec::new());
    for (question, slots) in methods {
        names = slots[0][0].signals.keys().cloned().collect();
        for Sentence { draft, signals, .. } in slots.iter().flatten().filter(|own| own.draft.objection.is_none()) {
            let verdict = verdicts.get(&key(question, draft));
            rows.extend(verdict.map(|verdict| (signals.values().copied().collect(), verdict == "true")));
        }
    }
    ensure!(
        rows.len() >= MIN_VERDICTS,
        "only {} of the model's sentences have a verdict, and {MIN_VERDICTS} are needed; use the pinned corpus, or \
         judge those that --unjudged writes",
        rows.len()
    );
    let weights = logistic::fit(&rows, &vec![0.0; names.len()], 8.0);
    Ok(Calibration(names.into_iter().zip(weights).collect()))
}

/// A comment is judged when all of its sentences are, and false when one of them is.
fn report(context: &str, threshold: f32, questions: &[Question], found: &Found, verdicts: &Verdicts) {
    let (mut written, mut judged, mut wrong) = (0u32, 0u32, 0u32);
    for (question, slots) in questions.iter().zip(found) {
        let drafts: Vec<&Draft> = slots.iter().map(|sentences| chosen(sentences, threshold)).collect();
        if drafts.iter().all(|draft| draft.passes(threshold)) {
            let all: Option<Vec<&str>> = drafts.iter().map(|draft| verdicts.get(&key(question, draft))).collect();
            written += 1;
            judged += u32::from(all.is_some());
            wrong += u32::from(all.is_some_and(|all| all.contains(&"false")));
        }
    }
    let percent = |part: u32, whole: f64| 100.0 * f64::from(part) / whole.max(1.0);
    let (written, wrong) = (percent(written, questions.len() as f64), percent(wrong, judged.into()));
    println!("{context:7}  {threshold:9.2}  {written:6.1}%  {judged:6}  {wrong:4.1}%");
}

/// The likeliest and the two surest sentences of each slot, where they lack a verdict.
fn unjudged(question: &Question, found: &[Vec<Sentence>], verdicts: &Verdicts) -> String {
    let mut open = Vec::new();
    for sentences in found {
        let mut others: Vec<&Draft> =
            sentences.iter().map(|own| &own.draft).filter(|draft| draft.objection.is_none()).collect();
        others.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let wanted = others
            .into_iter()
            .take(2)
            .chain([&sentences[0].draft])
            .filter(|draft| verdicts.get(&key(question, draft)).is_none());
        open.extend(
            wanted.map(|draft| json!({"key": key(question, draft), "slot": draft.slot.label(), "prose": draft.prose})),
        );
    }
    let authors: Vec<_> =
        found.iter().map(|sentences| sentences[0].draft.slot.label()).zip(&question.references).collect();
    format!("{}\n", json!({"path": question.path, "code": question.code, "authors": authors, "sentences": open}))
}
