//! Measures of how close sentences are to their references, on lower-cased words with identifiers split.
//!
//! All run to 100. `benchmarks/metrics.py` checks them against sacreBLEU, NLTK and rouge-score.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};

/// The names of [`Match::scores`].
pub const SENTENCE_SCORES: [&str; 9] =
    ["BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "ROUGE-L", "METEOR", "Precision", "Recall", "F1"];

/// A guess beside its reference.
pub struct Match {
    pub guess: Vec<String>,
    pub reference: Vec<String>,
}

impl Match {
    pub fn new(guess: &str, reference: &str) -> Self {
        let words = |prose| {
            comgen::words::split(prose).filter(|word| !["`", "_"].contains(word)).map(str::to_lowercase).collect()
        };
        Self { guess: words(guess), reference: words(reference) }
    }

    pub fn scores(&self) -> [f64; 9] {
        let [one, two, three, four] = [1, 2, 3, 4].map(|order| bleu(std::slice::from_ref(self), order, 1.0));
        let (hits, guessed, wanted) = (100.0 * self.hits(1).0, self.guess.len() as f64, self.reference.len() as f64);
        let [precision, recall, f1] = [guessed, wanted, (guessed + wanted) / 2.0].map(|total| hits / total.max(1.0));
        [one, two, three, four, self.rouge_l(), self.meteor(), precision, recall, f1]
    }

    /// The F-measure of the longest common subsequence, with recall weighted by a beta of 1.2.
    fn rouge_l(&self) -> f64 {
        let mut lengths = vec![0; self.reference.len() + 1];
        for word in &self.guess {
            let above = lengths.clone();
            for (index, other) in self.reference.iter().enumerate() {
                lengths[index + 1] =
                    if word == other { above[index] + 1 } else { above[index + 1].max(lengths[index]) };
            }
        }
        let beta_squared = 1.44;
        100.0 * (1.0 + beta_squared) * f64::from(lengths[self.reference.len()])
            / (self.guess.len() as f64 + beta_squared * self.reference.len() as f64).max(1.0)
    }

    /// METEOR (Lavie and Agarwal, 2007) with exact and stem matches. It has no synonyms, which would need WordNet.
    fn meteor(&self) -> f64 {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut partners: Vec<Option<usize>> = vec![None; self.guess.len()];
        for is_stemmed in [false, true] {
            let is_same = |a: &str, b: &str| if is_stemmed { stemmer.stem(a) == stemmer.stem(b) } else { a == b };
            // From the end, as NLTK aligns.
            for (index, word) in self.guess.iter().enumerate().rev() {
                let mut free = (0..self.reference.len()).rev().filter(|other| !partners.contains(&Some(*other)));
                partners[index] = partners[index].or_else(|| free.find(|&other| is_same(word, &self.reference[other])));
            }
        }
        let matched = partners.iter().flatten().count() as f64;
        let joints = partners.windows(2).filter(|pair| pair[0].is_some_and(|first| pair[1] == Some(first + 1))).count();
        let fragmentation = 1.0 - joints as f64 / matched.max(1.0);
        let mean = matched / (0.9 * self.reference.len() as f64 + 0.1 * self.guess.len() as f64).max(1.0);
        100.0 * mean * (1.0 - 0.5 * fragmentation.powi(3))
    }

    /// How many n-grams of the guess the reference has, each counted no more often than there, and how many there are.
    fn hits(&self, n: usize) -> (f64, f64) {
        let mut left: HashMap<&[String], usize> = HashMap::new();
        self.reference.windows(n).for_each(|gram| *left.entry(gram).or_default() += 1);
        let hits = self
            .guess
            .windows(n)
            .filter(|gram| left.get_mut(gram).filter(|count| **count > 0).map(|count| *count -= 1).is_some());
        (hits.count() as f64, self.guess.windows(n).len() as f64)
    }
}

/// BLEU over n-grams up to `order`, pooled across `matches`. `smoothing` is added to the counts of all n-grams but
/// single words: 0 gives corpus BLEU (Papineni et al., 2002), and 1 on one sentence that of Lin and Och (2004).
pub fn bleu(matches: &[Match], order: usize, smoothing: f64) -> f64 {
    let precision = |n: usize| {
        let added = if n > 1 { smoothing } else { 0.0 };
        let (hits, total) = matches.iter().map(|one| one.hits(n)).fold((added, added), |a, b| (a.0 + b.0, a.1 + b.1));
        hits / total.max(1.0)
    };
    let guessed: usize = matches.iter().map(|one| one.guess.len()).sum();
    let wanted: usize = matches.iter().map(|one| one.reference.len()).sum();
    let brevity = (1.0 - wanted as f64 / guessed.max(1) as f64).min(0.0).exp();
    100.0 * brevity * (1..=order).map(precision).product::<f64>().powf(1.0 / order as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected scores are what `benchmarks/metrics.py` gets from the published implementations.
    #[test]
    fn scores_are_those_of_published_implementations() {
        for (guess, reference, expected) in [
            (
                "returns the max size",
                "returns the max list size",
                [77.88, 67.446, 61.813, 55.07, 87.143, 76.531, 100.0, 80.0, 88.889],
            ),
            (
                "the keys of the sorted maps",
                "sorts the map by the key",
                [33.333, 23.57, 22.314, 22.957, 33.333, 41.667, 33.333, 33.333, 33.333],
            ),
            (
                "creates a new cart for the user and the shop",
                "creates the cart",
                [30.0, 17.321, 14.938, 14.287, 34.078, 40.541, 30.0, 100.0, 46.154],
            ),
            ("flushes", "closes it", [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        ] {
            let scores = Match::new(guess, reference).scores();
            assert!(
                scores.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() < 1e-3),
                "{guess}: {scores:?}"
            );
        }
    }

    #[test]
    fn corpus_bleu_pools_the_counts() {
        let matches =
            [Match::new("returns the `maxSize`", "returns the max list size"), Match::new("adds it", "adds one")];
        let expected = 100.0 * (1.0f64 - 7.0 / 6.0).exp() * (5.0f64 / 6.0 * 2.0 / 4.0).sqrt();
        assert!((bleu(&matches, 2, 0.0) - expected).abs() < 1e-9);
    }
}
