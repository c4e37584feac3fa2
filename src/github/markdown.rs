//! The Markdown of a review. Text from source files and from the model appears only as code, where it is inert.

use super::Item;
use super::anchor::Suggestion;
use crate::report::{plural, printable};

/// GitHub's limits are 65,536 characters for a body and 1 MiB for a job summary.
pub(super) const MAX_BODY_BYTES: usize = 60_000;
const MAX_SUMMARY_BYTES: usize = 1_000_000;

pub(super) fn comment(item: &Item, suggestion: &Suggestion) -> String {
    format!("{}\n{}{}", messages(item), fenced("suggestion", &suggestion.replacement), item.marker())
}

/// The body of a review with `anchored` as its comments.
pub(super) fn review_body(anchored: &[&Item], others: &[&Item]) -> String {
    let mut body = format!("comgen found Javadoc to update on {}.\n", plural(anchored.len() + others.len(), "method"));
    // With its marker here too, a comment that someone deletes is not posted again.
    body.extend(anchored.iter().map(|item| item.marker()));
    if !others.is_empty() {
        body.push_str("\nThese have no one-click suggestion. `comgen apply --interactive` goes through them.\n");
    }
    list(body, others.iter().copied(), MAX_BODY_BYTES)
}

pub fn job_summary(items: &[Item], remark: &str) -> String {
    if items.is_empty() {
        return "## comgen\n\nThe changed methods have the Javadoc that they need.\n".to_owned();
    }
    list(
        format!("## comgen\n\nJavadoc to update on {}. {remark}\n", plural(items.len(), "method")),
        items.iter(),
        MAX_SUMMARY_BYTES,
    )
}

fn list<'a>(mut text: String, items: impl Iterator<Item = &'a Item>, limit: usize) -> String {
    let mut left_out = 0;
    for item in items {
        let (label, comment) =
            if item.is_draft { ("A draft that needs reading:\n", &item.comment) } else { ("", &item.comment) };
        let proposal = if comment.is_empty() { String::new() } else { format!("{label}{}", fenced("java", comment)) };
        let entry = format!(
            "\n**{}** in {}\n\n{}\n{proposal}{}",
            code(&item.method),
            code(&format!("{}:{}", item.path, item.line)),
            messages(item),
            item.marker()
        );
        if text.len() + entry.len() < limit { text.push_str(&entry) } else { left_out += 1 }
    }
    if left_out > 0 {
        text.push_str(&format!(
            "\n{} did not fit here. Run `comgen check` to see all.\n",
            plural(left_out, "more method")
        ));
    }
    text
}

/// A message has its own words outside backticks, and text from the source between them.
fn messages(item: &Item) -> String {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            code(part)
        } else {
            part.replace(|c: char| !c.is_alphanumeric() && !" ,.;'".contains(c), " ")
        }
    };
    let line = |(rule, message): &(_, String)| {
        format!("- {rule}: {}\n", message.split('`').enumerate().map(part).collect::<String>())
    };
    item.messages.iter().map(line).collect()
}

fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}

fn fenced(language: &str, lines: &[String]) -> String {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let fence = fence(&text, 3);
    format!("{fence}{language}\n{text}{fence}\n")
}

/// A run of backticks that is longer than any in `text`.
fn fence(text: &str, shortest: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(shortest))
}
