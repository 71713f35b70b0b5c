//! A convolution or a matrix product takes no more memory than its job needs.

use burn::tensor::{Device, Int, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::{ComplexTensor, cpu, ntt};
use ndarray::Array2;
use rstest::rstest;

/// The most bytes that `call` holds at once. They are counted for each thread, so it gets only one.
fn peak_bytes(call: impl FnOnce() + Send) -> usize {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.unwrap()
        .install(|| allocation_counter::measure(call).bytes_max as usize)
}

fn leaf<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::ones(shape, &Device::flex().autodiff()).require_grad()
}

#[rstest]
fn taps_that_reach_no_result_cost_only_their_gradient(
    #[values(16, 40)] len: usize,
    #[values(Mode::Causal, Mode::Same)] mode: Mode,
) {
    const TAPS: usize = 300_000;
    const KERNEL_BYTES: usize = TAPS * size_of::<f32>();
    let (x, kernel) = (Array2::<f32>::ones([256, len]), Array2::ones([1, TAPS]));
    let on_arrays = peak_bytes(|| drop(cpu::correlate(&x, &kernel, 1, mode)));
    assert!(on_arrays < KERNEL_BYTES / 2, "{on_arrays} bytes");

    let (x, kernel) = (leaf([256, len]), leaf([1, TAPS]));
    let training = peak_bytes(|| {
        let gradients = filter::convolve(x, kernel.clone(), 1, mode)
            .sum()
            .backward();
        assert_eq!(kernel.grad(&gradients).unwrap().dims(), [1, TAPS]);
    });
    assert!(training < 3 * KERNEL_BYTES, "{training} bytes");
}

#[rstest]
fn integer_taps_that_reach_no_result_cost_nothing(#[values(Mode::Causal, Mode::Same)] mode: Mode) {
    let shapes = [[256, 16], [1, 300_000]];
    let [x, kernel] = shapes.map(Array2::<i32>::ones);
    let on_arrays = peak_bytes(|| drop(cpu::ntt::convolve(&x, &kernel, 1, mode)));
    let [x, kernel] = shapes.map(|shape| Tensor::<2, Int>::ones(shape, &Device::flex()));
    let on_tensors = peak_bytes(|| drop(ntt::convolve(x, kernel.clone(), 1, mode)));
    assert!(
        on_arrays.max(on_tensors) < 1 << 20,
        "{on_arrays} and {on_tensors} bytes"
    );
}

/// A copy of the shared matrix, or of its gradient, for each row would take 128 MiB.
#[test]
fn a_shared_matrix_is_not_repeated() {
    let complex = |shape| ComplexTensor::from_parts(leaf(shape), leaf(shape));
    let (rows, matrix) = (complex([1024, 1, 128]), complex([1, 128, 128]));
    let training = peak_bytes(|| {
        let gradients = rows.matmul(matrix.clone()).re().sum().backward();
        assert_eq!(matrix.im().grad(&gradients).unwrap().dims(), [1, 128, 128]);
    });
    assert!(training < 8 << 20, "{training} bytes");
}

/// The gradient of each signal from each template would take 16 MiB before it is summed.
#[test]
fn matching_templates_stores_no_row_for_each_pair() {
    let (signals, templates) = (leaf([64, 1, 1024]), leaf([1, 64, 1024]));
    let training = peak_bytes(|| {
        let scores = filter::correlate(signals.clone(), templates, 2, Mode::Valid);
        let gradient = signals.grad(&scores.sum().backward()).unwrap();
        assert_eq!(
            gradient.try_into_vec_as::<f32>().unwrap(),
            [64.0; 64 * 1024]
        );
    });
    assert!(training < 8 << 20, "{training} bytes");
}
