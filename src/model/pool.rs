//! Chooses the device, and spreads methods over as many engines as pay for their loading.

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use ort::environment::Environment;
use rayon::prelude::*;

use super::Model;
use super::config::Arithmetic;
use super::engine::{Engine, EngineOptions};

/// Engines share the stored weights, but each packs a copy of its own for multiplying.
const MAX_ENGINES: usize = 6;
/// A further engine is loaded only for this many more methods.
const METHODS_PER_ENGINE: usize = 2;
/// Starting CUDA takes seconds, in which a CPU writes this many comments.
const MIN_METHODS_FOR_CUDA: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceChoice {
    /// CUDA when it works and the job is large, else the CPU
    #[default]
    Auto,
    Cpu,
    Cuda,
}

pub struct EnginePool {
    idle: Mutex<Vec<Engine>>,
    threads: rayon::ThreadPool,
}

impl EnginePool {
    /// Loads engines for a job of `methods` methods, with the ONNX Runtime at `library`.
    pub fn load(library: &Path, model: &Model, device: DeviceChoice, methods: usize) -> Result<Self> {
        let environment = super::runtime::load(library)?;
        let cuda = EngineOptions { arithmetic: Arithmetic::Float, use_cuda: true, threads: 1 };
        let count = methods.div_ceil(METHODS_PER_ENGINE).clamp(1, MAX_ENGINES.min(rayon::current_num_threads()));
        let on_cpu = || {
            let threads = (rayon::current_num_threads() / count).clamp(1, 4);
            Self::with(
                &environment,
                model,
                EngineOptions { arithmetic: Arithmetic::Int8, use_cuda: false, threads },
                count,
            )
        };
        match device {
            DeviceChoice::Cuda => {
                model.weights()?;
                Self::with(&environment, model, cuda, count)
                    .context("CUDA is not available; install onnxruntime-gpu and a CUDA driver, or use --device cpu")
            }
            DeviceChoice::Auto if methods >= MIN_METHODS_FOR_CUDA => {
                Self::with(&environment, model, cuda, count).or_else(|_| on_cpu())
            }
            _ => on_cpu(),
        }
    }

    pub fn with(environment: &Environment, model: &Model, options: EngineOptions, count: usize) -> Result<Self> {
        let weights = model.weights()?;
        let engines = (0..count)
            .into_par_iter()
            .map(|_| Engine::load(environment, model, &weights, options))
            .collect::<Result<_>>()?;
        Ok(Self { idle: Mutex::new(engines), threads: rayon::ThreadPoolBuilder::new().num_threads(count).build()? })
    }

    /// Runs `job` on threads of which each can call [`Self::with_engine`].
    pub fn install<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        self.threads.install(job)
    }

    pub fn with_engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> T {
        let idle = || self.idle.lock().expect("the lock is never held during work");
        let mut engine = idle().pop().expect("there is an engine for each thread");
        let result = work(&mut engine);
        idle().push(engine);
        result
    }
}
