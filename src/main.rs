//! Parses the arguments, calls the library and picks the exit code. Only this binary embeds the model.

use std::process::ExitCode;

use clap::Parser;
use comgen::cli::{Cli, Outcome};
use comgen::model::{ModelSource, runtime};

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../models/", $name)))),*] };
}

static MODEL: &[(&str, &[u8])] = embed!(
    "model.json",
    "vocabulary.txt",
    "weights.safetensors",
    "encoder.int8.onnx",
    "decoder.int8.onnx",
    "encoder.float.onnx",
    "decoder.float.onnx"
);

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { runtime::disable_telemetry() };
    match Cli::parse().run(ModelSource::Embedded(MODEL)) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
