//! Finds missing and outdated Javadoc in a change, and writes it with a local model.

pub mod context;
pub mod files;
pub mod java;
pub mod javadoc;
pub mod model;
pub mod words;
