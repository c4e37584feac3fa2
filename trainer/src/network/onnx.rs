//! Records the network as an ONNX graph whose weights lie in the model's safetensors file.

use std::cell::RefCell;
use std::collections::HashSet;

use comgen::model::config::{Arithmetic, WEIGHTS_FILE};
use prost::Message;
use safetensors::{Dtype, SafeTensors};

use super::onnx_proto::{self as proto, Attribute, UINT8, ValueInfo};
pub use super::onnx_proto::{FLOAT, INT64};
use super::torch::NORM_EPSILON;
use super::{LOG_FLOOR, Ops};
use crate::export::weights::SCALES;

const RUNTIME_DOMAIN: &str = "com.microsoft";
const INT8_PRODUCT: &str = "MatMulIntegerToFloat";

pub struct Onnx<'a> {
    weights_file: &'a [u8],
    weights: SafeTensors<'a>,
    arithmetic: Arithmetic,
    graph: RefCell<proto::Graph>,
    /// The values that come from a ReLU.
    never_negative: RefCell<HashSet<String>>,
}

impl<'a> Onnx<'a> {
    pub fn new(weights_file: &'a [u8], arithmetic: Arithmetic) -> anyhow::Result<Self> {
        let graph = RefCell::new(proto::Graph { name: "comgen".into(), ..Default::default() });
        Ok(Self {
            weights_file,
            weights: SafeTensors::deserialize(weights_file)?,
            arithmetic,
            graph,
            never_negative: RefCell::default(),
        })
    }

    pub fn input(&self, name: &str, element_type: i32) -> String {
        self.graph.borrow_mut().input.push(ValueInfo::tensor(name, element_type));
        name.to_owned()
    }

    pub fn output(&self, name: &str, value: &str) {
        let mut graph = self.graph.borrow_mut();
        for node in &mut graph.node {
            node.input
                .iter_mut()
                .chain(&mut node.output)
                .filter(|used| *used == value)
                .for_each(|used| *used = name.into());
        }
        graph.output.push(ValueInfo::tensor(name, FLOAT));
    }

    pub fn finish(self) -> Vec<u8> {
        let mut graph = self.graph.into_inner();
        // The last layer's upper grains feed nothing.
        let mut needed: HashSet<String> = graph.output.iter().map(|output| output.name.clone()).collect();
        for node in graph.node.iter().rev() {
            if needed.contains(&node.output[0]) {
                needed.extend(node.input.iter().cloned());
            }
        }
        graph.node.retain(|node| needed.contains(&node.output[0]));
        graph.initializer.retain(|tensor| needed.contains(&tensor.name));
        let operators = [("", 17), (RUNTIME_DOMAIN, 1)]
            .map(|(domain, version)| proto::OperatorSet { domain: domain.into(), version });
        proto::Model {
            ir_version: 8,
            producer_name: "comgen".into(),
            graph: Some(graph),
            opset_import: operators.into(),
        }
        .encode_to_vec()
    }

    /// Adds a node, unless an equal one exists. So the query, key and value share one quantised copy of their input.
    fn node(&self, operator: &str, inputs: &[&str], attributes: &[Attribute]) -> String {
        let nodes = &mut self.graph.borrow_mut().node;
        if let Some(equal) =
            nodes.iter().find(|node| node.op_type == operator && node.input == inputs && node.attribute == attributes)
        {
            return equal.output[0].clone();
        }
        let output = format!("v{}", nodes.len());
        nodes.push(proto::Node {
            input: inputs.iter().map(|&input| input.into()).collect(),
            output: vec![output.clone()],
            op_type: operator.into(),
            attribute: attributes.to_vec(),
            domain: if operator == INT8_PRODUCT { RUNTIME_DOMAIN } else { "" }.into(),
        });
        output
    }

    fn initializer(&self, tensor: proto::Tensor) -> String {
        let (all, name) = (&mut self.graph.borrow_mut().initializer, tensor.name.clone());
        if all.iter().all(|known| known.name != name) {
            all.push(tensor);
        }
        name
    }

