//! Turns text into the model's pieces and back, without losing case, spacing or punctuation.
//!
//! Words are stored in lower case, so `Header` in code and `header` in prose are one piece that the model can copy.
//! In prose, a marker before a word gives its case and spacing where they are not the usual ones.

use std::collections::HashMap;

use anyhow::{Context, Error, Result, ensure};
use tokenizers::Tokenizer;

use super::config::Encoding;
use crate::javadoc::Slot;
use crate::words;

pub type Piece = u16;

/// The first lines of every vocabulary file.
pub const SPECIAL_PIECES: [&str; 13] = [
    "<pad>",
    "<end>",
    "<unknown>",
    "<summary>",
    "<param>",
    "<type-param>",
    "<return>",
    "<throws>",
    "<capital>",
    "<upper>",
    "<respace>",
    "<respace-capital>",
    "<respace-upper>",
];
pub const PAD: Piece = 0;
pub const END: Piece = 1;
pub const UNKNOWN: Piece = 2;
const SUMMARY: Piece = 3;
const PARAM: Piece = 4;
const TYPE_PARAM: Piece = 5;
const RETURN: Piece = 6;
const THROWS: Piece = 7;
/// Markers are this plus 1 for a capital, 2 for upper case and 3 for unusual spacing.
const MARKER_BASE: Piece = THROWS;

/// What stands for a number and for a string in code, in a BPE vocabulary.
pub const LITERAL_PIECES: [&str; 2] = ["<num_>", "<str_>"];

/// Marks a piece that joins the one before it: the rest of a word, or punctuation without a space.
pub const JOINED: &str = "##";
const MAX_PIECE_LENGTH: usize = 24;
const MAX_SUBJECT_PIECES: usize = 8;

pub struct Vocabulary {
    pieces: Vec<String>,
    ids: HashMap<String, Piece>,
    /// Without merges, a word is cut at its longest known parts.
    merges: Option<Tokenizer>,
}

impl Vocabulary {
    /// Reads one piece from each line, or the `tokenizers` library's JSON.
    pub fn parse(encoding: Encoding, text: &str) -> Result<Self> {
        let merges = (encoding == Encoding::Bpe).then(|| text.parse::<Tokenizer>()).transpose();
        let merges = merges.map_err(Error::from_boxed).context("the vocabulary is not valid")?;
        let pieces: Vec<String> = match &merges {
            Some(merges) => (0..).map_while(|id| merges.id_to_token(id)).collect(),
            None => text.lines().map(str::to_owned).collect(),
        };
        ensure!(
            pieces.iter().take(SPECIAL_PIECES.len()).eq(SPECIAL_PIECES.iter()),
            "the vocabulary lacks its special pieces"
        );
        ensure!(pieces.len() <= usize::from(Piece::MAX), "the vocabulary has too many pieces");
        Ok(Self { ids: pieces.iter().cloned().zip(0..).collect(), pieces, merges })
    }

    /// What [`Self::parse`] reads.
    pub fn to_text(&self) -> Result<String> {
        match &self.merges {
            Some(merges) => merges.to_string(false).map_err(Error::from_boxed),
            None => Ok(self.pieces.join("\n") + "\n"),
        }
    }

    pub fn id(&self, piece: &str) -> Piece {
        self.ids.get(piece).copied().unwrap_or(UNKNOWN)
    }

    pub fn pieces(&self) -> &[String] {
        &self.pieces
    }

    /// Whether the model may write `piece` inside prose.
    pub fn is_prose(&self, piece: Piece) -> bool {
        let text = self.pieces[usize::from(piece)].as_str();
        piece == END || piece > THROWS && text.is_ascii() && !LITERAL_PIECES.contains(&text)
    }

    /// The pieces of one item of [`words::split`].
    pub fn encode_word(&self, word: &str) -> Vec<Piece> {
        let Some(merges) = &self.merges else { return self.longest_matches(word, "") };
        // Only a vocabulary that lacks some byte can fail here.
        let encoded = merges.encode_fast(word.to_ascii_lowercase(), false);
        encoded.map_or(vec![UNKNOWN], |encoded| encoded.get_ids().iter().map(|&id| id as Piece).collect())
    }

