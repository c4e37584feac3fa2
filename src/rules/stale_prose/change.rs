//! What a change did to a method's code, with the parts that keep behaviour left out.

use std::collections::HashSet;

use similar::{Algorithm, DiffOp};

use crate::java::{JavaFile, Method, Token};
use crate::words::Stems;

const MAX_TOKENS: usize = 3000;

pub(super) struct Change<'a> {
    pub old: Version<'a>,
    pub new: Version<'a>,
    /// The tokens that the change swapped one for one, as indexes into each version's tokens.
    swaps: Vec<(usize, usize)>,
}

pub(super) struct Version<'a> {
    pub method: &'a Method,
    /// Without logging.
    pub tokens: Vec<Token<'a>>,
    /// Those of the methods in the file that it calls, so that code which moved into a helper still counts as there.
    pub helper_tokens: Vec<Token<'a>>,
    /// The names of its variables, which say nothing about behaviour.
    pub locals: HashSet<String>,
}

impl<'a> Change<'a> {
    pub(super) fn between(old: (&'a JavaFile, &'a Method), new: (&'a JavaFile, &'a Method)) -> Self {
        let (old, new) = (Version::of(old.0, old.1), Version::of(new.0, new.1));
        let [before, after]: [Vec<&str>; 2] =
            [&old, &new].map(|version| version.tokens.iter().map(|token| &*token.text).collect());
        let swapped = |operation: DiffOp| match operation {
            DiffOp::Replace { old_index, old_len, new_index, new_len } if old_len == new_len => {
                (old_index..old_index + old_len).zip(new_index..)
            }
            _ => (0..0).zip(0..),
        };
        let swaps =
            similar::capture_diff_slices(Algorithm::Myers, &before, &after).into_iter().flat_map(swapped).collect();
        Self { old, new, swaps }
    }

    pub(super) fn swaps(&self) -> impl Iterator<Item = (&Token<'a>, &Token<'a>)> {
        self.swaps.iter().map(|&(old, new)| (&self.old.tokens[old], &self.new.tokens[new]))
    }

    /// The swaps whose surroundings stayed. In a rewritten stretch, a diff pairs tokens that have nothing in common.
    pub(super) fn swaps_in_place(&self) -> impl Iterator<Item = (&Token<'a>, &Token<'a>)> {
        let is_in_place = |&&(old, new): &&(usize, usize)| {
            let text = |version: &Version<'a>, at: usize, step| {
                Some(version.tokens.get(at.checked_add_signed(step)?)?.text.clone())
            };
            self.old.tokens[old].range.start < self.old.method.signature_end()
                || [-2, -1, 1, 2].into_iter().all(|step| text(&self.old, old, step) == text(&self.new, new, step))
        };
        self.swaps.iter().filter(is_in_place).map(|&(old, new)| (&self.old.tokens[old], &self.new.tokens[new]))
    }

    /// Whether some of the work may have moved to another file: there is a new call, or a call is all that is left.
    pub(super) fn may_delegate(&self) -> bool {
        self.only_delegates()
            || self.new.tokens.windows(2).any(|call| call[1].kind == "(" && !self.old.has(&[&call[0].text, "("]))
    }

    pub(super) fn only_delegates(&self) -> bool {
        let Self { old, new, .. } = self;
        new.method.statement_count == 1
            && old.method.statement_count > 1
            && 2 * new.body().len() < old.body().len()
            && new.body().iter().any(|token| token.kind == "(")
    }

    /// The swapped comparison operators whose operands stayed, each with the two tokens on either side.
    pub(super) fn swapped_comparisons(&self) -> impl Iterator<Item = (&[Token<'a>], &[Token<'a>])> {
        self.swaps.iter().filter_map(|&(old, new)| {
            let (old, new) = (
                self.old.tokens.get(old.checked_sub(1)?..old + 2)?,
                self.new.tokens.get(new.checked_sub(1)?..new + 2)?,
            );
            let is_order = |tokens: &[Token]| ["<", "<=", ">", ">="].contains(&tokens[1].kind);
            (is_order(old) && is_order(new) && old[0].text == new[0].text && old[2].text == new[2].text)
                .then_some((old, new))
        })
    }
}

impl<'a> Version<'a> {
    fn of(file: &'a JavaFile, method: &'a Method) -> Self {
        let tokens = behaviour_tokens(file, method);
        let declares = |around: &&[Token]| {
            let follows_type = [
                "type_identifier",
                ">",
                "]",
                "...",
                "boolean_type",
                "int",
                "long",
                "double",
                "float",
                "char",
                "byte",
                "short",
            ]
            .contains(&around[0].kind);
            around[1].kind == "identifier"
                && (follows_type && ["=", ";", ":", ",", ")"].contains(&around[2].kind) || around[2].kind == "->")
        };
        Self {
            method,
            helper_tokens: file.helpers(method).into_iter().flat_map(|helper| behaviour_tokens(file, helper)).collect(),
            locals: tokens.windows(3).filter(declares).map(|around| around[1].text.to_string()).collect(),
            tokens,
        }
    }

    pub(super) fn body(&self) -> &[Token<'a>] {
        &self.tokens[self.tokens.partition_point(|token| token.range.start <= self.method.signature_end())..]
    }

    pub(super) fn all_tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        self.tokens.iter().chain(&self.helper_tokens)
    }

    pub(super) fn all_stems(&self) -> Stems {
        Stems::of(self.all_tokens().map(|token| &token.text))
    }

    /// Whether these token texts follow each other in the method itself.
    pub(super) fn has(&self, texts: &[&str]) -> bool {
        contains(&self.tokens, texts)
    }

    pub(super) fn reaches(&self, texts: &[&str]) -> bool {
        self.has(texts) || contains(&self.helper_tokens, texts)
    }
}

fn contains(tokens: &[Token], texts: &[&str]) -> bool {
    tokens.windows(texts.len()).any(|run| run.iter().zip(texts).all(|(token, text)| token.text == *text))
}

fn behaviour_tokens<'a>(file: &'a JavaFile, method: &Method) -> Vec<Token<'a>> {
    let start = method.annotations.last().map_or(0, |annotation| annotation.range.end).min(method.name_range.start);
    let tokens: Vec<Token> = file
        .tokens(method)
        .filter(|token| token.range.start >= start && token.kind != "final")
        .take(MAX_TOKENS)
        .collect();
    let is_logging = |statement: &[Token]| match statement {
        [first, second, ..] if second.kind == "." || second.kind == "(" => {
            ["log", "logger", "_log", "getlog", "getlogger"].contains(&first.text.to_lowercase().as_str())
                || contains(statement, &["System", ".", "out"])
        }
        _ => false,
    };
    tokens
        .split_inclusive(|token| [";", "{", "}"].contains(&token.kind))
        .filter(|statement| !is_logging(statement))
        .flatten()
        .cloned()
        .collect()
}