    fn constant(&self, name: String, data_type: i32, dims: Vec<i64>, raw_data: Vec<u8>) -> String {
        self.initializer(proto::Tensor { name, data_type, dims, raw_data, ..Default::default() })
    }

    fn float(&self, value: f32) -> String {
        self.constant(format!("float {value:e}"), FLOAT, Vec::new(), value.to_le_bytes().into())
    }

    fn ints(&self, values: &[i64]) -> String {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(format!("{values:?}"), INT64, vec![values.len() as i64], bytes)
    }

    fn weight(&self, name: &str) -> String {
        let stored = self.weights.tensor(name).expect("the weights are those of this network");
        let offset = stored.data().as_ptr().addr() - self.weights_file.as_ptr().addr();
        let place = [
            ("location", WEIGHTS_FILE.into()),
            ("offset", offset.to_string()),
            ("length", stored.data().len().to_string()),
        ];
        self.initializer(proto::Tensor {
            name: format!("weight {name}"),
            data_type: if stored.dtype() == Dtype::I8 { proto::INT8 } else { FLOAT },
            dims: stored.shape().iter().map(|&size| size as i64).collect(),
            external_data: place.map(|(key, value)| proto::Entry { key: key.into(), value }).into(),
            data_location: 1,
            raw_data: Vec::new(),
        })
    }

    /// A matrix for one more int8 product. On processors without VNNI the runtime converts the matrix of each product,
    /// and fails when two have the same name, so a shared encoder names the same bytes anew.
    fn unshared(&self, matrix: String) -> String {
        let graph = &mut *self.graph.borrow_mut();
        if !graph.node.iter().any(|node| node.op_type == INT8_PRODUCT && node.input[1] == matrix) {
            return matrix;
        }
        let original = graph.initializer.iter().find(|tensor| tensor.name == matrix).expect("a product reads it");
        let name = format!("{matrix} {}", graph.initializer.len());
        graph.initializer.push(proto::Tensor { name: name.clone(), ..original.clone() });
        name
    }

    fn to_float(&self, x: &str) -> String {
        self.node("Cast", &[x], &[Attribute::int("to", FLOAT.into())])
    }

    /// Each row gets a scale of its own. The stock quantiser takes one for all rows, so that a row's result would
    /// depend on the rows beside it.
    fn int8_product(&self, x: &str, matrix: &str, scales: &str) -> String {
        let is_unsigned = self.never_negative.borrow().contains(x);
        let (magnitudes, levels, zero) =
            if is_unsigned { (x.to_owned(), 255.0, 0) } else { (self.node("Abs", &[x], &[]), 127.0, 128) };
        let largest = self.node("ReduceMax", &[&magnitudes], &[Attribute::ints("axes", &[-1])]);
        let largest = self.node("Add", &[&largest, &self.float(1e-12)], &[]);
        let (step, zero) =
            (self.float(1.0 / levels), self.constant(format!("byte {zero}"), UINT8, Vec::new(), vec![zero]));
        let quantised = self.node("QuantizeLinear", &[&self.node("Div", &[x, &largest], &[]), &step, &zero], &[]);
        let product = self.node(INT8_PRODUCT, &[&quantised, matrix, &step, scales, &zero], &[]);
        self.node("Mul", &[&product, &largest], &[])
    }
}

