//! The `remote` feature, against servers that the tests start on 127.0.0.1.

mod failures;
mod invariants;
mod maps;
mod process;
mod refusals;
mod request;
mod training;

#[path = "../../examples/data_parallel/train.rs"]
mod train;

use burn::tensor::TensorData;

/// Compares relative to the largest expected value, which must not be zero.
#[track_caller]
fn assert_close(found: &TensorData, expected: &TensorData, tolerance: f64) {
    assert_eq!(
        (found.shape(), found.dtype()),
        (expected.shape(), expected.dtype())
    );
    let largest = expected.iter::<f64>().map(f64::abs).fold(0.0, f64::max);
    assert!(largest > 0.0, "there is nothing to compare");
    for (found, expected) in found.iter::<f64>().zip(expected.iter::<f64>()) {
        assert!(
            (found - expected).abs() <= tolerance * largest,
            "{found} is not {expected}"
        );
    }
}
