//! Parses, edits and renders a doc comment, keeping the author's bytes.

mod parse;
mod prose;
mod slot;

pub use parse::{Javadoc, Tag};
pub use prose::{first_sentence, plain_text, to_markup};
pub use slot::Slot;
