//! Known answers from PyTorch, SciPy and SymPy, in `$BUTTERFLY_SHARED/vectors`.

use std::collections::HashMap;
use std::path::Path;

use burn::tensor::Device;
use burn_butterfly::Norm;
use burn_butterfly::ntt::{Kind, NttConfig};
use ndarray::ArrayD;
use rstest::rstest;
use serde::Deserialize;

use crate::support::{Op::*, *};

#[derive(Deserialize)]
struct Case {
    args: Args,
    #[serde(rename = "in")]
    inputs: HashMap<String, Values>,
    out: Values,
    grad_out: Option<Values>,
    grad_in: Option<HashMap<String, Values>>,
}

#[derive(Debug, Deserialize)]
struct Args {
    n: Option<usize>,
    dim: Option<isize>,
    norm: Option<String>,
    modulus: Option<u64>,
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Values {
    shape: Vec<usize>,
    re: Option<Vec<f64>>,
    im: Option<Vec<f64>>,
    int: Option<Vec<u64>>,
}

impl Values {
    fn parts(&self) -> Parts {
        let array = |values: &Vec<f64>| ArrayD::from_shape_vec(&self.shape[..], values.clone());
        self.re
            .iter()
            .chain(&self.im)
            .map(|part| array(part).unwrap())
            .collect()
    }

    fn integers(&self) -> ArrayD<u64> {
        ArrayD::from_shape_vec(&self.shape[..], self.int.clone().unwrap()).unwrap()
    }
}

fn cases(file: &str, op: &str) -> Vec<Case> {
    let folder = std::env::var_os("BUTTERFLY_SHARED").expect("BUTTERFLY_SHARED must be set");
    let path = Path::new(&folder).join("vectors").join(file);
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    text.lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
        .filter(|case| case["op"] == op)
        .map(|case| serde_json::from_value(case).unwrap())
        .collect()
}

impl Case {
    fn call(&self, op: Op) -> Call {
        let norm = match self.args.norm.as_deref() {
            Some("backward") => Norm::Backward,
            Some("ortho") => Norm::Ortho,
            Some("forward") => Norm::Forward,
            other => panic!("unknown norm {other:?}"),
        };
        let (dim, n) = (self.args.dim.unwrap(), self.args.n);
        Call { op, dim, n, norm }
    }

    fn transform_len(&self, op: Op) -> usize {
        let signal = if op == Rfft {
            &self.inputs["x"]
        } else {
            &self.out
        };
        let dim = self
            .args
            .dim
            .unwrap()
            .rem_euclid(signal.shape.len() as isize);
        self.args.n.unwrap_or(signal.shape[dim as usize])
    }

    fn check_floats<const D: usize>(&self, op: Op, device: &Device) {
        let (call, x) = (self.call(op), self.inputs["x"].parts());
        let what = format!("{call:?} of shape {:?}", x[0].shape());
        assert_close(
            &call.on_device::<D>(&x, device),
            &self.out.parts(),
            TOLERANCE,
            &what,
        );

        let device = device.clone().autodiff();
        let weights = upload_parts::<D>(&self.grad_out.as_ref().unwrap().parts(), &device);
        let weights = weights.into_iter().map(Some).collect();
        let gradient = call.gradients(upload_parts(&x, &device), weights);
        let expected = self.grad_in.as_ref().unwrap()["x"].parts();
        assert_close(
            &gradient,
            &expected,
            TOLERANCE,
            &format!("gradient of {what}"),
        );
    }
}

/// Powers of two run on the device under test, and the other lengths on the CPU.
#[rstest]
#[case("fft.jsonl", "fft", Fft, [9, 10])]
#[case("fft.jsonl", "ifft", Ifft, [9, 10])]
#[case("fft.jsonl", "rfft", Rfft, [9, 10])]
#[case("fft.jsonl", "irfft", Irfft, [9, 10])]
#[case("hadamard.jsonl", "fwht", Fwht, [9, 0])]
#[ignore = "reads BUTTERFLY_SHARED"]
fn float_outputs_and_gradients(
    #[case] file: &str,
    #[case] name: &str,
    #[case] op: Op,
    #[case] counts: [usize; 2],
) {
    let (powers, others): (Vec<_>, Vec<_>) = cases(file, name)
        .into_iter()
        .partition(|case| case.transform_len(op).is_power_of_two());
    assert_eq!([powers.len(), others.len()], counts);
    for (cases, device) in [(powers, device()), (others, host_device())] {
        for case in cases {
            match case.out.shape.len() {
                2 => case.check_floats::<2>(op, &device),
                _ => case.check_floats::<3>(op, &device),
            }
        }
    }
}

#[rstest]
#[case("ntt", 8)]
#[case("multiply", 15)]
#[ignore = "reads BUTTERFLY_SHARED"]
fn integer_outputs(#[case] name: &str, #[case] count: usize) {
    let mut cases = cases("integer.jsonl", name);
    cases.retain(|case| case.args.modulus.unwrap() < 1 << 31);
    assert_eq!(cases.len(), count);
    for case in cases {
        let kind = match case.args.kind.as_deref() {
            Some("negacyclic") => Kind::Negacyclic,
            _ => Kind::Cyclic,
        };
        let config = NttConfig::new(case.out.shape[0], case.args.modulus.unwrap());
        let ntt = config.with_kind(kind).init().unwrap();
        let input = |name: &str| modular::upload::<1>(&case.inputs[name].integers(), &device());
        let actual = match name {
            "ntt" => ntt.forward(input("x"), 0),
            _ => ntt.multiply(input("a"), input("b"), 0),
        };
        let what = format!("{name} with {:?}", case.args);
        modular::assert_same(&modular::download(actual), &case.out.integers(), &what);
    }
}
