//! The training loop.

pub mod batch;
pub mod checkpoint;
mod optimizer;
mod recipe;
mod start;
mod t5;
mod vocabulary;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use comgen::model::config::{Architecture, Copying, Encoding, Shape};
use rayon::prelude::*;
use tch::{Device, Kind};

use crate::corpus::{self, Split};
use crate::device::{self, DeviceChoice};
use crate::examples::{self, ContextUse, Example};
use crate::network::parameters::Parameters;
use crate::network::torch::Torch;
use batch::Batch;
use checkpoint::{Checkpoint, Progress};
use recipe::{PRESET_EPOCHS, Preset, Recipe};

const VALIDATION_EXAMPLES: usize = 400;
const REPORT_EVERY: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "FILE")]
    corpus: PathBuf,
    /// [default: pa-former, or that of --init or --preset]
    #[arg(long, value_enum)]
    arch: Option<Architecture>,
    /// Follow a paper's recipe, for 30 epochs unless --minutes or --steps is given. Other options override it
    #[arg(long, value_enum, conflicts_with = "init")]
    preset: Option<Preset>,
    /// How long the whole run trains. A run that is resumed counts the minutes that it has had
    #[arg(long, value_name = "N", required_unless_present_any = ["steps", "preset"], conflicts_with = "steps")]
    minutes: Option<f64>,
    /// Bound the run by steps instead, which makes it repeatable
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Stop after this many steps, leaving the run to be resumed
    #[arg(long, value_name = "N")]
    pause_after: Option<usize>,
    /// The run's folder. If it holds a checkpoint, training resumes from it
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// Start from an exported model [default: start from T5-small]
    #[arg(long, value_name = "MODEL")]
    init: Option<PathBuf>,
    /// Start from random weights, with this many layers in the encoder and in the decoder
    #[arg(long, value_name = "LAYERS", conflicts_with = "init")]
    from_scratch: Option<usize>,
    /// The width of a network that starts from random weights [default: 512]
    #[arg(long, conflicts_with = "init", value_parser = clap::value_parser!(i64).range(32..=2048))]
    width: Option<i64>,
    /// A Transformer reads either [default: the one that --arch needs, else words]
    #[arg(long, value_enum, conflicts_with = "init")]
    encoding: Option<Encoding>,
    /// [default: bonus]
    #[arg(long, value_enum, conflicts_with = "init")]
    copying: Option<Copying>,
    /// A new network that is trained cold reads the method alone, in comgen too [default: mixed]
    #[arg(long, value_enum)]
    context: Option<ContextUse>,
    /// The peak rate: a share of each matrix's size, or absolute with --preset [default: 0.003]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// Examples in a batch. Without --preset, a step takes four batches on a CPU and two on a GPU [default: 8, or 128 on a GPU]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,
    /// The share of each layer's output that is dropped [default: 0, or 0.1 on a GPU or with --preset]
    #[arg(long, value_name = "0..1")]
    dropout: Option<f64>,
    /// Seeds the random weights
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: i64,
    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,
}

/// What ends a run.
#[derive(Clone, Copy)]
enum Budget {
    Minutes(f64),
    Steps(usize),
}

