//! Scores an exported model on the validation projects, through the code that comgen runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use comgen::javadoc::Slot;
use comgen::model::config::Arithmetic;
use comgen::model::engine::EngineOptions;
use comgen::model::{Draft, EnginePool, Model, ModelSource, Request, runtime};
use rayon::prelude::*;
use serde_json::json;

use crate::corpus::{self, Split};
use crate::examples::{self, ContextUse};
use crate::metrics;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    #[arg(long, value_name = "FILE")]
    corpus: PathBuf,
    /// How many methods to sample
    #[arg(long, default_value_t = 1000, value_name = "N")]
    methods: usize,
    #[arg(long, value_enum, default_value = "warm")]
    context: ContextUse,
    /// Run the float graphs, which CUDA uses, instead of the int8 ones
    #[arg(long)]
    float: bool,
    /// Write each method with its references and drafts here, as JSON Lines
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
}

/// A method, what its author wrote, and what the model wrote.
pub struct Answer {
    pub path: String,
    pub code: String,
    pub slots: Vec<(String, Draft)>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let pool = engines(&model, if args.float { Arithmetic::Float } else { Arithmetic::Int8 })?;
    let answers = answers(&model, &pool, &args.corpus, args.context, args.methods)?;

    let mut scores: BTreeMap<&str, Vec<[f64; 2]>> = BTreeMap::new();
    for (reference, draft) in answers.iter().flat_map(|answer| &answer.slots) {
        let (guess, reference) = (metrics::words(&draft.prose), metrics::words(reference));
        scores
            .entry(kind(&draft.slot))
            .or_default()
            .push([metrics::sentence_bleu(&guess, &reference), metrics::rouge_l(&guess, &reference)]);
    }
    println!("Slot     Sentences   BLEU  ROUGE-L");
    for (kind, scores) in scores.iter().rev() {
        let mean = |index: usize| scores.iter().map(|score| score[index]).sum::<f64>() / scores.len() as f64;
        println!("{kind:8} {:9} {:6.1} {:8.1}", scores.len(), mean(0), mean(1));
    }
    if let Some(path) = &args.dump {
        let slot = |(reference, draft): &(String, Draft)| json!({"slot": draft.slot.label(), "reference": reference, "prose": draft.prose, "confidence": draft.confidence, "objection": draft.objection, "signals": draft.signals, "debug": draft.debug});
        let line = |answer: &Answer| {
            format!(
                "{}\n",
                json!({"path": answer.path, "code": answer.code, "slots": answer.slots.iter().map(slot).collect::<Vec<_>>()})
            )
        };
        comgen::files::write_atomically(path, answers.iter().map(line).collect::<String>().as_bytes())?;
    }
    Ok(())
}

/// One engine on the CPU for each thread.
pub fn engines(model: &Model, arithmetic: Arithmetic) -> Result<EnginePool> {
    let options = EngineOptions { arithmetic, use_cuda: false, threads: 1 };
    EnginePool::with(&runtime::load(&runtime::find_or_install()?)?, model, options, rayon::current_num_threads())
}

/// The model's answers for a fixed sample of the validation projects' methods.
pub fn answers(
    model: &Model,
    pool: &EnginePool,
    corpus: &Path,
    context: ContextUse,
    count: usize,
) -> Result<Vec<Answer>> {
    let mut questions = Vec::new();
    for project in corpus::read(corpus)?.iter().filter(|project| project.split == Split::Validation) {
        questions.extend(examples::map_targets(project, context, |target| {
            let (slots, references): (Vec<Slot>, Vec<String>) = target.prose.into_iter().unzip();
            let request = Request::new(model, target.file, target.method, &target.context, slots);
            (
                target.weight,
                format!("{}/{}", project.name, target.path),
                target.file.text(target.method.range.clone()).into_owned(),
                references,
                request,
            )
        })?);
    }
    ensure!(!questions.is_empty(), "the corpus has no validation project; build it from at least two projects");
    let mut sample = examples::weighted_order(questions.iter().map(|(weight, ..)| *weight), 0);
    sample.truncate(count);
    let answer = |&index: &usize| {
        let (_, path, code, references, request) = &questions[index];
        let drafts = pool.with_engine(|engine| request.answer(model, engine))?;
        Ok(Answer { path: path.clone(), code: code.clone(), slots: references.iter().cloned().zip(drafts).collect() })
    };
    pool.install(|| sample.par_iter().map(answer).collect())
}

fn kind(slot: &Slot) -> &'static str {
    match slot {
        Slot::Summary => "summary",
        Slot::Param(_) => "@param",
        Slot::Return => "@return",
        Slot::Throws(_) => "@throws",
    }
}
