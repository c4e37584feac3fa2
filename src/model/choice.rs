//! Ranks the beam's candidates by how well each agrees with the others.

use std::collections::HashSet;

use super::search::Candidate;

/// For each candidate, how much it has in common with the others, weighted by their probabilities.
///
/// The likeliest sentence is often a short outlier. The one that agrees most with the rest is the safer guess.
pub(super) fn agreements(candidates: &[Candidate], sharpness: f32) -> Vec<f32> {
    let best = candidates.iter().map(Candidate::score).fold(f32::MIN, f32::max);
    let weights: Vec<f32> = candidates.iter().map(|candidate| (sharpness * (candidate.score() - best)).exp()).collect();
    let grams: Vec<HashSet<&[_]>> =
        candidates.iter().map(|candidate| (1..=3).flat_map(|n| candidate.pieces.windows(n)).collect()).collect();
    let agreement = |ours: &HashSet<_>| {
        let shared =
            grams.iter().map(|theirs| ours.intersection(theirs).count() as f32 / ours.len().max(theirs.len()) as f32);
        shared.zip(&weights).map(|(shared, weight)| shared * weight).sum::<f32>() / weights.iter().sum::<f32>()
    };
    grams.iter().map(agreement).collect()
}
