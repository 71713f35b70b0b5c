use ndarray::{Array2, ArrayD, Zip};
use num_complex::Complex32;
use rstest::rstest;

use super::random;
use crate::check::{Axes, Fourier, fourier_map};
use crate::ntt::NttConfig;
use crate::{Norm, cpu};

fn join(parts: &[ArrayD<f32>]) -> ArrayD<Complex32> {
    Zip::from(&parts[0])
        .and(&parts[1])
        .map_collect(|&re, &im| Complex32::new(re, im))
}

#[rstest]
fn interleaved_arrays_give_the_bits_of_split_ones(
    #[values(0, -1)] dim: isize,
    #[values(None, Some(5), Some(32))] n: Option<usize>,
) {
    let parts = [random::<f32>(&[9, 12], 1), random(&[9, 12], 2)];
    let (x, norm) = (join(&parts), Norm::Ortho);
    let split = |kind, count| {
        let map = fourier_map("test", kind, x.shape(), Axes::One(dim, n), norm);
        cpu::linear(&map, &[parts[0].view(), parts[1].view()][..count])
    };
    assert_eq!(cpu::fft(&x, dim, n, norm), join(&split(Fourier::Fft, 2)));
    assert_eq!(cpu::ifft(&x, dim, n, norm), join(&split(Fourier::Ifft, 2)));
    assert_eq!(
        cpu::rfft(&parts[0], dim, n, norm),
        join(&split(Fourier::Rfft, 1))
    );
    assert_eq!(cpu::irfft(&x, dim, n, norm), split(Fourier::Irfft, 2)[0]);
}

#[rstest]
#[case(Norm::Backward, 16.0, 1.0)]
#[case(Norm::Ortho, 4.0, 4.0)]
#[case(Norm::Forward, 1.0, 16.0)]
fn norms_scale_as_in_numpy(#[case] norm: Norm, #[case] forward: f32, #[case] inverse: f32) {
    let (ones, complex_ones) = ([1.0f32; 16], [Complex32::ONE; 16]);
    assert_eq!(cpu::fft(&complex_ones, 0, None, norm)[0].re, forward);
    assert_eq!(cpu::ifft(&complex_ones, 0, None, norm)[0].re, inverse);
    assert_eq!(cpu::rfft(&ones, 0, None, norm)[0].re, forward);
    assert_eq!(cpu::irfft(&complex_ones[..9], 0, None, norm)[0], inverse);
    assert_eq!(cpu::fwht(&ones, 0, norm)[0], forward);
    assert_eq!(cpu::ifwht(&ones, 0, norm)[0], inverse);
}

#[rstest]
#[should_panic(expected = "f: `dims[0]` = -3 is not an axis of shape [4, 1]; it must be in -2..2")]
#[case(&[-3], None)]
#[should_panic(expected = "f: `sizes[0]` = 0 must be from 1 to 2^27")]
#[case(&[0], Some(&[0][..]))]
#[should_panic(expected = "f: `sizes[1]` = 134217729 must be from 1 to 2^27")]
#[case(&[0, 1], Some(&[4, (1 << 27) + 1][..]))]
#[should_panic(expected = "f: `sizes[0]` = 0, the default for axis 1 of `x` with shape [4, 1],")]
#[case(&[1], None)]
#[should_panic(expected = "f: `dims` = [0, -2] names axis 0 twice")]
#[case(&[0, -2], None)]
#[should_panic(expected = "f: `sizes` = [4] must have one entry for each of `dims` = [0, 1]")]
#[case(&[0, 1], Some(&[4][..]))]
#[should_panic(expected = "f: `dims` is empty")]
#[case(&[], None)]
fn wrong_fourier_calls_are_named(#[case] dims: &[isize], #[case] sizes: Option<&[usize]>) {
    let axes = Axes::Listed(dims, sizes);
    fourier_map("f", Fourier::Irfft, &[4, 1], axes, Norm::Backward);
}

#[test]
#[should_panic(expected = "cpu::fwht: `x` with shape [12] has length 12 along axis 0")]
fn a_hadamard_length_is_a_power_of_two() {
    cpu::fwht(&[0.0f32; 12], 0, Norm::Backward);
}

#[rstest]
#[should_panic(expected = "`b` with shape [2, 1] has length 1 along axis 1")]
#[case((2, 1))]
#[should_panic(expected = "`a` with shape [2, 4] and `b` with shape [3, 4] do not broadcast")]
#[case((3, 4))]
fn wrong_ntt_operands_are_named(#[case] shape: (usize, usize)) {
    let ntt = NttConfig::new(4, 17).init().unwrap();
    cpu::ntt::multiply(
        &ntt,
        &Array2::<i32>::zeros((2, 4)),
        &Array2::zeros(shape),
        -1,
    );
}

#[test]
#[should_panic(expected = "cpu::ntt::forward: ")]
fn an_integer_type_must_hold_the_residues() {
    let ntt = NttConfig::new(2, crate::ntt::GOLDILOCKS).init().unwrap();
    cpu::ntt::forward(&ntt, &[0i64; 2], 0);
}

#[test]
fn rns_functions_give_each_limb_the_result_of_its_own_transform() {
    use cpu::ntt::{self, rns};

    let limbs = [17, 97].map(|p| NttConfig::new(4, p).init().unwrap());
    let all = crate::ntt::Rns::new(&limbs).unwrap();
    let a = ndarray::array![[1, -2, 30, 4], [50, 6, -7, 80]];
    let b = ndarray::array![[9, 20, -3, 11]];
    let together = [
        rns::forward(&all, &a, 1, 0),
        rns::inverse(&all, &a, 1, 0),
        rns::pointwise(&all, &a, &b, 1, 0),
        rns::multiply(&all, &a, &b, 1, 0),
        rns::add_mod(&all, &a, &b, 0),
        rns::sub_mod(&all, &a, &b, 0),
        rns::mul_mod(&all, &a, &b, 0),
    ];
    for (index, limb) in limbs.iter().enumerate() {
        let (a, b, p) = (a.row(index), b.row(0), limb.modulus() as i32);
        let reduced = |x: ndarray::Array1<i32>| x.mapv(|x| x.rem_euclid(p));
        assert_eq!(ntt::add_mod(limb, a, b), reduced(&a + &b));
        assert_eq!(ntt::sub_mod(limb, a, b), reduced(&a - &b));
        assert_eq!(ntt::mul_mod(limb, a, b), reduced(&a * &b));
        let alone = [
            ntt::forward(limb, a, 0),
            ntt::inverse(limb, a, 0),
            ntt::pointwise(limb, a, b, 0),
            ntt::multiply(limb, a, b, 0),
            ntt::add_mod(limb, a, b),
            ntt::sub_mod(limb, a, b),
            ntt::mul_mod(limb, a, b),
        ];
        for (together, alone) in together.iter().zip(alone) {
            assert_eq!(together.row(index), alone);
        }
    }
}
