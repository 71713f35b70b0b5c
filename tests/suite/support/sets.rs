//! The set operations by name, and their O(n²) definitions.

use std::iter::zip;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::hadamard;
use burn_butterfly::zeta::{self, Kind, Modular};
use ndarray::{ArrayD, Axis, Dimension};
use rand::RngExt;

use super::{Answer, assert_accurate, coarse, cotangent, device, download, generator, upload_as};

pub const TRANSFORMS: [&str; 4] = [
    "subset_zeta",
    "subset_mobius",
    "superset_zeta",
    "superset_mobius",
];
pub const CONVOLUTIONS: [&str; 4] = [
    "or_convolve",
    "and_convolve",
    "xor_convolve",
    "subset_convolve",
];

pub fn call<const D: usize, K: Kind>(
    op: &str,
    inputs: Vec<Tensor<D, K>>,
    dim: usize,
) -> Tensor<D, K> {
    let (a, b) = (inputs[0].clone(), || inputs[1].clone());
    match op {
        "subset_zeta" => zeta::subset_zeta(a, dim),
        "subset_mobius" => zeta::subset_mobius(a, dim),
        "superset_zeta" => zeta::superset_zeta(a, dim),
        "superset_mobius" => zeta::superset_mobius(a, dim),
        "or_convolve" => zeta::or_convolve(a, b(), dim),
        "and_convolve" => zeta::and_convolve(a, b(), dim),
        "xor_convolve" => zeta::xor_convolve(a, b(), dim),
        "subset_convolve" => zeta::subset_convolve(a, b(), dim),
        _ => unreachable!("{op}"),
    }
}

/// What input `t` of a transform adds to output `s`.
fn coefficient(op: &str, s: usize, t: usize) -> i8 {
    let sign = |set: usize| 1 - 2 * (set.count_ones() % 2) as i8;
    let is_term = s & t == if op.starts_with("subset") { t } else { s };
    match op {
        "fwht" => sign(s & t),
        _ if op.ends_with("zeta") => is_term.into(),
        _ => i8::from(is_term) * sign(s ^ t),
    }
}

/// Where a convolution adds a\[i\]·b\[j\].
fn joined(op: &str, i: usize, j: usize) -> Option<usize> {
    match op {
        "or_convolve" => Some(i | j),
        "and_convolve" => Some(i & j),
        "xor_convolve" => Some(i ^ j),
        _ => (i & j == 0).then_some(i | j),
    }
}

/// Calls `term` with the indices in a, in b and in the result of each product. Only b broadcasts.
fn for_each_term(
    op: &str,
    a: &[usize],
    b: &[usize],
    dim: usize,
    mut term: impl FnMut(&[usize], &[usize], &[usize]),
) {
    for at in ndarray::indices(a) {
        let (at, mut to) = (at.slice(), at.slice().to_vec());
        let mut other = Vec::from_iter(zip(at, b).map(|(index, len)| index % len));
        for j in 0..a[dim] {
            if let Some(s) = joined(op, at[dim], j) {
                (other[dim], to[dim]) = (j, s);
                term(at, &other, &to);
            }
        }
    }
}

/// Checks a float transform and its gradient.
#[track_caller]
pub fn check_float_transform<const D: usize>(
    op: &str,
    shape: [usize; D],
    dim: usize,
    (device, dtype): (&Device, DType),
) {
    let product = |x: &ArrayD<f64>, entry: &dyn Fn(usize, usize) -> i8| {
        let mut y = x.clone();
        for (x, mut y) in zip(x.lanes(Axis(dim)), y.lanes_mut(Axis(dim))) {
            for (s, y) in y.iter_mut().enumerate() {
                *y = (0..x.len()).map(|t| f64::from(entry(s, t)) * x[t]).sum();
            }
        }
        y
    };
    let (x, dy) = (
        coarse(1, &shape, 1).remove(0),
        cotangent(1, &shape).remove(0),
    );
    let device = device.clone().autodiff();
    let input = upload_as::<D>(&x, &device, dtype).require_grad();
    let output = call(op, vec![input.clone()], dim);
    assert_eq!(output.dtype(), dtype);
    let gradients = (output.clone() * upload_as(&dy, &device, dtype))
        .sum()
        .backward();
    let actual = [output, input.grad(&gradients).unwrap()].map(download);
    let expected = [
        product(&x, &|s, t| coefficient(op, s, t)),
        product(&dy, &|s, t| coefficient(op, t, s)),
    ];
    assert_accurate(&actual, &expected, dtype, op);
}

