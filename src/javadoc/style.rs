//! How a file's comments are laid out, so that new ones look like them.

use bstr::ByteSlice;

use super::{Javadoc, Slot, to_markup};
use crate::java::JavaFile;

const TAB_WIDTH: usize = 4;
/// The width of google-java-format, which a file gets unless its comments show another.
const USUAL_WIDTH: usize = 100;
const COMMENTS_STUDIED: usize = 200;
const ENOUGH_BREAKS: usize = 10;
const MAX_BREAKS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub width: usize,
    /// How far the later lines of a tag are indented.
    continuation: usize,
    pub blank_before_tags: bool,
    /// A short comment without tags goes on one line.
    pub one_line: bool,
    capital_in_tags: bool,
    full_stop_in_tags: bool,
    /// Most of the file's comments are `///` lines.
    pub is_markdown: bool,
}

/// Counts the comments for and against a habit.
#[derive(Default)]
struct Vote(isize);

impl Vote {
    fn cast(&mut self, has_habit: bool) {
        self.0 += if has_habit { 1 } else { -1 };
    }

    fn or(&self, default: bool) -> bool {
        if self.0 == 0 { default } else { self.0 > 0 }
    }
}

impl Style {
    pub fn of(file: &JavaFile, width: usize) -> Self {
        let source = &file.source;
        let column = |offset: usize| columns(&source[line_start(source, offset)..offset]);
        let [mut blank, mut one_line, mut capital, mut full_stop, mut markdown, mut hanging] = Default::default();
        for doc in &comments(file) {
            Vote::cast(&mut markdown, doc.is_markdown);
            let is_one_sentence = doc.tags.is_empty() && !doc.description.is_empty() && !doc.description.contains('\n');
            if is_one_sentence && column(doc.description_range.end) < 76 {
                Vote::cast(&mut one_line, doc.lines.len() == 1);
            }
            if let Some(first) = doc.tags.first().filter(|_| !doc.description.is_empty()) {
                Vote::cast(
                    &mut blank,
                    source[doc.description_range.end..first.range.start].find_iter("\n").count() > 1,
                );
            }
            for tag in
                doc.tags.iter().filter(|tag| Slot::of(tag).is_some() && tag.text.starts_with(char::is_alphabetic))
            {
                Vote::cast(&mut capital, tag.text.starts_with(char::is_uppercase));
                Vote::cast(&mut full_stop, tag.text.ends_with('.'));
                if let Some(second) = doc
                    .lines
                    .iter()
                    .find(|line| line.start > tag.range.start && line.end <= tag.range.end && !line.is_empty())
                {
                    Vote::cast(&mut hanging, column(second.start) > column(tag.range.start));
                }
            }
        }
        Self {
            width,
            continuation: if hanging.or(true) { 4 } else { 0 },
            blank_before_tags: blank.or(true),
            one_line: one_line.or(true),
            capital_in_tags: capital.or(false),
            full_stop_in_tags: full_stop.or(false),
            is_markdown: markdown.or(false),
        }
    }

    /// `prose` as the markup of a slot, with the capital and full stop that it takes here.
    pub fn sentence(&self, slot: &Slot, prose: &str, is_markdown: bool) -> String {
        let mut markup = to_markup(prose, is_markdown);
        let first_word = markup.split(' ').next().unwrap_or_default();
        let is_name = first_word.contains(|c: char| c.is_ascii_uppercase() || "_(".contains(c));
        if (*slot == Slot::Summary || self.capital_in_tags) && !is_name && !markup.is_empty() {
            markup[..1].make_ascii_uppercase();
        }
        if (*slot == Slot::Summary || self.full_stop_in_tags) && !markup.ends_with('.') {
            markup.push('.');
        }
        markup
    }

    /// Fills lines that each follow `margin`. The first has no indentation, so that it can follow anything.
    pub fn wrap(&self, text: &str, margin: &[u8]) -> Vec<String> {
        let indentation = " ".repeat(if text.starts_with('@') { self.continuation } else { 0 });
        let room = self.width.saturating_sub(columns(margin)).max(30);
        // A tag's name and subject stay together.
        let head = if text.starts_with("@param") || text.starts_with("@throws") { 2 } else { 1 };
        let mut lines = vec![String::new()];
        for (index, word) in text.split(' ').enumerate() {
            let line = lines.last_mut().expect("there is a first line");
            // In Markdown, a word such as `-` or `1.` would start a list.
            let may_start_line = !self.is_markdown || word.starts_with(|c: char| c.is_alphabetic() || c == '`');
            if index >= head && may_start_line && line.chars().count() + 1 + word.chars().count() > room {
                lines.push(format!("{indentation}{word}"));
            } else {
                line.extend([if index == 0 { "" } else { " " }, word]);
            }
        }
        lines
    }
}

/// The places where sentences of a file's comments run on to another line, which show how wide its authors write.
#[derive(Clone, Debug, Default)]
pub struct Wrapping {
    /// The width of each broken line, and the width that it would have had with the next word.
    breaks: Vec<(usize, usize)>,
}

impl Wrapping {
    pub fn of(file: &JavaFile) -> Self {
        let (source, mut breaks) = (&file.source, Vec::new());
        for doc in comments(file) {
            for pair in
                doc.lines.windows(2).filter(|pair| !pair[0].is_empty() && source[pair[0].end - 1].is_ascii_lowercase())
            {
                if let Some(word) = source[pair[1].clone()].fields().next().filter(|word| word[0].is_ascii_lowercase())
                {
                    let width = columns(&source[line_start(source, pair[0].end)..pair[0].end]);
                    breaks.push((width, width + 1 + word.len()));
                }
            }
        }
        breaks.truncate(MAX_BREAKS);
        Self { breaks }
    }

    /// The width to wrap at. `others` are asked, in order, while this file shows too little.
    pub fn width<'a>(&'a self, others: impl Iterator<Item = &'a Self>) -> usize {
        let mut breaks = Vec::new();
        for wrapping in [self].into_iter().chain(others) {
            if breaks.len() < ENOUGH_BREAKS {
                breaks.extend_from_slice(&wrapping.breaks);
            }
        }
        let filled_as_usual =
            breaks.iter().filter(|&&(kept, refused)| kept <= USUAL_WIDTH && refused > USUAL_WIDTH).count();
        if 2 * filled_as_usual >= breaks.len() {
            return USUAL_WIDTH;
        }
        breaks.sort_unstable();
        let (long, _) = breaks[breaks.len() * 4 / 5];
        [80, USUAL_WIDTH].into_iter().find(|&width| long <= width).unwrap_or(120)
    }
}

fn comments(file: &JavaFile) -> Vec<Javadoc> {
    let ranges = file
        .methods
        .iter()
        .filter_map(|method| method.doc.clone())
        .chain(file.types.iter().filter_map(|class| class.doc.clone()));
    ranges.take(COMMENTS_STUDIED).map(|range| Javadoc::parse(&file.source, range)).collect()
}

pub(super) fn columns(text: &[u8]) -> usize {
    text.chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum()
}

pub fn line_start(source: &[u8], offset: usize) -> usize {
    source[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1)
}
