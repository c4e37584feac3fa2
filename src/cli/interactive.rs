//! The questions of `comgen apply --interactive`.

use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::apply::Choices;
use crate::analysis::{Edit, FileReport, MethodReport, Policy, apply_edits, safely_edited};
use crate::project::Project;
use crate::report::{patch, printable};

pub(super) struct Dialogue {
    /// What `apply` would do unasked. A change that goes further comes with the reason.
    unasked: Policy,
    has_quit: bool,
}

impl Dialogue {
    pub fn new(unasked: Policy) -> Self {
        Self { unasked, has_quit: false }
    }

    pub fn ask_about(&mut self, project: &Project, file: &FileReport) -> Result<Choices> {
        // A file that has changed meanwhile is passed over, and its findings stay.
        let Some(source) = (!self.has_quit).then(|| file.source(project).ok()).flatten() else { return Ok(Vec::new()) };
        let mut choices = Vec::new();
        for method in &file.methods {
            let edits = if self.has_quit { None } else { self.ask(&file.path, &source, method)? };
            choices.push(edits.map(|edits| (edits, Policy::OFFER)));
        }
        Ok(choices)
    }

    fn ask(&mut self, path: &str, source: &[u8], method: &MethodReport) -> Result<Option<Vec<Edit>>> {
        let Some(mut comment) = method.comment(Policy::OFFER) else { return Ok(None) };
        let mut out = anstream::stderr();
        writeln!(
            out,
            "\n\x1b[1m{}\x1b[0m",
            printable(&format!("{path}:{} {}", method.findings[0].span.start.line, method.name))
        )?;
        for finding in &method.findings {
            let doubt = method
                .confidence(finding)
                .and(method.why_unfixed(finding, self.unasked))
                .map(|doubt| format!("; {doubt}"));
            writeln!(out, "  {}", printable(&format!("{}{}", finding.message, doubt.unwrap_or_default())))?;
        }
        show(source, &method.edits(Policy::OFFER), &mut out)?;

        loop {
            let promote = if method.promotion().is_some() { ", [p]romote the comment above" } else { "" };
            write!(out, "[a]ccept, [e]dit{promote}, [s]kip, [q]uit? ")?;
            let mut answer = String::new();
            let is_end_of_input = std::io::stdin().read_line(&mut answer)? == 0;
            match answer.trim().to_lowercase().as_str() {
                "a" | "accept" | "y" | "yes" => return Ok(Some(method.edits(Policy::OFFER))),
                "p" | "promote" if !promote.is_empty() => return Ok(method.promotion()),
                "s" | "skip" | "n" | "no" => return Ok(None),
                "e" | "edit" => match edit(&mut comment).and_then(|()| checked(source, method, &comment)) {
                    Ok(edits) => return Ok(Some(edits)),
                    Err(error) => writeln!(out, "Not applied: {error:#}. Edit again to go on from your text.")?,
                },
                other if is_end_of_input || other == "q" || other == "quit" => {
                    self.has_quit = true;
                    return Ok(None);
                }
                _ => {}
            }
        }
    }
}

fn show(source: &[u8], edits: &[Edit], out: &mut dyn Write) -> Result<()> {
    let mut hunks = Vec::new();
    patch::write_hunks(source, &apply_edits(source, edits), &mut hunks)?;
    for line in hunks.lines().filter(|line| !line.starts_with(b"@@")) {
        let colour = match line.first() {
            Some(b'+') => "32",
            Some(b'-') => "31",
            _ => "0",
        };
        writeln!(out, "\x1b[{colour}m{}\x1b[0m", printable(&line.to_str_lossy().replace('\t', "    ")))?;
    }
    Ok(())
}

/// Opens `comment` in the user's editor.
fn edit(comment: &mut Vec<u8>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("Comment.java");
    std::fs::write(&path, &*comment)?;
    let configured = ["VISUAL", "EDITOR"]
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|editor| !editor.trim().is_empty());
    let words = shell_words::split(configured.as_deref().unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }))?;
    let (editor, arguments) = words.split_first().context("EDITOR names no program")?;
    let status = Command::new(editor)
        .args(arguments)
        .arg(&path)
        .status()
        .with_context(|| format!("cannot run {editor}; set EDITOR"))?;
    ensure!(status.success(), "{editor} failed");

    let newline = if comment.contains_str("\r\n") { "\r\n" } else { "\n" };
    *comment = bstr::join(newline, std::fs::read(&path)?.trim_ascii().lines());
    Ok(())
}

fn checked(source: &[u8], method: &MethodReport, comment: &[u8]) -> Result<Vec<Edit>> {
    ensure!(comment.starts_with(b"/**") || comment.starts_with(b"///"), "the text is not a doc comment");
    let edits = method.edits_for(comment.to_vec(), Policy::OFFER);
    safely_edited(source, &edits)?;
    Ok(edits)
}
