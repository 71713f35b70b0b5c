//! Darcy flows, read from a file or solved here.

use std::f32::consts::PI;
use std::fs;
use std::path::Path;

use burn::tensor::{Device, Tensor, TensorData};
use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use safetensors::{Dtype, SafeTensors};

use crate::Outcome;

/// The side of the grid on which flows are solved.
const SIZE: usize = 32;

/// Permeabilities and their pressures, each `[samples, rows, columns]`.
#[derive(Clone)]
pub struct Flows {
    pub x: Tensor<3>,
    pub y: Tensor<3>,
}

pub struct Darcy {
    pub train: Flows,
    pub test_16: Flows,
    pub test_32: Flows,
}

impl Darcy {
    pub fn read(path: &Path, device: &Device) -> Outcome<Self> {
        let read = || -> Outcome<Self> {
            let bytes = fs::read(path)?;
            let file = SafeTensors::deserialize(&bytes)?;
            Ok(Self {
                train: read_flows(&file, "train_16", device)?,
                test_16: read_flows(&file, "test_16", device)?,
                test_32: read_flows(&file, "test_32", device)?,
            })
        };
        read().map_err(|error| format!("{}: {error}", path.display()).into())
    }

    pub fn simulate(device: &Device) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut solved = |samples| {
            let media = Vec::from_iter((0..samples).map(|_| medium(&mut random)));
            let pressures = Vec::from_iter(media.iter().map(pressure));
            [media, pressures]
        };
        let flows = |fields: &[Vec<Array2<f32>>; 2], step: usize| {
            let [x, y] = fields.each_ref().map(|fields| {
                let sampled = fields.iter().map(|field| field.slice(s![..;step, ..;step]));
                let shape = [fields.len(), SIZE / step, SIZE / step];
                let values = sampled.flatten().copied().collect();
                Tensor::from_data(TensorData::new(values, shape), device)
            });
            Flows { x, y }
        };
        let (train, test) = (solved(96), solved(8));
        Self {
            train: flows(&train, 2),
            test_16: flows(&test, 2),
            test_32: flows(&test, 1),
        }
    }
}

fn read_flows(file: &SafeTensors, set: &str, device: &Device) -> Outcome<Flows> {
    let tensor = |name: String| -> Outcome<Tensor<3>> {
        let view = file.tensor(&name)?;
        let (dtype, shape) = (view.dtype(), view.shape());
        if dtype != Dtype::F32 || shape.len() != 3 || shape.contains(&0) {
            let wanted = "F32 [samples, rows, columns], and not empty";
            return Err(format!("`{name}` is {dtype:?} {shape:?}; it must be {wanted}").into());
        }
        let (words, _) = view.data().as_chunks();
        let values = words.iter().copied().map(f32::from_le_bytes).collect();
        Ok(Tensor::from_data(TensorData::new(values, shape), device))
    };
    let (x, y) = (tensor(format!("{set}_x"))?, tensor(format!("{set}_y"))?);
    match (x.dims(), y.dims()) {
        (a, b) if a == b => Ok(Flows { x, y }),
        (a, b) => Err(format!("`{set}_x` is {a:?} and `{set}_y` is {b:?}; they must match").into()),
    }
}

/// 1 where a smooth random field is positive, and 0 elsewhere.
fn medium(random: &mut impl RngExt) -> Array2<f32> {
    const WAVES: usize = 5;
    let waves = Array2::from_shape_fn((WAVES, SIZE), |(k, i)| {
        (PI * (k * i) as f32 / SIZE as f32).cos()
    });
    let mut amplitudes = Array2::from_shape_fn((WAVES, WAVES), |(k, l)| {
        random.random_range(-1.0..1.0) / (1 + k * k + l * l) as f32
    });
    amplitudes[(0, 0)] = 0.0;
    let field = waves.t().dot(&amplitudes).dot(&waves);
    field.mapv(|value| f32::from(value > 0.0))
}

/// Solves -∇·(a∇u) = 1 with u = 0 on the walls, by successive over-relaxation. The permeability a
/// is 4 times as high where `medium` is 1, and is scaled so that u peaks near 1.
fn pressure(medium: &Array2<f32>) -> Array2<f32> {
    const SWEEPS: usize = 80;
    const RELAXATION: f32 = 1.82;
    let a = medium.mapv(|open| 0.03 + 0.09 * open);
    let mut u = Array2::zeros((SIZE, SIZE));
    for _ in 0..SWEEPS {
        for (i, j) in (1..SIZE - 1).flat_map(|i| (1..SIZE - 1).map(move |j| (i, j))) {
            let (mut inflow, mut conductance) = (1.0 / (SIZE * SIZE) as f32, 0.0);
            for neighbour in [(i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)] {
                let face = (a[(i, j)] + a[neighbour]) / 2.0;
                inflow += face * u[neighbour];
                conductance += face;
            }
            u[(i, j)] += RELAXATION * (inflow / conductance - u[(i, j)]);
        }
    }
    u
}
