//! Recognises the text that IDEs put into a new comment.

use crate::words;

/// Whole lines, in lower case and without punctuation.
const BOILERPLATE: [&str; 23] = [
    "todo",
    "fixme",
    "tbd",
    "todo doc",
    "todo document",
    "todo document me",
    "todo document this",
    "todo document this method",
    "todo javadoc",
    "todo add javadoc",
    "todo add documentation",
    "todo add description",
    "todo add method description",
    "todo comment",
    "todo auto generated javadoc",
    "todo auto generated method stub",
    "document me",
    "method description",
    "description of the method",
    "description of the parameter",
    "description of the return value",
    "insert the method s description here",
    "describe method here",
];

/// Whether `text` is empty or holds nothing but boilerplate. Any other word is an author's, and stays.
pub fn is_placeholder(text: &str) -> bool {
    text.lines().all(|line| {
        let line = line.replace("<p>", "").replace("</p>", "");
        let words = words::alphanumeric(&line).collect::<Vec<_>>().join(" ").to_ascii_lowercase();
        line.is_ascii() && (words.is_empty() || BOILERPLATE.contains(&words.as_str()))
    })
}
