//! Chooses the pieces of a new vocabulary.

use std::collections::{HashMap, HashSet};

use anyhow::{Error, Result};
use comgen::model::config::Encoding;
use comgen::model::vocabulary::{JOINED, LITERAL_PIECES, SPECIAL_PIECES, Vocabulary};
use comgen::words;
use rayon::prelude::*;
use tokenizers::models::bpe::{BPE, BpeTrainer};
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::{AddedToken, Tokenizer};

use crate::corpus::Project;

const CONTINUATION_SHARE: f32 = 0.12;

pub fn build(encoding: Encoding, projects: &[&Project], size: usize) -> Result<Vocabulary> {
    let scores = word_scores(projects);
    let text = match encoding {
        Encoding::Words => common_words(scores, size).join("\n"),
        Encoding::Bpe => byte_pairs(scores, size).map_err(Error::from_boxed)?,
    };
    Vocabulary::parse(encoding, &text)
}

/// One byte-level BPE for code and comments, as the `tokenizers` library's JSON.
fn byte_pairs(scores: HashMap<String, f32>, size: usize) -> tokenizers::Result<String> {
    let mut bytes: Vec<char> = ByteLevel::alphabet().into_iter().collect();
    bytes.sort_unstable();
    // Listing every byte in both of its forms makes any word encodable, and the ids the same in every run.
    let bytes = bytes.into_iter().flat_map(|byte| [byte.to_string(), format!("{JOINED}{byte}")]);
    let fixed = SPECIAL_PIECES.into_iter().chain(LITERAL_PIECES).map(str::to_owned).chain(bytes);
    let trainer = BpeTrainer::builder()
        .vocab_size(size)
        .show_progress(false)
        .continuing_subword_prefix(JOINED.to_owned())
        .special_tokens(fixed.map(|piece| AddedToken::from(piece, true)).collect())
        .build();
    let mut merges = BPE::default();
    trainer.do_train(&scores.into_iter().map(|(word, score)| (word.into(), score as u64)).collect(), &mut merges)?;
    let mut tokenizer = Tokenizer::new(merges);
    tokenizer.with_pre_tokenizer(Some(ByteLevel::new(false, false, false)));
    tokenizer.to_string(false)
}

/// Every character, then the words that most projects use, then the fragments that spell the other words best.
fn common_words(scores: HashMap<String, f32>, size: usize) -> Vec<String> {
    let mut pieces: Vec<String> = SPECIAL_PIECES.map(str::to_owned).to_vec();
    for c in ('!'..='~').filter(|c| !c.is_ascii_uppercase()) {
        pieces.extend([c.to_string(), format!("{JOINED}{c}")]);
    }

    let ranked = ranked(scores);
    let room = size.saturating_sub(pieces.len());
    let (common, rare) = ranked.split_at(ranked.len().min(room - (room as f32 * CONTINUATION_SHARE) as usize));
    pieces.extend(common.iter().map(|(word, _)| word.clone()));

    let known: HashSet<&str> = common.iter().map(|(word, _)| word.as_str()).collect();
    let mut fragments: HashMap<String, f32> = HashMap::new();
    for (word, score) in rare {
        let stem = (2..word.len()).rev().find(|&length| known.contains(&word[..length])).unwrap_or(1);
        for end in stem + 2..=word.len().min(stem + 8) {
            // A fragment that ends the word saves the most.
            *fragments.entry(format!("{JOINED}{}", &word[stem..end])).or_default() +=
                score * if end == word.len() { 1.0 } else { 0.4 };
        }
    }
    let room = size.saturating_sub(pieces.len());
    pieces.extend(self::ranked(fragments).into_iter().take(room).map(|(fragment, _)| fragment));
    pieces
}

/// Counts grow slowly within a project, so that one project's jargon does not crowd out common words.
fn word_scores(projects: &[&Project]) -> HashMap<String, f32> {
    let count = |project: &&Project| {
        let mut counts: HashMap<String, u32> = HashMap::new();
        for word in project.files.iter().flat_map(|file| words::alphanumeric(&file.source)) {
            if (2..=20).contains(&word.len()) {
                *counts.entry(word.to_ascii_lowercase()).or_default() += 1;
            }
        }
        counts
    };
    let mut scores = HashMap::new();
    for (word, count) in projects.par_iter().map(count).collect::<Vec<_>>().into_iter().flatten() {
        *scores.entry(word).or_default() += (count as f32).powf(0.4);
    }
    scores
}

fn ranked(scores: HashMap<String, f32>) -> Vec<(String, f32)> {
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranked
}