    /// The pieces of `prose`, each with the word that it comes from.
    pub fn encode_prose<'text>(&self, prose: &'text str) -> Vec<(Piece, &'text str)> {
        let mut encoded: Vec<(Piece, &str)> = Vec::new();
        for (word, is_spaced) in words::split_with_spacing(prose) {
            if !word.starts_with(|c: char| c.is_ascii_alphanumeric()) {
                let pieces = self.longest_matches(word, if is_spaced { "" } else { JOINED });
                encoded.extend(pieces.into_iter().map(|piece| (piece, word)));
                continue;
            }
            let capitals = word.bytes().filter(u8::is_ascii_uppercase).count().min(2) as Piece;
            let usually_spaced = encoded.last().is_none_or(|&(previous, _)| !self.opens(previous));
            let marker = capitals + if is_spaced == usually_spaced { 0 } else { 3 };
            encoded.extend((marker > 0).then_some((MARKER_BASE + marker, word)));
            encoded.extend(self.encode_word(word).into_iter().map(|piece| (piece, word)));
        }
        encoded
    }

    /// What the decoder must write for `prose`.
    pub fn encode_target(&self, prose: &str) -> Vec<Piece> {
        self.encode_prose(prose).into_iter().map(|(piece, _)| piece).chain([END]).collect()
    }

    /// The pieces that tell the decoder which slot to write.
    pub fn encode_prompt(&self, slot: &Slot) -> Vec<Piece> {
        let (opening, subject) = match slot {
            Slot::Summary => return vec![SUMMARY],
            Slot::Return => return vec![RETURN],
            Slot::Param(name) if name.starts_with('<') => (TYPE_PARAM, name.as_str()),
            Slot::Param(name) => (PARAM, name.as_str()),
            Slot::Throws(name) => (THROWS, crate::java::simple_name(name)),
        };
        let subject = words::alphanumeric(subject).flat_map(|word| self.encode_word(word));
        subject.take(MAX_SUBJECT_PIECES).chain([opening]).collect()
    }

    pub fn decode_prose(&self, pieces: &[Piece]) -> String {
        let mut prose = String::new();
        let (mut marker, mut is_upper, mut usually_spaced) = (0, false, true);
        for &piece in pieces.iter().filter(|&&piece| piece > MARKER_BASE) {
            if usize::from(piece) < SPECIAL_PIECES.len() {
                marker = piece - MARKER_BASE;
                continue;
            }
            let text = &self.pieces[usize::from(piece)];
            let joined = text.strip_prefix(JOINED).filter(|rest| !rest.is_empty());
            let is_word = text.starts_with(|c: char| c.is_ascii_alphanumeric());
            if joined.is_none() {
                is_upper = marker % 3 == 2;
                prose.extend((!is_word || usually_spaced != (marker >= 3)).then_some(' '));
            }
            for (index, c) in joined.unwrap_or(text).chars().enumerate() {
                prose.push(if is_upper || index == 0 && marker % 3 == 1 { c.to_ascii_uppercase() } else { c });
            }
            (marker, usually_spaced) = (0, !self.opens(piece));
        }
        prose.trim_start().to_owned()
    }

    /// Whether a word usually follows `piece` without a space.
    fn opens(&self, piece: Piece) -> bool {
        let text = self.pieces[usize::from(piece)].as_str();
        matches!(
            text,
            "(" | "[" | "{" | "`" | "\"" | "'" | "@" | "##(" | "##[" | "##<" | "##-" | "##/" | "##_" | "##'" | "##."
        )
    }

    /// The longest known start, then the longest known continuations.
    fn longest_matches(&self, word: &str, mut prefix: &str) -> Vec<Piece> {
        if !word.is_ascii() {
            return vec![UNKNOWN];
        }
        let lower = word.to_ascii_lowercase();
        let (mut rest, mut pieces) = (lower.as_str(), Vec::new());
        while !rest.is_empty() {
            let known = |length| Some((length, *self.ids.get(&[prefix, &rest[..length]].concat())?));
            let (length, piece) = (1..=rest.len().min(MAX_PIECE_LENGTH)).rev().find_map(known).unwrap_or((1, UNKNOWN));
            pieces.push(piece);
            (rest, prefix) = (&rest[length..], JOINED);
        }
        pieces
    }
}
