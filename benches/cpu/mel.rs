//! `MelSpectrogram` against the same steps written by hand.

use burn::signal::hann_window;
use burn::tensor::{Device, Tensor, TensorData};
use burn_butterfly::nn::MelSpectrogramConfig;
use burn_butterfly::stft::{StftConfig, stft};
use rand::RngExt;

use crate::contest::{Contest, Prepared, call, check_close};
use crate::shape::Shape;

pub fn prepare(shape: &Shape) -> Prepared {
    let (device, rows) = (
        Device::flex(),
        shape.random_rows(|rng| rng.random_range(-1.0f32..1.0)),
    );
    let input_bytes = size_of_val(&rows[..]);
    let x = Tensor::<2>::from_data(TensorData::new(rows, [shape.rows(), shape.len]), &device);
    let layer = MelSpectrogramConfig::new(16_000, 400, 160, 80).init(&device);

    let (signal, window) = (x.clone(), hann_window(400, true, &device));
    let bank = layer.filter_bank().unsqueeze::<3>();
    let by_hand = move || {
        let spectra = stft(signal.clone(), window.clone(), &StftConfig::new(400, 160));
        bank.clone().matmul(spectra.norm_sqr())
    };
    let ours = move || layer.forward(x.clone());

    let expected: Vec<f32> = by_hand().try_into_vec_as()?;
    check_close(
        &ours().try_into_vec_as()?,
        expected.into_iter().map(f64::from),
    )?;
    Ok(Contest {
        ours: call(ours),
        peers: vec![("by hand", call(by_hand))],
        max_ratio: Some(1.0),
        input_bytes,
    })
}
