//! Changes a doc comment one part at a time. Every byte outside the changed part stays as the author wrote it.

use std::ops::Range;

use bstr::ByteSlice;

use super::style::{Style, columns, line_start};
use super::{Javadoc, Slot, Tag};

/// Tags that conventionally stand before `@param`.
const LEADING_TAGS: [&str; 5] = ["author", "version", "apiNote", "implSpec", "implNote"];

/// A comment being edited, and how its place in the file is laid out.
#[derive(Clone, Debug)]
pub struct Editor {
    text: Vec<u8>,
    /// The declaration's own indentation.
    indentation: Vec<u8>,
    newline: &'static str,
    style: Style,
}

impl Editor {
    /// Starts an empty comment when there is no `existing` one.
    pub fn new(existing: Option<&[u8]>, indentation: &[u8], newline: &'static str, mut style: Style) -> Self {
        let empty: &[u8] = if style.is_markdown { b"///" } else { b"/** */" };
        let text = existing.unwrap_or(empty).to_vec();
        style.is_markdown = text.starts_with(b"///");
        Self { text, indentation: indentation.to_vec(), newline, style }
    }

    /// What ends the comment's last line and indents the declaration.
    pub fn line_break(&self) -> Vec<u8> {
        [self.newline.as_bytes(), &self.indentation].concat()
    }

    /// Gives the tag at `index` another subject.
    pub fn rename_tag(&mut self, index: usize, subject: &str) {
        let range = self.parse().tags[index].subject_range.clone();
        self.splice(range, subject.as_bytes());
    }

    /// Puts `subject` after the name of the tag at `index`, whose author left it out.
    pub fn name_tag(&mut self, index: usize, subject: &str) {
        let tag = &self.parse().tags[index];
        let name_end = tag.range.start + 1 + tag.name.len();
        self.splice(name_end..name_end, format!(" {subject}").as_bytes());
    }

    pub fn remove_tag(&mut self, index: usize) {
        let doc = self.parse();
        let tag = doc.tags[index].range.clone();
        let previous_end =
            doc.lines.iter().rfind(|line| !line.is_empty() && line.end <= tag.start).map(|line| line.end);
        // Of the line breaks before and after the tag, the one that holds a blank line stays.
        let range = match (previous_end, doc.tags.get(index + 1)) {
            (_, Some(next)) if index == 0 || self.text[tag.end..next.range.start].find_iter("\n").count() == 1 => {
                tag.start..next.range.start
            }
            (Some(previous_end), _) => previous_end..tag.end,
            (None, _) => tag,
        };
        self.splice(range, b"");
    }

    /// Replaces `range`, given in offsets of the comment as it now stands.
    pub fn splice(&mut self, range: Range<usize>, replacement: &[u8]) {
        self.text.splice(range, replacement.iter().copied());
    }

    /// Replaces one sentence of `slot`, whose full stop lies outside `range`, with `prose`.
    pub fn replace_sentence(&mut self, range: Range<usize>, slot: &Slot, prose: &str) {
        let markup = self.style.sentence(slot, prose, self.style.is_markdown);
        self.splice(range, markup.trim_end_matches('.').as_bytes());
    }

