//! Posts findings to a pull request as one review.

mod anchor;
mod client;
mod event;
mod markdown;
mod review;

pub use client::Client;
pub use event::PullRequest;
pub use markdown::job_summary;
pub use review::{Item, Posted, items, post};