impl Ops for Onnx<'_> {
    type Value = String;

    fn embed(&self, name: &str, ids: &String) -> String {
        let scales = format!("{name}{SCALES}");
        if self.weights.tensor(&scales).is_err() {
            return self.node("Gather", &[&self.weight(name), ids], &[]);
        }
        // The table of pieces is stored as the output layer uses it, with a column for each piece.
        let columns = self.to_float(&self.node("Gather", &[&self.weight(name), ids], &[Attribute::int("axis", 1)]));
        let scaled = self.node("Mul", &[&columns, &self.node("Gather", &[&self.weight(&scales), ids], &[])], &[]);
        self.permute(&scaled, &[1, 2, 0])
    }

    fn linear(&self, name: &str, x: &String) -> String {
        let (matrix, scales) = (self.weight(name), self.weight(&format!("{name}{SCALES}")));
        match self.arithmetic {
            Arithmetic::Int8 => self.int8_product(x, &self.unshared(matrix), &scales),
            // The runtime folds this into one float matrix when it loads the graph.
            Arithmetic::Float => self.matmul(x, &self.node("Mul", &[&self.to_float(&matrix), &scales], &[])),
        }
    }

    fn rms_norm(&self, name: &str, x: &String) -> String {
        let attributes = [
            Attribute::int("axis", -1),
            Attribute::float("epsilon", NORM_EPSILON as f32),
            Attribute::int("stash_type", 1),
        ];
        self.node("SimplifiedLayerNormalization", &[x, &self.weight(name)], &attributes)
    }

    fn gain(&self, name: &str, x: &String) -> String {
        self.node("Mul", &[x, &self.weight(name)], &[])
    }

    fn add(&self, a: &String, b: &String) -> String {
        self.node("Add", &[a, b], &[])
    }

    fn matmul(&self, a: &String, b: &String) -> String {
        self.node("MatMul", &[a, b], &[])
    }

    fn relu(&self, x: String) -> String {
        let rectified = self.node("Relu", &[&x], &[]);
        self.never_negative.borrow_mut().insert(rectified.clone());
        rectified
    }

    fn multiply(&self, a: &String, b: &String) -> String {
        self.node("Mul", &[a, b], &[])
    }

    fn tanh(&self, x: &String) -> String {
        self.node("Tanh", &[x], &[])
    }

    fn gate(&self, x: &String) -> (String, String) {
        (self.node("Sigmoid", &[x], &[]), self.node("Sigmoid", &[&self.node("Neg", &[x], &[])], &[]))
    }

    fn log(&self, x: &String) -> String {
        self.node("Log", &[&self.add(x, &self.float(LOG_FLOOR as f32))], &[])
    }

    fn softmax(&self, x: &String) -> String {
        self.node("Softmax", &[x], &[])
    }

    fn log_softmax(&self, x: &String) -> String {
        self.node("LogSoftmax", &[x], &[])
    }

    fn capped_exp(&self, x: &String, limit: f64) -> String {
        self.node("Exp", &[&self.node("Min", &[x, &self.float(limit as f32)], &[])], &[])
    }

    fn log1p(&self, x: &String) -> String {
        self.node("Log", &[&self.add(x, &self.float(1.0))], &[])
    }

    fn sum(&self, x: &String, axis: i64) -> String {
        self.node("ReduceSum", &[x, &self.ints(&[axis])], &[Attribute::int("keepdims", 0)])
    }

    fn reshape(&self, x: &String, shape: &[i64]) -> String {
        self.node("Reshape", &[x, &self.ints(shape)], &[])
    }

    fn permute(&self, x: &String, axes: &[i64]) -> String {
        self.node("Transpose", &[x], &[Attribute::ints("perm", axes)])
    }

    fn concat(&self, a: &String, b: &String, axis: i64) -> String {
        self.node("Concat", &[a, b], &[Attribute::int("axis", axis)])
    }

    fn split(&self, x: &String, like: &String) -> (String, String) {
        let cut = self.node("Shape", &[like], &[Attribute::int("start", 1), Attribute::int("end", 2)]);
        let slice = |start: &str, end: &str| self.node("Slice", &[x, start, end, &self.ints(&[1])], &[]);
        (slice(&self.ints(&[0]), &cut), slice(&cut, &self.ints(&[i64::MAX])))
    }

    fn scatter_add(&self, target: String, ids: &String, values: &String) -> String {
        let row = self.node("Unsqueeze", &[ids, &self.ints(&[1])], &[]);
        let rows = self.node("Expand", &[&row, &self.node("Shape", &[values], &[])], &[]);
        self.node(
            "ScatterElements",
            &[&target, &rows, values],
            &[Attribute::int("axis", 2), Attribute::string("reduction", "add")],
        )
    }
}
