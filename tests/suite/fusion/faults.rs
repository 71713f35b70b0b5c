//! Programs that Burn's fusion gets wrong when nothing guards it. They call only Burn.

use burn::tensor::{Device, Tensor, TensorData};

pub type Program = fn(&Device) -> Tensor<3>;

/// Distinct values, in a buffer that holds nothing else.
pub fn wave(shape: [usize; 3], step: f32, device: &Device) -> Tensor<3> {
    let values = (0..shape.iter().product()).map(|index: usize| (index as f32 * step).sin() + 1.5);
    Tensor::from_data(TensorData::new(values.collect(), shape), device)
}

/// Runs what is queued, so that the next operation starts a block and may reuse this buffer.
pub fn settled(x: Tensor<3>) -> Tensor<3> {
    x.device().sync().unwrap();
    x
}

/// The product reuses a buffer whose axis of length 1 has a stride of 1.
pub fn swapped_unit_axis(device: &Device) -> Tensor<3> {
    let kept = wave([2, 1, 64], 0.91, device);
    let swapped = settled(wave([2, 64, 1], 0.37, device) * 2.0).swap_dims(1, 2);
    let product = settled(swapped) * kept.clone() + 1.0;
    settled(product) + kept
}

/// Frames of 16 samples start 6 apart, which suits vectors of 2 and not of 4.
pub fn partly_aligned_rows(device: &Device) -> Tensor<3> {
    let signal = wave([1, 1, 256], 0.37, device).reshape([1, 256]);
    settled(signal.unfold(1, 16, 6)) * 2.0 + 1.0
}

/// One block broadcasts a column, and the same tensor as a row.
pub fn tensor_beside_its_view(device: &Device) -> Tensor<3> {
    let square = wave([1, 8, 8], 0.91, device);
    let column = settled(wave([1, 1, 8], 0.37, device).reshape([1, 8, 1]));
    (square + column.clone()) * column.swap_dims(1, 2)
}

/// Frames start 4 apart, in rows that start 30 apart. Only the read back to the host touches them.
pub fn frames_of_misaligned_rows(device: &Device) -> Tensor<3> {
    wave([1, 1, 240], 0.37, device)
        .reshape([8, 30])
        .unfold(1, 8, 4)
}

/// The same frames, of a result that is still queued.
pub fn frames_after_one_operation(device: &Device) -> Tensor<3> {
    let rows = settled(wave([1, 1, 240], 0.37, device)).reshape([8, 30]);
    (rows * 2.0).unfold(1, 8, 4)
}

/// Other work stays open to fusion until the read, so that all of this is still queued then.
pub fn frames_beside_other_work(device: &Device) -> Tensor<3> {
    let [x, other] = [0.37, 0.91].map(|step| wave([1, 8, 60], step, device));
    let x = x.reshape([8, 2, 30]);
    device.sync().unwrap();
    let other = other * 2.0 + 1.0;
    let rows = (x * 2.0 + 1.0).reshape([16, 30]);
    let frames = settled((rows * 3.0 - 1.0).unfold(1, 8, 4));
    drop(other);
    frames
}

/// One column is broadcast to a block that has none, as where a stream's chunk completes no frame.
pub fn column_beside_an_empty_tensor(device: &Device) -> Tensor<3> {
    let column = settled(wave([1, 8, 1], 0.37, device));
    let empty = Tensor::<3>::zeros([1, 8, 0], device);
    let result = settled(column * 2.0 + 1.0);
    drop(empty);
    result
}

/// The kernel of a sum that nobody reads must also write its terms.
pub fn terms_of_a_dropped_sum(device: &Device) -> Tensor<3> {
    let terms = settled(wave([1, 3, 64], 0.37, device)).cos() + 7.0;
    drop(terms.clone().sum_dim(2) * 2.0);
    settled(terms)
}

/// The largest difference between a program's values on `device` and on Flex.
pub fn error(program: Program, device: &Device) -> f32 {
    let [found, right] = [device, &Device::flex()].map(|device| program(device).into_data());
    let pairs = found.iter::<f32>().zip(right.iter::<f32>());
    let differences = pairs.map(|(found, right)| (found - right).abs());
    differences.max_by(f32::total_cmp).unwrap()
}
