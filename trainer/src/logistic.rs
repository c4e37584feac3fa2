//! Logistic regression, for the few weights that turn signals into probabilities.

const STEPS: usize = 20_000;

pub fn probability(weights: &[f32], features: &[f32]) -> f32 {
    1.0 / (1.0 + (-weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum::<f32>()).exp())
}

/// The likeliest weights, where each is drawn towards its `prior` as if by `strength` observations.
/// Each step solves for one weight with a bound on the curvature, so it needs no learning rate.
pub fn fit(rows: &[(Vec<f32>, bool)], prior: &[f32], strength: f32) -> Vec<f32> {
    let mut weights = prior.to_vec();
    for index in (0..prior.len()).cycle().take(STEPS) {
        let pull = strength / 4.0;
        let (mut slope, mut curvature) = (pull * (prior[index] - weights[index]), pull);
        for (features, label) in rows.iter().filter(|(features, _)| features[index] != 0.0) {
            slope += features[index] * (f32::from(*label) - probability(&weights, features));
            curvature += features[index] * features[index] / 4.0;
        }
        weights[index] += slope / curvature;
    }
    weights.iter().map(|weight| (weight * 100.0).round() / 100.0).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_fit_finds_the_observed_odds_and_keeps_an_unobserved_prior() {
        let rows: Vec<_> = (0..400).map(|index| (vec![1.0, 0.0], index % 4 == 0)).collect();
        assert_eq!(super::fit(&rows, &[0.0, 2.0], 0.01), [-1.1, 2.0]);
    }
}
