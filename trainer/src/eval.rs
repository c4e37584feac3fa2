//! Scores an exported model on the validation projects, through the code that comgen runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use comgen::javadoc::Slot;
use comgen::model::config::Arithmetic;
use comgen::model::engine::EngineOptions;
use comgen::model::{Draft, EnginePool, Model, ModelSource, Request, runtime};
use comgen::words::Stems;
use rayon::prelude::*;
use serde_json::json;

use crate::corpus::{self, Split};
use crate::examples::{self, ContextUse, Target};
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

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let pool = engines(&model, if args.float { Arithmetic::Float } else { Arithmetic::Int8 })?;
    let questions = questions(&model, &args.corpus, args.context, args.methods)?;
    let answers = answers(&model, &pool, &questions)?;

    let mut scores: BTreeMap<&str, Vec<[f64; 2]>> = BTreeMap::new();
    for (reference, draft) in
        questions.iter().zip(&answers).flat_map(|(question, drafts)| question.references.iter().zip(drafts))
    {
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
        let slot = |(reference, draft): (&String, &Draft)| json!({"slot": draft.slot.label(), "reference": reference, "prose": draft.prose, "confidence": draft.confidence, "objection": draft.objection});
        let line = |(question, drafts): (&Question, &Vec<Draft>)| {
            let slots: Vec<_> = question.references.iter().zip(drafts).map(slot).collect();
            format!("{}\n", json!({"path": question.path, "code": question.code, "slots": slots}))
        };
        comgen::files::write_atomically(path, questions.iter().zip(&answers).map(line).collect::<String>().as_bytes())?;
    }
    Ok(())
}

/// One engine on the CPU for each thread.
pub fn engines(model: &Model, arithmetic: Arithmetic) -> Result<EnginePool> {
    let options = EngineOptions { arithmetic, use_cuda: false, threads: 1 };
    EnginePool::with(&runtime::load(&runtime::find_or_install()?)?, model, options, rayon::current_num_threads())
}

/// A method of a validation project.
pub struct Question {
    path: String,
    code: String,
    /// The words of its class's name and of its signature.
    pub names: Stems,
    /// What its author wrote for each slot.
    pub references: Vec<String>,
    pub request: Request,
}

/// A fixed sample, weighted as training is.
pub fn questions(model: &Model, corpus: &Path, context: ContextUse, count: usize) -> Result<Vec<Question>> {
    let mut all = Vec::new();
    for project in corpus::read(corpus)?.iter().filter(|project| project.split == Split::Validation) {
        all.extend(examples::map_targets(
            project,
            context,
            |Target { path, file, method, context, prose, weight }| {
                let (slots, references) = prose.into_iter().unzip();
                let signature =
                    file.text(method.range.start..method.body.as_ref().map_or(method.range.end, |body| body.start));
                let question = Question {
                    path: format!("{}/{path}", project.name),
                    code: file.text(method.range.clone()).into_owned(),
                    names: Stems::of([&*signature, &file.owner(method).name]),
                    references,
                    request: Request::new(model, file, method, &context, slots),
                };
                (weight, Some(question))
            },
        )?);
    }
    ensure!(!all.is_empty(), "the corpus has no validation project; build it from at least two projects");
    let order = examples::weighted_order(all.iter().map(|(weight, _)| *weight), 0);
    Ok(order.into_iter().take(count).filter_map(|index| all[index].1.take()).collect())
}

pub fn answers(model: &Model, pool: &EnginePool, questions: &[Question]) -> Result<Vec<Vec<Draft>>> {
    pool.install(|| {
        questions.par_iter().map(|question| pool.with_engine(|engine| question.request.answer(model, engine))).collect()
    })
}

fn kind(slot: &Slot) -> &'static str {
    match slot {
        Slot::Summary => "summary",
        Slot::Param(_) => "@param",
        Slot::Return => "@return",
        Slot::Throws(_) => "@throws",
    }
}
