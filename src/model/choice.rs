//! Chooses one sentence from the beam's candidates and a neighbour's adapted text.

use std::collections::HashSet;

use super::search::Candidate;
use crate::words;

/// For each candidate, how much it has in common with the others, weighted by their probabilities.
///
/// The likeliest sentence is often a short outlier. The one that agrees most with the rest is the safer guess.
pub(super) fn agreements(candidates: &[Candidate]) -> Vec<f32> {
    let best = candidates.iter().map(Candidate::score).fold(f32::MIN, f32::max);
    let weights: Vec<f32> = candidates.iter().map(|candidate| (candidate.score() - best).exp()).collect();
    let grams: Vec<HashSet<&[_]>> =
        candidates.iter().map(|candidate| (1..=3).flat_map(|n| candidate.pieces.windows(n)).collect()).collect();
    let agreement = |ours: &HashSet<_>| {
        let shared =
            grams.iter().map(|theirs| ours.intersection(theirs).count() as f32 / ours.len().max(theirs.len()) as f32);
        shared.zip(&weights).map(|(shared, weight)| shared * weight).sum::<f32>() / weights.iter().sum::<f32>()
    };
    grams.iter().map(agreement).collect()
}

/// The `prose` of the method named `theirs`, with the words in which the two names differ exchanged.
pub(super) fn adapted(prose: &str, theirs: &str, ours: &str) -> String {
    let only_in = |name: &'_ str, other: &str| -> Vec<String> {
        let other = words::Stems::of([other]);
        words::alphanumeric(name).filter(|word| !other.contains(word)).map(str::to_lowercase).collect()
    };
    let (gone, come) = (only_in(theirs, ours), only_in(ours, theirs));
    let mut text = String::new();
    for (word, is_spaced) in words::split_with_spacing(prose) {
        let place =
            gone.iter().position(|old| words::stem(old) == words::stem(word)).filter(|_| gone.len() == come.len());
        let mut word = place.map_or(word.to_owned(), |place| {
            let is_plural = word.ends_with('s') && !gone[place].ends_with('s');
            let mut new = come[place].clone() + if is_plural { "s" } else { "" };
            if word.starts_with(char::is_uppercase) {
                new[..1].make_ascii_uppercase();
            }
            new
        });
        if is_spaced && !text.is_empty() {
            word.insert(0, ' ');
        }
        text += &word;
    }
    text
}
