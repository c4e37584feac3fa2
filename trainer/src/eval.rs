//! Scores an exported model on the validation projects, through the code that comgen runs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use comgen::javadoc::Slot;
use comgen::model::config::Arithmetic;
use comgen::model::{Draft, EnginePool, Model, ModelSource, Request, runtime};
use rayon::prelude::*;
use serde_json::json;

use crate::corpus::{self, Split};
use crate::examples::{self, ContextUse, Target};
use crate::metrics::{self, Match, SENTENCE_SCORES};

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
    /// Score only the comments that comgen would write at this threshold
    #[arg(long, default_value_t = 0.0, value_name = "0..1")]
    min_confidence: f32,
    /// Run the float graphs, which CUDA uses, instead of the int8 ones
    #[arg(long)]
    float: bool,
    /// Write each method with its references, drafts and scores here, as JSON Lines
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(ModelSource::Folder(args.model.clone()))?;
    let pool = engines(&model, if args.float { Arithmetic::Float } else { Arithmetic::Int8 })?;
    let questions = questions(&model, &args.corpus, args.context, args.methods)?;
    let answers = answers(&model, &pool, &questions, args.min_confidence)?;

    let written: Vec<_> = questions
        .iter()
        .zip(&answers)
        .filter(|(_, drafts)| drafts.iter().all(|draft| draft.passes(args.min_confidence)))
        .collect();
    println!("Wrote for {} of {} methods\n", written.len(), questions.len());
    print_scores(&written);
    if let Some(path) = &args.dump {
        let slot = |(reference, draft): (&String, &Draft)| {
            let pair = Match::new(&draft.prose, reference);
            let scores: serde_json::Map<_, _> =
                SENTENCE_SCORES.map(str::to_owned).into_iter().zip(pair.scores().map(Into::into)).collect();
            json!({
                "slot": draft.slot.label(), "reference": reference, "prose": draft.prose,
                "confidence": draft.confidence, "objection": draft.objection,
                "words": [pair.guess, pair.reference], "scores": scores,
            })
        };
        let line = |(question, drafts): (&Question, &Vec<Draft>)| {
            let slots: Vec<_> = question.references.iter().zip(drafts).map(slot).collect();
            format!("{}\n", json!({"path": question.path, "code": question.code, "slots": slots}))
        };
        comgen::files::write_atomically(path, written.into_iter().map(line).collect::<String>().as_bytes())?;
    }
    Ok(())
}

/// A row for each measure, and a column for each kind of slot.
fn print_scores(answers: &[(&Question, &Vec<Draft>)]) {
    let kinds = ["summary", "@param", "@return", "@throws"];
    let columns = kinds.map(|wanted| {
        let all = answers.iter().flat_map(|(question, drafts)| question.references.iter().zip(*drafts));
        let own = all.filter(|(_, draft)| kind(&draft.slot) == wanted);
        own.map(|(reference, draft)| Match::new(&draft.prose, reference)).collect::<Vec<_>>()
    });
    let row = |name: &str, cells: [String; 4]| println!("{name:18}{}", cells.map(|cell| format!("{cell:>9}")).concat());
    let cell = |matches: &[Match], score: f64| if matches.is_empty() { "-".to_owned() } else { format!("{score:.2}") };
    row("", kinds.map(str::to_owned));
    row("Sentences", columns.each_ref().map(|matches| matches.len().to_string()));
    for order in 1..=4 {
        row(
            &format!("Corpus BLEU-{order}"),
            columns.each_ref().map(|matches| cell(matches, metrics::bleu(matches, order, 0.0))),
        );
    }
    let scores = columns.each_ref().map(|matches| matches.iter().map(Match::scores).collect::<Vec<_>>());
    for (index, name) in SENTENCE_SCORES.iter().enumerate() {
        let mean =
            |column: usize| scores[column].iter().map(|all| all[index]).sum::<f64>() / scores[column].len() as f64;
        row(&format!("Mean {name}"), std::array::from_fn(|column| cell(&columns[column], mean(column))));
    }
}

pub fn engines(model: &Model, arithmetic: Arithmetic) -> Result<EnginePool> {
    EnginePool::on_cpu(&runtime::find_or_install()?, model, arithmetic)
}

/// A method of a validation project.
pub struct Question {
    pub path: String,
    pub code: String,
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
                let question = Question {
                    path: format!("{}/{path}", project.name),
                    code: file.text(method.range.clone()).into_owned(),
                    references,
                    request: Request::new(model, file, method, &context, slots),
                };
                (weight, Some(question))
            },
        )?);
    }
    ensure!(
        !all.is_empty(),
        "the corpus has no validation project; build it from at least two projects, or with --validation-pairs"
    );
    let order = examples::weighted_order(all.iter().map(|(weight, _)| *weight), 0);
    Ok(order.into_iter().take(count).filter_map(|index| all[index].1.take()).collect())
}

pub fn answers(
    model: &Model,
    pool: &EnginePool,
    questions: &[Question],
    min_confidence: f32,
) -> Result<Vec<Vec<Draft>>> {
    pool.install(|| {
        questions
            .par_iter()
            .map(|question| pool.with_engine(|engine| question.request.answer(model, engine, min_confidence)))
            .collect()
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
