//! A launch of more cubes than one axis of a Vulkan or WGSL grid holds. Callbacks stand in for its
//! gigabytes of memory.

use burn_cubecl::cubecl::{self, prelude::*};
use cubecl_butterfly::fft::{Callback, FftConfig, Load, LoadExpand, Store, StoreExpand};
use cubecl_butterfly::{Complex, Direction};

use super::{client, download, slice_of, upload};

/// One row in so many is kept. It is prime, so they fall at every place in a cube.
const STEP: u32 = 1021;

/// Rows of 2 values: over 65,535 cubes of 4096 values, and the last row is a kept one.
const KEPT: u32 = 132_000;
const ROWS: u32 = (KEPT - 1) * STEP + 1;

#[derive(CubeType, CubeLaunch)]
struct Sampled {
    /// The real part of bin 0 of each kept row, and then one for any row past the end.
    sums: Box<[f32]>,
}

#[derive(CubeType, CubeLaunch)]
struct Numbered {
    step: u32,
}

#[cube]
impl Load<Complex<f32>> for Numbered {
    fn load(&self, row: u32, index: u32) -> Complex<f32> {
        Complex::<f32>::new(f32::cast_from(row / self.step + index), 0.0)
    }
}

#[cube]
impl Store<Complex<f32>> for Sampled {
    fn store(&mut self, row: u32, index: u32, value: Complex<f32>) {
        if row >= ROWS {
            self.sums[KEPT as usize] = 1.0;
        } else if row.is_multiple_of(STEP) && index == 0 {
            self.sums[(row / STEP) as usize] = value.re;
        }
    }
}

#[test]
fn rows_on_a_second_grid_axis_are_transformed_and_spare_cubes_store_nothing() {
    let sums = upload(&vec![0f32; KEPT as usize + 1]);
    // SAFETY: the load reads no buffer, and the store stays within `KEPT + 1` numbers of its own.
    let (load, store) = unsafe {
        (
            Callback::<Numbered>::new(NumberedLaunch::new(STEP)),
            Callback::<Sampled>::new(SampledLaunch::new(slice_of::<f32>(&sums))),
        )
    };
    let plan = FftConfig::new(2, ROWS as usize).complex::<f32>(&client(), Direction::Forward);
    plan.unwrap().launch(load, store, None).unwrap();

    let mut sums = download::<f32>(&sums);
    assert_eq!(sums.pop(), Some(0.0), "a row past the end was stored");
    let wrong = (0..KEPT).find(|&kept| sums[kept as usize] != (2 * kept + 1) as f32);
    assert_eq!(wrong, None);
}
