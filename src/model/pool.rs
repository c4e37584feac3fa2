//! Chooses the device, and spreads methods over as many engines as pay for their loading.

use std::path::Path;
use std::sync::{Arc, Mutex};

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
        let threads = (rayon::current_num_threads() / count).clamp(1, 4);
        let cpu = EngineOptions { arithmetic: Arithmetic::Int8, use_cuda: false, threads };
        let weights = model.weights()?;
        let load = |options| Self::with(&environment, model, &weights, options, count);
        match device {
            DeviceChoice::Cuda => load(cuda)
                .context("CUDA is not available; install onnxruntime-gpu and a CUDA driver, or use --device cpu"),
            DeviceChoice::Auto if methods >= MIN_METHODS_FOR_CUDA => load(cuda).or_else(|_| load(cpu)),
            _ => load(cpu),
        }
    }

    /// One engine on the CPU for each thread.
    pub fn on_cpu(library: &Path, model: &Model, arithmetic: Arithmetic) -> Result<Self> {
        let options = EngineOptions { arithmetic, use_cuda: false, threads: 1 };
        Self::with(&super::runtime::load(library)?, model, &model.weights()?, options, rayon::current_num_threads())
    }

    fn with(
        environment: &Environment,
        model: &Model,
        weights: &Arc<[u8]>,
        options: EngineOptions,
        count: usize,
    ) -> Result<Self> {
        let engines = (0..count)
            .into_par_iter()
            .map(|_| Engine::load(environment, model, weights, options))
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
