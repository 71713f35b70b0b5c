//! Transforms that one unit does alone. Each unit takes a row.

use std::iter::zip;

use burn_butterfly::{Norm, cpu, ntt::Kind};
use burn_cubecl::cubecl::{self, prelude::*};
use cubecl_butterfly::Complex;
use cubecl_butterfly::in_kernel::{self, Ntt, UnitPlan, UnitTransform};
use ndarray::Axis;
use rstest::rstest;

use super::case::{from_numbers, to_f32};
use super::{FIELD, client, download, roots, slice_of, upload};
use crate::support::{TOLERANCE, assert_close, join, modular, random_parts, split};

const ROWS: usize = 5;

#[cube]
fn read_row<N: Numeric>(rows: &[N], #[comptime] len: usize) -> Sequence<N> {
    let mut values = Sequence::new();
    #[unroll]
    for index in 0..len {
        values.push(rows[UNIT_POS as usize * len + index]);
    }
    values
}

#[cube]
fn write_row<N: Numeric>(rows: &mut [N], values: &Sequence<N>) {
    #[unroll]
    for index in 0..values.len() {
        rows[UNIT_POS as usize * values.len() + index] = values[index];
    }
}

#[cube(launch)]
fn fourier(re: &mut [f32], im: &mut [f32], #[comptime] len: usize, #[comptime] is_inverse: bool) {
    let first = UNIT_POS as usize * len;
    let mut values = Sequence::new();
    #[unroll]
    for index in 0..len {
        values.push(Complex::<f32>::new(re[first + index], im[first + index]));
    }
    let results = if is_inverse {
        in_kernel::ifft::<f32>(values)
    } else {
        in_kernel::fft::<f32>(values)
    };
    #[unroll]
    for index in 0..len {
        re[first + index] = results[index].re;
        im[first + index] = results[index].im;
    }
}

#[cube(launch)]
fn hadamard(rows: &mut [f32], #[comptime] len: usize) {
    let results = in_kernel::fwht::<f32>(read_row::<f32>(&*rows, len));
    write_row::<f32>(rows, &results);
}

/// Leaves the spectrum of `a` in `a`, and the product of the two polynomials in `b`.
#[cube(launch)]
fn product(ntt: &UnitTransform<Ntt<u32>>, a: &mut [u32], b: &mut [u32], #[comptime] len: usize) {
    let first = ntt.forward(read_row::<u32>(&*a, len));
    let second = ntt.forward(read_row::<u32>(&*b, len));
    let mut products = Sequence::new();
    #[unroll]
    for bin in 0..len {
        products.push(ntt.multiply(first[bin], second[bin]));
    }
    let result = ntt.inverse(products);
    write_row::<u32>(a, &first);
    write_row::<u32>(b, &result);
}

fn one_cube() -> (Client, CubeCount, CubeDim) {
    (client(), CubeCount::new_1d(1), CubeDim::new_1d(ROWS as u32))
}

#[rstest]
#[case(1, false)]
#[case(7, true)]
#[case(30, false)]
#[case(37, false)]
#[case(64, true)]
fn fft(#[case] len: usize, #[case] is_inverse: bool) {
    let parts = random_parts(2, &[ROWS, len], 1);
    let buffers = [0, 1].map(|part| upload(&to_f32(&parts[part])));
    let [re, im] = buffers.each_ref().map(slice_of::<f32>);
    let (client, count, dim) = one_cube();
    fourier::launch(&client, count, dim, re, im, len, is_inverse);

    let found = buffers.map(|part| from_numbers(&[ROWS, len], download::<f32>(&part)));
    let expected = match is_inverse {
        true => cpu::ifft(&join(&parts), 1, None, Norm::Forward),
        false => cpu::fft(&join(&parts), 1, None, Norm::Backward),
    };
    assert_close(&found, &split(&expected), TOLERANCE, "a unit's FFT");
}

#[rstest]
fn fwht(#[values(1, 64)] len: usize) {
    let signals = random_parts(1, &[ROWS, len], 2).remove(0);
    let rows = upload(&to_f32(&signals));
    let (client, count, dim) = one_cube();
    hadamard::launch(&client, count, dim, slice_of::<f32>(&rows), len);
    let found = from_numbers(&[ROWS, len], download::<f32>(&rows));
    let expected = cpu::fwht(&signals, 1, Norm::Backward);
    assert_close(&[found], &[expected], TOLERANCE, "a unit's FWHT");
}

#[rstest]
#[case(2, Kind::Cyclic)]
#[case(8, Kind::Cyclic)]
#[case(32, Kind::Negacyclic)]
fn ntt(#[case] len: usize, #[case] kind: Kind) {
    let [a, b] = [3, 4].map(|seed| modular::residues(&[ROWS, len], FIELD.0, seed));
    let buffers = [&a, &b].map(|x| upload(&Vec::from_iter(x.iter().map(|&x| x as u32))));
    let [first, second] = buffers.each_ref().map(slice_of::<u32>);
    let (client, count, dim) = one_cube();
    let plan = UnitPlan::ntt32(&client, len, roots(len, kind)).unwrap();
    product::launch(&client, count, dim, plan.arg(), first, second, len);

    let expected = [
        modular::transform(&a, Axis(1), kind, FIELD),
        modular::product(&a, &b, Axis(1), kind, FIELD.0),
    ];
    for (buffer, expected) in zip(&buffers, expected) {
        let found = Vec::from_iter(download::<u32>(buffer).into_iter().map(u64::from));
        assert_eq!(found, Vec::from_iter(expected));
    }
}

#[test]
fn a_wrong_number_of_values_fails_the_launch() {
    let rows = upload(&[0f32; ROWS * 3]);
    let (client, count, dim) = one_cube();
    hadamard::launch(&client, count, dim, slice_of::<f32>(&rows), 3);
    let error = client.read_one(rows).unwrap_err().to_string();
    assert!(error.contains("a unit passed 3 values"), "{error}");
}
