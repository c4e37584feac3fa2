//! Splits a doc comment into its description and block tags, remembering where each stands.

use std::ops::Range;

use bstr::ByteSlice;

/// A doc comment. All ranges are offsets into the file.
#[derive(Clone, Debug)]
pub struct Javadoc {
    pub range: Range<usize>,
    /// Written as `///` lines.
    pub is_markdown: bool,
    /// What each line holds between its margin and its trailing space.
    pub lines: Vec<Range<usize>>,
    /// The text before the first block tag, without margins.
    pub description: String,
    /// Empty, at the start of the first line, when there is no description.
    pub description_range: Range<usize>,
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug)]
pub struct Tag {
    /// Without the `@`.
    pub name: String,
    /// The parameter (`count`, `<T>`) or exception that the tag is about. Empty for other tags.
    pub subject: String,
    pub subject_range: Range<usize>,
    pub text: String,
    /// From the `@` to the end of the text.
    pub range: Range<usize>,
}

impl Tag {
    pub fn is_throws(&self) -> bool {
        self.name == "throws" || self.name == "exception"
    }
}

impl Javadoc {
    pub fn parse(source: &[u8], range: Range<usize>) -> Self {
        let is_markdown = source[range.clone()].starts_with(b"///");
        let lines = content_lines(source, range.clone(), is_markdown);
        let starts = tag_lines(source, &lines, is_markdown);
        let description_lines = &lines[..starts.first().copied().unwrap_or(lines.len())];
        let ends = starts.iter().skip(1).copied().chain([lines.len()]);
        Self {
            description: joined(source, description_lines),
            description_range: span(description_lines).unwrap_or(lines[0].start..lines[0].start),
            tags: starts.iter().zip(ends).map(|(&start, end)| read_tag(source, &lines[start..end])).collect(),
            range,
            is_markdown,
            lines,
        }
    }

    pub fn tags_named<'doc>(&'doc self, name: &'doc str) -> impl Iterator<Item = &'doc Tag> {
        self.tags.iter().filter(move |tag| tag.name == name)
    }

    pub fn has_tag(&self, name: &str) -> bool {
        self.tags_named(name).next().is_some()
    }

    pub fn inherits(&self) -> bool {
        self.description.contains("{@inheritDoc")
    }

    /// `{@return ...}` at the start is both the summary and the return tag.
    pub fn has_inline_return(&self) -> bool {
        self.description.starts_with("{@return")
    }

    /// Every word in order. Two comments that differ only in wrapping have the same words.
    pub fn words<'file>(&self, source: &'file [u8]) -> impl Iterator<Item = &'file [u8]> {
        self.lines.iter().flat_map(|line| source[line.clone()].fields_with(|c| c.is_ascii_whitespace()))
    }
}

fn content_lines(source: &[u8], range: Range<usize>, is_markdown: bool) -> Vec<Range<usize>> {
    let inner = if is_markdown {
        range
    } else {
        let opened = &source[range.start + 2..range.end];
        let inside = opened.strip_suffix(b"*/").unwrap_or(opened);
        // Stars before the closing `*/` are decoration, as in `**/`.
        range.start + 2..range.start + 2 + inside.trim_end_with(|c| c == '*').len().max(1).min(inside.len())
    };
    let mut start = inner.start;
    let lines = source[inner].split(|&byte| byte == b'\n').map(|line| {
        let indented = line.trim_ascii_start();
        let content = match indented.strip_prefix(b"///") {
            Some(rest) if is_markdown => rest,
            _ => &indented[indented.iter().take_while(|&&byte| byte == b'*').count()..],
        };
        let margin = if content.trim_ascii().is_empty() { content } else { content.trim_ascii_start() };
        let content_start = start + line.len() - margin.len();
        start += line.len() + 1;
        content_start..content_start + content.trim_ascii().len()
    });
    lines.collect()
}

/// The lines that open a block tag. An `@` inside an inline tag or a Markdown code fence opens none.
fn tag_lines(source: &[u8], lines: &[Range<usize>], is_markdown: bool) -> Vec<usize> {
    let mut starts = Vec::new();
    // The tags inside a construct that is still open. If it never closes, they were real.
    let mut hidden = Vec::new();
    let (mut depth, mut in_fence) = (0usize, false);
    for (index, line) in lines.iter().enumerate() {
        let text = &source[line.clone()];
        if matches!(text, [b'@', letter, ..] if letter.is_ascii_alphabetic()) {
            if depth > 0 || in_fence { &mut hidden } else { &mut starts }.push(index);
        }
        in_fence ^= is_markdown && (text.starts_with(b"```") || text.starts_with(b"~~~"));
        for (at, byte) in text.iter().enumerate() {
            match byte {
                b'{' if depth > 0 || text.get(at + 1) == Some(&b'@') => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        if depth == 0 && !in_fence {
            hidden.clear();
        }
    }
    starts.extend(hidden);
    starts
}

fn read_tag(source: &[u8], lines: &[Range<usize>]) -> Tag {
    let mut rest = lines.to_vec();
    let name = take_word(source, &mut rest, |byte| byte.is_ascii_alphanumeric() || b"@.-_:".contains(&byte));
    let name_text = source[name.start + 1..name.end].to_str_lossy().trim_end_matches([':', '.']).to_owned();
    let subject_range = match name_text.as_str() {
        "param" | "throws" | "exception" => take_subject(source, &mut rest, name_text != "param"),
        _ => None,
    };
    let subject_range = subject_range.unwrap_or(name.end..name.end);
    Tag {
        name: name_text,
        subject: source[subject_range.clone()].to_str_lossy().into_owned(),
        subject_range,
        text: joined(source, &rest),
        range: span(lines).expect("a tag's first line holds its name"),
    }
}

fn take_subject(source: &[u8], lines: &mut Vec<Range<usize>>, is_type: bool) -> Option<Range<usize>> {
    let first = lines.iter().position(|line| !source[line.clone()].trim_ascii().is_empty())?;
    lines.drain(..first);
    let line = source[lines[0].clone()].trim_ascii_start();
    lines[0].start = lines[0].end - line.len();
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_$".contains(&byte);
    let length = match line {
        [b'<', rest @ ..] => {
            let name = rest.iter().take_while(|&&byte| is_name(byte)).count();
            if rest.get(name) == Some(&b'>') { name + 2 } else { 0 }
        }
        _ => {
            let dotted = line.iter().take_while(|&&byte| is_name(byte) || is_type && byte == b'.').count();
            line[..dotted].trim_end_with(|c| c == '.').len()
        }
    };
    lines[0].start += length;
    (length > 0).then(|| lines[0].start - length..lines[0].start)
}

fn take_word(source: &[u8], lines: &mut [Range<usize>], belongs: impl Fn(u8) -> bool) -> Range<usize> {
    let start = lines[0].start;
    lines[0].start += source[lines[0].clone()].iter().take_while(|&&byte| belongs(byte)).count();
    start..lines[0].start
}

fn joined(source: &[u8], lines: &[Range<usize>]) -> String {
    bstr::join("\n", lines.iter().map(|line| &source[line.clone()])).trim_ascii().to_str_lossy().into_owned()
}

fn span(lines: &[Range<usize>]) -> Option<Range<usize>> {
    let first = lines.iter().find(|line| !line.is_empty())?;
    Some(first.start..lines.iter().rfind(|line| !line.is_empty())?.end)
}
