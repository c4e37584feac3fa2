//! AdamW over float master weights, for a network that computes in bfloat16.
//!
//! tch's own optimiser cannot save its state, which resuming needs.

use tch::{Kind, Tensor};

use crate::network::parameters::Parameters;

const BETAS: (f64, f64) = (0.9, 0.98);
const EPSILON: f64 = 1e-12;
const WEIGHT_DECAY: f64 = 0.01;

/// How a step is sized.
#[derive(Clone, Copy)]
pub struct Stride {
    pub learning_rate: f64,
    /// The rate is a share of each matrix's size. T5's matrices need that, as they differ in scale by a factor of 400.
    pub is_relative: bool,
    pub max_gradient_norm: f64,
}

/// Everything that a step changes.
pub struct State {
    pub weights: Parameters,
    pub first_moments: Parameters,
    pub second_moments: Parameters,
}

impl State {
    pub fn new(weights: Parameters) -> Self {
        let zeros = || weights.iter().map(|(name, weight)| (name.clone(), weight.zeros_like())).collect();
        Self { first_moments: zeros(), second_moments: zeros(), weights }
    }

    /// The copies that the network computes with, and that gather the gradients.
    pub fn working_copy(&self, kind: Kind) -> Parameters {
        self.weights
            .iter()
            .map(|(name, weight)| (name.clone(), weight.to_kind(kind).copy().set_requires_grad(true)))
            .collect()
    }

    /// Applies and clears the gradients of `working`, and refreshes it. `step` counts from 1.
    pub fn step(&mut self, working: &mut Parameters, stride: Stride, step: usize) {
        let Stride { learning_rate, is_relative, max_gradient_norm } = stride;
        let _no_gradients = tch::no_grad_guard();
        let scales: Vec<Tensor> = self
            .weights
            .iter()
            .map(
                |(name, weight)| if is_relative { scale(name, weight) } else { Tensor::from(1f32).to(weight.device()) },
            )
            .collect();
        let norms = working.values().zip(&scales).filter(|(own, _)| own.grad().defined());
        let norms: Vec<Tensor> = norms.map(|(own, scale)| own.grad().norm().to_kind(Kind::Float) * scale).collect();
        let norm = Tensor::stack(&norms, 0).norm().double_value(&[]);
        let clipping = (max_gradient_norm / norm).min(1.0);
        let corrected_rate =
            learning_rate * (1.0 - BETAS.1.powf(step as f64)).sqrt() / (1.0 - BETAS.0.powf(step as f64));

        let moments = self.first_moments.values_mut().zip(self.second_moments.values_mut());
        for (((own, weight), (first, second)), scale) in
            working.values_mut().zip(self.weights.values_mut()).zip(moments).zip(scales)
        {
            if own.grad().defined() && norm.is_finite() {
                let mut gradient = own.grad().to_kind(Kind::Float);
                gradient *= clipping;
                let _ = first.lerp_(&gradient, 1.0 - BETAS.0);
                let _ = second.lerp_(&gradient.square_(), 1.0 - BETAS.1);
                let mut divisor = second.sqrt_out(&gradient);
                divisor += EPSILON;
                divisor *= -(scale * corrected_rate).reciprocal();
                if weight.dim() == 2 {
                    *weight *= 1.0 - learning_rate * WEIGHT_DECAY;
                }
                let _ = weight.addcdiv_(first, &divisor);
                own.copy_(weight);
            }
            own.zero_grad();
        }
    }
}

fn scale(name: &str, weight: &Tensor) -> Tensor {
    let root_mean_square = || weight.norm() / (weight.numel() as f64).sqrt();
    match name {
        // The masking row would swamp the size of these tables.
        "encoder.relations" | "syntax.relations" | "decoder.relations" => Tensor::from(4.0f32).to(weight.device()),
        // These start from noise in a network that is otherwise trained, and have the furthest to go.
        "encoder.features" | "copy.query" | "copy.key" => root_mean_square() * 4.0,
        _ => root_mean_square(),
    }
}