    /// Writes `prose` into `slot`, in place of whatever it held. `order` is that of the method's tags.
    pub fn write(&mut self, slot: &Slot, prose: &str, order: &[Slot]) {
        let markup = self.style.sentence(slot, prose, self.style.is_markdown);
        self.spread_over_lines();
        let doc = self.parse();
        let margin = self.margin(&doc);
        let next_line = [self.newline.as_bytes(), &margin].concat();
        let blank_line = [self.newline.as_bytes(), margin.trim_ascii_end()].concat();
        let gap = if self.style.blank_before_tags { [&blank_line[..], &next_line].concat() } else { next_line.clone() };
        let lines = self.style.wrap(format!("{} {markup}", slot.label()).trim_start(), &margin);
        let text = bstr::join(&next_line, lines);

        let rank = |slot: &Slot| order.iter().position(|known| known.matches(slot)).map(|place| (kind(slot), place));
        // A tag that is not in the order stays behind the others of its kind.
        let goes_before = |tag: &&Tag| {
            Slot::of(tag).is_some_and(|other| {
                rank(&other).unwrap_or((kind(&other), usize::MAX)) < rank(slot).unwrap_or((kind(slot), usize::MAX))
            })
        };
        let is_leading = |tag: &&Tag| LEADING_TAGS.contains(&tag.name.as_str());
        let following =
            doc.tags.iter().find(|tag| Slot::of(tag).is_some()).or(doc.tags.iter().find(|tag| !is_leading(tag)));
        let (range, before, after): (Range<usize>, &[u8], &[u8]) = match (slot, doc.tags.first()) {
            (_, None) if doc.description.is_empty() => return self.fill_empty(&doc, &next_line, &text),
            (Slot::Summary, Some(first)) if doc.description.is_empty() => (at(first.range.start), b"", &gap),
            (Slot::Summary, _) => (doc.description_range.clone(), b"", b""),
            (_, None) => (at(doc.description_range.end), &gap, b""),
            (_, Some(_)) => match (doc.tag(slot), doc.tags.iter().rfind(goes_before), following) {
                (Some(own), ..) => (own.range.clone(), b"", b""),
                (None, Some(earlier), _) => (at(earlier.range.end), &next_line, b""),
                (None, None, Some(later)) => (at(later.range.start), b"", &next_line),
                (None, None, None) => (at(doc.tags[doc.tags.len() - 1].range.end), &next_line, b""),
            },
        };
        self.splice(range, &[before, &text, after].concat());
    }

    /// The comment, on one line if that is the file's habit and it fits.
    pub fn finish(self, may_collapse: bool) -> Vec<u8> {
        let doc = self.parse();
        let is_one_line = doc.tags.is_empty() && !doc.description.is_empty() && !doc.description.contains('\n');
        let collapsed = [b"/** ", &self.text[doc.description_range], b" */"].concat();
        let fits = columns(&self.indentation) + columns(&collapsed) <= self.style.width;
        if may_collapse && self.style.one_line && !doc.is_markdown && is_one_line && fits {
            collapsed
        } else {
            self.text
        }
    }

    fn parse(&self) -> Javadoc {
        Javadoc::parse(&self.text, 0..self.text.len())
    }

    fn fill_empty(&mut self, doc: &Javadoc, next_line: &[u8], text: &[u8]) {
        self.text = if doc.is_markdown {
            [b"/// ", text].concat()
        } else {
            [b"/**", next_line, text, &self.line_break(), b" */"].concat()
        };
    }

    /// Moves the closing `*/` to a line of its own, and the first words too if they are all there is or are a tag.
    fn spread_over_lines(&mut self) {
        let doc = self.parse();
        let (first, last) = (doc.lines[0].clone(), doc.lines[doc.lines.len() - 1].clone());
        if doc.is_markdown {
            return;
        }
        let margin = self.margin(&doc);
        if !last.is_empty() {
            self.splice(last.end..self.text.len(), &[&self.line_break()[..], b" */"].concat());
        }
        if !first.is_empty() && (doc.lines.len() == 1 || doc.description.is_empty()) {
            self.splice(0..first.start, &[b"/**", self.newline.as_bytes(), &margin].concat());
        }
    }

    /// What stands before the text of a line: as the comment's first tag or later lines have it, else the usual star.
    fn margin(&self, doc: &Javadoc) -> Vec<u8> {
        let starts = doc
            .tags
            .iter()
            .map(|tag| tag.range.start)
            .chain(doc.lines.iter().filter(|line| !line.is_empty()).map(|line| line.start).take(1));
        let mut own = starts.map(|start| line_start(&self.text, start)..start).filter(|margin| margin.start > 0);
        match own.next() {
            Some(margin) if !self.text[margin.clone()].ends_with(b"*") => self.text[margin].to_vec(),
            _ => [&self.indentation[..], if doc.is_markdown { b"/// " } else { b" * " }].concat(),
        }
    }
}

fn kind(slot: &Slot) -> u8 {
    match slot {
        Slot::Summary => 0,
        Slot::Param(_) => 1,
        Slot::Return => 2,
        Slot::Throws(_) => 3,
    }
}

fn at(offset: usize) -> Range<usize> {
    offset..offset
}
