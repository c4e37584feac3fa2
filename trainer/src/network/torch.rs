//! Runs the network with libtorch.

use comgen::model::tensors::EncoderArrays;
use tch::{Kind, Tensor};

use super::parameters::Parameters;
use super::{EncoderInputs, LOG_FLOOR, Ops};

pub const NORM_EPSILON: f64 = 1e-6;

pub struct Torch<'a> {
    pub parameters: &'a Parameters,
    pub dropout: f64,
}

impl Torch<'_> {
    pub fn ids(&self, values: &[i64], size: &[i64]) -> Tensor {
        Tensor::from_slice(values).view(size).to(self.parameters["pieces"].device())
    }

    /// The encoder's inputs, and the twins that the decoder takes.
    pub fn encoder_inputs(
        &self,
        arrays: &EncoderArrays,
        [batch, fine, upper]: [i64; 3],
    ) -> (EncoderInputs<Tensor>, Tensor) {
        let like = &self.parameters["pieces"];
        let floats = |values: &[f32], size: [i64; 3]| {
            Tensor::from_slice(values).view(size).to(like.device()).to_kind(like.kind())
        };
        let inputs = EncoderInputs {
            pieces: self.ids(&arrays.pieces, &[batch, fine]),
            features: self.ids(&arrays.features, &[batch, fine, 3]),
            upper_types: self.ids(&arrays.upper_types, &[batch, upper]),
            pooling: floats(&arrays.pooling, [batch, upper, fine]),
            relations: self.ids(&arrays.relations, &[batch, fine + upper, fine + upper]),
        };
        (inputs, floats(&arrays.twins, [batch, fine, fine]))
    }
}

impl Ops for Torch<'_> {
    type Value = Tensor;

    fn embed(&self, name: &str, ids: &Tensor) -> Tensor {
        // In floats, because bfloat16 cannot add up the gradients of a row that is used thousands of times.
        let table = &self.parameters[name];
        if name == "pieces" {
            return Tensor::embedding(table, ids, -1, false, false);
        }
        let table_in_floats = table.to_kind(Kind::Float);
        if !name.ends_with("relations") {
            return Tensor::embedding(&table_in_floats, ids, -1, false, false).to_kind(table.kind());
        }
        // Gathering head by head has a much faster gradient than an embedding, and gives the layout that attention reads.
        let ((batch, queries, keys), heads) = (ids.size3().expect("a batch of matrices"), table.size()[1]);
        let rows = table_in_floats.tr().expand([batch, heads, -1], false);
        let gathered = rows.gather(2, &ids.reshape([batch, 1, -1]).expand([-1, heads, -1], false), false);
        gathered.to_kind(table.kind()).view([batch, heads, queries, keys]).permute([0, 2, 3, 1])
    }

    fn linear(&self, name: &str, x: &Tensor) -> Tensor {
        x.linear(&self.parameters[name], None::<Tensor>)
    }

    fn rms_norm(&self, name: &str, x: &Tensor) -> Tensor {
        let width = x.size()[2] as f64;
        let norm = x.norm_scalaropt_dim(2, [-1], true);
        x * (norm.square() / width + NORM_EPSILON).rsqrt() * &self.parameters[name]
    }

    fn gain(&self, name: &str, x: &Tensor) -> Tensor {
        x * &self.parameters[name]
    }

    fn add(&self, a: &Tensor, b: &Tensor) -> Tensor {
        a + b
    }

    fn matmul(&self, a: &Tensor, b: &Tensor) -> Tensor {
        a.matmul(b)
    }

    fn relu(&self, mut x: Tensor) -> Tensor {
        x.relu_()
    }

    fn multiply(&self, a: &Tensor, b: &Tensor) -> Tensor {
        a * b
    }

    fn tanh(&self, x: &Tensor) -> Tensor {
        x.tanh()
    }

    fn gate(&self, x: &Tensor) -> (Tensor, Tensor) {
        let x = x.to_kind(Kind::Float);
        (x.sigmoid(), (-x).sigmoid())
    }

    fn log(&self, x: &Tensor) -> Tensor {
        (x.to_kind(Kind::Float) + LOG_FLOOR).log()
    }

    fn softmax(&self, x: &Tensor) -> Tensor {
        x.softmax(-1, None)
    }

    fn log_softmax(&self, x: &Tensor) -> Tensor {
        x.log_softmax(-1, Kind::Float)
    }

    fn capped_exp(&self, x: &Tensor, limit: f64) -> Tensor {
        x.clamp_max(limit).exp()
    }

    fn log1p(&self, x: &Tensor) -> Tensor {
        x.log1p()
    }

    fn sum(&self, x: &Tensor, axis: i64) -> Tensor {
        x.sum_dim_intlist(axis, false, None)
    }

    fn reshape(&self, x: &Tensor, shape: &[i64]) -> Tensor {
        let old = x.size();
        x.reshape(
            shape.iter().enumerate().map(|(axis, &size)| if size == 0 { old[axis] } else { size }).collect::<Vec<_>>(),
        )
    }

    fn permute(&self, x: &Tensor, axes: &[i64]) -> Tensor {
        x.permute(axes)
    }

    fn concat(&self, a: &Tensor, b: &Tensor, axis: i64) -> Tensor {
        Tensor::cat(&[a, b], axis)
    }

    fn split(&self, x: &Tensor, like: &Tensor) -> (Tensor, Tensor) {
        let parts = x.split_with_sizes([like.size()[1], x.size()[1] - like.size()[1]], 1);
        (parts[0].shallow_clone(), parts[1].shallow_clone())
    }

    fn scatter_add(&self, target: Tensor, ids: &Tensor, values: &Tensor) -> Tensor {
        target.to_kind(Kind::Float).scatter_add_(2, &ids.unsqueeze(1).expand_as(values), &values.to_kind(Kind::Float))
    }

    fn dropout(&self, x: Tensor) -> Tensor {
        if self.dropout > 0.0 { x.dropout(self.dropout, true) } else { x }
    }
}
