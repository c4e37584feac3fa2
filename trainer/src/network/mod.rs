//! The network, written once. `torch` runs it for training and `onnx` records it for export.
//!
//! Shapes use B for the batch, S for sub-tokens, U for tokens and statements or for AST nodes, T for the decoder's positions, D for the
//! width and H for the heads. The layers are T5's: normalised first, without biases, with unscaled attention.

pub mod onnx;
mod onnx_proto;
pub mod parameters;
pub mod torch;

use comgen::model::config::{Architecture, Copying, Shape};

/// Keeps the logarithm of a zero finite.
const LOG_FLOOR: f64 = 1e-20;

/// The operations that the network is made of. A name is that of a parameter.
pub trait Ops {
    type Value;

    /// The rows of a table.
    fn embed(&self, name: &str, ids: &Self::Value) -> Self::Value;
    fn linear(&self, name: &str, x: &Self::Value) -> Self::Value;
    fn rms_norm(&self, name: &str, x: &Self::Value) -> Self::Value;
    /// Multiplies the last axis by a vector.
    fn gain(&self, name: &str, x: &Self::Value) -> Self::Value;
    fn add(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    fn multiply(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    fn matmul(&self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    fn relu(&self, x: Self::Value) -> Self::Value;
    fn tanh(&self, x: &Self::Value) -> Self::Value;
    /// `sigmoid(x)` and one minus it.
    fn gate(&self, x: &Self::Value) -> (Self::Value, Self::Value);
    fn softmax(&self, x: &Self::Value) -> Self::Value;
    fn log_softmax(&self, x: &Self::Value) -> Self::Value;
    /// `exp(min(x, limit))`
    fn capped_exp(&self, x: &Self::Value, limit: f64) -> Self::Value;
    fn log1p(&self, x: &Self::Value) -> Self::Value;
    /// `log(x + LOG_FLOOR)`
    fn log(&self, x: &Self::Value) -> Self::Value;
    fn sum(&self, x: &Self::Value, axis: i64) -> Self::Value;
    /// A 0 keeps the size of that axis, and a -1 takes what is left.
    fn reshape(&self, x: &Self::Value, shape: &[i64]) -> Self::Value;
    fn permute(&self, x: &Self::Value, axes: &[i64]) -> Self::Value;
    fn concat(&self, a: &Self::Value, b: &Self::Value, axis: i64) -> Self::Value;
    /// Cuts axis 1 after the length that it has in `like`.
    fn split(&self, x: &Self::Value, like: &Self::Value) -> (Self::Value, Self::Value);
    /// `target[b, t, ids[b, s]] += values[b, t, s]`
    fn scatter_add(&self, target: Self::Value, ids: &Self::Value, values: &Self::Value) -> Self::Value;
    /// Does nothing outside training.
    fn dropout(&self, x: Self::Value) -> Self::Value {
        x
    }
}

/// See `comgen::model::tensors::EncoderArrays`.
pub struct EncoderInputs<V> {
    pub pieces: V,
    pub features: V,
    pub upper_types: V,
    pub pooling: V,
    pub relations: V,
}

/// What the decoder needs of the encoder. It is computed once for each method.
pub struct Memory<V> {
    /// For each decoder layer.
    pub layers: Vec<KeysAndValues<V>>,
    /// `[B, copy width, S]`, in a network that copies.
    pub copy_keys: Option<V>,
}

pub struct KeysAndValues<V> {
    /// `[B, H, D / H, length]`
    pub keys: V,
    /// `[B, H, length, D / H]`
    pub values: V,
}

pub struct DecoderInputs<'a, V> {
    /// `[B, T]`
    pub pieces: V,
    /// `[B, T, past + T]`
    pub relations: V,
    /// For each layer, the positions that earlier steps read. Empty in training.
    pub past: Vec<KeysAndValues<V>>,
    pub memory: &'a Memory<V>,
    pub source_pieces: &'a V,
    pub source_twins: &'a V,
    /// `[B, 1, 1, memory length]`, which hides the padding of a batch.
    pub source_mask: Option<&'a V>,
}

pub struct Network<'a, O> {
    pub ops: &'a O,
    pub shape: Shape,
}

impl<O: Ops> Network<'_, O> {
    pub fn encode(&self, inputs: &EncoderInputs<O::Value>) -> Memory<O::Value> {
        let (ops, architecture) = (self.ops, self.shape.architecture);
        let features = ops.sum(&ops.embed("encoder.features", &inputs.features), 2);
        let fine = ops.dropout(ops.add(&ops.embed("pieces", &inputs.pieces), &features)); // [B, S, D]
        let upper = || ops.embed("encoder.upper_types", &inputs.upper_types); // [B, U, D]
        let encoded = ops.dropout(match architecture {
            Architecture::Transformer => self.encoder("encoder", fine, None, &inputs.relations),
            Architecture::PaFormer => {
                self.encoder("encoder", fine, Some((upper(), &inputs.pooling)), &inputs.relations)
            }
            Architecture::ComformerSingle => {
                self.encoder("encoder", ops.concat(&fine, &upper(), 1), None, &inputs.relations)
            }
            Architecture::ComformerShared | Architecture::ComformerJoint => {
                // Each sequence takes its own corner of the relations.
                let flipped = |x: &O::Value| ops.permute(x, &[0, 2, 1]);
                let (code_rows, node_rows) = ops.split(&inputs.relations, &inputs.pieces);
                let among_code = flipped(&ops.split(&flipped(&code_rows), &inputs.pieces).0);
                let among_nodes = flipped(&ops.split(&flipped(&node_rows), &inputs.pieces).1);
                let second = if architecture == Architecture::ComformerJoint { "syntax" } else { "encoder" };
                let code = self.encoder("encoder", fine, None, &among_code);
                let nodes = self.encoder(second, upper(), None, &among_nodes);
                ops.tanh(&ops.linear("fusion", &ops.concat(&code, &nodes, 1)))
            }
        });

        let layer = |index| self.keys_and_values(&format!("decoder.{index}.cross"), &encoded);
        let copy_keys = || {
            let keys = ops.linear("copy.key", &encoded);
            let keys = if architecture.is_comformer() { ops.split(&keys, &inputs.pieces).0 } else { keys };
            ops.permute(&keys, &[0, 2, 1])
        };
        Memory {
            layers: (0..self.shape.decoder_layers).map(layer).collect(),
            copy_keys: (self.shape.copying != Copying::None).then(copy_keys),
        }
    }

