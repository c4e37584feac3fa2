//! Input encoding, inference, decoding and confidence. The only user of ort.

pub mod config;
mod grammar;
pub mod input;
pub mod tensors;
pub mod vocabulary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceChoice {
    /// CUDA when it works, else the CPU
    #[default]
    Auto,
    Cpu,
    Cuda,
}
