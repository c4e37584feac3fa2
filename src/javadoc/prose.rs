//! Converts between Javadoc markup and prose.
//!
//! Prose is what the model reads and writes: one plain sentence without its opening capital or its full stop, with
//! code between backticks.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static PARAGRAPH_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)</?p\s*/?>|<pre|<[uod]l|<br|<table|<h\d|\n\s*\n").expect("a valid pattern"));
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let inline_tag = r"\{@(?<tag>[a-zA-Z]+)(?<body>(?:[^{}]|\{[^{}]*\})*)\}";
    Regex::new(&format!(r"{inline_tag}|</?(?<element>[a-zA-Z][a-zA-Z0-9]*)[^<>]*>|&(?<entity>#?[a-z0-9]+);"))
        .expect("a valid pattern")
});

/// The first sentence of `markup`, as prose.
pub fn first_sentence(markup: &str) -> String {
    let paragraph = PARAGRAPH_END.split(markup).find(|part| !part.trim().is_empty()).unwrap_or_default();
    let plain = plain_text(paragraph);
    let sentence =
        plain[..sentence_end(&plain)].trim_start_matches(['-', ':', ',', ' ']).trim_end_matches([':', ',', ';', ' ']);
    let first_word = sentence.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    // `URL` and `HashMap` are names, and keep their capitals.
    if first_word.chars().skip(1).any(|c| c.is_ascii_uppercase()) {
        return sentence.to_owned();
    }
    first_word.to_ascii_lowercase() + &sentence[first_word.len()..]
}

/// The lines of an ordinary comment, without their slashes, stars and indentation.
pub fn bare_lines(comment: &str) -> Vec<&str> {
    comment.lines().map(|line| line.trim_matches(['/', '*', ' ', '\t'])).collect()
}

/// All of `markup` on one line, with code between backticks.
pub fn plain_text(markup: &str) -> String {
    MARKUP.replace_all(markup, replace_markup).split_whitespace().collect::<Vec<_>>().join(" ").replace("``", "`")
}

fn replace_markup(found: &Captures) -> String {
    if let Some(element) = found.name("element") {
        let is_code = ["code", "tt"].iter().any(|name| element.as_str().eq_ignore_ascii_case(name));
        return if is_code { "`" } else { "" }.to_owned();
    }
    if let Some(entity) = found.name("entity") {
        let known = [("lt", "<"), ("gt", ">"), ("amp", "&"), ("quot", "\""), ("nbsp", " "), ("#64", "@"), ("#47", "/")];
        return known.iter().find(|(name, _)| *name == entity.as_str()).map_or(&found[0], |(_, text)| text).to_owned();
    }
    let body = found["body"].trim();
    match &found["tag"] {
        "code" => format!("`{body}`"),
        "literal" | "summary" | "index" => body.to_owned(),
        "return" => format!("Returns {}.", plain_text(body)),
        "link" | "linkplain" | "value" => {
            let reference_end = body.find(')').map(|close| close + 1).or(body.find(char::is_whitespace));
            match body.split_at(reference_end.unwrap_or(body.len())) {
                (reference, "") => format!("`{}`", short_reference(reference)),
                (_, label) => plain_text(label),
            }
        }
        _ => found[0].to_owned(),
    }
}

/// `java.util.List#add(Object)` becomes `List.add(Object)`.
fn short_reference(reference: &str) -> String {
    let (owner, member) = reference.split_once('#').unwrap_or((reference, ""));
    let names = owner.split('.').skip_while(|name| name.starts_with(char::is_lowercase));
    names.chain([member]).filter(|name| !name.is_empty()).collect::<Vec<_>>().join(".")
}

fn sentence_end(plain: &str) -> usize {
    let mut in_code = false;
    for (at, c) in plain.char_indices() {
        in_code ^= c == '`';
        let is_stop = c == '.' && !in_code && plain[at + 1..].chars().next().is_none_or(|next| next == ' ');
        if is_stop && !["e.g", "i.e", " vs", " eg", " ie"].iter().any(|short| plain[..at].ends_with(short)) {
            return at;
        }
    }
    plain.len()
}

/// `prose` as ASCII Javadoc markup that stays text: it cannot end the comment, form a Unicode escape, open a tag or
/// break the HTML, wherever lines are later wrapped.
pub fn to_markup(prose: &str, is_markdown: bool) -> String {
    let printable: String = prose.chars().map(|c| if c.is_ascii_graphic() { c } else { ' ' }).collect();
    let spans: Vec<&str> = printable.split('`').collect();
    let mut markup = String::new();
    for (index, span) in spans.iter().enumerate() {
        let is_code = index % 2 == 1 && index + 1 < spans.len() && !span.trim().is_empty();
        let is_inert = !span.contains(['{', '}', '@', '\\']) && !span.contains("*/") && !span.contains(" *");
        match (is_code, is_inert, is_markdown) {
            (true, true, true) => markup.extend(["`", span.trim(), "`"]),
            (true, true, false) if !span.trim().starts_with('*') => markup.extend(["{@code ", span.trim(), "}"]),
            (true, ..) => {
                markup.push_str("<code>");
                push_escaped(&mut markup, span.trim(), is_markdown);
                markup.push_str("</code>");
            }
            _ => push_escaped(&mut markup, span, is_markdown),
        }
    }
    markup.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn push_escaped(markup: &mut String, text: &str, is_markdown: bool) {
    for c in text.chars() {
        match c {
            '<' => markup.push_str("&lt;"),
            '>' => markup.push_str("&gt;"),
            '&' => markup.push_str("&amp;"),
            '@' | '\\' | '*' | '{' | '}' => markup.push_str(&format!("&#{};", c as u32)),
            '[' | '#' if is_markdown => markup.push_str(&format!("&#{};", c as u32)),
            _ => markup.push(c),
        }
    }
}
