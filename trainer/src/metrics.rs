//! Measures of how close a sentence is to a reference, on lower-cased words with identifiers split. All run to 100.

use std::collections::HashMap;

pub fn words(prose: &str) -> Vec<String> {
    comgen::words::split(prose).filter(|word| !["`", "_"].contains(word)).map(str::to_lowercase).collect()
}

/// Sentence-level BLEU-4, with one added to the counts of all n-grams but single words (Lin and Och, 2004).
pub fn sentence_bleu(guess: &[String], reference: &[String]) -> f64 {
    let precision = |n: usize| {
        let (hits, total) = matches(guess, reference, n);
        let smoothing = f64::from(n > 1);
        (hits as f64 + smoothing) / (total as f64 + smoothing).max(1.0)
    };
    let brevity = (1.0 - (reference.len() + 1) as f64 / (guess.len() + 1) as f64).min(0.0).exp();
    100.0 * brevity * (1..=4).map(precision).product::<f64>().powf(0.25)
}

/// The F-measure of the longest common subsequence, with recall weighted by a beta of 1.2.
pub fn rouge_l(guess: &[String], reference: &[String]) -> f64 {
    let mut lengths = vec![0; reference.len() + 1];
    for word in guess {
        let above = lengths.clone();
        for (index, other) in reference.iter().enumerate() {
            lengths[index + 1] = if word == other { above[index] + 1 } else { above[index + 1].max(lengths[index]) };
        }
    }
    let beta_squared = 1.44;
    100.0 * (1.0 + beta_squared) * f64::from(lengths[reference.len()])
        / (guess.len() as f64 + beta_squared * reference.len() as f64).max(1.0)
}

/// How many n-grams of `guess` the reference has, each counted no more often than there, and how many there are.
fn matches(guess: &[String], reference: &[String], n: usize) -> (usize, usize) {
    let mut left: HashMap<&[String], usize> = HashMap::new();
    reference.windows(n).for_each(|gram| *left.entry(gram).or_default() += 1);
    let hits = guess
        .windows(n)
        .filter(|gram| left.get_mut(gram).filter(|count| **count > 0).map(|count| *count -= 1).is_some());
    (hits.count(), guess.windows(n).len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_match_a_calculation_by_hand() {
        let (guess, reference) = (words("returns the `maxSize`"), words("returns the max list size"));
        let expected =
            100.0 * (1.0f64 - 6.0 / 5.0).exp() * (1.0f64 * (3.0 / 4.0) * (2.0 / 3.0) * (1.0 / 2.0)).powf(0.25);
        assert!((sentence_bleu(&guess, &reference) - expected).abs() < 1e-9);
        assert!((rouge_l(&guess, &reference) - 100.0 * 2.44 * 0.8 / (0.8 + 1.44)).abs() < 1e-9);
        assert_eq!((sentence_bleu(&[], &reference), sentence_bleu(&guess, &guess)), (0.0, 100.0));
    }
}
