//! Finds missing and outdated Javadoc in a change, and writes it with a local model.
//!
//! `docs/architecture.md` has the map of these modules.

pub mod analysis;
pub mod cli;
pub mod context;
pub mod files;
pub mod git;
pub mod github;
pub mod java;
pub mod javadoc;
pub mod model;
pub mod project;
pub mod report;
pub mod rules;
pub mod settings;
pub mod words;