    /// A stack of layers. `pyramid` is the upper grains, and the matrix that pools sub-tokens into them.
    fn encoder(
        &self,
        stack: &str,
        mut fine: O::Value,
        mut pyramid: Option<(O::Value, &O::Value)>,
        relations: &O::Value,
    ) -> O::Value {
        let ops = self.ops;
        let bias = self.bias(&format!("{stack}.relations"), relations);
        for layer in (0..self.shape.encoder_layers).map(|index| format!("{stack}.{index}")) {
            let name = |part| format!("{layer}.{part}");
            let normed = ops.rms_norm(&name("attention.norm"), &fine);
            let attend = |x: &O::Value| {
                self.attend(&name("attention"), x, &self.keys_and_values(&name("attention"), x), Some(&bias))
            };
            let update = match &mut pyramid {
                // Algorithm 1: the upper grains take in the mean of their sub-tokens, and one attention spans all three.
                Some((upper, pooling)) => {
                    let mean = ops.matmul(pooling, &normed); // [B, U, D]
                    // The linear layer is stored as its difference from the identity, which int8 keeps far better.
                    let pooled =
                        ops.gain(&name("pool.gain"), &ops.add(&mean, &ops.linear(&name("pool.linear"), &mean)));
                    let fused = ops.add(upper, &pooled);
                    let all = ops.concat(&normed, &ops.rms_norm(&name("pool.norm"), &fused), 1); // [B, S + U, D]
                    let (fine_update, upper_update) = ops.split(&attend(&all), &fine);
                    *upper = ops.add(&fused, &upper_update);
                    fine_update
                }
                None => attend(&normed),
            };
            fine = self.feed_forward(&layer, &ops.add(&fine, &update));
        }
        ops.rms_norm(&format!("{stack}.norm"), &fine)
    }

