//! Edits as a patch that `git apply` accepts.

use std::io::Write;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, udiff::UnifiedHunkHeader};

const CONTEXT_LINES: usize = 3;

pub fn write(path: &str, old: &[u8], new: &[u8], out: &mut dyn Write) -> std::io::Result<()> {
    let [old_name, new_name] = ["a", "b"].map(|side| quoted(&format!("{side}/{path}")));
    // Git ends a name that holds a space with a tab.
    let end = if path.contains(' ') { "\t" } else { "" };
    writeln!(out, "diff --git {old_name} {new_name}\n--- {old_name}{end}\n+++ {new_name}{end}")?;
    write_hunks(old, new, out)
}

/// Lines are split as git splits them, at LF only. `similar`'s own writer also splits at a bare CR.
pub fn write_hunks(old: &[u8], new: &[u8], out: &mut dyn Write) -> std::io::Result<()> {
    let [old, new]: [Vec<&[u8]>; 2] = [old, new].map(|bytes| bytes.lines_with_terminator().collect());
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT_LINES) {
        writeln!(out, "{}", UnifiedHunkHeader::new(&hunk))?;
        for (tag, old_range, new_range) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            let (old_mark, new_range) = if tag == DiffTag::Equal { (b' ', 0..0) } else { (b'-', new_range) };
            for (mark, line) in
                old[old_range].iter().map(|line| (old_mark, line)).chain(new[new_range].iter().map(|line| (b'+', line)))
            {
                out.write_all(&[mark])?;
                out.write_all(line)?;
                if !line.ends_with(b"\n") {
                    out.write_all(b"\n\\ No newline at end of file\n")?;
                }
            }
        }
    }
    Ok(())
}

fn quoted(name: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !name.contains(is_special) {
        return name.to_owned();
    }
    let escaped: String =
        name.chars().map(|c| if is_special(c) { format!("\\{:03o}", c as u32) } else { c.to_string() }).collect();
    format!("\"{escaped}\"")
}
