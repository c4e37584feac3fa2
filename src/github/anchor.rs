//! Turns edits into whole lines, and finds lines of the pull request's diff to hang them on.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

use crate::analysis::{Edit, apply_edits};

/// New text for some lines, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub lines: RangeInclusive<usize>,
    pub replacement: Vec<String>,
}

/// The ways to express `edits` as a suggestion, best first. `lines` are those of the file, with their endings.
///
/// A suggestion replaces at least one line, so an insertion takes in the line after it or the line before it.
pub(super) fn suggestions(lines: &[&[u8]], edits: &[Edit]) -> Vec<Suggestion> {
    let Some((start, end)) = edits.first().zip(edits.last()).map(|(first, last)| (first.span.start, last.span.end))
    else {
        return Vec::new();
    };
    let (first, last) = (start.line as usize - 1, end.line as usize);
    let old = &lines[first..last];
    let origin = lines[first].as_ptr().addr() - lines[0].as_ptr().addr();
    let mut shifted = edits.to_vec();
    for Edit { span, .. } in &mut shifted {
        (span.start.offset, span.end.offset) = (span.start.offset - origin, span.end.offset - origin);
    }
    let edited = apply_edits(&old.concat(), &shifted);
    let new: Vec<&[u8]> = edited.lines_with_terminator().collect();

    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);
    let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (from, to, new) = (first + same_start, first + old.len(), &new[same_start..]);

    let with_context = |before: usize, after: usize| {
        let all = lines.get(from.checked_sub(before)?..from)?.iter().chain(new).chain(lines.get(to..to + after)?);
        // JSON cannot carry a line in another encoding.
        let replacement = all
            .map(|line| Some(line.to_str().ok()?.trim_end_matches(['\r', '\n']).to_owned()))
            .collect::<Option<_>>()?;
        Some(Suggestion { lines: from - before + 1..=to + after, replacement })
    };
    let contexts: &[(usize, usize)] = if from == to { &[(0, 1), (1, 0)] } else { &[(0, 0)] };
    contexts.iter().filter_map(|&(before, after)| with_context(before, after)).collect()
}

/// The lines of the new file that each hunk of `patch` shows.
pub(super) fn hunks(patch: &str) -> Vec<RangeInclusive<usize>> {
    let hunk = |line: &str| {
        let range = line.strip_prefix("@@ -")?.split(' ').nth(1)?.strip_prefix('+')?;
        let (start, length) = range.split_once(',').unwrap_or((range, "1"));
        let (start, length): (usize, usize) = (start.parse().ok()?, length.parse().ok()?);
        Some(start..=start.checked_add(length.checked_sub(1)?)?)
    };
    patch.split('\n').filter_map(hunk).collect()
}
