//! Parses, edits and renders a doc comment, keeping the author's bytes.

mod edit;
mod parse;
mod placeholder;
mod prose;
mod slot;
mod style;

pub use edit::Editor;
pub use parse::{Javadoc, Tag};
pub use placeholder::is_placeholder;
pub use prose::{bare_lines, first_sentence, plain_text, to_markup};
pub use slot::Slot;
pub use style::{Style, Wrapping};