/// Checks a float convolution and both of its gradients.
#[track_caller]
pub fn check_float_convolution<const D: usize>(
    op: &str,
    [a, b]: [[usize; D]; 2],
    dim: usize,
    on: (&Device, DType),
) {
    let (operands, dy) = (
        [coarse(1, &a, 1), coarse(1, &b, 2)],
        cotangent(1, &a).remove(0),
    );
    let [mut y, mut da, mut db] = [a, a, b].map(|shape| ArrayD::zeros(&shape[..]));
    for_each_term(op, &a, &b, dim, |i, j, s| {
        let (a, b) = (operands[0][0][i], operands[1][0][j]);
        y[s] += a * b;
        da[i] += dy[s] * b;
        db[j] += dy[s] * a;
    });
    let expected = Answer {
        output: vec![y],
        gradients: [vec![da], vec![db]],
    };
    let function = |a: Vec<Tensor<D>>, b| vec![call(op, [a, b].concat(), dim)];
    Answer::of(function, &operands, None, on).assert_matches(&expected, on.1, op);
}

/// An integer dtype, which wraps unless there is a modulus.
#[derive(Clone, Copy, Debug)]
pub struct Ring(pub DType, pub Option<u64>);

/// Each dtype wrapping, and with the largest prime that it holds.
pub const RINGS: [Ring; 8] = [
    Ring(DType::I32, None),
    Ring(DType::U32, None),
    Ring(DType::I64, None),
    Ring(DType::U64, None),
    Ring(DType::I32, Some((1 << 31) - 1)),
    Ring(DType::U32, Some((1 << 32) - 5)),
    Ring(DType::I64, Some((1 << 63) - 25)),
    Ring(DType::U64, Some(u64::MAX - 58)),
];

impl Ring {
    fn wrap(self, x: i128) -> i128 {
        match self.0 {
            DType::I32 => (x as i32).into(),
            DType::U32 => (x as u32).into(),
            DType::I64 => (x as i64).into(),
            _ => (x as u64).into(),
        }
    }

    pub fn reduce(self, x: i128) -> i128 {
        self.1.map_or(self.wrap(x), |p| x.rem_euclid(p.into()))
    }

    fn mul(self, a: i128, b: i128) -> i128 {
        match self.1 {
            None => self.wrap(a.wrapping_mul(b)),
            Some(p) => (self.reduce(a) as u128 * self.reduce(b) as u128 % u128::from(p)) as i128,
        }
    }

    /// Any values of the dtype, many of them extreme.
    pub fn random(self, shape: &[usize], seed: u64) -> ArrayD<i128> {
        let (top, p) = (1i128 << (8 * self.0.size() - 1), self.1.unwrap_or(1).into());
        let (extremes, mut generator) = ([-1, top, top - 1, p - 1, p], generator(seed));
        ArrayD::from_shape_simple_fn(shape, || {
            let extreme = extremes.get(generator.random_range(0..12)).copied();
            self.wrap(extreme.unwrap_or(generator.random::<u64>().into()))
        })
    }

    pub fn upload<const D: usize>(self, x: &ArrayD<i128>) -> Tensor<D, Int> {
        self.upload_to(x, &device())
    }

    pub fn upload_to<const D: usize>(self, x: &ArrayD<i128>, device: &Device) -> Tensor<D, Int> {
        let data = match self.0 {
            DType::I32 => TensorData::new(x.iter().map(|&x| x as i32).collect(), x.shape()),
            DType::U32 => TensorData::new(x.iter().map(|&x| x as u32).collect(), x.shape()),
            DType::I64 => TensorData::new(x.iter().map(|&x| x as i64).collect(), x.shape()),
            _ => TensorData::new(x.iter().map(|&x| x as u64).collect(), x.shape()),
        };
        Tensor::from_data(data, (device, self.0))
    }