    /// The log-probabilities of each position's next piece, `[B, T, vocabulary]`, and the next step's `past`.
    pub fn decode(&self, inputs: &DecoderInputs<O::Value>) -> (O::Value, Vec<KeysAndValues<O::Value>>) {
        let ops = self.ops;
        let mut x = ops.dropout(ops.embed("pieces", &inputs.pieces)); // [B, T, D]
        let bias = self.bias("decoder.relations", &inputs.relations);
        let mut present = Vec::new();

        for (index, memory) in inputs.memory.layers.iter().enumerate() {
            let name = |part| format!("decoder.{index}.{part}");
            let normed = ops.rms_norm(&name("attention.norm"), &x);
            let mut own = self.keys_and_values(&name("attention"), &normed);
            if let Some(past) = inputs.past.get(index) {
                own = KeysAndValues {
                    keys: ops.concat(&past.keys, &own.keys, 3),
                    values: ops.concat(&past.values, &own.values, 2),
                };
            }
            x = ops.add(&x, &self.attend(&name("attention"), &normed, &own, Some(&bias)));
            x = ops.add(
                &x,
                &self.attend(&name("cross"), &ops.rms_norm(&name("cross.norm"), &x), memory, inputs.source_mask),
            );
            x = self.feed_forward(&format!("decoder.{index}"), &x);
            present.push(own);
        }

        (self.next_pieces(&x, inputs), present)
    }

    fn next_pieces(&self, x: &O::Value, inputs: &DecoderInputs<O::Value>) -> O::Value {
        let ops = self.ops;
        let logits = ops.linear("pieces", &ops.dropout(ops.rms_norm("decoder.norm", x)));
        let Some(copy_keys) = &inputs.memory.copy_keys else { return ops.log_softmax(&logits) };
        let normed = ops.rms_norm("copy.norm", x);
        let scores = ops.capped_exp(&ops.matmul(&ops.linear("copy.query", &normed), copy_keys), 30.0); // [B, T, S]
        // Summed at the first position of each piece. Padding has no twin, and so drops out.
        let scores = ops.matmul(&scores, inputs.source_twins);
        if self.shape.copying == Copying::Bonus {
            // A piece's odds are multiplied by one plus its score.
            return ops.log_softmax(&ops.scatter_add(logits, inputs.source_pieces, &ops.log1p(&scores)));
        }
        let (copying, generating) = ops.gate(&ops.linear("copy.gate", &normed)); // [B, T, 1]
        let generated = ops.multiply(&ops.capped_exp(&ops.log_softmax(&logits), 0.0), &generating);
        let copied = ops.multiply(&ops.softmax(&ops.log(&scores)), &copying);
        ops.log(&ops.scatter_add(generated, inputs.source_pieces, &copied))
    }

    /// `[B, H, queries, keys]`
    fn bias(&self, table: &str, relations: &O::Value) -> O::Value {
        self.ops.permute(&self.ops.embed(table, relations), &[0, 3, 1, 2])
    }

    /// `[B, length, H, D / H]`
    fn heads(&self, name: &str, x: &O::Value) -> O::Value {
        self.ops.reshape(&self.ops.linear(name, x), &[0, 0, self.shape.heads, -1])
    }

    fn keys_and_values(&self, name: &str, x: &O::Value) -> KeysAndValues<O::Value> {
        KeysAndValues {
            keys: self.ops.permute(&self.heads(&format!("{name}.key"), x), &[0, 2, 3, 1]),
            values: self.ops.permute(&self.heads(&format!("{name}.value"), x), &[0, 2, 1, 3]),
        }
    }

    fn attend(&self, name: &str, x: &O::Value, to: &KeysAndValues<O::Value>, bias: Option<&O::Value>) -> O::Value {
        let ops = self.ops;
        let queries = ops.permute(&self.heads(&format!("{name}.query"), x), &[0, 2, 1, 3]);
        let mut scores = ops.matmul(&queries, &to.keys); // [B, H, queries, keys]
        if let Some(bias) = bias {
            scores = ops.add(&scores, bias);
        }
        let mixed = ops.permute(&ops.matmul(&ops.softmax(&scores), &to.values), &[0, 2, 1, 3]);
        ops.dropout(ops.linear(&format!("{name}.output"), &ops.reshape(&mixed, &[0, 0, -1])))
    }

    fn feed_forward(&self, layer: &str, x: &O::Value) -> O::Value {
        let ops = self.ops;
        let normed = ops.rms_norm(&format!("{layer}.feed.norm"), x);
        let hidden = ops.relu(ops.linear(&format!("{layer}.feed.in"), &normed));
        ops.add(x, &ops.dropout(ops.linear(&format!("{layer}.feed.out"), &hidden)))
    }
}
