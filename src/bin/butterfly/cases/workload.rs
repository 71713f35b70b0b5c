//! A case on a device: the call that is timed, and the check of its results against the CPU path.

use std::cell::LazyCell;
use std::iter::zip;
use std::rc::Rc;

use burn::tensor::{DType, Device, Distribution, Int, Tensor, TensorData};

use super::Case;
use crate::{Outcome, target::Target};

/// At each end of a batch, the checked items hold this many elements, so that they span several cubes.
const CHECKED_ELEMENTS: usize = 1 << 14;

pub struct Workload {
    timed: Run,
    /// For a case whose timed call would leave most of its results zero.
    checked: Option<Run>,
    expected: LazyCell<Vec<TensorData>, Box<dyn FnOnce() -> Vec<TensorData>>>,
}

type Run = Box<dyn Fn() -> Box<dyn Outputs>>;

/// The results of one call, still on the device.
pub trait Outputs {
    /// The part of each that is checked.
    fn samples(&self) -> Vec<TensorData>;

    fn hash(&self) -> String;
}

/// One result.
pub trait Readable: 'static {
    fn read(&self) -> TensorData;
}

impl<const D: usize> Readable for Tensor<D> {
    fn read(&self) -> TensorData {
        self.to_data()
    }
}

impl<const D: usize> Readable for Tensor<D, Int> {
    fn read(&self) -> TensorData {
        self.to_data()
    }
}

struct Sampled<T, S>(Vec<T>, Rc<S>);

impl<T: Readable, S: Fn(&T) -> TensorData> Outputs for Sampled<T, S> {
    fn samples(&self) -> Vec<TensorData> {
        self.0.iter().map(&*self.1).collect()
    }

    // The standard library's hasher may change between releases of Rust.
    fn hash(&self) -> String {
        let step = |hash: u64, word: &[u8]| {
            let word = word
                .iter()
                .fold(0, |word, &byte| word << 8 | u64::from(byte));
            (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29)
        };
        let feed = |hash, output: &T| output.read().into_bytes().chunks(8).fold(hash, step);
        format!("{:016x}", self.0.iter().fold(0xcbf2_9ce4_8422_2325, feed))
    }
}

fn sampled<T: Readable>(
    run: impl Fn() -> Vec<T> + 'static,
    sample: impl Fn(&T) -> TensorData + 'static,
) -> Run {
    let sample = Rc::new(sample);
    Box::new(move || Box::new(Sampled(run(), sample.clone())))
}

impl Workload {
    /// `expected` gives, on the CPU, what `sample` takes of each result of `run`.
    pub fn new<T: Readable, E: Readable>(
        run: impl Fn() -> Vec<T> + 'static,
        sample: impl Fn(&T) -> TensorData + 'static,
        expected: impl FnOnce() -> Vec<E> + 'static,
    ) -> Self {
        Self {
            timed: sampled(run, sample),
            checked: None,
            expected: LazyCell::new(Box::new(|| expected().iter().map(E::read).collect())),
        }
    }

    /// With another call to check, all of whose results are compared.
    pub fn checked_by<T: Readable>(self, run: impl Fn() -> Vec<T> + 'static) -> Self {
        Self {
            checked: Some(sampled(run, T::read)),
            ..self
        }
    }

    pub fn run(&self) -> Box<dyn Outputs> {
        (self.timed)()
    }

    pub fn run_for_checking(&self) -> Box<dyn Outputs> {
        self.checked.as_ref().unwrap_or(&self.timed)()
    }

    /// The largest error of any of `outputs`: the relative L2 error of floats, or the share of
    /// integers that are wrong. It fails if that is more than rounding explains.
    pub fn verify(&self, outputs: &dyn Outputs, case: &Case, target: &Target) -> Outcome<f64> {
        let (found, expected) = (outputs.samples(), &*self.expected);
        assert_eq!(found.len(), expected.len());
        let errors = zip(&found, expected).map(|(found, expected)| error(found, expected).abs());
        let error = errors.max_by(f64::total_cmp).expect("a case has a result");
        match error <= case.tolerance(target) {
            true => Ok(error),
            false => Err(format!(
                "{} is wrong: its error against the CPU path is {error:e}",
                case.name
            )
            .into()),
        }
    }
}

fn error(found: &TensorData, expected: &TensorData) -> f64 {
    assert_eq!(found.shape(), expected.shape());
    if found.dtype().is_float() {
        return relative_error(found.iter(), expected.iter());
    }
    let wrong = zip(found.iter::<u64>(), expected.iter::<u64>()).filter(|(a, b)| a != b);
    wrong.count() as f64 / found.num_elements() as f64
}

pub fn relative_error(
    found: impl IntoIterator<Item = f64>,
    expected: impl IntoIterator<Item = f64>,
) -> f64 {
    let add = |(wrong, size), (a, b): (f64, f64)| (wrong + (a - b).powi(2), size + b * b);
    let (wrong, size): (f64, f64) = zip(found, expected).fold((0.0, 0.0), add);
    (wrong / size.max(f64::MIN_POSITIVE)).sqrt()
}

impl Case {
    /// The start and the length of each run of items that is checked: the first ones and the last.
    pub fn checked_items(&self) -> Vec<(usize, usize)> {
        let (items, count) = (
            self.shape[0],
            CHECKED_ELEMENTS.div_ceil(self.shape[1..].iter().product()),
        );
        match 2 * count < items {
            true => vec![(0, count), (items - count, count)],
            false => vec![(0, items)],
        }
    }
}

/// F32 on the CPU, which reaches a GPU with no kernel.
pub fn host_noise<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    noise(shape, &Device::flex())
}

pub fn noise<const D: usize>(shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::random(shape, Distribution::Uniform(-1.0, 1.0), device)
}

pub fn on_cpu<const D: usize>(data: TensorData) -> Tensor<D> {
    Tensor::from_data(data, (&Device::flex(), DType::F64))
}

/// The numbers of each part in turn.
pub fn values<const D: usize>(parts: impl IntoIterator<Item = Tensor<D>>) -> Vec<f64> {
    parts
        .into_iter()
        .flat_map(|part| Vec::from_iter(part.into_data().iter::<f64>()))
        .collect()
}

#[cfg(test)]
mod tests {
    use burn::tensor::{Device, Int, Tensor};
    use rstest::rstest;

    use super::{Case, Readable, Workload};
    use crate::target::{Backend, DeviceOption};

    fn passes<T: Readable + Clone>(case: &str, found: T, expected: T) -> bool {
        let target = DeviceOption {
            device: Backend::Flex,
        }
        .open()
        .unwrap();
        let workload = Workload::new(move || vec![found.clone()], T::read, || vec![expected]);
        workload
            .verify(&*workload.run(), &Case::parse(case).unwrap(), &target)
            .is_ok()
    }

    #[rstest]
    #[case(4.000_001, true)]
    #[case(4.000_1, false)]
    #[case(f32::NAN, false)]
    #[case(-f32::NAN, false)]
    #[case(f32::INFINITY, false)]
    fn a_float_may_be_off_only_by_rounding(#[case] found: f32, #[case] is_right: bool) {
        let row = |last| Tensor::<1>::from_floats([3.0, last], &Device::flex());
        assert_eq!(passes("c2c/2", row(found), row(4.0)), is_right);
    }

    #[test]
    fn an_integer_must_be_exact() {
        let row = |last| Tensor::<1, Int>::from_ints([1 << 30, last], &Device::flex());
        assert!(passes("ntt32/2", row(4), row(4)));
        assert!(!passes("ntt32/2", row(5), row(4)));
    }
}
