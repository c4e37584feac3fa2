//! The words of a comment, each with its place, so that a finding can quote one and a fix can replace it.

use std::ops::Range;

use crate::javadoc::{Javadoc, Slot};
use crate::words;

/// The prose of one slot.
pub(super) struct Passage<'a> {
    pub slot: Slot,
    pub words: Vec<Word<'a>>,
    /// Its first sentence, without the full stop.
    pub sentence: Range<usize>,
    /// The tag that holds it.
    pub tag: Option<usize>,
}

/// What one passage needs to know of the others.
#[derive(Clone, Copy)]
pub(super) struct Comment {
    pub says_null: bool,
    pub has_return_tag: bool,
}

impl Comment {
    pub(super) fn of(passages: &[Passage]) -> Self {
        Self {
            says_null: passages.iter().any(|passage| passage.find("null").is_some()),
            has_return_tag: passages.iter().any(|passage| passage.slot == Slot::Return),
        }
    }
}

#[derive(Clone)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    /// Inside `{@code}`, `{@link}`, `<code>` or backticks.
    pub is_code: bool,
}

impl<'a> Passage<'a> {
    pub(super) fn all(source: &'a [u8], doc: &Javadoc) -> Vec<Self> {
        let tags = doc
            .tags
            .iter()
            .enumerate()
            .filter_map(|(index, tag)| Some((Slot::of(tag)?, tag.subject_range.end..tag.range.end, Some(index))));
        let parts = [(Slot::Summary, doc.description_range.clone(), None)].into_iter().chain(tags);
        parts.filter_map(|(slot, range, tag)| Self::read(source, slot, range, tag)).collect()
    }

    /// Stops at an example, which is code and not a claim about it.
    fn read(source: &'a [u8], slot: Slot, range: Range<usize>, tag: Option<usize>) -> Option<Self> {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (mut words, mut at, mut is_code, mut sentence_end) = (Vec::new(), range.start, false, None);
        while at < range.end {
            let rest = &source[at..range.end];
            let name_length = |from: usize| from + rest.iter().skip(from).take_while(|byte| is_name(byte)).count();
            let length = match rest {
                _ if rest.starts_with(b"<pre") || rest.starts_with(b"{@snippet") || rest.starts_with(b"```") => break,
                [b'{', b'@', ..] => {
                    is_code = !rest.starts_with(b"{@return");
                    name_length(2)
                }
                [b'<', second, ..] if !is_code || *second == b'/' && !words.is_empty() => {
                    let length = rest
                        .iter()
                        .take(200)
                        .position(|&byte| byte == b'>')
                        .filter(|_| second.is_ascii_alphabetic() || *second == b'/');
                    is_code = rest.starts_with(b"<code") || rest.starts_with(b"<tt");
                    if !words.is_empty()
                        && [&b"<p"[..], b"<ul", b"<ol", b"<br"].iter().any(|block| rest.starts_with(block))
                    {
                        sentence_end = sentence_end.or(words.last().map(|word: &Word| word.range.end));
                    }
                    length.unwrap_or(0) + 1
                }
                [b'&', ..] => name_length(1),
                [first, ..] if is_name(first) => {
                    let text = str::from_utf8(&rest[..name_length(0)]).ok()?;
                    words.push(Word { text, range: at..at + text.len(), is_code });
                    text.len()
                }
                [first, later @ ..] => {
                    if *first == b'.'
                        && !is_code
                        && later.first().is_none_or(u8::is_ascii_whitespace)
                        && words.last().is_some_and(|word| word.text.len() > 1 || word.is_code)
                    {
                        sentence_end = sentence_end.or(Some(at));
                    }
                    is_code = if *first == b'`' { !is_code } else { is_code && *first != b'}' };
                    1
                }
                [] => break,
            };
            at += length;
        }
        let start = range.start
            + source[range.clone()].iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == b'*').count();
        (!words.is_empty()).then(|| Self {
            slot,
            sentence: start..sentence_end.unwrap_or(at.min(range.end)).max(start),
            words,
            tag,
        })
    }

    pub(super) fn first_sentence(&self) -> impl Iterator<Item = &Word<'a>> {
        self.words.iter().take_while(|word| word.range.start < self.sentence.end)
    }

    /// The first place where these words follow each other, in any case.
    pub(super) fn find(&self, phrase: &str) -> Option<&[Word<'a>]> {
        let wanted: Vec<&str> = phrase.split(' ').collect();
        self.words
            .windows(wanted.len())
            .find(|run| run.iter().zip(&wanted).all(|(word, wanted)| word.text.eq_ignore_ascii_case(wanted)))
    }

    pub(super) fn says_any(&self, phrases: &[&str]) -> Option<&[Word<'a>]> {
        phrases.iter().find_map(|phrase| self.find(phrase))
    }
}

pub(super) fn is_spelled_as_name(word: &str) -> bool {
    word.contains('_') || word.chars().skip(1).any(|c| c.is_ascii_uppercase())
}

/// `name` as a name if `word` is one, and else as a plain word.
pub(super) fn spelled_like(word: &Word, name: &str) -> String {
    let is_plain = !word.is_code && word.text.chars().all(|c| c.is_ascii_lowercase());
    if is_plain && words::alphanumeric(name).count() == 1 { name.to_lowercase() } else { name.to_owned() }
}
