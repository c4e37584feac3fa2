//! Runs the real binary, with the real model, on real temporary repositories.

mod apply;
mod bad_input;
mod commands;
mod git;
mod hook;
mod java;
mod properties;
mod rules;
mod sandbox;
mod settings;
mod stale_prose;
