//! Cuts a file down to what training reads: its types and its documented members, with first sentences only.

use std::ops::Range;

use comgen::java::{JavaFile, TripleSlash};
use comgen::javadoc::{Javadoc, Slot, to_markup};

/// `None` for a file that is generated, broken, or without Javadoc.
pub(super) fn documented_parts(path: &str, source: Vec<u8>) -> Option<String> {
    let file = JavaFile::parse(source, TripleSlash::Comment).ok()?;
    if path.ends_with("-info.java") || file.first_error.is_some() || file.is_generated() || is_parser_boilerplate(path)
    {
        return None;
    }
    let docs = (file.types.iter().filter_map(|declared| declared.doc.clone()))
        .chain(file.fields.iter().map(|field| field.doc.clone()))
        .chain(file.methods.iter().filter_map(|method| method.doc.clone()));
    let mut replacements: Vec<(Range<usize>, String)> = docs.map(|doc| (doc.clone(), short_doc(&file, doc))).collect();
    let undocumented = file.methods.iter().filter(|method| {
        let has_prose = |doc: &Range<usize>| !Javadoc::parse(&file.source, doc.clone()).prose().is_empty();
        !method.doc.as_ref().is_some_and(has_prose)
    });
    let removed: Vec<_> = undocumented.map(|method| (method.start()..method.range.end, String::new())).collect();
    if removed.len() == file.methods.len() {
        return None;
    }
    replacements.extend(removed);
    replacements.extend(file.comments().map(|comment| (comment, String::new())));
    replacements.push((0..file.header_end, String::new()));
    replacements.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));

    let (mut slim, mut copied) = (String::new(), 0);
    for (range, replacement) in replacements {
        // A range inside an earlier one has gone with it.
        if range.start >= copied {
            slim.extend([&file.text(copied..range.start), " ", &replacement]);
            copied = range.end;
        }
    }
    slim.push_str(&file.text(copied..file.source.len()));
    Some(slim.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
}

/// Parser generators copy these classes, comments included, into many projects, and not always with a header.
fn is_parser_boilerplate(path: &str) -> bool {
    ["CharStream", "TokenManager", "TokenMgrError", "TokenMgrException"]
        .iter()
        .any(|name| path.ends_with(&format!("{name}.java")))
}

fn short_doc(file: &JavaFile, range: Range<usize>) -> String {
    let doc = Javadoc::parse(&file.source, range);
    let line = |(slot, prose): (Slot, String)| {
        // Text in another language would lose its letters and pass for English.
        let is_english = prose.chars().filter(|c| !c.is_ascii()).count() <= 2;
        is_english.then(|| format!("{} {}", slot.label(), to_markup(&prose, false)))
    };
    let deprecated = doc.has_tag("deprecated").then(|| "@deprecated".to_owned());
    format!("/**{} */", doc.prose().into_iter().filter_map(line).chain(deprecated).collect::<Vec<_>>().join("\n"))
}