    pub fn download<const D: usize>(self, x: Tensor<D, Int>) -> ArrayD<i128> {
        assert_eq!(x.dtype(), self.0);
        let (shape, data) = (x.dims(), x.into_data());
        let values = match self.0 {
            DType::U64 => data.iter::<u64>().map(i128::from).collect(),
            _ => data.iter::<i64>().map(i128::from).collect(),
        };
        ArrayD::from_shape_vec(&shape[..], values).unwrap()
    }

    pub fn call<const D: usize>(
        self,
        op: &str,
        inputs: Vec<Tensor<D, Int>>,
        dim: usize,
    ) -> Tensor<D, Int> {
        let (a, b) = (inputs[0].clone(), || inputs[1].clone());
        match (op, self.1.map(|p| Modular::new(p).unwrap())) {
            ("fwht", None) => hadamard::fwht_int(a, dim),
            (_, None) => call(op, inputs, dim),
            ("fwht", Some(p)) => hadamard::fwht_mod(a, dim, p),
            ("subset_zeta", Some(p)) => p.subset_zeta(a, dim),
            ("subset_mobius", Some(p)) => p.subset_mobius(a, dim),
            ("superset_zeta", Some(p)) => p.superset_zeta(a, dim),
            ("superset_mobius", Some(p)) => p.superset_mobius(a, dim),
            ("or_convolve", Some(p)) => p.or_convolve(a, b(), dim),
            ("and_convolve", Some(p)) => p.and_convolve(a, b(), dim),
            ("xor_convolve", Some(p)) => p.xor_convolve(a, b(), dim),
            ("subset_convolve", Some(p)) => p.subset_convolve(a, b(), dim),
            _ => unreachable!("{op}"),
        }
    }

    /// Checks every output of a short axis, and some of a long one.
    #[track_caller]
    pub fn check_transform<const D: usize>(self, op: &str, shape: [usize; D], dim: usize) {
        let x = self.random(&shape, 1);
        let y = self.download(self.call(op, vec![self.upload::<D>(&x)], dim));
        assert_eq!(y.shape(), shape);
        for (x, y) in zip(x.lanes(Axis(dim)), y.lanes(Axis(dim))) {
            for s in some_sets(x.len()) {
                let sum = (0..x.len())
                    .map(|t| i128::from(coefficient(op, s, t)) * x[t])
                    .sum();
                assert_eq!(
                    y[s],
                    self.reduce(sum),
                    "{op} in {self:?} at {s} of {shape:?}"
                );
            }
        }
    }

    #[track_caller]
    pub fn check_convolution<const D: usize>(self, op: &str, shapes: [[usize; D]; 2], dim: usize) {
        let (a, b) = (self.random(&shapes[0], 1), self.random(&shapes[1], 2));
        let mut expected = ArrayD::zeros(a.shape());
        for_each_term(op, a.shape(), b.shape(), dim, |i, j, s| {
            expected[s] = self.reduce(expected[s] + self.mul(a[i], b[j]));
        });
        for operands in [[&a, &b], [&b, &a]] {
            let inputs = operands.map(|x| self.upload::<D>(x)).to_vec();
            assert_eq!(
                self.download(self.call(op, inputs, dim)),
                expected,
                "{op} in {self:?}"
            );
        }
    }

    /// Checks some outputs of a long XOR or subset convolution, each of which has at most n terms.
    #[track_caller]
    pub fn check_some_sets(self, op: &str, n: usize) {
        let (a, b) = (self.random(&[n], 1), self.random(&[n], 2));
        let y = self.download(self.call(op, vec![self.upload::<1>(&a), self.upload(&b)], 0));
        let [a, b, y] = [&a, &b, &y].map(|x| x.as_slice().unwrap());
        for s in some_sets(n) {
            let terms = (0..n).filter(|&i| joined(op, i, i ^ s) == Some(s));
            let sum = terms.map(|i| self.mul(a[i], b[i ^ s])).sum();
            assert_eq!(y[s], self.reduce(sum), "{op} in {self:?} at {s} of {n}");
        }
    }
}

fn some_sets(n: usize) -> impl Iterator<Item = usize> {
    let step = if n <= 256 { 1 } else { (n / 11) | 1 };
    (0..n).step_by(step).chain([n - 1])
}
