//! Places in a file, and edits between them.

use std::ops::Range;

use bstr::ByteSlice;

/// How much of a line is looked at on each side of a place. Generated code can be one line of megabytes.
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub offset: usize,
    /// Counted from 1, as the columns are.
    pub line: u32,
    pub column: u32,
    pub byte_column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

/// A replacement of bytes. Patch, rewrite and suggestion are three renderings of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub replacement: Vec<u8>,
}

/// The edits must not overlap.
pub fn apply_edits<'a>(source: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Vec<u8> {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.start.offset, edit.span.end.offset));
    let (mut edited, mut copied) = (Vec::with_capacity(source.len()), 0);
    for edit in edits {
        edited.extend_from_slice(&source[copied..edit.span.start.offset]);
        edited.extend_from_slice(&edit.replacement);
        copied = edit.span.end.offset;
    }
    edited.extend_from_slice(&source[copied..]);
    edited
}

pub(super) struct Lines<'source> {
    source: &'source [u8],
    starts: Vec<usize>,
}

impl<'source> Lines<'source> {
    pub(super) fn of(source: &'source [u8]) -> Self {
        let first = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        Self { source, starts: [first].into_iter().chain(source.find_iter("\n").map(|newline| newline + 1)).collect() }
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset).max(1);
        let before = &self.source[self.starts[line - 1].min(offset)..offset];
        let column = if before.len() > MAX_LINE_BYTES { before.len() } else { before.chars().count() };
        Position { offset, line: line as u32, column: column as u32 + 1, byte_column: before.len() as u32 + 1 }
    }

    pub(super) fn span(&self, range: &Range<usize>) -> Span {
        Span { start: self.position(range.start), end: self.position(range.end) }
    }

    /// The line that holds `offset`, without its ending.
    pub(super) fn line(&self, offset: usize) -> Range<usize> {
        let line = self.position(offset).line as usize;
        let end = self.starts.get(line).map_or(self.source.len(), |next| next - 1);
        let start = self.starts[line - 1];
        start..start + self.source[start..end].strip_suffix(b"\r").map_or(end - start, <[u8]>::len)
    }

    /// The line on which `range` starts, and where the range lies in that text.
    pub(super) fn excerpt(&self, range: &Range<usize>) -> (String, Range<usize>) {
        let line = self.line(range.start);
        let line =
            line.start.max(range.start.saturating_sub(MAX_LINE_BYTES))..line.end.min(range.start + MAX_LINE_BYTES);
        let end = range.end.min(line.end);
        let parts =
            [line.start..range.start, range.start..end, end..line.end].map(|part| self.source[part].to_str_lossy());
        (parts.concat(), parts[0].len()..parts[0].len() + parts[1].len())
    }

    /// The ending of the line that holds `offset`, or of the one before it at the end of the file.
    pub(super) fn newline(&self, offset: usize) -> &'static str {
        let next = self.starts[(self.position(offset).line as usize).min(self.starts.len() - 1)];
        if self.source[..next].ends_with(b"\r\n") { "\r\n" } else { "\n" }
    }
}
