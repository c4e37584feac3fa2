//! Builds the corpus, trains comgen's model, exports it to ONNX and evaluates it.

mod calibrate;
mod corpus;
mod device;
mod eval;
mod examples;
mod export;
mod logistic;
mod metrics;
mod network;
mod speed;
mod staleness;
#[cfg(test)]
mod tests;
mod train;
mod verdicts;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "trainer/run", bin_name = "trainer/run", about)]
enum Command {
    /// Turn Java projects into a training corpus
    Corpus(corpus::Args),
    /// Train a network, or resume a run
    Train(train::Args),
    /// Write a run as a model that `comgen --model` runs
    Export(export::Args),
    /// Fit a model's confidence to verdicts on its sentences for the projects that were kept out of training
    Calibrate(calibrate::Args),
    /// Time generation in ONNX Runtime against the same search in libtorch's eager mode
    Speed(speed::Args),
    /// Score a model on the projects that were kept out of training
    Eval(eval::Args),
    /// Collect changed methods, labelled by what their authors did with the Javadoc
    Changes(staleness::mine::Args),
    /// Score the `stale-prose` rule on such changes, or fit its weights
    Staleness(staleness::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Corpus(args) => corpus::run(&args),
            Command::Train(args) => train::run(&args),
            Command::Changes(args) => staleness::mine::run(&args),
            Command::Staleness(args) => staleness::run(&args),
            Command::Calibrate(args) => calibrate::run(&args),
            Command::Speed(args) => speed::run(&args),
            Command::Eval(args) => eval::run(&args),
            Command::Export(args) => export::run(&args),
        }
    }
}

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { comgen::model::runtime::disable_telemetry() };
    let result = Command::parse().run();
    if let Err(error) = &result {
        eprintln!("error: {error:#}");
    }
    ExitCode::from(if result.is_ok() { 0 } else { 2 })
}
