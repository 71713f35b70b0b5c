//! The calls that one case compares, and the checks that come before any timing.

use std::error::Error;
use std::hint::black_box;
use std::iter::zip;

use crate::shape::Shape;

/// The relative L2 error allowed between two results in f32.
const TOLERANCE: f64 = 1e-6;

pub type Call = Box<dyn FnMut() + Send>;
pub type Checked<T> = Result<T, Box<dyn Error>>;
pub type Prepared = Checked<Contest>;

pub struct Contest {
    pub ours: Call,
    /// Ways to do the same work. The fastest is the peer.
    pub peers: Vec<(&'static str, Call)>,
    /// The most time that ours should take, as a multiple of the peer's.
    pub max_ratio: Option<f64>,
    pub input_bytes: usize,
}

impl Contest {
    /// For a peer that takes only contiguous rows: a strided axis meets our own last axis instead.
    pub fn or_against_last_axis(self, shape: Shape, ours_on: impl Fn(Shape) -> Call) -> Self {
        if !shape.is_strided() {
            return self;
        }
        Self {
            peers: vec![("last axis", ours_on(shape.on_last_axis()))],
            max_ratio: None,
            ..self
        }
    }
}

/// A call whose result is made and dropped each time.
pub fn call<T>(mut work: impl FnMut() -> T + Send + 'static) -> Call {
    Box::new(move || drop(black_box(work())))
}

pub fn check_close(actual: &[f32], expected: impl ExactSizeIterator<Item = f64>) -> Checked<()> {
    if actual.len() != expected.len() {
        return Err(format!("{} values, not {}", actual.len(), expected.len()).into());
    }
    let (mut error, mut norm) = (0.0, 0.0);
    for (&actual, expected) in zip(actual, expected) {
        error += (f64::from(actual) - expected).powi(2);
        norm += expected.powi(2);
    }
    if error <= TOLERANCE.powi(2) * norm {
        return Ok(());
    }
    let relative = (error / norm).sqrt();
    Err(format!("the result is wrong: relative error {relative:e}").into())
}

pub fn check_equal<T: PartialEq>(actual: &[T], expected: &[T], peer: &str) -> Checked<()> {
    match actual == expected {
        true => Ok(()),
        false => Err(format!("the result differs from that of {peer}").into()),
    }
}