impl Budget {
    fn share_done(self, progress: Progress) -> f64 {
        match self {
            Self::Minutes(minutes) if minutes > 0.0 => progress.seconds / (60.0 * minutes),
            Self::Steps(steps) if steps > 0 => progress.steps as f64 / steps as f64,
            _ => 1.0,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let device = device::choose(args.device)?;
    let projects = corpus::read(&args.corpus)?;
    let (training, validation): (Vec<_>, Vec<_>) = projects.iter().partition(|project| project.split == Split::Train);
    let recipe = Recipe::new(args, device);
    ensure!((0.0..1.0).contains(&recipe.dropout), "--dropout must be at least 0 and below 1");
    let mut checkpoint = start::resume_or_begin(args, &recipe, &training, device)?;

    let encode =
        |projects: &[_]| examples::encode(projects, &checkpoint.vocabulary, checkpoint.config.input, recipe.context);
    let (mut training, validation) = (encode(&training)?, encode(&validation)?);
    ensure!(!training.is_empty(), "the corpus has no method to train on");
    if recipe.epoch_share.is_none() {
        training.iter_mut().for_each(|example| example.weight = 1.0);
    }
    drop(projects);
    let sample = examples::weighted_order(validation.iter().map(|example| example.weight), 0);
    let validation: Vec<&Example> =
        sample.into_iter().take(VALIDATION_EXAMPLES).map(|index| &validation[index]).collect();
    let (architecture, seen) = (checkpoint.config.network.architecture, checkpoint.config.training.examples);
    let positions = training.iter().map(|Example { input, .. }| input.pieces.len() + input.upper_length(architecture));
    let positions = positions.sum::<usize>() / training.len();
    println!("{} examples of {positions} input positions on average, on {device:?}", training.len());

    let epoch_steps = training.len().div_ceil(recipe.batch_size * recipe.batches_per_step);
    let budget = args.minutes.map_or(Budget::Steps(args.steps.unwrap_or(PRESET_EPOCHS * epoch_steps)), Budget::Minutes);
    let kind = if device == Device::Cpu { device::cpu_kind() } else { Kind::BFloat16 };
    std::thread::scope(|scope| {
        // Batches are prepared ahead, so that a GPU is not left waiting.
        let (sender, batches) = mpsc::sync_channel(16);
        let mut stream = batch::stream(&training, recipe.epoch_share.unwrap_or(1.0), recipe.batch_size, seen);
        scope.spawn(move || {
            loop {
                let groups: Vec<_> = stream.by_ref().take(16).collect();
                let prepared: Vec<Batch> = groups.par_iter().map(|group| Batch::new(group, architecture)).collect();
                if prepared.into_iter().any(|batch| sender.send(batch).is_err()) {
                    break;
                }
            }
        });
        train(args, &recipe, budget, kind, &mut checkpoint, batches.into_iter(), &validation)
    })
}

fn train(
    args: &Args,
    recipe: &Recipe,
    budget: Budget,
    kind: Kind,
    checkpoint: &mut Checkpoint,
    mut batches: impl Iterator<Item = Batch>,
    validation: &[&Example],
) -> Result<()> {
    let shape = checkpoint.config.network;
    let mut working = checkpoint.state.working_copy(kind);
    let (mut last_step, mut last_report, mut last_save) = (Instant::now(), Instant::now(), Instant::now());
    let (mut loss_sum, mut label_count, mut example_count) = (0.0, 0, 0);
    let mut steps_left = args.pause_after.unwrap_or(usize::MAX);

    while steps_left > 0 && budget.share_done(checkpoint.progress) < 1.0 {
        let step = checkpoint.progress.steps + 1;
        tch::manual_seed(step as i64);
        let group: Vec<Batch> = batches.by_ref().take(recipe.batches_per_step).collect();
        let labels: usize = group.iter().map(|batch| batch.labels).sum();
        for batch in &group {
            let loss = batch.loss(&Torch { parameters: &working, dropout: recipe.dropout }, shape);
            (&loss / labels as f64).backward();
            loss_sum += loss.double_value(&[]);
            example_count += batch.examples;
            checkpoint.config.training.examples += batch.examples;
        }
        let done = budget.share_done(checkpoint.progress);
        checkpoint.state.step(&mut working, recipe.stride(step, done), step);

        let seconds = std::mem::replace(&mut last_step, Instant::now()).elapsed().as_secs_f64();
        checkpoint.progress = Progress { steps: step, seconds: checkpoint.progress.seconds + seconds };
        checkpoint.config.training.seconds += seconds;
        (label_count, steps_left) = (label_count + labels, steps_left - 1);
        if last_report.elapsed() >= REPORT_EVERY {
            let rate = example_count as f64 / last_report.elapsed().as_secs_f64();
            println!(
                "{:5.1}%  step {step}  loss {:.3}  {rate:.1} examples/s",
                100.0 * done,
                loss_sum / label_count as f64
            );
            (loss_sum, label_count, example_count, last_report) = (0.0, 0, 0, Instant::now());
        }
        if last_save.elapsed() >= recipe.save_every {
            save(args, checkpoint, &working, validation)?;
            last_save = Instant::now();
        }
    }
    save(args, checkpoint, &working, validation)
}

fn save(args: &Args, checkpoint: &Checkpoint, working: &Parameters, validation: &[&Example]) -> Result<()> {
    checkpoint.save(&args.out)?;
    let loss = mean_loss(working, checkpoint.config.network, validation);
    let loss = loss.map_or("no validation project".to_owned(), |loss| format!("validation loss {loss:.3}"));
    println!("saved after {} examples: {loss}", checkpoint.config.training.examples);
    Ok(())
}

/// The loss for each piece, or `None` without examples.
pub fn mean_loss(parameters: &Parameters, shape: Shape, examples: &[&Example]) -> Option<f64> {
    let _no_gradients = tch::no_grad_guard();
    let (mut sum, mut labels) = (0.0, 0);
    for group in batch::by_length(examples.to_vec(), 8) {
        let batch = Batch::new(&group, shape.architecture);
        sum += batch.loss(&Torch { parameters, dropout: 0.0 }, shape).double_value(&[]);
        labels += batch.labels;
    }
    (labels > 0).then(|| sum / labels as f64)
}
