//! What a trial gives, and how near that must be to the reference.

use std::iter::{once, zip};

use burn::tensor::DType;

use super::Values;
use crate::support::{Parts, dot};

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub output: Values,
    /// One for each float operand, if the trial has a loss.
    pub gradients: Vec<Values>,
}

impl Outcome {
    fn all(&self) -> impl Iterator<Item = &Values> {
        once(&self.output).chain(&self.gradients)
    }

    /// A float's error is relative to the larger of `expected` and the `typical` outcomes, which
    /// are made only if they are needed.
    #[track_caller]
    pub fn assert_matches(
        &self,
        expected: &Self,
        typical: impl Fn() -> Vec<Self>,
        dtype: DType,
        what: &str,
    ) {
        assert_eq!(self.gradients.len(), expected.gradients.len(), "{what}");
        for (index, (found, wanted)) in zip(self.all(), expected.all()).enumerate() {
            let name = ["output", "first gradient", "second gradient"][index];
            assert_eq!(found.shape(), wanted.shape(), "the {name} of {what}");
            let (Values::Floats(found), Values::Floats(wanted)) = (found, wanted) else {
                assert!(found == wanted, "the {name} of {what} is wrong");
                continue;
            };
            let error = norm(&zip(found, wanted).map(|(a, b)| a - b).collect());
            let mut size = norm(wanted);
            if error > tolerance(dtype) * size {
                for outcome in typical() {
                    if let Some(Values::Floats(parts)) = outcome.all().nth(index) {
                        size = size.max(norm(parts));
                    }
                }
            }
            assert!(
                error <= tolerance(dtype) * size,
                "the {name} of {what} has a relative L2 error of {:.2e}",
                error / size
            );
        }
    }
}

fn norm(parts: &Parts) -> f64 {
    dot(parts, parts).sqrt()
}

/// Room for several transforms and a sum. Other tests hold each transform to its own accuracy.
fn tolerance(dtype: DType) -> f64 {
    match dtype {
        DType::F64 => 2e-14,
        DType::F32 => 1e-5,
        DType::F16 => 2f64.powi(-10),
        _ => 2f64.powi(-7),
    }
}
