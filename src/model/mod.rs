//! Input encoding, inference, decoding and confidence. The only user of ort.

mod choice;
mod confidence;
pub mod config;
mod draft;
pub mod engine;
mod files;
mod grammar;
mod grounds;
pub mod input;
mod objections;
mod polish;
mod pool;
pub mod runtime;
pub mod search;
pub mod surprise;
pub mod tensors;
pub mod vocabulary;

pub use confidence::{Calibration, Signals};
pub use draft::{Draft, Request, Sentence, chosen};
pub use files::{Model, ModelSource};
pub use pool::{DeviceChoice, EnginePool};
