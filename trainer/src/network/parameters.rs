//! The network's parameters, and their values before any training.

use std::collections::BTreeMap;

use comgen::model::config::{Architecture, Copying, Shape};
use comgen::model::input::FEATURE_COUNT;
use comgen::model::tensors::{
    DECODER_RELATIONS, ENCODER_RELATIONS, FIRST_CROSS_GRAIN, HIDDEN, NODE_TYPE_COUNT, UPPER_TYPE_COUNT,
};
use tch::Tensor;
use tch::kind::FLOAT_CPU;

/// By name. A linear layer's matrix is `[outputs, inputs]`.
pub type Parameters = BTreeMap<String, Tensor>;

const COPY_WIDTH: i64 = 64;
/// No gradient reaches a bias this low, so it stays a mask.
pub const HIDDEN_BIAS: f64 = -1e4;
/// Sub-tokens start by attending little to the upper grains, so that pretrained weights keep working.
const CROSS_GRAIN_BIAS: f64 = -3.0;

/// Random parameters, scaled as T5's were before its training.
pub fn random(shape: Shape) -> Parameters {
    let Shape { width, heads, feed_forward, .. } = shape;
    let normal = |rows: i64, columns: i64, deviation: f64| Tensor::randn([rows, columns], FLOAT_CPU) * deviation;
    let matrix = |outputs: i64, inputs: i64| normal(outputs, inputs, (inputs as f64).powf(-0.5));
    let ones = || Tensor::ones([width], FLOAT_CPU);
    let relations = |count: usize| {
        let table = normal(count as i64, heads, 0.5);
        let _ = table.get(HIDDEN).fill_(HIDDEN_BIAS);
        table
    };

    let mut all = Parameters::new();
    let mut add = |name: &str, value: Tensor| all.insert(name.to_owned(), value);
    add("pieces", normal(shape.vocabulary, width, 1.0));
    add("encoder.features", normal(FEATURE_COUNT as i64, width, 0.15));
    let stacks =
        if shape.architecture == Architecture::ComformerJoint { &["encoder", "syntax"][..] } else { &["encoder"] };
    for stack in stacks {
        let table = relations(ENCODER_RELATIONS);
        let _ = table.slice(0, FIRST_CROSS_GRAIN as i64, None, 1).fill_(CROSS_GRAIN_BIAS);
        add(&format!("{stack}.relations"), table);
        add(&format!("{stack}.norm"), ones());
    }
    add("decoder.relations", relations(DECODER_RELATIONS));
    // The output layer is the table of pieces, whose rows are long, so its input is scaled down.
    add("decoder.norm", ones() / (width as f64).sqrt());
    if shape.copying != Copying::None {
        add("copy.norm", ones());
        add("copy.query", matrix(COPY_WIDTH, width) * 0.35);
        add("copy.key", matrix(COPY_WIDTH, width) * 0.35);
    }
    if shape.copying == Copying::Gate {
        add("copy.gate", matrix(1, width));
    }

    let encoders = stacks
        .iter()
        .flat_map(|stack| (0..shape.encoder_layers).map(move |index| (format!("{stack}.{index}"), &["attention"][..])));
    let decoders = (0..shape.decoder_layers).map(|index| (format!("decoder.{index}"), &["attention", "cross"][..]));
    for (layer, attentions) in encoders.chain(decoders) {
        for attention in attentions {
            add(&format!("{layer}.{attention}.norm"), ones());
            add(&format!("{layer}.{attention}.query"), matrix(width, width) / ((width / heads) as f64).sqrt());
            for part in ["key", "value", "output"] {
                add(&format!("{layer}.{attention}.{part}"), matrix(width, width));
            }
        }
        add(&format!("{layer}.feed.norm"), ones());
        add(&format!("{layer}.feed.in"), matrix(feed_forward, width));
        add(&format!("{layer}.feed.out"), matrix(width, feed_forward));
    }
    if shape.architecture == Architecture::PaFormer {
        add("encoder.upper_types", normal(UPPER_TYPE_COUNT as i64, width, 0.7));
        for index in 0..shape.encoder_layers {
            add(&format!("encoder.{index}.pool.linear"), matrix(width, width) * 0.3);
            add(&format!("encoder.{index}.pool.gain"), ones());
            add(&format!("encoder.{index}.pool.norm"), ones());
        }
    }
    if shape.architecture.is_comformer() {
        add("encoder.upper_types", normal(NODE_TYPE_COUNT as i64, width, 0.7));
    }
    if matches!(shape.architecture, Architecture::ComformerShared | Architecture::ComformerJoint) {
        add("fusion", matrix(width, width));
    }
    all
}
